"""`lmseg evaluate` and `lmseg report`."""

import logging
import os
from typing import Any

import click

from lmseg.cli import common

_MEASURES = ("precision", "recall", "f1", "gold")


def _print_scores(scores: dict[str, Any]) -> None:
    groups = {"": scores} | {
        f"{group} ": scores[group] for group in ("known", "unknown") if group in scores
    }
    measured = {
        prefix + layer.replace("_", "+"): group[layer]
        for prefix, group in groups.items()
        for layer in ("word", "word_tag")
        if layer in group
    }
    measured |= {f"tag {tag}": measures for tag, measures in scores.get("tags", {}).items()}
    rows = [[name, *(measures[key] for key in _MEASURES)] for name, measures in measured.items()]
    common.print_table([["", "precision", "recall", "F1", "gold"], *rows])
    click.echo(f"\nsyllable accuracy {scores['syllable_accuracy']:.2f}")


@click.command()
@click.argument("gold")
@common.model_option
@click.option(
    "--predicted", metavar="FILE", help="Score this analysis of the same text instead of a model's."
)
@common.system_option
@common.user_dict_option
@click.option(
    "--units",
    type=common.choice("small", "large"),
    default="small",
    show_default=True,
    help="The layer to score.",
)
@common.json_option
@common.encoding_option
def evaluate(
    gold: str,
    model: str | None,
    predicted: str | None,
    system: str | None,
    user_dicts: tuple[str, ...],
    units: Any,
    as_json: bool,
    encoding: str | None,
) -> None:
    """Score an analysis of a gold corpus's unsegmented text, in percent.

    \b
    Example:
      lmseg evaluate test.txt -m my.lmseg --system kn
    """
    if predicted and (system or user_dicts):
        raise click.UsageError(
            "--predicted is already analysed, so it takes neither --system nor -u"
        )

    from lmseg.corpus.reader import read_corpus
    from lmseg.evaluation.alignment import check_same_text, predict
    from lmseg.evaluation.report import leak_warning
    from lmseg.evaluation.scores import score

    def read(path: str) -> Any:
        return [
            sentence.large() if units == "large" else sentence
            for sentence in read_corpus(path, encoding)
        ]

    sentences = read(gold)
    analyzer: Any = None
    if model or not predicted:
        analyzer = common.load_analyzer(model, system, user_dicts)
    if predicted:
        analyses = read(predicted)
        check_same_text(sentences, analyses)
    else:
        analyses = predict(analyzer, sentences, units)
    scores = score(sentences, analyses, analyzer and analyzer.model)
    if not predicted and (warning := leak_warning(gold, scores)):
        logging.getLogger("lmseg").warning(warning)
    (common.print_json if as_json else _print_scores)(scores)


@click.command()
@common.gold_argument
@common.model_option
@click.option(
    "--html", metavar="FILE", help="Also write one page with charts and the commonest errors."
)
@common.json_option
@common.encoding_option
def report(
    gold: tuple[str, ...], model: str | None, html: str | None, as_json: bool, encoding: str | None
) -> None:
    """Score every system of a model on every gold file.

    \b
    Example:
      lmseg report abc/A.txt abc/B.txt abc/C.txt -m abc.lmseg --html report.html
    """
    common.refuse_to_replace([html], [*gold, model])

    from lmseg.corpus.reader import read_corpus
    from lmseg.evaluation.report import build_report, corpus_heading, report_rows
    from lmseg.evaluation.report_page import report_page
    from lmseg.files import write_text
    from lmseg.model import Model

    names = [os.path.basename(path) for path in gold]
    corpora = {
        name if names.count(name) == 1 else path: read_corpus(path, encoding)
        for name, path in zip(names, gold, strict=True)
    }
    results = build_report(Model.read(model), corpora)
    if html:
        write_text(html, report_page(results))
    if as_json:
        common.print_json(results)
        return
    for name, corpus in results["corpora"].items():
        click.echo(corpus_heading(name, corpus))
        common.print_table(report_rows(corpus))
        click.echo()
    for warning in results["warnings"]:
        click.echo(f"Warning: {warning}")
