"""`medspan ask`."""

import argparse
import json

from medspan.answer import KINDS
from medspan.cli.options import Commands, add_reader_options, make_reader
from medspan.cli.terminal import show_answer
from medspan.documents.loading import load


def add_to(commands: Commands) -> None:
    summary = "quote the sentences that answer a question"
    parser = commands.add_parser("ask", help=summary, description=summary)
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument(
        "sources", metavar="SOURCE", nargs="+", help="a text or Markdown file, a folder, or - for stdin"
    )
    parser.add_argument("--json", action="store_true", help="print the whole answer as JSON")
    parser.add_argument("--kind", choices=KINDS, help="the kind of answer wanted, recorded in the answer")
    add_reader_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    documents = load(*options.sources)
    answer = make_reader(options).ask(options.question, documents, kind=options.kind)
    if options.json:
        print(json.dumps(answer.to_dict(), indent=2))
    else:
        show_answer(answer, documents)
