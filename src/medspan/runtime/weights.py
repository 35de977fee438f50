"""How a model folder stores weights: whole, or as 8-bit differences from a base checkpoint.

A weight `w` is stored in one of three ways:

- the tensor `w`;
- the metadata entry `w`, naming the base's tensor that it equals;
- that entry with the tensors `w:steps` (int8) and `w:scale`, whose product is added to the base's.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save

Weights = Mapping[str, NDArray[Any]]


def save_weights(weights: Weights, base: Path | None, path: Path) -> None:
    originals = load_file(base) if base else {}
    by_name = {_bare(name): name for name in originals} | {_current(name): name for name in originals}
    tensors, sources = {}, {}
    for name, weight in weights.items():
        source = by_name.get(name.removeprefix("encoder."))
        if source is None or originals[source].shape != weight.shape or weight.dtype != np.float32:
            tensors[name] = weight
            continue
        change = weight - originals[source].astype(np.float32)
        if not change.any():
            sources[name] = source
        elif change.ndim == 2:
            sources[name] = source
            scale = np.maximum(np.abs(change).max(axis=1, keepdims=True) / 127, 1e-12)
            tensors[f"{name}:steps"] = np.round(change / scale).astype(np.int8)
            tensors[f"{name}:scale"] = scale
        else:
            tensors[name] = weight
    # Not `save_file`, whose files only their owner can read.
    path.write_bytes(save({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}, sources or None))


def load_weights(path: Path, base: Path | None) -> Weights:
    tensors = load_file(path)
    with safe_open(path, "numpy") as stored:
        sources = stored.metadata() or {}
    originals = load_file(base) if base else {}
    for name, source in sources.items():
        tensors[name] = originals[source].astype(np.float32, copy=False)
        if f"{name}:steps" in tensors:
            tensors[name] = tensors[name] + tensors.pop(f"{name}:steps") * tensors.pop(f"{name}:scale")
    return tensors


def _current(name: str) -> str:
    """Older checkpoints call a layer norm's weight and bias gamma and beta."""
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _bare(name: str) -> str:
    """Without the prefix, such as "bert.", that a checkpoint with a task head has."""
    return _current(name).partition(".")[2]
