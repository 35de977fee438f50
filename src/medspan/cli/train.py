"""`medspan train`."""

import argparse
import sys
from pathlib import Path

from medspan.cli.options import Commands
from medspan.cli.terminal import printable
from medspan.errors import MedspanError
from medspan.training.settings import EvidenceTraining, Extra

_SETTINGS = {
    "encoder": "the reader's Hugging Face encoder, by name or folder",
    "scout_encoder": "the sentence encoder whose vectors the scout reads",
    "scout_layers": "a deeper scout encoder is distilled into this many layers, for speed",
    "epochs": "passes over DATA",
    "trained_layers": "how many of the encoder's top layers are trained",
    "learning_rate": "the encoder's peak learning rate",
    "batch_size": "the reader's windows in a step",
    "window_tokens": "how much of an article the reader reads",
    "scouts": "scouts, each trained without one fold of the articles",
    "seed": "for every random choice",
}


def add_to(commands: Commands) -> None:
    tasks = commands.add_parser("train", help="train a model").add_subparsers(metavar="TASK", required=True)
    summary = "the model that picks answering sentences; run the same command again to resume"
    parser = tasks.add_parser("evidence", help=summary, description=summary)
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help="MASH-QA, SQuAD or question-answer pairs")
    parser.add_argument("-o", "--output", metavar="MODEL", type=Path, required=True, help="the model folder to write")
    parser.add_argument("--dev", metavar="FILE", type=Path, help="to score and tune on (default: a tenth of DATA)")
    parser.add_argument(
        "--extra",
        metavar="FILE[:N]",
        type=_extra,
        action="append",
        default=[],
        help="more data, seen once and early, or only N of its questions; can be repeated",
    )
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--note", default="", metavar="TEXT", help="for the model's card, such as the data's credits")
    defaults = EvidenceTraining(())
    for name, meaning in _SETTINGS.items():
        default = getattr(defaults, name)
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=type(default),
            default=default,
            metavar="NAME" if isinstance(default, str) else "N",
            help=f"{meaning} (default: {default})",
        )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    settings = {name: getattr(options, name) for name in _SETTINGS}
    training = EvidenceTraining(tuple(options.data), tuple(options.extra), options.dev, **settings)
    try:
        from medspan.training.evidence import train_evidence
    except ModuleNotFoundError as error:
        raise MedspanError(f'training needs {error.name}; in medspan\'s folder, run: pip install ".[train]"') from None
    train_evidence(training, options.output, device=options.device, note=options.note, report=_report)


def _extra(argument: str) -> Extra:
    path, _, limit = argument.rpartition(":")
    return Extra(Path(path), int(limit)) if path and limit.isdecimal() else Extra(Path(argument))


def _report(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
