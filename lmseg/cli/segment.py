"""`lmseg segment`."""

import logging
import os
from pathlib import Path
from typing import Any

import click

from lmseg.cli import common
from lmseg.errors import LmsegError
from lmseg.limits import MAX_PATHS


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _routes(files: tuple[str, ...], output: str) -> dict[str, list[str]]:
    """Return the inputs of each output."""
    for file in files:
        if file != "-" and not os.path.exists(file):
            raise LmsegError(f"{file}: no such file")
    if output == "-" or not (os.path.isdir(output) or output.endswith(("/", os.sep))):
        return {output: list(files)}
    routes: dict[str, list[str]] = {}
    for file in files:
        target = os.path.join(output, os.path.basename(file))
        if file == "-":
            raise LmsegError("standard input has no name to give its file in the output folder")
        if target in routes:
            raise LmsegError(f"{routes[target][0]} and {file} would both be written to {target}")
        routes[target] = [file]
    common.refuse_to_replace(routes, files)
    Path(output).mkdir(parents=True, exist_ok=True)
    return routes


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="OUT",
    help="A file, or a folder/ to take one file for each input.",
)
@common.model_option
@common.system_option
@click.option(
    "-O",
    "--format",
    "format_name",
    type=common.choice("tagged", "wakati", "jsonl", "conllu", "mecab"),
    default="tagged",
    show_default=True,
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="JOBS",
    help="Threads. [default: one for each core]",
)
@click.option(
    "--normalize", is_flag=True, help="Print words repaired and in Unicode, not as typed."
)
@click.option(
    "--zawgyi",
    type=common.choice("auto", "yes", "no"),
    default="auto",
    show_default=True,
    help="Which lines are Zawgyi.",
)
@click.option("--sentences", is_flag=True, help="Write one line for each sentence.")
@click.option(
    "--units",
    type=common.choice("small", "large", "syllable"),
    default="small",
    show_default=True,
    help="Words, compounds or syllables.",
)
@common.user_dict_option
@click.option(
    "-N",
    "--nbest",
    type=click.IntRange(1, MAX_PATHS),
    metavar="NBEST",
    help="Write this many analyses of each line, best first.",
)
@click.option("--pretokenized", is_flag=True, help="Only tag: spaces already divide the words.")
@click.option("--confidence", is_flag=True, help="Add each token's probability.")
@click.option(
    "--field",
    "--column",
    metavar="NAME",
    help="Analyse this field of JSON Lines, or column of CSV or TSV.",
)
@click.option(
    "--into",
    default="tokens",
    show_default=True,
    metavar="NAME",
    help="The field or column to add.",
)
@common.encoding_option
def segment(
    files: tuple[str, ...],
    output: str,
    model: str | None,
    system: str | None,
    jobs: int | None,
    zawgyi: str,
    user_dicts: tuple[str, ...],
    field: str | None,
    into: str,
    encoding: str | None,
    **style: Any,
) -> None:
    """Cut text into words and tag them. Reads standard input if no FILE is given.

    \b
    Examples:
      lmseg segment news.txt -o news.tagged
      lmseg segment posts.csv --column text --normalize -O conllu
    """
    json_sentences = style["sentences"] and style["format_name"] == "jsonl"
    if field is not None and (style["nbest"] or json_sentences):
        raise click.UsageError("--field takes neither -N, nor --sentences with -O jsonl")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # -j alone decides how many cores are used
    common.refuse_to_replace([output], [model, *user_dicts])
    routes = _routes(files or ("-",), output)

    from lmseg.cli.streaming import Source, run
    from lmseg.output.segmenter import Segmenter, Style

    segmenter = Segmenter(common.load_analyzer(model, system, user_dicts, zawgyi), Style(**style))
    zawgyi_lines = run(segmenter, routes, Source(encoding, field, into), jobs or _cores())
    if zawgyi_lines and zawgyi == "auto":
        advice = "and written in Unicode" if style["normalize"] else "(--normalize writes Unicode)"
        count = "1 line was" if zawgyi_lines == 1 else f"{zawgyi_lines:,} lines were"
        logging.getLogger("lmseg").warning("%s read as Zawgyi %s", count, advice)
