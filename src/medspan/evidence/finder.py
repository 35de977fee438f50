"""Find the evidence for a question in one document or many."""

import heapq
import math
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from medspan.answer import Span
from medspan.documents.document import Document, digest
from medspan.documents.sentences import Sentence, split_sentences
from medspan.evidence.anchors import is_about_something_else, lacks_a_rare_word, names_every_rare_word
from medspan.evidence.article import Article
from medspan.evidence.inputs import make_query
from medspan.evidence.model import EvidenceSettings
from medspan.evidence.passes import Passes, Reading, Scouting
from medspan.evidence.quotes import complete_lists, quote

MAX_DOCUMENTS_READ = 8
_SCOUT_MARGIN = 3.0  # logits; the reader does not overturn a wider gap between two documents
_ODDS_MARGIN = 3.0  # a further document is quoted if its odds are within this factor of the best's
_CACHED_PIECES = 50_000  # about 200 MB


@dataclass(frozen=True, slots=True)
class Evidence:
    """`spans` is empty if no document is likely enough to answer."""

    spans: list[Span]
    confidence: float


class Finder:
    """Every document is scouted, and the most promising are read, each on its own."""

    def __init__(self, passes: Passes, settings: EvidenceSettings) -> None:
        self._passes, self._settings = passes, settings
        self._cache: OrderedDict[bytes, tuple[Sequence[Sentence], Article]] = OrderedDict()
        self._cached_pieces = 0
        self._lock = threading.Lock()

    def find(self, question: str, documents: Sequence[Document]) -> Evidence:
        query = make_query(question, self._passes.preparer)
        scouted = (
            (self._passes.scout(query, prepared[1]), document, prepared[0])
            for document in documents
            if (prepared := self._prepared(document.text))
        )
        best = heapq.nsmallest(MAX_DOCUMENTS_READ, scouted, key=lambda row: (-row[0].promise, row[1].source))
        read: list[Evidence] = []
        lead = -math.inf  # the promise of the first document that gave quotes
        for scouting, document, sentences in best:
            if scouting.promise < lead - _SCOUT_MARGIN:
                break
            read.append(self._read(scouting, document, sentences))
            if read[-1].spans:
                lead = max(lead, scouting.promise)
        read.sort(key=lambda evidence: (not evidence.spans, -evidence.confidence))
        top = read[0].confidence if read else 0.0
        floor = min(top, top / (top + _ODDS_MARGIN * (1 - top)))
        return Evidence([span for evidence in read if evidence.confidence >= floor for span in evidence.spans], top)

    def select(self, question: str, text: str, sentences: Sequence[Sentence]) -> list[int]:
        """The indices of the given sentences that answer best, however unlikely an answer is."""
        query = make_query(question, self._passes.preparer)
        prepared = self._prepared(text, sentences)
        if prepared is None:
            return []
        return sorted(self._chosen(self._passes.read(self._passes.scout(query, prepared[1])), text, sentences))

    def _read(self, scouting: Scouting, document: Document, sentences: Sequence[Sentence]) -> Evidence:
        reading = self._passes.read(scouting)
        chosen = self._chosen(reading, document.text, sentences)
        if is_about_something_else(scouting.query, scouting.article, chosen):
            return Evidence([], 0.0)
        confidence = self._settings.confidence(reading)
        needed = 0.5 if lacks_a_rare_word(scouting.query, scouting.article) else self._settings.not_found_below
        found = confidence >= needed or names_every_rare_word(scouting.query, scouting.article, chosen)
        return Evidence(quote(document, sentences, chosen) if found else [], round(confidence, 4))

    def _chosen(self, reading: Reading, text: str, sentences: Sequence[Sentence]) -> dict[int, float]:
        return complete_lists(text, sentences, reading.select(self._settings.decoder))

    def _prepared(
        self, text: str, given: Sequence[Sentence] | None = None
    ) -> tuple[Sequence[Sentence], Article] | None:
        """The text's sentences and article, kept for further questions. None if it has no sentence."""
        key = digest(text) + digest(repr(given))
        with self._lock:
            if key in self._cache:
                self._cache.move_to_end(key)
                return self._cache[key]
        sentences = split_sentences(text) if given is None else given
        if not sentences:
            return None
        entry = (sentences, self._passes.preparer.prepare(text, sentences))
        with self._lock:
            if self._cache.setdefault(key, entry) is entry:
                self._cached_pieces += len(entry[1].pieces)
            while self._cached_pieces > _CACHED_PIECES and len(self._cache) > 1:
                self._cached_pieces -= len(self._cache.popitem(last=False)[1][1].pieces)
        return entry
