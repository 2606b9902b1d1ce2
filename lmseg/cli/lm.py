"""`lmseg lm`."""

from typing import Any

import click

from lmseg.cli import common
from lmseg.errors import LmsegError

_TOLERANCE = 1e-3


@click.group()
def lm() -> None:
    """Export, check and measure the language models.

    \b
    Example:
      lmseg lm perplexity test.txt
    """


def _model_and_tokens(
    model: str | None, files: tuple[str, ...], encoding: str | None
) -> tuple[Any, Any]:
    from lmseg.corpus.reader import read_corpora
    from lmseg.evaluation.language_models import tokens_of
    from lmseg.model import Model

    read = Model.read(model)
    return read, tokens_of(read, read_corpora(files, encoding))


@lm.command()
@common.model_option
@click.option("-o", "--output", default="-", metavar="FILE", help="[default: standard output]")
def export(model: str | None, output: str) -> None:
    """Write the Kneser-Ney model in ARPA format.

    \b
    Example:
      lmseg lm export -o mypos.arpa
    """
    common.refuse_to_replace([output], [model])

    from lmseg.evaluation.language_models import export_arpa
    from lmseg.model import Model

    export_arpa(Model.read(model), output)


@lm.command()
@click.argument("files", nargs=-1, required=True)
@common.model_option
@common.encoding_option
def check(files: tuple[str, ...], model: str | None, encoding: str | None) -> None:
    """Score gold or plain text with both lmseg and kenlm, and print the largest difference.

    \b
    Example:
      lmseg lm check test.txt
    """
    from lmseg.evaluation.language_models import kenlm_differences

    differences = kenlm_differences(*_model_and_tokens(model, files, encoding))
    click.echo(
        f"largest difference in {len(differences):,} sentences: {differences.max():.2e} (log10)"
    )
    if differences.max() > _TOLERANCE:
        raise LmsegError(f"lmseg and kenlm disagree by more than {_TOLERANCE}")


@lm.command()
@click.argument("files", nargs=-1, required=True)
@common.model_option
@common.json_option
@common.encoding_option
def perplexity(
    files: tuple[str, ...], model: str | None, as_json: bool, encoding: str | None
) -> None:
    """Print the perplexity of the trigram, the RNNLM and their mix on gold or plain text.

    \b
    Example:
      lmseg lm perplexity test.txt -m my.lmseg
    """
    from lmseg.evaluation.language_models import perplexities

    measured = perplexities(*_model_and_tokens(model, files, encoding))
    if as_json:
        common.print_json(measured)
    else:
        common.print_table([["model", "perplexity"], *measured.items()])
