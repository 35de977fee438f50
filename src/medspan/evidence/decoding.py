"""Turn the networks' scores into runs of sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from medspan.evidence.article import Floats, Ints

MAX_RUN = 32  # pieces; a longer answer is decoded as runs that touch
IMPOSSIBLE = -1e4


@dataclass(frozen=True, slots=True)
class Scores:
    """A network's logits for some of an article's pieces."""

    pieces: Ints
    relevance: Floats  # piece i is part of the answer, if there is one
    runs: Floats  # [i, k]: pieces i to i + k are a whole run of the answer
    answerable: float


@dataclass(frozen=True, slots=True)
class Decoder:
    """Settings chosen on dev data."""

    reader_share: float = 0.5  # the reader's weight against the scout's
    threshold: float = 0.35  # a piece likelier than this adds to a run's worth
    exactness: float = 4.0  # the worth of a run's being exactly right
    run_cost: float = 1.0  # what a further run must be worth

    def blend(self, scout: Scores, windows: Sequence[Scores]) -> Scores:
        """Both networks' view of the pieces that the reader read. `scout` covers the whole article."""
        share = self.reader_share
        pieces = np.concatenate([window.pieces for window in windows])
        relevance = np.concatenate([window.relevance for window in windows])
        runs = np.concatenate([window.runs for window in windows])
        return Scores(
            pieces,
            share * relevance + (1 - share) * scout.relevance[pieces],
            share * runs + (1 - share) * scout.runs[pieces],
            max(window.answerable for window in windows),
        )

    def decode(self, scores: Scores) -> dict[int, float]:
        """The chosen pieces, each with its probability. There is always at least one.

        A semi-Markov search for the set of runs of the greatest total worth. Likely pieces earn
        F1 and a likely run earns exact match, so a run's worth counts both.
        """
        count = len(scores.pieces)
        chance = np.exp(scores.runs - scores.runs.max())
        chance /= chance.sum()
        ends = np.minimum(np.arange(count)[:, None] + np.arange(1, MAX_RUN + 1), count)
        likelihood = sigmoid(scores.relevance)
        gains = np.concatenate([[0], np.cumsum(likelihood - self.threshold)])
        worth = gains[ends] - gains[:-1, None] + self.exactness * chance
        worth[scores.runs < IMPOSSIBLE / 100] = -np.inf

        # best[i] is the worth of the best runs from piece i on, and length[i] that of the run at i.
        best = np.zeros(count + 1)
        length = np.zeros(count, np.int64)
        for start in reversed(range(count)):
            totals = worth[start] - self.run_cost + best[ends[start]]
            best[start] = max(best[start + 1], totals.max())
            if best[start] > best[start + 1]:
                length[start] = totals.argmax() + 1
        if not length.any():
            start, extent = divmod(int(worth.argmax()), MAX_RUN)
            length[start] = extent + 1
        chosen: list[int] = []
        for start in np.flatnonzero(length).tolist():
            if not chosen or start > chosen[-1]:
                chosen += range(start, start + length[start])
        return {int(scores.pieces[row]): float(likelihood[row]) for row in chosen}


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(logits / 2)) / 2
    return chances


def runs_of(indices: Iterable[int]) -> list[range]:
    """Consecutive indices as ranges."""
    runs: list[range] = []
    for index in sorted(indices):
        if runs and runs[-1].stop == index:
            runs[-1] = range(runs[-1].start, index + 1)
        else:
            runs.append(range(index, index + 1))
    return runs
