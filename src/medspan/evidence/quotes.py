"""From chosen sentences to quotes."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from medspan.answer import Span
from medspan.documents.document import Document
from medspan.documents.sentences import Sentence


def complete_lists(text: str, sentences: Sequence[Sentence], chosen: dict[int, float]) -> dict[int, float]:
    """Add what a quote from a list would mislead without.

    An item gets its lead-in, since "Do not take it if:" changes what the item means. A lead-in
    without items, or most of a list, gets the whole list. A label on a line of its own, such as
    "Children:", and the sentence below it come together.
    """
    completed = dict(chosen)
    for items in _lists(sentences):
        above = items.start - 1
        led = above >= 0 and not sentences[items.start].opens_section and _ending(text, sentences[above]) not in ".!"
        picked = [chosen[index] for index in items if index in chosen]
        if picked and led:
            completed.setdefault(above, min(picked))
        if 2 * len(picked) > len(items) or (led and above in chosen and not picked):
            least = min(picked or [chosen[above]])
            completed = dict.fromkeys(items, least) | completed
    for index, chance in chosen.items():
        for label in (index - 1, index):
            below = sentences[label + 1] if 0 <= label < len(sentences) - 1 else None
            if below and below.opens_block and not below.in_list and _ending(text, sentences[label]) == ":":
                completed.setdefault(label, chance)
                completed.setdefault(label + 1, chance)
    return completed


def quote(document: Document, sentences: Sequence[Sentence], chosen: dict[int, float]) -> list[Span]:
    """One span for each run of chosen sentences within one section, in reading order."""
    runs: list[list[int]] = []
    for index in sorted(chosen):
        if index - 1 not in chosen or sentences[index].opens_section:
            runs.append([])
        runs[-1].append(index)
    spans = []
    for run in runs:
        first, end = sentences[run[0]], sentences[run[-1]].end
        score = round(fmean(chosen[index] for index in run), 4)
        section = first.headings[-1] if first.headings else None
        spans.append(Span(document.source, first.start, end, document.text[first.start : end], score, section=section))
    return spans


def _lists(sentences: Sequence[Sentence]) -> Iterator[range]:
    section = 0
    keys = [(sentence.in_list, section := section + sentence.opens_section) for sentence in sentences]
    for (in_list, _), group in groupby(range(len(sentences)), key=keys.__getitem__):
        if in_list:
            indices = list(group)
            yield range(indices[0], indices[-1] + 1)


def _ending(text: str, sentence: Sentence) -> str:
    return text[sentence.start : sentence.end].rstrip("*_\"'”)")[-1:]
