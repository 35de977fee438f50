"""A text to answer from."""

import hashlib
from dataclasses import dataclass, field

from medspan.errors import InputError

MAX_DOCUMENT_CHARACTERS = 5_000_000


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file that could not be read, and why."""

    source: str
    cause: str


@dataclass(frozen=True, slots=True)
class Document:
    """Plain text or Markdown. An answer's offsets count code points in `text`.

    `source` names the document in answers, and is made from the text's hash if left out.
    `skipped` lists what could not be read, and is passed on to every answer.
    """

    text: str = field(repr=False)
    source: str = ""
    skipped: tuple[Skipped, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not isinstance(self.source, str):
            raise InputError("a Document's text and source must be strings; use medspan.load for a file")
        if len(self.text) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(
                f"{self.source or 'the document'} has {len(self.text):,} characters and the limit is "
                f"{MAX_DOCUMENT_CHARACTERS:,}; split it"
            )
        if not self.source:
            object.__setattr__(self, "source", f"text-{digest(self.text).hex()[:8]}")


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
