"""Every system of a model on every gold file: the Htwe paper's Table I."""

from collections.abc import Mapping, Sequence

from lmseg.analyzer import Analyzer
from lmseg.corpus.sentence import Sentence
from lmseg.evaluation.alignment import commonest_errors, predict
from lmseg.evaluation.scores import Scores, score
from lmseg.model import Model
from lmseg.systems import SYSTEMS

_ERRORS = 15
_ABOUT_THE_CORPUS = ("sentences", "unknown_rate", "seen_in_training")


def leak_warning(name: str, scores: Scores) -> str | None:
    if not scores.get("seen_in_training"):
        return None
    seen = f"{scores['seen_in_training']:,} of these {scores['sentences']:,} sentences"
    return f"{name}: the model was trained on {seen}, which flatters its figures"


def build_report(model: Model, corpora: Mapping[str, Sequence[Sentence]]) -> Scores:
    """The commonest errors are those of the strongest system."""
    systems = [system for system in SYSTEMS if system in model.systems]
    report: Scores = {"systems": systems, "corpora": {}, "warnings": []}
    for name, gold in corpora.items():
        results = {}
        for system in systems:
            predicted = predict(Analyzer(model, system), gold)
            results[system] = scores = score(gold, predicted, model, intervals=True)
        errors = [
            {**error._asdict(), "count": count}
            for error, count in commonest_errors(gold, predicted, _ERRORS)
        ]
        report["corpora"][name] = {key: scores[key] for key in _ABOUT_THE_CORPUS} | {
            "systems": results,
            "errors": errors,
        }
        report["warnings"] += filter(None, [leak_warning(name, scores)])
    return report


def report_rows(corpus: Scores) -> list[list[str]]:
    """One corpus's table, with its header."""
    layers = [
        layer
        for layer in ("word", "word_tag")
        if all(layer in scores for scores in corpus["systems"].values())
    ]
    names = [layer.replace("_", "+") for layer in layers]
    rows = [
        [
            "system",
            *(f"{name} recall" for name in names),
            *(f"{name} F1 (95%)" for name in names),
            "unknown recall",
        ]
    ]
    for system, scores in corpus["systems"].items():
        f1 = [
            "{:.2f} ({:.1f}-{:.1f})".format(scores[layer]["f1"], *scores[layer]["f1_interval"])
            for layer in layers
        ]
        unknown = scores["unknown"]["word"]
        rows.append(
            [
                system,
                *(f"{scores[layer]['recall']:.2f}" for layer in layers),
                *f1,
                f"{unknown['recall']:.1f}" if unknown["gold"] else "-",
            ]
        )
    return rows


def corpus_heading(name: str, corpus: Scores) -> str:
    return (
        f"{name}: {corpus['sentences']:,} sentences, {corpus['unknown_rate']:.1f}% of words unknown"
    )
