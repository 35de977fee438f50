"""Choose the decoder's settings and calibrate confidence, on dev data."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import product

import numpy as np

from medspan.evidence.decoding import Decoder, sigmoid
from medspan.evidence.model import EvidenceSettings
from medspan.evidence.passes import Reading
from medspan.training.examples import Example
from medspan.training.stages import score

# In the order of Decoder's fields. A run's cost stops at 1: dev scores are flat above that, but a
# second section that plainly answers would be dropped.
_GRID = ((0.4, 0.5, 0.6, 0.7), (0.25, 0.3, 0.35, 0.4, 0.45), (2.0, 4.0, 6.0), (0.5, 0.75, 1.0))
_ANSWERED_SHARE = 0.995  # of the answerable dev questions; on other kinds of document confidence runs lower


def tune(
    dev: Sequence[Example], readings: Sequence[Reading], unanswerable: Sequence[Reading], window_tokens: int
) -> EvidenceSettings:
    answerable = [reading for example, reading in zip(dev, readings, strict=True) if example.gold.any()]
    others = [reading for example, reading in zip(dev, readings, strict=True) if not example.gold.any()]
    signals = np.stack([reading.signals() for reading in [*answerable, *others, *unanswerable]])
    labels = np.arange(len(signals)) < len(answerable)

    weights = np.zeros(signals.shape[1])
    for _ in range(25):  # Newton's method for a logistic regression with a ridge
        chances = sigmoid(signals @ weights)
        curvature = (signals.T * chances * (1 - chances)) @ signals + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, signals.T @ (chances - labels) + weights)
    floor = min(float(np.quantile(sigmoid(signals @ weights)[labels], 1 - _ANSWERED_SHARE)), 0.5)
    return EvidenceSettings(window_tokens, _best_decoder(dev, readings), weights.round(4).tolist(), round(floor, 4))


def _best_decoder(dev: Sequence[Example], readings: Sequence[Reading]) -> Decoder:
    """The best by F1 + EM, each averaged with its neighbours on the grid, since dev sets are small."""
    decoders = [Decoder(*values) for values in product(*_GRID)]
    scores = [score(dev, [reading.select(decoder) for reading in readings]) for decoder in decoders]
    worth = np.array([each["f1"] + each["em"] for each in scores])
    places = np.array([[axis.index(v) for axis, v in zip(_GRID, astuple(d), strict=True)] for d in decoders])
    near = np.abs(places[:, None] - places[None]).sum(axis=-1) <= 1
    return decoders[int(np.argmax(near @ worth / near.sum(axis=1)))]
