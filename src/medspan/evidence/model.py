"""The evidence model, loaded from a model folder."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from medspan.evidence.article import Floats, Preparer
from medspan.evidence.decoding import Decoder, sigmoid
from medspan.evidence.inputs import embedder_batches
from medspan.evidence.passes import SIGNALS, Passes, Reading
from medspan.evidence.tokens import Tokens
from medspan.runtime.folder import ModelFolder
from medspan.runtime.session import Hardware, Session

NETWORKS = ("embedder", "scout", "reader")


@dataclass(frozen=True, slots=True)
class EvidenceSettings:
    """The manifest's `settings`."""

    window_tokens: int
    decoder: Decoder
    confidence_weights: Sequence[float]  # of a logistic regression on `Reading.signals`
    not_found_below: float

    @classmethod
    def of(cls, folder: ModelFolder) -> "EvidenceSettings":
        try:
            stored: dict[str, Any] = {**folder.settings, "decoder": Decoder(**folder.settings["decoder"])}
            own = cls(**stored)
            numbers = [own.window_tokens, own.not_found_below, *own.confidence_weights, *asdict(own.decoder).values()]
            valid = all(map(math.isfinite, numbers)) and len(own.confidence_weights) == SIGNALS
        except (KeyError, TypeError):
            valid = False
        if not valid or not folder.networks.keys() >= set(NETWORKS):
            raise folder.broken("its manifest does not describe an evidence model")
        return own

    def confidence(self, reading: Reading) -> float:
        """How likely it is that the article answers the question."""
        return float(sigmoid(reading.signals() @ np.array(self.confidence_weights, np.float32)))


def load_passes(folder: ModelFolder, settings: EvidenceSettings, hardware: Hardware) -> Passes:
    """Start the three networks, fetching and building them on first use."""
    scout_file, reader_file = (folder.file(f"{name}.tokenizer.json") for name in ("embedder", "reader"))
    scout_tokens = reader_tokens = Tokens(reader_file.read_text(encoding="utf-8"))
    if folder.files[scout_file.name] != folder.files[reader_file.name]:
        scout_tokens = Tokens(scout_file.read_text(encoding="utf-8"))
    embedder, scout, reader = (Session(folder, network, hardware) for network in NETWORKS)
    preparer = Preparer(scout_tokens, reader_tokens, partial(_embed, embedder, scout_tokens))
    return Passes(preparer, scout, reader, settings.window_tokens)


def _embed(embedder: Session, tokens: Tokens, texts: Sequence[str]) -> Floats:
    order: list[int] = []
    batches = []
    for rows, batch in embedder_batches(texts, tokens):
        order += rows
        batches.append(embedder.run(batch)[0])
    return np.concatenate(batches)[np.argsort(order)]
