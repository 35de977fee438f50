"""Show an answer to a person."""

import re
from collections.abc import Sequence
from itertools import groupby

from medspan.answer import Answer
from medspan.documents.document import Document

# Control characters and direction overrides in a document must not steer the terminal.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ONLY_A_MARKER = re.compile(r"[\W\d_]{0,12}")


def printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\f", "\n"))


def show_answer(answer: Answer, documents: Sequence[Document]) -> None:
    """Each quote highlighted, under its source, lines and section."""
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    texts = {document.source: document.text for document in documents}
    for source, spans in groupby(answer.evidence, key=lambda span: span.source):
        text = texts[source]
        for span in spans:
            first, last = (text.count("\n", 0, offset) + 1 for offset in (span.start, span.end))
            place = f", line {first}" if first == last else f", lines {first}-{last}"
            section = f": {span.section}" if span.section else ""
            console.print(
                Text.assemble((printable(source), "bold cyan"), (place, "cyan"), (printable(section), "bold"))
            )
            marker = text[text.rfind("\n", 0, span.start) + 1 : span.start]  # the first item's bullet
            quoted = (marker if _ONLY_A_MARKER.fullmatch(marker) else "") + span.text
            for line in printable(quoted).split("\n"):
                highlighted = Text(line, "black on bright_yellow")
                rows = highlighted.wrap(console, console.width - 2) if console.is_terminal else [highlighted]
                for row in rows:
                    console.print(Text.assemble("  " if line else "", row))
            console.print()
    if answer.status == "not_found":
        console.print(Text("Not found in these documents.", "bold"))
    else:
        if answer.confidence < 0.5:
            console.print(Text("These are the closest sentences, but they may not answer the question.", "yellow"))
        console.print(Text(f"Confidence {answer.confidence:.2f}. These are quotes, not medical advice.", "dim"))
    for skipped in answer.skipped:
        console.print(Text(f"Skipped: {printable(skipped.cause)}", "yellow"))
