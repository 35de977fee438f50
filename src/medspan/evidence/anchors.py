"""Check a quote against the question's rare words, such as a drug's name.

The networks judge mostly by meaning, in which one drug's dose is much like another's, and an
unfamiliar abbreviation is much like noise. The words themselves settle the plain cases.
"""

from collections.abc import Collection

import numpy as np

from medspan.evidence.article import Article
from medspan.evidence.inputs import Query
from medspan.evidence.words import terms

_RARE = 0.45  # of `Query.rarity`: the last third of the tokenizer's vocabulary, and words outside it
_PASSING_MENTIONS = 2
_OPENING = 5  # sentences, in which a text names its subject
_NEARBY = 5  # sentences
# Rare to a tokenizer, but they say what is asked, not what it is asked about.
_ASPECTS = frozenset(
    terms(
        """administer complication contagious contraindication curable diagnose dosage dosing etiology hereditary
        indication overdose posology precaution prescribe preventable prognosis remedies symptom treatable""".split()
    )
)


def names_every_rare_word(query: Query, article: Article, chosen: Collection[int]) -> bool:
    """Whether the question has rare words, and the chosen sentences hold them all."""
    mentions = _mentions(query, article).values()
    return bool(mentions) and all(any(index in chosen for index in each) for each in mentions)


def lacks_a_rare_word(query: Query, article: Article) -> bool:
    """Whether a rare word of the question stands nowhere in the text. It may be a synonym, or another drug."""
    return any(not each and term not in article.heading_places for term, each in _mentions(query, article).items())


def is_about_something_else(query: Query, article: Article, chosen: Collection[int]) -> bool:
    """Whether the text mentions a rare word of the question only in passing, away from the chosen sentences.

    A warfarin leaflet that warns against ibuprofen does not give the dose of ibuprofen.
    """
    sections = np.cumsum([piece.opens_section for piece in article.pieces])
    section_of = dict(zip(article.sentence_of.tolist(), sections.tolist(), strict=True))

    def bears_on_the_quote(mention: int) -> bool:
        opens_the_text = mention < _OPENING and section_of[mention] == section_of[0]
        return opens_the_text or any(
            abs(mention - i) <= _NEARBY and section_of[mention] == section_of[i] for i in chosen
        )

    return any(
        0 < len(each) <= _PASSING_MENTIONS
        and term not in article.heading_places
        and not any(map(bears_on_the_quote, each))
        for term, each in _mentions(query, article).items()
    )


def _mentions(query: Query, article: Article) -> dict[str, list[int]]:
    """The sentences that hold each of the question's rare words."""
    rare = [term for term, rarity in query.rarity.items() if rarity >= _RARE and term not in _ASPECTS]
    return {term: article.sentence_of[article.places.get(term, [])].tolist() for term in rare}
