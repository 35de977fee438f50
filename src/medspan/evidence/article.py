"""A text made ready for questions: everything about it that does not depend on the question."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medspan.documents.plain import plain
from medspan.documents.sentences import Sentence
from medspan.evidence.tokens import Tokens
from medspan.evidence.words import terms, words

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Embed = Callable[[Sequence[str]], Floats]

MAX_PIECE_TOKENS = 128


@dataclass(frozen=True, slots=True)
class Article:
    """A text's pieces, with their tokens, vectors and words.

    A piece is a sentence, or part of one that is too long for the encoders to take whole.
    Heading 0 is the empty heading, which stands in where a piece has none.
    """

    pieces: Sequence[Sentence]
    sentence_of: Ints  # for each piece, the sentence that it is part of
    tokens: Sequence[list[int]]  # the reader's
    vectors: Floats
    traits: Floats
    places: dict[str, list[int]]  # term or pair of terms -> the pieces that hold it
    leads: dict[str, list[int]]  # term -> the pieces that open with it
    heading_paths: Ints  # for each piece: its outermost heading, its parent heading and its own
    heading_tokens: Sequence[list[int]]
    heading_vectors: Floats
    heading_places: dict[str, list[int]]


@dataclass(frozen=True, slots=True)
class Preparer:
    """Makes articles. Training gives it torch's embedder, and inference ONNX Runtime's."""

    scout_tokens: Tokens
    reader_tokens: Tokens
    embed: Embed

    def prepare(self, text: str, sentences: Sequence[Sentence]) -> Article:
        """`sentences` must not be empty."""
        sentence_of, pieces, texts, tokens = zip(*self._fit(text, sentences), strict=True)
        headings = list(dict.fromkeys(["", *(heading for piece in pieces for heading in piece.headings)]))
        number = {heading: index for index, heading in enumerate(headings)}
        paths = [("", "", *piece.headings) for piece in pieces]
        vectors = self.embed([*texts, *headings[1:]])
        heading_vectors = np.concatenate([np.zeros_like(vectors[:1]), vectors[len(texts) :]])
        vectors = vectors[: len(texts)]
        all_words = [words(piece) for piece in texts]
        all_terms = [terms(each) for each in all_words]
        return Article(
            pieces=pieces,
            sentence_of=np.array(sentence_of, np.int64),
            tokens=tokens,
            vectors=vectors,
            traits=np.concatenate([_shape(pieces, texts), _cohesion(vectors, all_terms)], axis=1),
            places=_index([[*each, *term_pairs(each)] for each in all_terms]),
            leads=_index([terms(each[:4]) for each in all_words]),
            heading_paths=np.array(
                [[number[path[2] if len(path) > 4 else ""], number[path[-2]], number[path[-1]]] for path in paths],
                np.int64,
            ),
            heading_tokens=self.reader_tokens.encode([h if h[-1:] in ":?" else h + ":" for h in headings]),
            heading_vectors=heading_vectors,
            heading_places=_index([terms(words(heading)) for heading in headings]),
        )

    def _fit(self, text: str, sentences: Sequence[Sentence]) -> Iterator[tuple[int, Sentence, str, list[int]]]:
        """Halve each sentence until both encoders can read every part of it."""
        texts = [plain(text[sentence.start : sentence.end]) for sentence in sentences]
        tokens = self.reader_tokens.encode(texts)
        others = tokens if self.scout_tokens is self.reader_tokens else self.scout_tokens.encode(texts)
        for index, sentence in enumerate(sentences):
            if max(len(tokens[index]), len(others[index])) <= MAX_PIECE_TOKENS:
                yield index, sentence, texts[index], tokens[index]
            else:
                for _, piece, piece_text, piece_tokens in self._fit(text, _halves(text, sentence)):
                    yield index, piece, piece_text, piece_tokens


def term_pairs(sequence: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(sequence)]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled


def shifted(values: Floats, by: int) -> Floats:
    """Row i holds row i + by, and zeros past either end."""
    moved = np.zeros_like(values)
    if by > 0:
        moved[:-by] = values[by:]
    else:
        moved[-by:] = values[:by]
    return moved


def _halves(text: str, sentence: Sentence) -> list[Sentence]:
    quarter = (sentence.end - sentence.start) // 4
    middle = (sentence.start + sentence.end) // 2
    cuts = (text.find(mark, middle - quarter // 2, middle + quarter) for mark in ("; ", ", ", " "))
    cut = next((place + 1 for place in cuts if place >= 0), middle)
    return [replace(sentence, end=cut), replace(sentence, start=cut, opens_section=False, opens_block=False)]


def _index(rows: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for index, row in enumerate(rows):
        for term in set(row):
            places[term].append(index)
    return dict(places)


def _shape(pieces: Sequence[Sentence], texts: Sequence[str]) -> Floats:
    """Each piece's length, punctuation, layout and distance from the ends."""
    count = len(pieces)
    laid_out = any(piece.opens_block for piece in pieces[1:])
    rows = [
        (
            np.log1p(len(text)) - 4.3,
            text.endswith("?"),
            text.endswith(":"),
            ": " in text,
            not text.endswith((".", "?", "!", ":", '"')),
            any(map(str.isdigit, text)),
            index == 0,
            1 / (1 + index / 8),
            1 / (1 + (count - 1 - index) / 4),
            laid_out,
            laid_out and piece.opens_block,
            piece.in_list,
            piece.opens_section,
            bool(piece.headings),
            following is not None and following.opens_section,
            following is not None and following.opens_block,
        )
        for index, (piece, following, text) in enumerate(zip(pieces, [*pieces[1:], None], texts, strict=True))
    ]
    return np.array(rows, np.float32)


def _cohesion(vectors: Floats, all_terms: Sequence[Sequence[str]]) -> Floats:
    """How each piece resembles its neighbours, which shows where topics change."""
    centre = vectors.mean(axis=0)
    own = unit(vectors - 0.8 * centre)
    before = shifted(own, -1) + shifted(own, -2) + shifted(own, -3)
    after = shifted(own, 1) + shifted(own, 2) + shifted(own, 3)
    pairs = [(own, shifted(own, -1)), (own, shifted(own, 1)), (own, before), (own, after)]
    pairs += [(before, own + after), (before + own, after), (vectors, centre)]
    columns = [2 * (unit(left) * unit(right)).sum(axis=1) for left, right in pairs]
    seen: set[str] = set()
    previous: set[str] = set()
    overlaps = []
    for held in map(set, all_terms):
        overlaps.append((len(held - seen) / (len(held) + 1), 2 * len(held & previous) / (len(held) + 1)))
        seen |= held
        previous = held
    return np.column_stack([*columns, overlaps]).astype(np.float32)
