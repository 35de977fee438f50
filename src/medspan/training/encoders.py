"""Hugging Face encoders, and sentence vectors from them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from medspan.errors import ModelError, first_line
from medspan.evidence.article import Floats
from medspan.evidence.inputs import MAX_INPUT_TOKENS, embedder_batches
from medspan.evidence.tokens import Tokens
from medspan.training.loop import save_atomically
from medspan.training.networks import Embedder


def load_encoder(name: str) -> tuple[Any, Tokens]:
    """An encoder and its tokenizer, from a folder or by its name on the hub."""
    if not Path(name).is_dir() and not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        raise ModelError(f"the encoder folder {name} does not exist")
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32)
        tokenizer: Any = AutoTokenizer.from_pretrained(name)
        tokens = Tokens(tokenizer.backend_tokenizer.to_str())
    except (OSError, ValueError, AttributeError) as error:
        raise ModelError(f"cannot load the encoder {name}: {first_line(error)}") from None
    positions = getattr(encoder.config, "max_position_embeddings", -1)
    if 0 < positions < MAX_INPUT_TOKENS:
        raise ModelError(f"the encoder {name} takes {positions} tokens, and {MAX_INPUT_TOKENS} are needed")
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder, tokens


def freeze_below(encoder: Any, trained_layers: int) -> None:
    """Train only the top layers. Frozen ones cost no backward pass and no room in the model folder."""
    encoder.requires_grad_(False)
    for layer in list(layers_of(encoder))[::-1][:trained_layers]:
        layer.requires_grad_(True)


def layers_of(encoder: Any) -> torch.nn.ModuleList:
    """The stack of layers, which each architecture names differently."""
    stacks = [module for module in encoder.modules() if isinstance(module, torch.nn.ModuleList)]
    return max(stacks, key=len, default=torch.nn.ModuleList([encoder]))


class VectorStore:
    """Embeds each distinct text once, and keeps the vectors on disk for a resumed run."""

    def __init__(self, embedder: Embedder, tokens: Tokens, path: Path) -> None:
        self._embedder, self._tokens, self._path = embedder.eval(), tokens, path
        self._vectors: dict[str, Floats] = {}
        if path.exists():
            texts, vectors = torch.load(path, weights_only=True)
            self._vectors = dict(zip(texts, vectors.numpy(), strict=True))

    def __call__(self, texts: Sequence[str]) -> Floats:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        device = next(self._embedder.parameters()).device
        with torch.no_grad():
            for rows, batch in embedder_batches(new, self._tokens):
                vectors = self._embedder(**{name: torch.from_numpy(a).to(device) for name, a in batch.items()})
                self._vectors.update(zip((new[row] for row in rows), vectors.cpu().numpy(), strict=True))
        return np.stack([self._vectors[text] for text in texts])

    def save(self) -> None:
        save_atomically((list(self._vectors), torch.from_numpy(np.stack(list(self._vectors.values())))), self._path)
