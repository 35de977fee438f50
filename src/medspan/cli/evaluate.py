"""`medspan evaluate`."""

import argparse
import json
from pathlib import Path
from typing import Any

from medspan.cli.options import Commands
from medspan.cli.terminal import printable

_MEASURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "em": "EM",
    "crp": "CRP by question",
    "crp_selecting_nothing": "  selecting nothing",
    "crp_pooled": "CRP pooled",
    "crp_pooled_selecting_nothing": "  selecting nothing",
}


def add_to(commands: Commands) -> None:
    summary = "score predictions against gold answers"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    parser.add_argument("gold", metavar="GOLD", type=Path, help="a MASH-QA or SQuAD file")
    parser.add_argument("predictions", metavar="PREDICTIONS", type=Path, help="as `medspan predict` writes them")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument("--model", metavar="FOLDER", help="the model that predicted, to check what it was trained on")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from medspan.evaluation.report import evaluate
    from medspan.runtime.folder import ModelFolder

    report = evaluate(options.gold, options.predictions, ModelFolder.open(options.model))
    print(json.dumps(report, indent=2) if options.json else _table(report))


def _table(report: dict[str, Any]) -> str:
    subsets = report["scores"]
    rows = [["", *(name.replace("_", " ").capitalize() for name in subsets)]]
    rows.append(["Questions", *(str(scores["questions"]) for scores in subsets.values())])
    for key, label in _MEASURES.items():
        rows.append([label, *("{value:.1f} ({low:.1f}-{high:.1f})".format(**s[key]) for s in subsets.values())])
    lines = ["".join(f"{cell:<20}" for cell in row).rstrip() for row in rows]
    lines += ["", "Percentages, with 95% bootstrap intervals over articles."]
    return "\n".join(lines + [f"Warning: {printable(warning)}." for warning in report["warnings"]])
