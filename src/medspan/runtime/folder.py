"""A model folder: a manifest, and the files whose hashes it lists."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medspan.errors import ModelError, first_line

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent.parent / "models" / "evidence"


@dataclass(frozen=True, slots=True)
class Base:
    """A checkpoint on the Hugging Face hub, which the folder's weights are differences from."""

    repository: str
    revision: str
    sha256: str


@dataclass(frozen=True, slots=True)
class ModelFolder:
    path: Path
    name: str
    version: str
    networks: dict[str, Base | None]
    files: dict[str, str]  # name -> SHA-256
    settings: dict[str, Any]  # the task's own

    @classmethod
    def open(cls, path: str | Path | None = None) -> "ModelFolder":
        """Open a folder, or the shipped one, and check every file against the manifest."""
        path = SHIPPED if path is None else Path(path).expanduser()
        if not (path / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if path.is_dir() else "there is no such folder"
            raise ModelError(f"{path} is not a model folder: {cause}")
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format_version"] != FORMAT_VERSION:
                raise ModelError(
                    f"{path} has model format {manifest['format_version']!r} and this medspan reads format "
                    f"{FORMAT_VERSION}; upgrade medspan"
                )
            networks = {name: Base(**base) if base else None for name, base in manifest["networks"].items()}
            folder = cls(path, manifest["name"], manifest["version"], networks, manifest["files"], manifest["settings"])
            for name, digest in folder.files.items():
                if Path(name).name != name or not (path / name).is_file():
                    raise folder.broken(f"{name} is missing")
                if sha256(path / name) != digest:
                    raise folder.broken(f"{name} is damaged")
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"lacks {error}" if isinstance(error, KeyError) else f"cannot be read: {first_line(error)}"
            raise ModelError(f"{path} is a broken model folder: its manifest {cause}") from None
        return folder

    def file(self, name: str) -> Path:
        if name not in self.files:
            raise self.broken(f"its manifest does not list {name}")
        return self.path / name

    def broken(self, cause: str) -> ModelError:
        return ModelError(f"{self.path} is a broken model folder: {cause}; copy or train it again")

    def questions_seen(self) -> dict[str, set[str]]:
        """Fingerprints of the questions that the model was `trained` and `tuned` on."""
        return {use: set(marks) for use, marks in json.loads(self.file("questions.json").read_bytes()).items()}


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
