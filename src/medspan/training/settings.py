"""What a training run can be told. Free of torch, so that `--help` can show the defaults."""

from dataclasses import dataclass
from pathlib import Path

from medspan.errors import InputError

_RANGES = {
    "scout_layers": (1, 1000),
    "epochs": (1, 1000),
    "trained_layers": (0, 1000),
    "learning_rate": (1e-9, 1),
    "batch_size": (1, 4096),
    "window_tokens": (32, 4096),
    "scouts": (2, 20),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True, slots=True)
class Extra:
    """A file that is less like the dev data: it is seen once and early, `limit` questions at most."""

    path: Path
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class EvidenceTraining:
    """The data and settings of one run. The defaults are those of the shipped model."""

    data: tuple[Path, ...]
    extra: tuple[Extra, ...] = ()
    dev: Path | None = None
    encoder: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    scout_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    scout_layers: int = 2
    epochs: int = 3
    trained_layers: int = 5
    learning_rate: float = 1.2e-4
    batch_size: int = 8
    window_tokens: int = 320
    scouts: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name.replace('_', ' ')} must be from {least} to {most}, not {getattr(self, name)}")
