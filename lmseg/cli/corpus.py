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
                {
                    **pattern._asdict(),
                    "count": len(found),
                    "places": [sentence.place for sentence in found],
                }
                for pattern, found in patterns
            ]
        )
        return
    for pattern, found in patterns:
        places = [sentence.place if len(gold) > 1 else str(sentence.line) for sentence in found]
        click.echo(
            common.printable(f"{len(found):5} x  {pattern.gold}   elsewhere   {pattern.predicted}")
        )
        click.echo(
            f"         lines {', '.join(places[:_PLACES_SHOWN])}{', ...' if places[_PLACES_SHOWN:] else ''}"
        )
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
    files: tuple[str, ...], output: str, model: str | None, system: str | None, user_dicts: tuple[str, ...],
    min_count: int, min_confidence: float, field: str | None, encoding: str | None,
) -> None:  # fmt: skip
    """Write the frequent, confidently found unknown words of plain text as a user dictionary.

    \b
    Example:
      lmseg corpus new-words news.txt -o words.tsv
      lmseg segment news.txt -u words.tsv
    """
    common.refuse_to_replace([output], [*files, model, *user_dicts])

    from lmseg.datasets import Dataset
    from lmseg.evaluation.new_words import find_new_words
    from lmseg.files import display_name, read_chunks, read_lines, write_text

    def texts_of(file: str) -> Iterator[str]:
        if field is None:
            return read_lines(file, encoding)
        return (
            record.text
            for batch in Dataset(display_name(file), read_chunks(file, encoding), field).batches()
            for record in batch
        )

    piped = {
        file: list(texts_of(file)) for file in files if not os.path.isfile(file)
    }  # they cannot be read twice
    found = find_new_words(
        common.load_analyzer(model, system, user_dicts),
        lambda: (
            text for file in files for text in (piped[file] if file in piped else texts_of(file))
        ),
        min_count,
        min_confidence,
    )
    rows = (
        f"{word.word}\t{word.tag}\t# {word.occurrences} times, as in: {common.printable(word.example)}\n"
        for word in found
    )
    write_text(output, "".join(["# word, tag, and then a comment\n", *rows]))
