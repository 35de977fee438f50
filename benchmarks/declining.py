"""How often `ask` answers a question on its own article, and declines it on another."""

import argparse
import random
from pathlib import Path

import medspan
from medspan.datasets.files import read_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a MASH-QA file")
    dataset = read_dataset(parser.parse_args().data, answers=False)
    reader, rng = medspan.Reader(), random.Random(0)
    answered = declined = total = 0
    for context, question in dataset.questions():
        other = rng.choice([each for each in dataset.contexts if each.text != context.text])
        answered += reader.ask(question.text, medspan.Document(context.text)).status == "answered"
        declined += reader.ask(question.text, medspan.Document(other.text)).status == "not_found"
        total += 1
    print(f"Answered on its own article: {answered / total:.1%}\nNot found on another: {declined / total:.1%}")


if __name__ == "__main__":
    main()
