"""Get a base checkpoint: from where the user put it, from the hub's cache, or from the hub."""

import logging
from collections.abc import Iterable
from pathlib import Path

from medspan.errors import ModelError, first_line
from medspan.runtime.folder import Base, sha256

CHECKPOINT = "model.safetensors"


def fetch_base(base: Base, cache: Path, needed: Iterable[Base | None]) -> Path:
    """The checkpoint's path, after checking its hash. An error names all that the model has `needed`."""
    by_hand = _place(base, cache)
    if by_hand.exists():
        if sha256(by_hand) != base.sha256:
            raise ModelError(f"{by_hand} is incomplete or the wrong file; download {_url(base)} to it again")
        return by_hand

    from huggingface_hub import hf_hub_download

    hub_log = logging.getLogger("huggingface_hub")
    level = hub_log.level
    hub_log.setLevel(logging.CRITICAL)  # it would log every retry above our one line
    try:
        for afresh in (False, True):  # the hub's cached copy may be damaged
            path = Path(hf_hub_download(base.repository, CHECKPOINT, revision=base.revision, force_download=afresh))
            if sha256(path) == base.sha256:
                return path
        cause = "its hash is wrong"
    except Exception as error:  # the hub client passes on its HTTP library's errors as they are
        cause = first_line(error).partition(". ")[0]
    finally:
        hub_log.setLevel(level)
    missing = [other for other in dict.fromkeys(needed) if other and not _place(other, cache).exists()]
    downloads = " and ".join(f"{_url(other)} to {_place(other, cache)}" for other in missing)
    raise ModelError(f"cannot fetch {base.repository} ({cause}); run `medspan setup` online, or download {downloads}")


def _url(base: Base) -> str:
    return f"https://huggingface.co/{base.repository}/resolve/{base.revision}/{CHECKPOINT}"


def _place(base: Base, cache: Path) -> Path:
    return cache / "bases" / f"{base.repository.replace('/', '--')}.safetensors"
