"""The two passes over one article: the scout, then the reader on the windows that it points to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from medspan.evidence.article import Article, Floats, Ints, Preparer
from medspan.evidence.decoding import Decoder, Scores, sigmoid
from medspan.evidence.inputs import Arrays, Query, reader_inputs, scout_inputs
from medspan.evidence.windows import choose_windows

Network = Callable[[Arrays], Sequence[Floats]]  # one example's inputs -> relevance, runs, answerable
SIGNALS = 5


@dataclass(frozen=True, slots=True)
class Scouting:
    """The first pass's result."""

    query: Query
    article: Article
    features: Floats
    scores: Scores

    @property
    def promise(self) -> float:
        """Ranks articles for reading."""
        return self.scores.answerable + float(self.scores.relevance.max()) / 2


@dataclass(frozen=True, slots=True)
class Reading:
    """Both passes' results."""

    scouting: Scouting
    windows: Sequence[Scores]

    def select(self, decoder: Decoder) -> dict[int, float]:
        """The indices of the answering sentences, each with its probability."""
        chosen: dict[int, float] = {}
        for piece, chance in decoder.decode(decoder.blend(self.scouting.scores, self.windows)).items():
            sentence = int(self.scouting.article.sentence_of[piece])
            chosen[sentence] = max(chance, chosen.get(sentence, 0))
        return chosen

    def signals(self) -> Floats:
        """What confidence is worked out from: both networks' verdicts, their best pieces, and a constant."""
        scout = self.scouting.scores
        verdict = max(window.answerable for window in self.windows)
        best = max(window.relevance.max() for window in self.windows)
        return np.array([scout.answerable, verdict, scout.relevance.max(), best, 1], np.float32)


@dataclass(frozen=True, slots=True)
class Passes:
    """The networks, whether torch or ONNX Runtime runs them."""

    preparer: Preparer
    scout_network: Network
    reader_network: Network
    window_tokens: int

    def scout(self, query: Query, article: Article) -> Scouting:
        inputs = scout_inputs(query, article)
        scores = run_network(self.scout_network, inputs, np.arange(len(article.pieces)))
        return Scouting(query, article, inputs["features"], scores)

    def read(self, scouting: Scouting) -> Reading:
        query, article = scouting.query, scouting.article
        windows = []
        for window in choose_windows(query, article, sigmoid(scouting.scores.relevance), self.window_tokens):
            inputs = reader_inputs(query, article, scouting.features, window, self.preparer.reader_tokens)
            windows.append(run_network(self.reader_network, inputs, window))
        return Reading(scouting, windows)


def run_network(network: Network, inputs: Arrays, pieces: Ints) -> Scores:
    relevance, runs, answerable = network(inputs)[:3]
    return Scores(pieces, relevance, runs, float(answerable))
