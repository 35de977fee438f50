"""The copy of a text that models and word matching see. Quotes never come from it."""

import re

_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\((?:[^()\s]|\([^()\s]{0,99}\)){0,999}(?: \"[^\"]{0,99}\")?\)")
_EMPHASIS = re.compile(r"\*+|__|`|[\u00ad\u200b\ufeff]")
_MOJIBAKE = re.compile("[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\xbf]{2}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def plain(text: str) -> str:
    """`text` without Markdown's inline marks, with single spaces."""
    if not text.isascii():
        # UTF-8 that was once read as Latin-1, as much of MASH-QA and many saved pages were.
        text = _MOJIBAKE.sub(lambda match: match.group().encode("latin-1").decode(), text)
        text = _SURROGATE.sub("\ufffd", text)  # tokenizers refuse them
    return " ".join(_EMPHASIS.sub("", _LINK.sub(r"\1", text)).split())
