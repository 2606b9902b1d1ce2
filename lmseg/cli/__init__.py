"""The `lmseg` command. Commands import the library only when they run, so that help is instant."""

import logging
import os
import signal
import sys
from typing import Any

import click

import lmseg
from lmseg.cli import corpus, evaluate, explain, info, lm, segment, train
from lmseg.errors import LmsegError


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"lmseg: {record.getMessage()}", err=True)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        """Turn faults in the user's input into one line each."""
        log, handler = logging.getLogger("lmseg"), _Messages()
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(context)
        except LmsegError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            _discard_output()
            context.exit(0)
        except OSError as error:
            _discard_output()
            raise click.ClickException(
                f"{error.filename or 'cannot write'}: {error.strerror or error}"
            ) from None
        finally:
            log.removeHandler(handler)
            log.setLevel(logging.NOTSET)


def _discard_output() -> None:
    """Otherwise Python would fail again on flushing it at exit."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


@click.group(
    cls=_Commands,
    commands=[
        segment.segment,
        train.train,
        evaluate.evaluate,
        evaluate.report,
        explain.explain,
        corpus.corpus,
        lm.lm,
        info.info,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(lmseg.__version__, prog_name="lmseg")
def cli() -> None:
    """Cut Burmese text into words, and tag them.

    \b
    Example:
      lmseg segment news.txt -o news.tagged
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    cli(prog_name="lmseg")
