"""Load files, folders and standard input as documents."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from medspan.documents.document import MAX_DOCUMENT_CHARACTERS, Document, Skipped
from medspan.documents.files import read_stream, read_text
from medspan.errors import InputError, first_line

_MAX_BYTES = 4 * MAX_DOCUMENT_CHARACTERS
_TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown", ".mdown", ".rst", ""}
# Read as text, these would give quotes full of markup, or mix one record with the next.
_OTHER_FORMATS = {
    f".{suffix}" for suffix in "pdf doc docx odt rtf html htm xhtml xml nxml csv tsv xlsx json jsonl ris nbib".split()
}


def load(*sources: str | os.PathLike[str]) -> list[Document]:
    """Read text and Markdown files, every such file below a folder, or standard input for "-".

    A named file that cannot be read is an error. In a folder it becomes a document without text,
    whose `skipped` gives the cause. Hidden files and folders are passed over.
    """
    documents: dict[str, Document] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike) or source == "":
            raise InputError(f"a source must be the path of a file or folder, not {source!r}")
        path = Path(os.path.expanduser(source))
        if source == "-":
            if "-" not in documents:
                documents["-"] = _document(read_stream(sys.stdin.buffer, "stdin", _MAX_BYTES), "stdin")
            continue
        for document in _folder(path) if os.path.isdir(path) else [_file(path)]:
            documents.setdefault(os.path.realpath(document.source), document)
    return list(documents.values())


def _file(path: Path) -> Document:
    if path.suffix.lower() in _OTHER_FORMATS and os.path.exists(path):
        raise _not_text(path)
    return _document(read_text(path, _MAX_BYTES), str(path))


def _document(text: str, source: str) -> Document:
    if not text.strip():
        raise InputError(f"{source} is empty")
    return Document(text, source)


def _not_text(path: Path) -> InputError:
    return InputError(f"{path} is not a text or Markdown file; save it as .txt or .md")


def _folder(folder: Path) -> list[Document]:
    documents = list(_walk(folder))
    if not any(document.text for document in documents):
        first = f" ({documents[0].skipped[0].cause})" if documents else ""
        raise InputError(f"{folder} holds no text or Markdown file that can be read{first}")
    return documents


def _walk(top: Path) -> Iterator[Document]:
    pending, visited = [top], set()
    while pending:
        path = pending.pop()
        try:
            if path.is_dir():
                if (real := path.resolve()) not in visited:  # links may form a loop
                    visited.add(real)
                    pending += sorted((p for p in path.iterdir() if not p.name.startswith(".")), reverse=True)
            elif path.suffix.lower() in _TEXT_SUFFIXES and path.is_file():
                yield _file(path)
            else:
                raise _not_text(path)
        except (InputError, OSError) as error:
            cause = f"{path} cannot be read: {first_line(error)}" if isinstance(error, OSError) else str(error)
            yield Document("", str(path), (Skipped(str(path), cause),))
