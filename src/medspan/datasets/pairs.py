"""Make articles out of question-answer pairs that come without one.

Neighbouring answers, joined, stand in for the article that they were cut from. Half of the
questions get it as bare running text, like MASH-QA's articles. The other half get it with
headings, paragraphs and bullets, like users' documents.
"""

import random
import re
from collections.abc import Sequence
from typing import Any

from medspan.datasets.dataset import Context, Dataset, Question, sentences_under
from medspan.datasets.wording import ask_about, heading_for, heading_from
from medspan.documents.plain import plain
from medspan.documents.sentences import Sentence, split_sentences
from medspan.errors import InputError

_PAIRS_PER_ARTICLE = 12
_LONGEST_SECTION = 1500  # characters; a longer one fills a window, which then teaches no boundary
_FLAT_ITEM = re.compile(r"(?<=[a-z):]) (?=[A-Z][a-z])")


def read_pairs(name: str, rows: Sequence[Any]) -> Dataset:
    """Rows are `{"question", "answer"}` in article order, or whole pages: `{"focus", "pairs"}`."""
    dataset = Dataset(name)
    rng = random.Random(0)
    loose = []
    for number, row in enumerate(rows, 1):
        match row:
            case {"focus": str(focus), "pairs": list(pairs)}:
                usable = [p for i, p in enumerate(pairs) if _usable(p, f"{number}.{i + 1}", dataset)]
                dataset.contexts += _page(f"{name}/{number}", focus, usable, rng, dataset)
            case {"question": _}:
                if _usable(row, str(number), dataset):
                    loose.append((f"{name}/{number}", plain(row["question"]), plain(row["answer"])))
            case _:
                raise InputError(f'{name}: row {number} must be an object with "question", or with "focus" and "pairs"')
    for start in range(0, len(loose), _PAIRS_PER_ARTICLE):
        dataset.contexts += _rebuild(loose[start : start + _PAIRS_PER_ARTICLE], rng)
    return dataset


def _usable(pair: Any, key: str, dataset: Dataset) -> bool:
    match pair:
        case {"question": str(question), "answer": str(answer)} if question.strip() and split_sentences(answer):
            return True
    dataset.rejected["the question or the answer is empty"].append(key)
    return False


def _rebuild(pairs: Sequence[tuple[str, str, str]], rng: random.Random) -> list[Context]:
    """One article from neighbouring pairs, bare and laid out."""
    order: list[str] = []
    answers = []
    for _, _, answer in pairs:
        own = [answer[s.start : s.end] for s in split_sentences(answer)]
        answers.append(own)
        place = len(order)
        for sentence in own:  # answers overlap: a new sentence goes right after the last known one
            if sentence not in order:
                order.insert(place, sentence)
            place = order.index(sentence) + 1
    openers = {own[0]: question for (_, question, _), own in zip(pairs, answers, strict=True)}
    questions = [question for _, question, _ in pairs]
    contexts = []
    for laid_out in (False, True):
        text, spans = "", {}
        headed = laid_out and rng.random() < 0.85
        for sentence in order:
            if laid_out and (sentence in openers or text.endswith("\n") or rng.random() < 0.3):
                text = text.rstrip() + "\n\n"
            if headed and sentence in openers and rng.random() < 0.65:
                text += f"## {heading_from(openers[sentence], questions, rng)}\n\n"
            written = _with_bullets(sentence) if laid_out else sentence
            spans[sentence] = (len(text), len(text) + len(written))
            text += written + ("" if written.endswith("\n") else " ")
        sentences = split_sentences(text) if laid_out else [Sentence(*spans[sentence]) for sentence in order]
        asked = [
            Question(key, question, sentences_under(sentences, (spans[sentence] for sentence in own)))
            for index, ((key, question, _), own) in enumerate(zip(pairs, answers, strict=True))
            if (index % 5 < 2) == laid_out
        ]
        contexts.append(Context(pairs[0][0], text, sentences, [q for q in asked if q.answer]))
    return contexts


def _with_bullets(sentence: str) -> str:
    """Undo the flattening of a list: "such as: Fever Dry mouth" had two bullets."""
    lead_in, colon, rest = sentence.partition(": ")
    items = _FLAT_ITEM.split(rest)
    if not colon or len(items) < 3 or not rest[:1].isupper():
        return sentence
    after = f"\n{items.pop()}" if sentence.endswith(".") else ""
    return f"{lead_in}:\n\n" + "".join(f"- {item}\n" for item in items) + after


def _page(key: str, focus: str, pairs: list[dict[str, Any]], rng: random.Random, dataset: Dataset) -> list[Context]:
    """A page on one subject, each pair a section under a heading that fits its `qtype`."""
    text = f"# {focus}\n\n" if rng.random() < 0.8 else ""
    kinds = [str(pair.get("qtype", "")) for pair in pairs]
    asked = []
    for index, (pair, kind) in enumerate(zip(pairs, kinds, strict=True)):
        row = f"{key.rpartition('/')[2]}.{index + 1}"
        # Some sections open by repeating their heading, and most have their line breaks as spaces.
        body = re.sub(r"^[^.?]{0,200}\?\s", "", pair["answer"].strip())
        body = re.sub(r"\s{2,}|\n", "\n\n", re.sub(r"\s+- +(?=[A-Za-z])", "\n- ", body)).replace("\n\n- ", "\n- ")
        if kinds.index(kind) < index or len(body) > _LONGEST_SECTION:
            dataset.rejected[f"the section repeats a kind or is over {_LONGEST_SECTION} characters"].append(row)
            continue
        if index or rng.random() < 0.5:
            text += f"## {heading_for(kind, focus, pair['question'], rng)}\n\n"
        asked.append((f"{key}.{index + 1}", ask_about(kind, focus, pair["question"], rng), len(text), len(body)))
        text += body + "\n\n"
    if len(asked) < 3:
        if asked:
            dataset.rejected["the page has fewer than three usable sections"].append(key.rpartition("/")[2])
        return []
    sentences = split_sentences(text)
    questions = [Question(i, q, sentences_under(sentences, [(at, at + n)])) for i, q, at, n in asked]
    return [Context(key, text, sentences, [question for question in questions if question.answer])]
