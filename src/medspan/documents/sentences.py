"""Split text into sentences that know their headings and their place in a paragraph or list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from medspan.documents.layout import find_blocks
from medspan.documents.plain import plain

# A stop, what may close over it (quotes, emphasis, citation marks), then white space.
_STOP = re.compile(
    r"(?<![.!?…])(?P<stop>[.!?…]+)[\"'”’»)\]*_]*"
    r"(?:\[[\d,–\- ]{1,20}\]|[¹²³⁰⁴-⁹]+|(?<=[a-z)]\.)\d{1,3}(?:[,–-]\d{1,3}){0,9}(?=\s+[A-Z]))?(?=\s)"
    r"|[。！？]+"
)
_WORD_BEFORE = re.compile(r"[^\W_]+(?:\.[^\W_]+)*$")
_WORD_AFTER = re.compile(r"\s*[\"'“‘(\[*_]{0,4}(\w{0,30})(\.?)")
_DOTTED = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]|q\.?\d+\.?h")  # b.i.d, i.v, u.s, q.6.h

# These always lead on to something.
_LEADING = frozenset("dr drs mr mrs prof st vs cf e.g i.e eg ie viz approx incl excl esp".split())
# These can also end a sentence, and do so before a capital.
_SHORTENED = frozenset(
    """al etc fig figs no nos vol ref refs eq pp sec sect ch ca max min avg est resp tab tabs cap caps inj susp sol
    soln supp amp conc dil wt ht temp hr hrs h wk wks mo mos yr yrs mg mcg g kg ml l iu oz lb lbs ft tsp tbsp gtt
    bid tid qid qd qhs prn po iv im sc pt pts sp spp subsp var inc ltd co corp dept jr sr jan feb aug sept oct nov
    dec""".split()
)
# After an initial or "U.S.", a capital alone proves nothing; these words do start sentences.
_OPENERS = frozenset(
    """a about after all also although an and any as ask at avoid because before both but by call children do
    doses during each for from give he her his how however i if in is it its many most never no none not of on once
    one other others our patients people see she since so some stop such symptoms take talk tell that the their
    then there these they this those to treatment use we what when which while who why with women you your""".split()
)
# A capital letter after these is a name ("vitamin D."), not an initial.
_LETTERED = frozenset(
    """vitamin vitamins hepatitis type group factor influenza class grade category stage phase protein part appendix
    schedule amphotericin penicillin polymyxin immunoglobulin troponin and or""".split()
)


@dataclass(frozen=True, slots=True)
class Sentence:
    """Half-open offsets into a text, with the layout around them."""

    start: int
    end: int
    headings: tuple[str, ...] = ()  # outermost first
    opens_section: bool = False
    opens_block: bool = False
    in_list: bool = False


def split_sentences(text: str) -> list[Sentence]:
    """Every sentence and list item of `text`. Headings are not sentences: they label them."""
    sentences = []
    open_headings: list[tuple[int, str]] = []
    opens_section = False
    for block in find_blocks(text):
        if block.level:
            open_headings = [heading for heading in open_headings if heading[0] < block.level]
            open_headings.append((block.level, plain(text[block.start : block.end])))
            opens_section = True
            continue
        headings = tuple(title for _, title in open_headings)
        for start, end in _sentence_spans(text, block.start, block.end):
            sentences.append(Sentence(start, end, headings, opens_section, start == block.start, block.is_item))
            opens_section = False
    return sentences


def _sentence_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if not text.startswith("|", start):  # a table's row stays whole
        lower_case = text[start:end].islower()
        for stop in _STOP.finditer(text, start, end):
            after = _WORD_AFTER.match(text, stop.end(), end)
            if after and after[1] and _ends_sentence(text[max(start, stop.start() - 40) : stop.start()], stop, after):
                if after[1].islower() and not lower_case and stop["stop"] not in (".", None):
                    continue  # "Why?" he asked
                yield start, stop.end()
                start = after.end() - len(after.group().lstrip())
    yield start, end


def _ends_sentence(before: str, stop: re.Match[str], after: re.Match[str]) -> bool:
    if stop["stop"] != ".":
        return True
    found = _WORD_BEFORE.search(before)
    if found is None:
        return bool(before.strip())
    word, following = found.group(), after[1]
    folded = word.casefold()
    capital = following[0].isupper()
    if folded in _LEADING or (word.isdigit() and len(word) < 3 and not before[: found.start()].strip()):
        return False
    if folded in _SHORTENED:
        return capital and not (len(following) > 1 and following.isupper() and len(following) < 4)
    if len(word) == 1 and word.isalpha():
        earlier = before[: found.start()].casefold().split()
        named = word.islower() or (bool(earlier) and (earlier[-1] in _LETTERED or earlier[-1].endswith(("°", "-"))))
        initial = len(following) == 1 and bool(after[2])
        return capital and not initial and (named or following.casefold() in _OPENERS)
    if _DOTTED.fullmatch(folded):
        return capital and (word.islower() or following.casefold() in _OPENERS)
    return True
