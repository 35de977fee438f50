"""Bytes to text, for every file that a user names."""

from pathlib import Path
from typing import BinaryIO

from medspan.errors import InputError, first_line

# The first that fits is taken. Guessing among all code pages turns a short leaflet's "µg" into other letters.
_ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252"]


def read_text(path: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes, gzipped or not."""
    import gzip
    import zlib

    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return read_stream(stream, str(path), limit)  # type: ignore[arg-type]
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {first_line(error)}") from None


def read_stream(stream: BinaryIO, name: str, limit: int) -> str:
    """The text of a stream, with line ends as Python's `open` gives them."""
    from charset_normalizer import from_bytes

    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{name} is larger than the limit of {limit // 1_000_000} MB; split it")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if best is None or "\0" in str(best) or data.startswith(b"%PDF-"):
        raise InputError(f"{name} is not a text file; save it as text or Markdown, in UTF-8")
    return str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
