"""Cut plain text or Markdown into blocks: headings, paragraphs and list items.

The rules work on lines and take both notations at once, because pasted text does not say which
it is, and people mix them: `•` bullets in Markdown, `#` headings in a text file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

MAX_HEADING_CHARACTERS = 160  # anything longer says something, so it must stay quotable

_LINE = re.compile(r"[^\n\r\f\v\x85\u2028\u2029]*(?:\r\n|.|$)", re.DOTALL)
_INDENT = re.compile(r"[\s\ufeff]*(?:>(?![\s=]*\d)\s*)*")  # "> 65 years" is no block quote
_FRONT_MATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(?=[a-z_-]+:)")
_HASHES = re.compile(r"(#{1,6})(?:\s+|(?=[A-Z]))")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_BULLET = re.compile(
    r"(?:[-*+–—]\s+|-(?=[^\W\d_])|[•◦▪▫‣●○■□·►▸➢✓\uf0b7\uf0a7]\s*|(?P<number>\(?(?:\d{1,2}|[a-z])[.)]\s+))"
    r"(?:\[[ xX]\]\s+)?"
)
_BOLD_LINE = re.compile(r"(\*\*|__)([^*_]+)\1:?")
_MARKUP_LINE = re.compile(r"(?:```|~~~)\w*|\[[^\]]+\]:\s+(?:https?:|[/#])\S+|</?\w+/?>")
_TITLE = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?\s+)?[^\W\d_](?:[^\d.,;:!|\t]|, |(?<=[Tt]ype )\d|(?<=[A-Z-])\d)*")
_QUESTION = re.compile(r"\?$|^(?:\d\S*\s)?(?:what|how|when|why|who|where|which|if|before|while)\b", re.IGNORECASE)
_STATEMENT = re.compile(
    r"^(?:apply|avoid|call|do|don.t|give|keep|never|not|shake|stop|store|swallow|take|tell)\s"
    r"|\s(?:is|are|can|may|must|should|will)\s",
    re.IGNORECASE,
)
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s")
_OPEN_ENDING = re.compile(r"(?:[,(/-]|\b(?:a|an|and|as|at|by|for|from|in|is|of|on|or|not|than|the|to|with))$")
_BOLD_LEVEL, _CAPITALS_LEVEL, _PLAIN_LEVEL = 7, 8, 12


@dataclass(frozen=True, slots=True)
class Block:
    """A stretch of text without its marker. `level` is a heading's depth, and 0 for body text."""

    start: int
    end: int
    level: int = 0
    is_item: bool = False


def find_blocks(text: str) -> list[Block]:
    """The blocks of `text` in reading order. Only markup lies outside them."""
    blocks: list[Block] = []
    for filled, lines in groupby(_lines(text), key=lambda line: line.end > line.start):
        if filled:
            blocks += _paragraph_blocks(text, list(lines))
    blocks = [block for block in blocks if any(map(str.isalnum, text[block.start : block.end]))]
    if sum(0 < block.level < _BOLD_LEVEL for block in blocks) <= 1:
        blocks = _mark_plain_headings(text, blocks)
    return _keep_headings_with_a_body(blocks)


def _lines(text: str) -> Iterator[Block]:
    """Each line without its indent and trailing space; empty where it holds only markup."""
    front = _FRONT_MATTER.match(text)
    front_end = text.find("\n---", front.end()) if front else -1
    for match in _LINE.finditer(text):
        line = match.group().rstrip()
        indent = _INDENT.match(line)
        start = match.start() + (indent.end() if indent else 0)
        end = match.start() + len(line)
        yield Block(start, start if _MARKUP_LINE.fullmatch(text, start, end) else end)
        if match.end() == front_end + 1:  # else the closing fence would underline a heading
            yield Block(end, end)


