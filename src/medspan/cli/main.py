"""The entry point. Each command imports what it needs only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from medspan import __version__
from medspan.cli import ask, evaluate, predict, setup, train
from medspan.cli.terminal import printable
from medspan.errors import InputError, MedspanError, first_line


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 for an answer or "not found", 2 for bad input."""
    parser = _Parser(prog="medspan", description="Answer medical questions by quoting your own documents.")
    parser.add_argument("--version", action="version", version=f"medspan {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (ask, predict, evaluate, train, setup):
        command.add_to(commands)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals that lack a quote's characters
    try:
        options = parser.parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except MedspanError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {first_line(error)}" if error.filename else first_line(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print(f"medspan: {' '.join(printable(message).splitlines())}", file=sys.stderr)
    return 2
