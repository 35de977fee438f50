"""Questions as training examples, with the unanswerable and shortened ones made from them."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from medspan.datasets.dataset import Context, Dataset
from medspan.documents.sentences import Sentence
from medspan.errors import InputError
from medspan.evidence.article import Article, Floats, Ints, Preparer
from medspan.evidence.decoding import MAX_RUN, runs_of
from medspan.evidence.inputs import Arrays, Query, make_query, scout_inputs
from medspan.evidence.words import STOP_WORDS, words

_LONG_ARTICLE = 150  # sentences; a longer article is cropped around the answer, for speed
_SHORTENED_SHARE = 0.12


@dataclass(frozen=True, slots=True)
class Example:
    """A question on an article. `gold` marks the answering pieces, and is all zeros if none does."""

    group: str
    query: Query
    article: Article
    inputs: Arrays  # the scout's
    gold: Floats
    edges: Floats

    def targets(self, window: Ints | None = None) -> Arrays:
        """What a network should say about these pieces, or about all of them."""
        window = np.arange(len(self.gold)) if window is None else window
        gold = self.gold[window]
        runs = np.zeros((len(window), MAX_RUN), np.float32)
        for run in runs_of(window[gold > 0].tolist()):
            for start in run[::MAX_RUN]:
                length = min(run.stop - start, MAX_RUN)
                runs[np.searchsorted(window, start), length - 1] = length / gold.sum()
        return {"gold": gold, "gold_runs": runs, "gold_edges": self.edges[window]}


def answered_examples(
    dataset: Dataset, preparer: Preparer, rng: random.Random, *, crop: bool = False, vary: bool = False
) -> Iterator[Example]:
    """An example for each question.

    `crop` cuts long articles down around the answer. `vary` cuts some to a few sentences, as users'
    notes are, and gives some headings.
    """
    for context in sample(dataset, None, rng):
        if vary and rng.random() < 0.6:
            context = _with_headings(context, rng)
        whole = None
        everything = range(len(context.sentences))
        for question in context.questions:
            try:
                query = make_query(question.text, preparer)
            except InputError:
                dataset.rejected["the question is too long"].append(question.id)
                continue
            kept = everything
            if question.answer:
                if vary and rng.random() < _SHORTENED_SHARE:
                    kept = _around(question.answer, everything, rng.choice([1, 3, 8]), rng)
                elif crop and len(everything) > _LONG_ARTICLE:
                    kept = _around(question.answer, everything, _LONG_ARTICLE // 2, rng)
            if kept == everything:
                article = whole = whole or preparer.prepare(context.text, context.sentences)
            else:
                article = _part(context, kept, preparer)
            yield _example(context, kept, article, query, question.answer or ())


def unanswerable_examples(dataset: Dataset, preparer: Preparer, rng: random.Random, count: int) -> Iterator[Example]:
    """Questions put to another article, about another subject, or with their answer taken out."""
    pairs = [(context, question) for context, question in dataset.questions() if question.answer]
    subjects = _subjects([context for context in dataset.contexts if context.questions])
    for context, question in rng.sample(pairs, min(count, len(pairs))):
        assert question.answer
        other, text, draw = rng.choice(pairs)[0], question.text, rng.random()
        own, foreign = subjects.get(context.group, ""), subjects.get(other.group, "")
        # Only a question that names its subject is out of place elsewhere: "What causes it?" is not.
        names_subject = bool(own) and re.search(rf"\b{own}\b", text, re.IGNORECASE) is not None
        if draw < 0.4 and names_subject and own not in other.text.casefold():
            context, kept = other, list(range(len(other.sentences)))
        elif draw < 0.8 and names_subject and foreign and foreign not in context.text.casefold():
            text = re.sub(rf"\b{own}\b", foreign, text, flags=re.IGNORECASE)
            kept = list(_around(question.answer, range(len(context.sentences)), _LONG_ARTICLE // 2, rng))
        else:
            kept = [i for i in range(len(context.sentences)) if all(abs(i - a) > 1 for a in question.answer)]
        size = rng.choice([2, 5, 12]) if rng.random() < _SHORTENED_SHARE else _LONG_ARTICLE
        start = rng.randint(0, max(len(kept) - size, 0))
        if kept := kept[start : start + size]:
            try:
                query = make_query(text, preparer)
            except InputError:
                continue  # reported among the answered examples
            yield _example(context, kept, _part(context, kept, preparer), query, ())


def _subjects(contexts: Sequence[Context]) -> dict[str, str]:
    """For each group, the word that its questions share and that few other texts hold."""
    held = [set(words(context.text)) for context in contexts]
    spread = Counter(word for each in held for word in each)
    subjects = {}
    for context, present in zip(contexts, held, strict=True):
        asked = Counter(word for question in context.questions for word in sorted(set(words(question.text))))
        rare = [word for word in asked if len(word) > 3 and word in present and spread[word] <= 1 + len(held) / 12]
        if rare:
            subjects[context.group] = max(rare, key=lambda word: (asked[word], -spread[word]))
    return subjects


def sample(dataset: Dataset, limit: int | None, rng: random.Random) -> list[Context]:
    """Whole contexts, at random, until they hold `limit` questions."""
    contexts = [context for context in dataset.contexts if context.questions and context.sentences]
    if limit is None:
        return contexts
    rng.shuffle(contexts)
    chosen = []
    for context in contexts:
        if limit > 0:
            chosen.append(replace(context, questions=context.questions[:limit]))
            limit -= len(context.questions)
    return chosen


def _with_headings(context: Context, rng: random.Random) -> Context:
    """Head the paragraphs of a text without sections with words of their own.

    Otherwise headings would come only with questions that a whole section answers.
    """
    starts = [i for i, sentence in enumerate(context.sentences) if i == 0 or sentence.opens_block]
    if len(starts) < 2 or "## " in context.text:
        return context
    starts = [start for start in starts if start == 0 or rng.random() < 0.7]
    sentences: list[Sentence] = []
    for start, stop in pairwise([*starts, len(context.sentences)]):
        section = context.sentences[start:stop]
        counts = Counter(w for w in words(context.text[section[0].start : section[-1].end]) if w not in STOP_WORDS)
        heading = " ".join(word for word, _ in counts.most_common(rng.randint(1, 3))).capitalize()
        sentences += [replace(s, headings=(heading,), opens_section=s is section[0]) for s in section]
    return replace(context, sentences=sentences)


def _around(answer: Sequence[int], everything: range, reach: int, rng: random.Random) -> range:
    return everything[max(answer[0] - rng.randint(0, reach), 0) : answer[-1] + 1 + rng.randint(0, reach)]


def _part(context: Context, kept: Sequence[int], preparer: Preparer) -> Article:
    sentences = [context.sentences[index] for index in kept]
    if sentences[0].headings:
        sentences[0] = replace(sentences[0], opens_section=True)
    return preparer.prepare(context.text, sentences)


def _example(context: Context, kept: Sequence[int], article: Article, query: Query, answer: Sequence[int]) -> Example:
    sentence = np.array(kept)[article.sentence_of]
    runs = [run for question in context.questions for run in runs_of(question.answer or ())]
    edges = [np.isin(sentence, [run[end] for run in runs]) for end in (0, -1)]
    gold = np.isin(sentence, answer).astype(np.float32)
    inputs = scout_inputs(query, article)
    return Example(context.group, query, article, inputs, gold, np.stack(edges, -1).astype(np.float32))