def _paragraph_blocks(text: str, lines: list[Block]) -> list[Block]:
    """The blocks in a group of lines that has no blank line in it."""
    width = max(line.end - line.start for line in lines)
    blocks: list[Block] = []
    previous = ""  # the line before, while the block that it is in can still go on
    for line in lines:
        content = text[line.start : line.end]
        if _UNDERLINE.fullmatch(content):
            if previous and not blocks[-1].is_item and previous[-1] not in ".:":
                blocks[-1] = replace(blocks[-1], level=1 if content[0] == "=" else 2)
            previous = ""
            continue
        bullet = _BULLET.match(content)
        wrapped = bool(previous) and _wraps(previous, content, width)
        if hashes := _HASHES.match(content):
            title = content.rstrip("#").rstrip()
            blocks.append(Block(line.start + hashes.end(), line.start + len(title), len(hashes[1])))
        elif bullet and not (bullet["number"] and wrapped and _OPEN_ENDING.search(previous[-8:])):
            blocks.append(Block(line.start + bullet.end(), line.end, is_item=True))
        elif content.startswith("|"):
            blocks.append(replace(line, is_item=True))
        elif (bold := _BOLD_LINE.fullmatch(content)) and not wrapped and _is_title(bold[2].rstrip(":")):
            blocks.append(Block(line.start + 2, line.start + bold.end(2), _BOLD_LEVEL))
        elif wrapped:
            blocks[-1] = replace(blocks[-1], end=line.end)
        else:
            blocks.append(line)
        previous = "" if blocks[-1].level or content.startswith("|") else content[bullet.end() if bullet else 0 :]
    return blocks


def _wraps(previous: str, line: str, width: int) -> bool:
    """Whether `line` goes on from `previous`, as against starting anew on purpose."""
    if previous.endswith(":") or "\t" in previous:
        return False
    if line[0].islower() or _OPEN_ENDING.search(previous[-8:]):
        return True
    if ":" in line[:25] or (width > 130 and previous[-1] in ".!?"):
        return False  # a label, or a file with one paragraph to a line
    next_word = line.split(maxsplit=1)[0]
    return len(previous) + len(next_word) >= 0.75 * min(max(width, 60), 130)


def _is_title(line: str) -> bool:
    """Short, unpunctuated, and stating nothing: "Dosage" is a title, "Max 4 g daily" is not."""
    limit = 14 if line.endswith("?") else 9
    return (
        len(line) <= MAX_HEADING_CHARACTERS
        and len(line.split()) <= limit
        and not line[:1].islower()
        and (_QUESTION.search(line) is not None or _STATEMENT.search(line) is None)
        and _TITLE.fullmatch(line) is not None
    )


def _mark_plain_headings(text: str, blocks: list[Block]) -> list[Block]:
    """Find headings in text that does not mark them: title-like lines above body text."""
    contents = [text[block.start : block.end] for block in blocks]
    titles = [not block.level and _is_title(content) for block, content in zip(blocks, contents, strict=True)]
    marked = list(blocks)
    for index, block in enumerate(blocks[:-1]):
        if not titles[index]:
            continue
        after_lead_in = index > 0 and contents[index - 1].endswith(":")
        if block.is_item:
            # "2. How to take it" is an item among other items, but not among bullets that it stands apart from.
            apart = index == 0 or contents[index].isupper() or not _adjacent(text, blocks[index - 1], block)
            neighbours = [*blocks[max(index - 1, 0) : index], blocks[index + 1]]
            listed = any(other.is_item and (_numbered(text, other) or not apart) for other in neighbours)
            is_heading = _numbered(text, block) and not listed
        else:
            # Title-like lines on consecutive rows are a list without bullets.
            above = index > 0 and titles[index - 1] and _adjacent(text, blocks[index - 1], block)
            below = titles[index + 1] and _adjacent(text, block, blocks[index + 1]) and not blocks[index + 1].is_item
            is_heading = (not above or marked[index - 1].level > 0) and (not below or contents[index].isupper())
        if is_heading and not after_lead_in:
            marked[index] = Block(block.start, block.end, _plain_level(contents[index], index, block.is_item))
    return marked


def _numbered(text: str, item: Block) -> bool:
    return text[max(item.start - 12, 0) : item.start].rstrip().rstrip(".)")[-1:].isdigit()


def _adjacent(text: str, upper: Block, lower: Block) -> bool:
    return text.count("\n", upper.end, lower.start) <= 1


def _plain_level(title: str, index: int, numbered: bool) -> int:
    if number := _SECTION_NUMBER.match(title):
        return _CAPITALS_LEVEL + min(number[1].count("."), 3)
    if numbered or title.isupper():
        return _CAPITALS_LEVEL
    return _BOLD_LEVEL if index == 0 else _PLAIN_LEVEL


def _keep_headings_with_a_body(blocks: list[Block]) -> list[Block]:
    """Headings are not quoted, so one that governs nothing, or is very long, becomes body text."""
    kept = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        governs = following is not None and not 0 < following.level <= block.level
        short = block.end - block.start <= MAX_HEADING_CHARACTERS
        kept.append(block if not block.level or (governs and short) else replace(block, level=0))
    return kept
