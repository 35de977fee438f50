"""Open a data file, knowing it by its shape."""

import json
from pathlib import Path
from typing import Any

from medspan.datasets.dataset import Dataset
from medspan.datasets.pairs import read_pairs
from medspan.datasets.squad import read_squad
from medspan.documents.files import read_text
from medspan.errors import InputError

MAX_DATA_BYTES = 1_000_000_000


def read_json_values(path: Path) -> list[Any]:
    """The one value in a JSON file, or each of those in a JSON Lines file."""
    text = read_text(path, MAX_DATA_BYTES).strip()
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            values.append(value)
            while text[position : position + 1].isspace():
                position += 1
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not values:
        raise InputError(f"{path} is empty")
    return values


def read_dataset(path: Path, *, answers: bool = True, pairs: bool = False) -> Dataset:
    """Read a MASH-QA or SQuAD file or, where `pairs` allows, question-answer pairs for training."""
    values = read_json_values(path)
    if len(values) == 1 and isinstance(values[0], dict) and "data" in values[0]:
        return read_squad(path.name, values[0], answers)
    if pairs:
        return read_pairs(path.name, values)
    raise InputError(f"{path} is in neither MASH-QA's nor SQuAD's layout: it has no \"data\" list")
