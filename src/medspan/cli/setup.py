"""`medspan setup`."""

import argparse

from medspan.cli.options import Commands, add_reader_options, make_reader


def add_to(commands: Commands) -> None:
    summary = "fetch and build everything now, for use offline"
    parser = commands.add_parser("setup", help=summary, description=summary)
    add_reader_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from medspan.runtime.cache import cache_folder

    make_reader(options).setup()
    print(f"Ready for use offline. The model is cached in {cache_folder()}")
