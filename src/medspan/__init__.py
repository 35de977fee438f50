"""Answer medical questions by quoting your own documents."""

from typing import TYPE_CHECKING, Any

from medspan.answer import Answer, Span
from medspan.documents.document import Document, Skipped
from medspan.documents.loading import load
from medspan.errors import InputError, MedspanError, ModelError

if TYPE_CHECKING:
    from medspan.reader import Reader

__version__ = "0.1.0"
__all__ = ["Answer", "Document", "InputError", "MedspanError", "ModelError", "Reader", "Skipped", "Span", "load"]


def __getattr__(name: str) -> Any:
    """`Reader` brings in numpy and tokenizers, which `medspan --help` should not wait for."""
    if name == "Reader":
        from medspan.reader import Reader

        return Reader
    raise AttributeError(f"module 'medspan' has no attribute {name!r}")
