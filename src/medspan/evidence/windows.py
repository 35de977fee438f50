"""Choose what the reader reads, from the scout's opinion of the whole article."""

import numpy as np

from medspan.evidence.article import Article, Floats, Ints, shifted
from medspan.evidence.inputs import MAX_INPUT_TOKENS, Query, heading_prefixes

_LIKELY = 0.3  # a piece this likely is read even when the budget is spent
_MAX_BUDGETS = 8
_SPECIAL_TOKENS = 8


def choose_windows(query: Query, article: Article, likelihood: Floats, budget: int) -> list[Ints]:
    """The likeliest pieces and their neighbours, in reading order, as inputs that the encoder can take.

    Far-apart candidates share a window, so the reader compares them directly. There is one window
    of about `budget` tokens unless the scout expects a longer answer.
    """
    priority = likelihood
    for distance, share in ((1, 0.4), (2, 0.12)):
        around = np.maximum(shifted(likelihood, distance), shifted(likelihood, -distance))
        priority = np.maximum(priority, share * around)
    chosen: list[int] = []
    headings: set[int] = set()
    spent = 0
    for index in np.argsort(-priority, kind="stable").tolist():
        new = set(article.heading_paths[index, 1:].tolist()) - headings
        spent += max(len(article.tokens[index]), 1) + sum(len(article.heading_tokens[h]) for h in new)
        if chosen and spent > (budget * _MAX_BUDGETS if priority[index] >= _LIKELY else budget):
            break
        chosen.append(index)
        headings |= new
    room = MAX_INPUT_TOKENS - _SPECIAL_TOKENS - len(query.tokens) - len(query.semantics) - len(query.triples)
    return _divide(article, np.array(sorted(chosen), np.int64), room)


def _divide(article: Article, window: Ints, room: int) -> list[Ints]:
    prefixes = heading_prefixes(article, window)
    sizes = np.cumsum([len(prefix) + len(article.tokens[i]) for i, prefix in zip(window, prefixes, strict=True)])
    if sizes[-1] <= room or len(window) == 1:
        return [window]
    cut = int(np.clip(np.searchsorted(sizes, sizes[-1] / np.ceil(sizes[-1] / room)), 1, len(window) - 1))
    return _divide(article, window[:cut], room) + _divide(article, window[cut:], room)
