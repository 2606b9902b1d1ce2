"""`lmseg train`."""

import logging
import os
import shutil
from pathlib import Path
from typing import Any

import click

from lmseg.cli import common
from lmseg.errors import LmsegError
from lmseg.systems import SYSTEMS, USUAL_SYSTEMS


@click.command()
@common.gold_argument
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--dev", metavar="GOLD", help="Tunes the weights and stops the networks. [default: held out]"
)
@click.option(
    "--raw",
    multiple=True,
    metavar="FILE",
    help="Plain text, from which the fast systems learn too.",
)
@click.option(
    "--lexicon",
    multiple=True,
    metavar="FILE",
    help="Further candidate words, as in a user dictionary.",
)
@click.option(
    "--systems",
    default=",".join(USUAL_SYSTEMS),
    show_default=True,
    metavar="LIST",
    help=f"Any of {', '.join(SYSTEMS)}.",
)
@common.seed_option
@click.option(
    "--order", type=click.IntRange(2, 4), default=3, show_default=True, help="Of the n-gram model."
)
@click.option(
    "--cell",
    type=common.choice("tanh", "sigmoid"),
    default="tanh",
    show_default=True,
    help="The RNNLM's Elman cell.",
)
@click.option(
    "--networks",
    type=click.IntRange(1, 100),
    default=1,
    show_default=True,
    help="BiLSTMs in the ensemble.",
)
@click.option(
    "--epochs", type=click.IntRange(1), help="For each network, instead of its own number."
)
@click.option(
    "--crf-scheme", type=common.choice("IBES", "IE", "IB"), default="IBES", show_default=True
)
@click.option(
    "--crf-template",
    type=click.IntRange(2, 4),
    default=2,
    show_default=True,
    help="The longest syllable n-gram.",
)
@click.option(
    "--crf-tags/--crf-no-tags", default=True, help="Whether the CRF's labels hold the tag."
)
@common.encoding_option
def train(
    gold: tuple[str, ...],
    output: str,
    dev: str | None,
    raw: tuple[str, ...],
    lexicon: tuple[str, ...],
    systems: str,
    encoding: str | None,
    **settings: Any,
) -> None:
    """Train a model on gold corpora. Run the same command again to resume it.

    \b
    Examples:
      lmseg train corpus.txt -o my.lmseg --systems kn
      lmseg train corpus.txt --dev dev.txt --raw news.txt -o my.lmseg
    """
    common.refuse_to_replace([output], [*gold, dev, *raw, *lexicon])
    if os.path.isdir(output) or not os.access(Path(output).parent, os.W_OK):
        raise LmsegError(f"{output}: cannot write a model there")

    from lmseg import training
    from lmseg.corpus.reader import read_corpora, read_corpus
    from lmseg.dictionary_file import read_entries
    from lmseg.files import read_lines
    from lmseg.training.material import tag_set

    sentences, checkpoints = read_corpora(gold, encoding), Path(f"{output}.lmseg-checkpoints")
    model = training.train(
        sentences,
        dev=read_corpus(dev, encoding) if dev else (),
        raw=[line for path in raw for line in read_lines(path, encoding)],
        lexicon=[
            entry for path in lexicon for entry in read_entries(path, tag_set(sentences), encoding)
        ],
        systems=systems.lower().replace(",", " ").split(),
        settings=training.Settings(checkpoints=checkpoints, **settings),
    )
    model.save(output)
    shutil.rmtree(checkpoints, ignore_errors=True)
    logging.getLogger("lmseg").info("wrote %s, with %s", output, ", ".join(model.systems))
