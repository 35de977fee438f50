"""Words as the lexical features match them."""

import re
from functools import lru_cache

STOP_WORDS = frozenset(
    """a about am an and any are as at be been being by can could did do does for from get had has have how i if in
    into is it its may me might my of on or our s should so some t than that the their them there these they this
    those to was we were what when where which who whom why will with would you your""".split()
)
_WORD = re.compile(r"[^\W_]+")
_BRITISH_VOWEL = re.compile(
    r"[aoAO](?=[eE])"  # a plain first character lets the search skip ahead
    r"(?i:(?<=\wa)(?=em|edi|esth|ecolog|ec(?:es|al|um))|(?<=o)(?=edem|esoph|estr[oa]|eliac|ea\b)|(?<=\bfo)(?=et))"
)
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|ly|(?<!s)s|e|y)$")


def americanised(text: str) -> str:
    """Medical words as the training data spells them: "anaemia" and "oedema" lose a letter."""
    return _BRITISH_VOWEL.sub("", text)


def words(text: str) -> list[str]:
    return _WORD.findall(americanised(text.casefold()))


def terms(all_words: list[str]) -> list[str]:
    """The content words, cut down so that "treated" and "treats" are one term."""
    return [_stem(word) for word in all_words if word not in STOP_WORDS]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return _ENDING.sub("", word).removesuffix("ment")[:7] or word
