"""`lmseg corpus`."""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from lmseg.cli import common

_PLACES_SHOWN = 20


@click.group()
def corpus() -> None:
    """Fetch, split and audit gold corpora, and find new words.

    \b
    Example:
      lmseg corpus audit corpus.txt
    """


@corpus.command()
@click.option("-o", "--output", default="corpora", show_default=True, metavar="DIR")
@click.option(
    "--mirror", metavar="URL", help="A server with the same paths as raw.githubusercontent.com."
)
def fetch(output: str, mirror: str | None) -> None:
    """Download myPOS and CICLING (CC BY-NC-SA 4.0), and verify them.

    \b
    Example:
      lmseg corpus fetch -o corpora
    """
    from lmseg.corpus import fetch

    for path in fetch.fetch(Path(output), mirror or fetch.HOST, fetch.SOURCES):
        click.echo(path)


@corpus.command()
@common.gold_argument
@click.option("-o", "--output", required=True, metavar="DIR")
@common.seed_option
@click.option(
    "--size",
    type=click.IntRange(1),
    default=500,
    show_default=True,
    help="Sentences in each test set.",
)
@common.encoding_option
def abc(gold: tuple[str, ...], output: str, seed: int, size: int, encoding: str | None) -> None:
    """Split a corpus into train, dev, and test sets A, B and C with 0%, 15% and 30% unknown words.

    \b
    Example:
      lmseg corpus abc corpora/mypos/train.mypos-ver3.txt -o abc
    """
    from lmseg.corpus.abc import split_abc
    from lmseg.corpus.reader import read_corpora
    from lmseg.files import write_text

    sets = {
        Path(output, f"{name}.txt"): sentences
        for name, sentences in split_abc(read_corpora(gold, encoding), seed, size).items()
    }
    common.refuse_to_replace(sets, gold)
    Path(output).mkdir(parents=True, exist_ok=True)
    for path, sentences in sets.items():
        write_text(path, "".join(f"{sentence.tagged()}\n" for sentence in sentences))
    common.print_table(
        [[path, f"{len(sentences):,} sentences"] for path, sentences in sets.items()]
    )


@corpus.command()
@common.gold_argument
@click.option("--folds", type=click.IntRange(2, 100), default=8, show_default=True)
@click.option(
    "--top", type=click.IntRange(1), default=30, show_default=True, help="How many patterns."
)
@common.json_option
@common.encoding_option
def audit(gold: tuple[str, ...], folds: int, top: int, as_json: bool, encoding: str | None) -> None:
    """List the patterns that the rest of a corpus most often labels differently, with their lines.

    \b
    Example:
      lmseg corpus audit corpus.txt --top 10
    """
    from lmseg.corpus.reader import read_corpora
    from lmseg.evaluation.audit import audit

    patterns = audit(read_corpora(gold, encoding), folds)[:top]
    if as_json:
        common.print_json(
            [
                {**pattern._asdict(), "count": len(found), "places": [each.place for each in found]}
                for pattern, found in patterns
            ]
        )
        return
    for (labelled, otherwise), found in patterns:
        places = [sentence.place if len(gold) > 1 else str(sentence.line) for sentence in found]
        places[_PLACES_SHOWN:] = ["..."] * (len(places) > _PLACES_SHOWN)
        click.echo(common.printable(f"{len(found):5} x  {labelled}   elsewhere   {otherwise}"))
        click.echo(f"         lines {', '.join(places)}")
    if not patterns:
        click.echo("no inconsistent pattern was found")


@corpus.command("new-words")
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", default="-", metavar="FILE", help="[default: standard output]")
@common.model_option
@common.system_option
@common.user_dict_option
@click.option("--min-count", type=click.IntRange(1), default=3, show_default=True)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.8,
    show_default=True,
    help="The mean over a word's occurrences.",
)
@click.option(
    "--field",
    "--column",
    metavar="NAME",
    help="Read this field of JSON Lines, or column of CSV or TSV.",
)
@common.encoding_option
def new_words(
    files: tuple[str, ...],
    output: str,
    model: str | None,
    system: str | None,
    user_dicts: tuple[str, ...],
    min_count: int,
    min_confidence: float,
    field: str | None,
    encoding: str | None,
) -> None:
    """Write the frequent, confidently found unknown words of plain text as a user dictionary.

    \b
    Example:
      lmseg corpus new-words news.txt -o words.tsv
      lmseg segment news.txt -u words.tsv
    """
    common.refuse_to_replace([output], [*files, model, *user_dicts])

    from lmseg.datasets import read_texts
    from lmseg.evaluation.new_words import find_new_words
    from lmseg.files import write_text

    pipes = [file for file in files if not os.path.isfile(file)]  # which cannot be read twice
    kept = {pipe: list(read_texts(pipe, field, encoding)) for pipe in pipes}

    def texts() -> Iterator[str]:
        for file in files:
            yield from kept[file] if file in kept else read_texts(file, field, encoding)

    analyzer = common.load_analyzer(model, system, user_dicts)
    rows = ["# word, tag, and then a comment\n"]
    for word, tag, count, example in find_new_words(analyzer, texts, min_count, min_confidence):
        rows.append(f"{word}\t{tag}\t# {count} times, as in: {common.printable(example)}\n")
    write_text(output, "".join(rows))
