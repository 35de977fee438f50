"""What `Reader.ask` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from medspan.documents.document import Skipped

Kind = Literal["summary", "factoid", "list", "yesno"]
KINDS: tuple[str, ...] = get_args(Kind)


@dataclass(frozen=True, slots=True)
class Span:
    """A quote: `document.text[start:end] == text` for the document named `source`."""

    source: str
    start: int
    end: int
    text: str
    score: float
    page: int | None = None
    section: str | None = None
    stance: str | None = None


@dataclass(frozen=True, slots=True)
class ModelName:
    name: str
    version: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """The quotes that answer a question. Fields that do not apply are empty or None."""

    question: str
    status: Literal["answered", "not_found"]
    kind: Kind | None = None
    intent: str | None = None
    question_type: str | None = None
    confidence: float
    evidence: list[Span] = field(default_factory=list)
    exact: list[Any] = field(default_factory=list)
    verdict: str | None = None
    summary: str = ""
    knowledge: list[Any] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    model: ModelName

    def to_dict(self) -> dict[str, Any]:
        """The object that `medspan ask --json` prints."""
        return asdict(self)
