"""`lmseg explain`."""

import os

import click

from lmseg.cli import common
from lmseg.errors import LmsegError
from lmseg.limits import MAX_PATHS


@click.command()
@click.argument("text")
@click.option("--html", metavar="FILE", help="Also write one page that draws the lattice.")
@common.model_option
@common.system_option
@common.user_dict_option
@click.option(
    "-N",
    "--nbest",
    type=click.IntRange(1, MAX_PATHS),
    default=5,
    show_default=True,
    metavar="NBEST",
    help="How many paths.",
)
def explain(
    text: str,
    html: str | None,
    model: str | None,
    system: str | None,
    user_dicts: tuple[str, ...],
    nbest: int,
) -> None:
    """Show the best analyses of TEXT, with each scorer's share of their scores.

    \b
    Example:
      lmseg explain "သူအလုပ်ကြိုးစားသည်" --html lattice.html
    """
    common.refuse_to_replace([html], [model, *user_dicts])
    if not text.isascii() and os.name == "posix":  # under a locale that is not UTF-8 too
        text = os.fsencode(text).decode(errors="surrogateescape")
    analyzer = common.load_analyzer(model, system, user_dicts)
    lattice = analyzer.lattice(text)
    if not lattice.edges:
        raise LmsegError("there is no text to explain")
    paths = analyzer.rank(lattice, nbest)
    for rank, path in enumerate(paths, 1):
        click.echo(common.printable(f"{rank}. {path.tokens}"))
    click.echo()
    rows = ([rank, path.score, *path.scores.values()] for rank, path in enumerate(paths, 1))
    common.print_table([["path", "score", *paths[0].scores], *rows])
    if html:
        from lmseg.files import write_text
        from lmseg.pages.lattice import lattice_page

        write_text(html, lattice_page(text, lattice.edges, paths, analyzer.marginals(lattice)))
