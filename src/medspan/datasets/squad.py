"""SQuAD's layout, and MASH-QA's, which adds `sent_starts` and `answer_starts` to it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from medspan.datasets.dataset import Context, Dataset, Question, sentences_under
from medspan.documents.sentences import Sentence, split_sentences
from medspan.errors import InputError


class _Rejected(Exception):
    """This row cannot be used; the rest of the file can."""


def read_squad(name: str, content: dict[str, Any], answers: bool) -> Dataset:
    """Read the parsed file. Without `answers`, gold answers are neither needed nor looked at."""
    dataset = Dataset(name)
    seen: set[str] = set()
    for a, article in enumerate(_field(content, "data", list, name)):
        for p, paragraph in enumerate(_field(article, "paragraphs", list, f"{name}: data[{a}]")):
            where = f"{name}: data[{a}].paragraphs[{p}]"
            text = _field(paragraph, "context", str, where)
            sentences = _sentences(paragraph, text, where)
            questions = []
            for q, row in enumerate(_field(paragraph, "qas", list, where)):
                key = str(_field(row, "id", (str, int), f"{where}.qas[{q}]"))
                asked = _field(row, "question", str, f"{name}: question {key}")
                try:
                    if key in seen:
                        raise _Rejected("its id was already used")
                    seen.add(key)
                    if not asked.strip():
                        raise _Rejected("the question is empty")
                    gold = _answer(row, text, sentences, dataset) if answers else None
                    questions.append(Question(key, asked, gold))
                except _Rejected as reason:
                    dataset.rejected[str(reason)].append(key)
            dataset.contexts.append(Context(f"{name}/{a}/{p}", text, sentences, questions))
    return dataset


def _field(row: Any, key: str, kind: type | tuple[type, ...], where: str) -> Any:
    if not isinstance(row, dict) or not isinstance(row.get(key), kind):
        raise InputError(f'{where} has no valid "{key}"; expected the layout of MASH-QA or SQuAD')
    return row[key]


def _spans(pairs: Any, text: str) -> list[tuple[int, int]] | None:
    """`[start, length]` pairs as half-open spans, or None if any is not one within `text`."""
    if not isinstance(pairs, list):
        return None
    spans = []
    for pair in pairs:
        match pair:
            case [int(start), int(length)] if 0 <= start <= len(text) and length >= 0:
                spans.append((start, min(start + length, len(text))))
            case _:
                return None
    return spans


def _sentences(paragraph: dict[str, Any], text: str, where: str) -> list[Sentence]:
    if "sent_starts" not in paragraph:
        return split_sentences(text)
    spans = _spans(paragraph["sent_starts"], text)
    if spans is None or any(a[0] > b[0] or a[1] > b[1] for a, b in pairwise(spans)):
        raise InputError(f'{where}: "sent_starts" must be [start, length] pairs in order, within the context')
    return [Sentence(start, end) for start, end in spans]


def _answer(row: dict[str, Any], text: str, sentences: Sequence[Sentence], dataset: Dataset) -> tuple[int, ...]:
    """The sentences under the first answer; SQuAD's further answers are other people's versions of it."""
    if row.get("is_impossible") is True:
        return ()
    answers = row.get("answers")
    if not isinstance(answers, list) or not answers or not isinstance(answers[0], dict):
        raise _Rejected("it has no answer")
    answer = answers[0]
    repair = ""
    if "answer_starts" in answer:
        spans = _spans(answer["answer_starts"], text)
        if spans is None:
            raise _Rejected('"answer_starts" does not lie within the context')
        if not set(spans) <= {(sentence.start, sentence.end) for sentence in sentences}:
            repair = "the answer was widened to whole sentences"
    else:
        quote, stated = answer.get("text"), answer.get("answer_start")
        if not isinstance(quote, str) or not quote.strip():
            raise _Rejected("it has no answer")
        near = stated if isinstance(stated, int) else 0
        if near < 0 or stated is None or not text.startswith(quote, near):
            quote = quote.strip()
            places = [match.start() for match in re.finditer(re.escape(quote), text)]
            if not places:
                raise _Rejected("the answer's text is not in the context")
            near = min(places, key=lambda place: abs(place - near))
            repair = "the offset was moved to the nearest place where the answer's text stands"
        spans = [(near, near + len(quote))]
    indices = sentences_under(sentences, spans)
    if not indices:
        raise _Rejected("the answer lies in no sentence")
    if repair:
        dataset.repaired[repair].append(str(row["id"]))
    return indices
