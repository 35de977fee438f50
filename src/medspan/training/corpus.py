"""Read a run's files into its training and dev examples."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from medspan.datasets.dataset import Dataset
from medspan.datasets.files import read_dataset
from medspan.errors import InputError
from medspan.evidence.article import Preparer
from medspan.evidence.words import words
from medspan.training.examples import Example, answered_examples, sample, unanswerable_examples
from medspan.training.loop import Report
from medspan.training.settings import EvidenceTraining

_UNANSWERABLE_SHARE = 0.4
_FEWEST_ARTICLES = 3


@dataclass(frozen=True, slots=True)
class Files:
    """A run's data, split and sampled."""

    main: Sequence[Dataset]
    extra: Sequence[Dataset]
    dev: Dataset


@dataclass(frozen=True, slots=True)
class Corpus:
    main: list[Example] = field(default_factory=list)
    extra: list[Example] = field(default_factory=list)
    unanswerable: list[Example] = field(default_factory=list)
    dev: list[Example] = field(default_factory=list)
    dev_unanswerable: list[Example] = field(default_factory=list)


def read_files(settings: EvidenceTraining, report: Report) -> Files:
    """Read everything before any slow work starts, so that a bad file fails at once."""
    rng = random.Random(settings.seed)
    main = [read_dataset(path, pairs=True) for path in settings.data]
    extra = [read_dataset(each.path, pairs=True) for each in settings.extra]
    dev = read_dataset(settings.dev) if settings.dev else None
    for dataset in [*main, *extra, *([dev] if dev else [])]:
        for line in dataset.report():
            report(line)
        dataset.repaired.clear()
        dataset.rejected.clear()
        if not any(question.answer for _, question in dataset.questions()):
            raise InputError(f"{dataset.name} has no question with a usable answer")
    groups = sorted({context.group for dataset in main for context, _ in dataset.questions()})
    if len(groups) < _FEWEST_ARTICLES:
        raise InputError(f"training needs questions on at least {_FEWEST_ARTICLES} texts; there are {len(groups)}")
    if dev is None:
        held = set(rng.sample(groups, max(len(groups) // 10, 1)))
        dev = Dataset("held-out tenth", [c for dataset in main for c in dataset.contexts if c.group in held])
        for dataset in main:
            dataset.contexts = [context for context in dataset.contexts if context.group not in held]
    for dataset, each in zip(extra, settings.extra, strict=True):
        _drop_dev_answers(dataset, dev)
        dataset.contexts = sample(dataset, each.limit, rng)
    return Files(main, extra, dev)


def build_corpus(files: Files, preparer: Preparer, seed: int, report: Report) -> Corpus:
    corpus = Corpus()
    for examples, datasets in ((corpus.main, files.main), (corpus.extra, files.extra), (corpus.dev, [files.dev])):
        for dataset in datasets:
            report(f"{dataset.name}: preparing {sum(1 for _ in dataset.questions())} questions")
            rng = random.Random(f"{seed} {dataset.name}")
            is_dev = examples is corpus.dev
            made = list(answered_examples(dataset, preparer, rng, crop=not is_dev, vary=examples is corpus.extra))
            examples += made
            count = len(made) if is_dev else round(_UNANSWERABLE_SHARE * len(made))
            unanswerable = corpus.dev_unanswerable if is_dev else corpus.unanswerable
            unanswerable += unanswerable_examples(dataset, preparer, rng, count)
            for line in dataset.report():
                report(line)
    if (files.main and not corpus.main) or not corpus.dev:
        raise InputError("no usable question is left to train or to score on")
    return corpus


def _drop_dev_answers(dataset: Dataset, dev: Dataset) -> None:
    """Dev scores must not be flattered by an extra file that holds the same text."""
    known = {tuple(words(c.text[s.start : s.end])) for c in dev.contexts for s in c.sentences if s.end - s.start > 60}
    for index, context in enumerate(dataset.contexts):
        shared = {i for i, s in enumerate(context.sentences) if tuple(words(context.text[s.start : s.end])) in known}
        if leaked := [question for question in context.questions if shared.intersection(question.answer or ())]:
            dataset.rejected["the answer also stands in the dev data"] += [q.id.rpartition("/")[2] for q in leaked]
            dataset.contexts[index] = replace(context, questions=[q for q in context.questions if q not in leaked])
