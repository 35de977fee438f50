"""What the scout and the reader are given. Training and inference both build it here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medspan.documents.plain import plain
from medspan.errors import InputError
from medspan.evidence.article import Article, Floats, Ints, Preparer, shifted, term_pairs, unit
from medspan.evidence.tokens import Tokens
from medspan.evidence.words import STOP_WORDS, terms, words

Arrays = dict[str, NDArray[Any]]

MAX_INPUT_TOKENS = 512
MAX_QUESTION_TOKENS = 250
_MAX_HEADING_TOKENS = 48  # only a reminder to the reader; the scout has matched the whole heading
_TOKENS_PER_BATCH = 512


@dataclass(frozen=True, slots=True)
class Query:
    """A question made ready. `semantics` and `triples` are the reader's tokens for those slots."""

    tokens: list[int]
    terms: list[str]
    rarity: dict[str, float]  # term -> 0 for an everyday word, up to 1 for one like a drug's name
    vector: Floats
    semantics: Sequence[int] = ()
    triples: Sequence[int] = ()


def make_query(question: str, preparer: Preparer, semantics: str = "", triples: str = "") -> Query:
    text = plain(question)
    tokens, semantic_tokens, triple_tokens = preparer.reader_tokens.encode([text, semantics, triples])
    length = max(len(tokens) + len(semantic_tokens) + len(triple_tokens), len(preparer.scout_tokens.encode([text])[0]))
    if length > MAX_QUESTION_TOKENS:
        raise InputError(f"the question is {length} tokens long and the limit is {MAX_QUESTION_TOKENS}; shorten it")
    content = [word for word in words(text) if word not in STOP_WORDS]
    rarity = dict(zip(terms(content), preparer.reader_tokens.rarity(content), strict=True))
    return Query(tokens, terms(content), rarity, preparer.embed([text])[0], semantic_tokens, triple_tokens)


