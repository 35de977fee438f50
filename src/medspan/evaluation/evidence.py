"""Sentence-level scores, as Zhu et al. 2020 and Tiwari et al. 2023 define them. All are percentages."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Outcome:
    """One question's gold and predicted sentences, out of the `sentences` of its `article`."""

    article: str
    sentences: int
    gold: Collection[int]
    predicted: Collection[int]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A score and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


def measure(outcomes: Iterable[Outcome]) -> dict[str, float]:
    return {name: float(value) for name, value in _measures(_totals(outcomes).sum(axis=0)).items()}


def estimate(outcomes: Iterable[Outcome]) -> dict[str, Estimate]:
    """Scores with intervals. Whole articles are resampled, since their questions are not independent."""
    totals = _totals(outcomes)
    rng = np.random.default_rng(0)
    draws = np.stack([totals[rng.integers(len(totals), size=len(totals))].sum(axis=0) for _ in range(RESAMPLES)])
    resampled = _measures(draws.T)
    return {
        name: Estimate(*(round(float(x), 2) for x in (value, *np.percentile(resampled[name], [2.5, 97.5]))))
        for name, value in _measures(totals.sum(axis=0)).items()
    }


def _totals(outcomes: Iterable[Outcome]) -> NDArray[np.float64]:
    """One row of sums for each article."""
    articles: dict[str, NDArray[np.float64]] = {}
    for outcome in outcomes:
        gold, predicted, size = set(outcome.gold), set(outcome.predicted), max(outcome.sentences, 1)
        wrong = len(gold ^ predicted)
        row = [1, size, len(gold), len(predicted), len(gold & predicted), not wrong, wrong / size, len(gold) / size]
        articles[outcome.article] = articles.get(outcome.article, 0) + np.array(row, np.float64)
    return np.stack(list(articles.values()))


def _measures(totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    questions, sentences, gold, predicted, right, exact, wrong_share, gold_share = totals
    shares = {
        "precision": right / np.maximum(predicted, 1),
        "recall": right / np.maximum(gold, 1),
        "f1": 2 * right / np.maximum(gold + predicted, 1),
        "em": exact / questions,
        # CRP is sentence accuracy, on which selecting nothing does well, so that is given beside it.
        "crp": 1 - wrong_share / questions,
        "crp_selecting_nothing": 1 - gold_share / questions,
        "crp_pooled": 1 - (gold + predicted - 2 * right) / sentences,
        "crp_pooled_selecting_nothing": 1 - gold / sentences,
    }
    return {name: 100 * share for name, share in shares.items()}
