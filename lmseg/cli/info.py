"""`lmseg info`."""

import click

from lmseg.cli import common
from lmseg.systems import SYSTEMS


@click.command()
@common.model_option
def info(model: str | None) -> None:
    """Describe a model: its systems, tags, data and licence.

    \b
    Example:
      lmseg info -m my.lmseg
    """
    from lmseg.model import Model
    from lmseg.model_file import FORMAT_VERSION

    read = Model.read(model)
    facts = {"model": model or "bundled", "format": FORMAT_VERSION, **read.about}
    facts |= {"lexicon": f"{len(read.words()):,} words with their tags", "tags": read.tags}
    facts["large units"] = "yes" if read.has("joiner") else "no"
    common.print_table(
        [
            [name, ", ".join(value) if isinstance(value, list) else value]
            for name, value in facts.items()
        ],
        left=2,
    )
    click.echo("\nsystems")
    usual = read.choose_system(None)
    common.print_table(
        [
            [f"  {name}", SYSTEMS[name].summary + " (runs without --system)" * (name == usual)]
            for name in read.systems
        ],
        left=2,
    )
