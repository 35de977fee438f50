"""`medspan predict`."""

import argparse
import json
import os
import sys
from pathlib import Path

from medspan.cli.options import Commands, add_reader_options, make_reader
from medspan.errors import InputError


def add_to(commands: Commands) -> None:
    summary = "answer every question in a MASH-QA or SQuAD file"
    parser = commands.add_parser("predict", help=summary, description=summary)
    parser.add_argument("data", metavar="DATA", type=Path, help="it needs no gold answers")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="{id: [sentence indices]}")
    add_reader_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import track

    from medspan.datasets.files import read_dataset

    dataset = read_dataset(options.data, answers=False)
    output: Path = options.output
    if dataset.rejected:
        raise InputError(dataset.report()[0])
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InputError(f"cannot write to {output}; name a file in a folder that exists")
    if output.exists() and output.samefile(options.data):
        raise InputError(f"{output} is the data file; name another output")
    answers = make_reader(options).predict(dataset)
    total = sum(1 for _ in dataset.questions())
    shown = track(answers, "Answering", total, console=Console(stderr=True), disable=not sys.stderr.isatty())
    predictions = dict(shown)
    output.write_text(json.dumps(predictions) + "\n", encoding="utf-8")
    print(f"Wrote {len(predictions)} predictions to {output}", file=sys.stderr)
