"""The whole flow, from a question and documents to an answer."""

import os
import threading
from collections.abc import Iterable

from medspan.answer import KINDS, Answer, Kind, ModelName
from medspan.datasets.dataset import Dataset
from medspan.documents.document import Document
from medspan.errors import InputError
from medspan.evidence.finder import Finder
from medspan.evidence.model import EvidenceSettings, load_passes
from medspan.runtime.folder import ModelFolder
from medspan.runtime.session import Hardware

MAX_QUESTION_CHARACTERS = 5000


class Reader:
    """Answers questions by quoting documents. One reader can serve many threads.

    Args:
        model: a folder made by `medspan train`; by default, the shipped model.
        threads: CPU threads for each network; by default one for each core, up to 8.
        device: "cpu", or "cuda" where onnxruntime-gpu is installed.
        precision: "int8" or "fp32"; by default int8 on a CPU.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
        precision: str | None = None,
    ) -> None:
        self._hardware = Hardware(threads, device, precision)
        self._folder = ModelFolder.open(None if model is None else os.fspath(model))
        self._settings = EvidenceSettings.of(self._folder)
        self._finder: Finder | None = None
        self._loading = threading.Lock()

    def ask(self, question: str, documents: Document | Iterable[Document], *, kind: Kind | None = None) -> Answer:
        """Quote the sentences of `documents` that answer `question`, or say that none was found."""
        _check_question(question, kind)
        documents = _distinct(documents)
        evidence = self._evidence().find(question, documents)
        return Answer(
            question=question,
            status="answered" if evidence.spans else "not_found",
            kind=kind,
            confidence=evidence.confidence,
            evidence=evidence.spans,
            skipped=[skipped for document in documents for skipped in document.skipped],
            model=ModelName(self._folder.name, self._folder.version),
        )

    def predict(self, dataset: Dataset) -> Iterable[tuple[str, list[int]]]:
        """Each question's id and the indices of its answering sentences. Unlike `ask`, it never declines."""
        finder = self._evidence()
        for context, question in dataset.questions():
            try:
                _check_question(question.text, None)
                yield question.id, finder.select(question.text, context.text, context.sentences)
            except InputError as error:
                raise InputError(f"{dataset.name}: question {question.id}: {error}") from None

    def setup(self) -> None:
        """Fetch, build and load the networks now. Otherwise the first question does."""
        self._evidence()

    def _evidence(self) -> Finder:
        with self._loading:
            if self._finder is None:
                self._finder = Finder(load_passes(self._folder, self._settings, self._hardware), self._settings)
            return self._finder


def _check_question(question: str, kind: str | None) -> None:
    if not isinstance(question, str):
        raise InputError(f"the question must be a string, not {type(question).__name__}")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the question has {len(question):,} characters, which is too long; shorten it")
    if not any(map(str.isalnum, question)):
        raise InputError("the question is empty")
    if kind is not None and kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")


def _distinct(documents: Document | Iterable[Document]) -> list[Document]:
    """A quote names its document by source, so a source must mean one text."""
    by_source: dict[str, Document] = {}
    for document in documents if isinstance(documents, Iterable) else [documents]:
        if not isinstance(document, Document):
            raise InputError("documents must be Document objects; use medspan.load(path) or medspan.Document(text)")
        if by_source.setdefault(document.source, document).text != document.text:
            raise InputError(f"two different documents have the source {document.source!r}; give each its own")
    if not by_source:
        raise InputError("there are no documents to answer from")
    return list(by_source.values())
