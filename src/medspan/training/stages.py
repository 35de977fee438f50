"""The evidence model's two stages of training: the scouts, then the reader on their windows."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from medspan.evaluation.evidence import Outcome, measure
from medspan.evidence.article import Floats, Preparer
from medspan.evidence.decoding import Decoder, sigmoid
from medspan.evidence.inputs import Arrays, reader_inputs
from medspan.evidence.passes import Network, Passes, Reading, run_network
from medspan.evidence.windows import choose_windows
from medspan.training.corpus import Corpus
from medspan.training.examples import Example
from medspan.training.loop import Run, collate, fit, like_sized
from medspan.training.networks import Outputs, QueSemKnow, Scout, Scouts
from medspan.training.settings import EvidenceTraining

_READER_UNANSWERABLE_SHARE = 0.4  # of those that the scouts see, since the reader is slow


def train_scouts(corpus: Corpus, settings: EvidenceTraining, run: Run) -> tuple[Scouts, dict[int, Floats]]:
    """The scouts, and for each example (by `id`) the logits of the scout that never saw its article.

    The reader's training windows come from those logits. A scout's view of its own training data
    would put the answer in the middle of every window.
    """
    examples = [*corpus.main, *corpus.extra, *corpus.unanswerable]
    groups = sorted({example.group for example in examples})
    random.Random(run.seed).shuffle(groups)
    folds = min(settings.scouts, len(groups))
    fold_of = {group: index % folds for index, group in enumerate(groups)}
    sizes = [len(example.gold) for example in examples]
    sample = examples[0].inputs
    members, unseen = [], {}
    for fold in range(folds):
        rng = random.Random(run.seed + fold)
        torch.manual_seed(run.seed + fold)
        scout = Scout(sample["vectors"].shape[1], sample["features"].shape[1]).to(run.device)
        order = _curriculum(corpus, settings.epochs + 1, 2, 1, rng)
        batches = like_sized([i for i in order if fold_of[examples[i].group] != fold], sizes, 16, rng)
        rows = [[examples[index] for index in batch] for batch in batches]
        # The layers that see raw sentence vectors are the ones that learn the training set by heart.
        raw = {*scout.sentence.parameters(), *scout.question.parameters()}
        parameters = [
            {"params": [p for p in scout.parameters() if (p in raw) == is_raw], "lr": 2e-3, "weight_decay": decay}
            for is_raw, decay in ((True, 1.5), (False, 0.05))
        ]
        scores = partial(_scout_scores, as_network(scout), corpus.dev)
        fit(f"scout-{fold + 1}", scout, parameters, rows, partial(_scout_loss, scout, run), run, scores)
        held = [index for index, example in enumerate(examples) if fold_of[example.group] == fold]
        for batch in like_sized(held, sizes, 32, rng):
            with torch.no_grad():
                logits = scout(**collate([examples[i].inputs for i in batch], run.device)).relevance.cpu().numpy()
            unseen.update({id(examples[i]): row[: sizes[i]] for i, row in zip(batch, logits, strict=True)})
        members.append(scout)
    return Scouts(members).eval(), unseen


def train_reader(
    encoder: Any,
    scouts: Scouts,
    unseen: dict[int, Floats],
    corpus: Corpus,
    preparer: Preparer,
    settings: EvidenceTraining,
    run: Run,
) -> QueSemKnow:
    examples = [*corpus.main, *corpus.extra, *corpus.unanswerable]
    rng, noise = random.Random(run.seed), np.random.default_rng(run.seed)
    torch.manual_seed(run.seed)
    reader = QueSemKnow(encoder, examples[0].inputs["features"].shape[1]).to(run.device)

    views, sizes = [], []
    for index in _curriculum(corpus, settings.epochs, 1, _READER_UNANSWERABLE_SHARE, rng):
        example = examples[index]
        # Smooth noise shows an example through a somewhat different window in each epoch.
        jitter = np.convolve(noise.normal(0, 0.3, len(example.gold) + 3), np.ones(4), "valid")
        likelihood = sigmoid(unseen[id(example)] + jitter)
        windows = choose_windows(example.query, example.article, likelihood, settings.window_tokens)
        window = rng.choice(windows)
        views.append((example, window))
        sizes.append(len(example.query.tokens) + sum(len(example.article.tokens[piece]) for piece in window))

    def loss_of(batch: list[int]) -> Tensor:
        rows = [views[index] for index in batch]
        inputs = [reader_inputs(e.query, e.article, e.inputs["features"], w, preparer.reader_tokens) for e, w in rows]
        return _loss(reader, inputs, [example.targets(window) for example, window in rows], run)

    def dev_scores() -> str:
        passes = Passes(preparer, as_network(scouts), as_network(reader), settings.window_tokens)
        readings = read_all(passes, corpus.dev)
        alone, both = (score(corpus.dev, [r.select(d) for r in readings]) for d in (Decoder(1), Decoder()))
        return f"{describe(alone)} alone, {describe(both)} with the scouts"

    head = [parameter for name, parameter in reader.named_parameters() if not name.startswith("encoder.")]
    parameters = [
        {"params": [p for p in encoder.parameters() if p.requires_grad], "lr": settings.learning_rate},
        {"params": head, "lr": 6e-4, "weight_decay": 0.05},
    ]
    batches = like_sized(range(len(views)), sizes, settings.batch_size, rng)
    fit("reader", reader, parameters, batches, loss_of, run, dev_scores, settings.epochs)
    return reader


def as_network(module: nn.Module) -> Network:
    """A torch module, called as the exported graphs are."""

    def call(inputs: Arrays) -> list[Floats]:
        with torch.no_grad():
            outputs = module(*collate([inputs], next(module.parameters()).device).values())
        return [output[0].cpu().numpy() for output in outputs]

    return call


def read_all(passes: Passes, examples: Sequence[Example]) -> list[Reading]:
    return [passes.read(passes.scout(example.query, example.article)) for example in examples]


def score(examples: Sequence[Example], selections: Sequence[Any]) -> dict[str, float]:
    """Scores for each example's selected sentences."""
    return measure(
        Outcome(e.group, int(e.article.sentence_of[-1]) + 1, e.article.sentence_of[e.gold > 0].tolist(), selected)
        for e, selected in zip(examples, selections, strict=True)
    )


