"""The one shape that every data file is read into."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from medspan.documents.plain import plain
from medspan.documents.sentences import Sentence
from medspan.evidence.words import words


@dataclass(frozen=True, slots=True)
class Question:
    """`answer` holds the indices of the answering sentences, or None where the file gives none."""

    id: str
    text: str
    answer: tuple[int, ...] | None


@dataclass(frozen=True, slots=True)
class Context:
    """A text and the questions on it. Contexts that share text share a `group`."""

    group: str
    text: str
    sentences: Sequence[Sentence]
    questions: Sequence[Question]

    def fingerprint(self, question: Question) -> str:
        """Recognises a question in another file by its words and its answer's first words."""
        opening = [self.text[self.sentences[i].start : self.sentences[i].end] for i in (question.answer or ())[:1]]
        key = words(plain(question.text)) + words(plain("".join(opening)))[:3]
        return hashlib.sha256(" ".join(key).encode()).hexdigest()[:10]


@dataclass(slots=True)
class Dataset:
    """A file's contexts, and the ids of the rows that were repaired or rejected, by reason."""

    name: str
    contexts: list[Context] = field(default_factory=list)
    repaired: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    rejected: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def questions(self) -> Iterator[tuple[Context, Question]]:
        return ((context, question) for context in self.contexts for question in context.questions)

    def report(self) -> list[str]:
        """One line for each kind of repair and rejection."""
        return [
            f"{self.name}: {verb} {len(ids)} (such as {', '.join(ids[:3])}): {reason}"
            for verb, rows in (("repaired", self.repaired), ("rejected", self.rejected))
            for reason, ids in rows.items()
        ]


def sentences_under(sentences: Sequence[Sentence], spans: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    """The indices of the sentences that any of the character spans overlaps."""
    found: set[int] = set()
    for start, end in spans:
        first = bisect_right(sentences, start, key=lambda sentence: sentence.end)
        found.update(range(first, bisect_left(sentences, end, key=lambda sentence: sentence.start)))
    return tuple(sorted(found))
