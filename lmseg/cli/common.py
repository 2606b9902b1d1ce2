"""Options and printing that several commands share."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any

import click

from lmseg.errors import LmsegError
from lmseg.systems import SYSTEMS


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


model_option = click.option(
    "-m", "--model", metavar="MODEL", help="A model file instead of the bundled one."
)
system_option = click.option(
    "--system",
    type=choice(*SYSTEMS),
    metavar="NAME",
    help="One of the model's systems; `lmseg info` lists them.",
)
user_dict_option = click.option(
    "-u",
    "--user-dict",
    "user_dicts",
    multiple=True,
    metavar="FILE",
    help="A user dictionary. May be repeated.",
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of input that is not UTF-8, or UTF-16 with a BOM."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, show_default=True, metavar="N"
)
gold_argument = click.argument("gold", nargs=-1, required=True)


def load_analyzer(
    model: str | None, system: str | None, user_dicts: Iterable[str] = (), zawgyi: Any = "auto"
) -> Any:
    from lmseg.analyzer import load

    analyzer = load(model, system, zawgyi=zawgyi)
    for path in user_dicts:
        analyzer = analyzer.with_words(path)
    return analyzer


def refuse_to_replace(
    outputs: Iterable[str | os.PathLike[str] | None], inputs: Iterable[str | None]
) -> None:
    kept = {os.path.realpath(path) for path in inputs if path and path != "-"}
    for output in outputs:
        if output and os.path.realpath(output) in kept:
            raise LmsegError(f"{output}: this is one of the inputs, so it will not be overwritten")


def print_table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are set left, and the others right."""
    cells = [
        [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if at < left else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        click.echo(printable("  ".join(padded).rstrip()))


def printable(text: str) -> str:
    """Keep control characters in users' text from acting on the terminal."""
    return text.translate({code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))})


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))