def embedder_batches(texts: Sequence[str], tokens: Tokens) -> Iterator[tuple[list[int], Arrays]]:
    """Texts of like length in padded batches, each with its texts' positions."""
    # Pieces and questions are always shorter than this; only a heading in a rare script might not be.
    encoded = [tokens.wrap(ids[: MAX_INPUT_TOKENS - 4])[0] for ids in tokens.encode(texts)]
    order = sorted(range(len(texts)), key=lambda index: -len(encoded[index]))
    done = 0
    while done < len(order):
        width = len(encoded[order[done]])
        rows = [i for i in order[done : done + _TOKENS_PER_BATCH // width] if len(encoded[i]) >= 0.8 * width - 1]
        done += len(rows)
        ids, mask = np.zeros((2, len(rows), width), np.int64)
        for row, index in enumerate(rows):
            ids[row, : len(encoded[index])] = encoded[index]
            mask[row, : len(encoded[index])] = 1
        yield rows, {"ids": ids, "mask": mask}


def scout_inputs(query: Query, article: Article) -> Arrays:
    """The scout's view of a whole article, one row for each piece."""
    return {
        "question": query.vector,
        "vectors": article.vectors,
        "features": np.column_stack([article.traits, *_matches(query, article)]).astype(np.float32),
        "follows": np.ones(len(article.pieces), np.float32),
        "present": np.ones(len(article.pieces), np.float32),
    }


def reader_inputs(query: Query, article: Article, features: Floats, window: Ints, tokens: Tokens) -> Arrays:
    """QueSemKnow's input (section 4.3): question, semantics, sentences, triples, between separators.

    Departures: an empty slot takes no room, sentences are never cut, the window may skip parts of
    the article, and headings stand before the sentences that they govern.
    """
    body: list[int] = []
    spans = []
    for index, headings in zip(window, heading_prefixes(article, window), strict=True):
        body += headings
        spans.append((len(body), len(body) + len(article.tokens[index])))
        body += article.tokens[index]
    first = [*query.tokens, *tokens.separator, *query.semantics] if query.semantics else query.tokens
    second = [*body, *tokens.separator, *query.triples] if query.triples else body
    ids, segments, offset = tokens.wrap(first, second)
    members = np.zeros((len(window), len(ids)), np.float32)
    for row, (start, end) in enumerate(spans):
        members[row, offset + start : offset + end] = 1
    return {
        "ids": np.array(ids, np.int64),
        "segments": np.array(segments, np.int64),
        "mask": np.ones(len(ids), np.int64),
        "members": members,
        "features": features[window],
        "follows": (np.diff(window, prepend=-1) == 1).astype(np.float32),
        "present": np.ones(len(window), np.float32),
    }


def heading_prefixes(article: Article, window: Ints) -> Iterator[list[int]]:
    """For each piece in a window, the tokens of the headings that have not been shown above it."""
    shown: list[int] = []
    for path in article.heading_paths[window, 1:].tolist():
        new = [heading for heading in path if heading not in shown]
        yield [token for heading in new for token in article.heading_tokens[heading][:_MAX_HEADING_TOKENS]]
        shown = path


def _matches(query: Query, article: Article) -> list[Floats]:
    """How well each piece, its neighbours and its headings match the question, by meaning and by word."""
    count = len(article.pieces)
    asked = list(dict.fromkeys(query.terms)) or [""]
    held = _holds(article.places, asked, count)
    frequency = held.sum(axis=0)
    weights = np.log1p(min(count, 60) / (frequency * min(1, 60 / count) + 0.5))
    weights /= weights.sum()
    found_weights = weights * (frequency > 0) / max(weights[frequency > 0].sum(), 1e-6)
    centre = article.vectors.mean(axis=0)
    # Without the article's subject, which every sentence shares, what is left is the aspect asked for.
    aspect = unit(query.vector - unit(centre) * (query.vector @ unit(centre)))
    cosine = article.vectors @ query.vector
    ahead = np.maximum.reduce([held, shifted(held, 1), shifted(held, 2)])
    paths = article.heading_paths
    in_heading = _holds(article.heading_places, asked, len(article.heading_vectors))
    heading_cosine = article.heading_vectors @ query.vector
    anywhere = (frequency + in_heading.sum(axis=0)) > 0
    rarity = np.array([query.rarity.get(term, 0) for term in asked])
    scores = [
        2 * cosine,
        3 * article.vectors @ aspect,
        2 * unit(article.vectors + shifted(article.vectors, 1) + shifted(article.vectors, 2)) @ query.vector,
        2 * held @ found_weights,
        2 * ahead @ weights,
        2 * heading_cosine[paths[:, 2]],
        3 * (article.heading_vectors @ aspect)[paths[:, 2]],
        2 * (in_heading @ weights)[paths[:, 2]],
    ]
    return [
        *scores,
        *(score - score.max() for score in scores),
        *(1 / (1 + count - np.searchsorted(np.sort(score), score, side="right")) for score in scores[:2]),
        (cosine - cosine.mean()) / (2 * cosine.std() + 0.02),
        held.mean(axis=1),
        held @ weights,
        (held * (held.cumsum(axis=0) == 1)) @ found_weights,
        (held / np.maximum(frequency, 1)).max(axis=1),
        _holds(article.leads, asked, count) @ found_weights,
        _holds(article.places, term_pairs(query.terms) or [""], count).mean(axis=1),
        2 * heading_cosine[paths[:, :2]].max(axis=1),
        3 * (article.heading_vectors @ aspect)[paths[:, 1]],
        np.maximum(held, in_heading[paths].max(axis=1)) @ weights,
        in_heading[paths[:, 1]] @ weights,
        np.full(count, 2 * unit(centre) @ query.vector),
        held @ rarity / (rarity.sum() + 0.1),
        np.full(count, anywhere.mean()),
        np.full(count, 2 * (rarity * ~anywhere).max()),
        np.full(count, 2 * (rarity * anywhere).max()),
        np.full(count, np.log(len(asked)) / 2),
    ]


def _holds(places: dict[str, list[int]], asked: Sequence[str], count: int) -> Floats:
    table = np.zeros((count, len(asked)), np.float32)
    for column, term in enumerate(asked):
        table[places.get(term, []), column] = 1
    return table
