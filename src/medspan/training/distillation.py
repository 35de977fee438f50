"""Shrink the scout's sentence encoder.

It reads every sentence of a new document, so its depth sets the time to a first answer.
"""

import copy
import random
from collections.abc import Iterable

import torch
from torch import Tensor

from medspan.datasets.dataset import Dataset
from medspan.documents.plain import plain
from medspan.evidence.inputs import Arrays, embedder_batches
from medspan.evidence.tokens import Tokens
from medspan.training.corpus import Files
from medspan.training.encoders import VectorStore, freeze_below, layers_of
from medspan.training.loop import Run, fit
from medspan.training.networks import Embedder

_MOST_TEXTS = 80_000
_LONGEST_TEXT = 300  # characters; longer ones cost more than they teach


def distil(teacher: Embedder, tokens: Tokens, layers: int, files: Files, run: Run) -> Embedder:
    """The teacher's first `layers` layers, trained to give its vectors for the training texts."""
    if len(layers_of(teacher.encoder)) <= layers:
        return teacher
    rng = random.Random(run.seed)
    texts = _texts([*files.main, *files.extra])
    rng.shuffle(texts)
    texts = texts[:_MOST_TEXTS]
    run.report(f"embedder: getting the teacher's vectors for {len(texts)} texts")
    store = VectorStore(teacher, tokens, run.folder / "teacher-vectors.pt")
    targets = torch.from_numpy(store(texts)).to(run.device)
    store.save()

    student = copy.deepcopy(teacher)
    del layers_of(student.encoder)[layers:]
    freeze_below(student.encoder, layers)

    def loss_of(batch: tuple[list[int], Arrays]) -> Tensor:
        vectors = student(**{name: torch.from_numpy(array).to(run.device) for name, array in batch[1].items()})
        distance: Tensor = 1 - (vectors * targets[batch[0]]).sum(-1).mean()
        return distance

    batches = list(embedder_batches(texts, tokens))
    rng.shuffle(batches)
    trained = [parameter for parameter in student.parameters() if parameter.requires_grad]
    fit("embedder", student, [{"params": trained, "lr": 8e-4}], batches, loss_of, run)
    return student


def _texts(datasets: Iterable[Dataset]) -> list[str]:
    texts = []
    for context in (context for dataset in datasets for context in dataset.contexts):
        texts += [question.text for question in context.questions]
        for sentence in context.sentences:
            texts += [context.text[sentence.start : sentence.end], *sentence.headings[-1:]]
    return [text for text in dict.fromkeys(map(plain, texts)) if len(text) <= _LONGEST_TEXT]
