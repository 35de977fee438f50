"""An encoder's tokenizer, and the special tokens that it puts around one text or two."""

from collections.abc import Sequence
from itertools import groupby

from tokenizers import Tokenizer

from medspan.evidence.words import americanised


class Tokens:
    """Learns the special tokens' places from the tokenizer itself, so any encoder's layout works."""

    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text stays text
        self._vocabulary_size = self._tokenizer.get_vocab_size()
        self._single = self._template(None)
        self._pair = self._template("a")
        self.separator = next((ids[-1:] for part, ids, _ in self._pair[1:] if part is None), [])

    @property
    def json(self) -> str:
        return self._tokenizer.to_str()

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, whole and without special tokens."""
        spelt = [americanised(text) for text in texts]
        return [each.ids for each in self._tokenizer.encode_batch_fast(spelt, add_special_tokens=False)]

    def rarity(self, words: Sequence[str]) -> list[float]:
        """0 to 1. Vocabularies list common words first, and spell rare ones in several tokens."""
        size = self._vocabulary_size
        encoded = self.encode([f" {word}" for word in words])
        return [0.7 * ids[0] / size if len(ids) == 1 else min(0.4 + 0.2 * len(ids), 1) for ids in encoded]

    def wrap(self, *parts: list[int]) -> tuple[list[int], list[int], int]:
        """One or two texts as the encoder expects them: ids, segment ids, and where the last text starts."""
        ids: list[int] = []
        segments: list[int] = []
        start = 0
        for part, special, segment in self._single if len(parts) == 1 else self._pair:
            if part is not None:
                start = len(ids)
            added = special if part is None else parts[part]
            ids += added
            segments += [segment] * len(added)
        return ids, segments, start

    def _template(self, second: str | None) -> list[tuple[int | None, list[int], int]]:
        sample = self._tokenizer.encode("a", second)
        rows = zip(sample.special_tokens_mask, sample.type_ids, sample.ids, strict=True)
        parts = iter(range(2))
        return [
            (None if special else next(parts), [row[2] for row in group], segment)
            for (special, segment), group in groupby(rows, key=lambda row: row[:2])
        ]
