"""Time medspan and Haystack's extractive reader on the same questions, and print a Markdown table."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from medspan.datasets.files import read_dataset

SYSTEMS = ("medspan", "haystack")
WORKER = [sys.executable, str(Path(__file__).with_name("systems.py"))]
LONG_DOCUMENT = 100_000  # characters
STARTS = 5

Job = tuple[str, str, str]


def make_jobs(data: Path, count: int) -> tuple[list[Job], list[Job]]:
    """Jobs on random articles, and jobs on one long document made of the articles that follow them."""
    contexts = [context for context in read_dataset(data, answers=False).contexts if len(context.questions) > 1]
    random.Random(0).shuffle(contexts)
    usual = [("", "Is it warm?", "This text warms the system up.")]
    for context in contexts[:count]:
        first, second = (question.text for question in context.questions[:2])
        usual += [
            ("New paragraph (5 sentences)", first, context.text[: context.sentences[:5][-1].end]),
            ("New article", first, context.text),
            ("Further question on that article", second, context.text),
        ]
    text = "\n\n".join(context.text for context in reversed(contexts))[:LONG_DOCUMENT]
    first, second = (question.text for question in contexts[-1].questions[:2])
    long = [
        (f"New document of {len(text):,} characters", first, text),
        ("Further question on that document", second, text),
    ]
    return usual, [usual[0], *long]


def run(command: list[str], **environment: str) -> tuple[str, float]:
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment})
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout, time.perf_counter() - started


def measure(system: str, usual: list[Job], long: list[Job], folder: Path) -> dict[str, float]:
    def work(jobs: list[Job], **environment: str) -> Any:
        (folder / "jobs.json").write_text(json.dumps(jobs), encoding="utf-8")
        return json.loads(run([*WORKER, system, str(folder / "jobs.json")], **environment)[0].splitlines()[-1])

    work(usual[:1])  # downloads and builds; from here on neither system waits for the network
    offline = {"HF_HUB_OFFLINE": "1"}
    results = [work(jobs, **offline) for jobs in (usual, long)]
    figures = {f"{label}, ms": 1000 * median(t) for each in results for label, t in each["seconds"].items() if label}

    _, question, text = usual[2]
    (folder / "article.txt").write_text(text, encoding="utf-8")
    (folder / "jobs.json").write_text(json.dumps([usual[2]]), encoding="utf-8")
    in_python = [*WORKER, system, str(folder / "jobs.json")]
    command = [sys.executable, "-m", "medspan", "ask", question, str(folder / "article.txt")]
    # Haystack has no command line, so it starts as a Python program.
    start = command if system == "medspan" else in_python
    figures["Process start to first answer, ms"] = 1000 * median(run(start, **offline)[1] for _ in range(STARTS))
    figures["Peak memory on the articles, MB"] = results[0]["megabytes"]
    figures["Peak memory on the long document, MB"] = results[1]["megabytes"]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a MASH-QA file")
    parser.add_argument("--articles", type=int, default=50)
    parser.add_argument("--cores", type=int, default=2, help="on Linux, both systems are pinned to this many")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    usual, long = make_jobs(options.data, options.articles)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (measure(system, usual, long, Path(folder)) for system in SYSTEMS)
    print("| | medspan | Haystack | Ratio |\n|---|---|---|---|")
    for label, figure in ours.items():
        print(f"| {label} | {figure:,.0f} | {theirs[label]:,.0f} | {theirs[label] / figure:.1f} |")


if __name__ == "__main__":
    main()
