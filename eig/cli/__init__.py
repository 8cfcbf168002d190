"""The command line. Each command imports what it needs when it runs, so that `--help` answers at once."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from eig import __version__
from eig.cli import compare, convert, coref, predict, score, train, why
from eig.errors import InputError

BAD_INPUT = 2

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (predict.predict, why.why, train.train, score.score, convert.convert, compare.compare):
    app.command()(command)
app.add_typer(coref.app, name="coref")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"eig {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find which events in a text cause which, and which mentions are the same event."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("eig: %(message)s"))
    loggers = [logging.getLogger(package) for package in ("eig", "coref")]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="eig")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, OSError) as error:
        print("eig: error:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
