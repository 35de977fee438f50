import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import medspan
from medspan.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_FACTS = {
    "What is the dose of {}?": ["The dose of {} is two tablets.", "Take the dose at night."],
    "What are the side effects of {}?": ["A side effect of {} is nausea.", "Another side effect is rash."],
    "How is {} stored?": ["Keep {} stored in the cold."],
    "Who makes {}?": ["A small firm makes {}.", "The firm is abroad."],
}


@pytest.fixture(scope="session")
def leaflet():
    return Path(__file__).parent.parent / "examples" / "leaflet.md"


@pytest.fixture(scope="session")
def reader():
    """The shipped model, through the default runtime."""
    reader = medspan.Reader()
    reader.setup()
    return reader


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process; gives its status, stdout and stderr."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def refused(cli):
    """Asserts that a command ends in one line and status 2; gives the line."""

    def run(*arguments):
        status, out, err = cli(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1)
        return err

    return run


@pytest.fixture
def spawn():
    """Starts the command line as a process of its own."""
    processes = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "medspan", *map(str, arguments)]
        processes.append(subprocess.Popen(command, encoding="utf-8", **pipes, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """A MASH-QA file about made-up drugs, whose sections come in a random order."""
    rng = random.Random(0)
    articles = []
    for number in range(40):
        drug = f"drug{'abcdefgh'[number % 8]}{'abcde'[number // 8]}"
        text, starts, qas = "", [], []
        for question, sentences in rng.sample(sorted(_FACTS.items()), len(_FACTS)):
            for sentence in sentences:
                starts.append([len(text), len(sentence.format(drug))])
                text += sentence.format(drug) + " "
            answers = [{"answer_starts": starts[-len(sentences) :]}]
            qas.append({"id": f"{drug}-{len(qas)}", "question": question.format(drug), "answers": answers})
        articles.append({"paragraphs": [{"context": text, "sent_starts": starts, "qas": qas}]})
    path = tmp_path_factory.mktemp("data") / "toy.json"
    path.write_text(json.dumps({"data": articles}))
    return path