def describe(scores: dict[str, float]) -> str:
    return f"F1 {scores['f1']:.1f} EM {scores['em']:.1f}"


def _curriculum(corpus: Corpus, epochs: int, extra_epochs: int, unanswerable: float, rng: random.Random) -> list[int]:
    """Indices into main + extra + unanswerable, mixed so that training ends mostly on the main data."""
    plans: list[tuple[int, int, Callable[[float], float]]] = [
        (len(corpus.main), epochs, lambda progress: progress**0.7),
        (len(corpus.extra), extra_epochs, lambda progress: progress**1.3),
    ]
    times, first = [], 0
    for count, repeats, pace in plans:
        times += [(pace((n + rng.random()) / repeats), first + i) for n in range(repeats) for i in range(count)]
        first += count
    times += [(rng.random(), first + i) for i in range(len(corpus.unanswerable)) if rng.random() < unanswerable]
    return [index for _, index in sorted(times)]


def _scout_loss(scout: Scout, run: Run, examples: list[Example]) -> Tensor:
    return _loss(scout, [example.inputs for example in examples], [example.targets() for example in examples], run)


def _scout_scores(network: Network, dev: Sequence[Example]) -> str:
    pieces = [list(Decoder().decode(run_network(network, e.inputs, np.arange(len(e.gold))))) for e in dev]
    return describe(score(dev, [e.article.sentence_of[p].tolist() for e, p in zip(dev, pieces, strict=True)]))


def _loss(network: nn.Module, inputs: list[Arrays], targets: list[Arrays], run: Run) -> Tensor:
    """Cross-entropy for each sentence (equation 9), plus the losses of the head's other outputs.

    Sentences and runs are scored only where there is an answer, so "is there one?" and "where is
    it?" stay separate questions.
    """
    batch, gold = collate(inputs, run.device), collate(targets, run.device)
    outputs = Outputs(*(output.float() for output in network(**batch)))
    present, answered = batch["present"], gold["gold"].amax(1)
    sentences = (cross_entropy(outputs.relevance, gold["gold"], reduction="none") * present).sum(1)
    runs = -(outputs.runs.flatten(1).log_softmax(-1) * gold["gold_runs"].flatten(1)).sum(1)
    edges = (cross_entropy(outputs.edges, gold["gold_edges"], reduction="none").sum(-1) * present).sum(1)
    answerable = cross_entropy(outputs.answerable, answered, reduction="none")
    return (answered * (0.25 * sentences + runs) + 0.05 * edges + answerable).mean()
