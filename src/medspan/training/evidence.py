"""`medspan train evidence`, from data files to a model folder."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout

from medspan.errors import InputError, ModelError
from medspan.evidence.article import Preparer
from medspan.evidence.decoding import Decoder
from medspan.evidence.inputs import embedder_batches, reader_inputs
from medspan.evidence.model import EvidenceSettings, load_passes
from medspan.evidence.passes import SIGNALS, Passes
from medspan.evidence.windows import choose_windows
from medspan.runtime.folder import Base, ModelFolder, sha256
from medspan.runtime.session import Hardware
from medspan.training import packaging
from medspan.training.corpus import Files, build_corpus, read_files
from medspan.training.distillation import distil
from medspan.training.encoders import VectorStore, freeze_below, load_encoder
from medspan.training.examples import Example
from medspan.training.export import export_network
from medspan.training.loop import Report, Run, collate
from medspan.training.networks import Embedder, QueSemKnow, Scouts
from medspan.training.settings import EvidenceTraining
from medspan.training.stages import as_network, describe, read_all, score, train_reader, train_scouts
from medspan.training.tuning import tune

_EXPORT_TOLERANCE = 0.1  # logits; storing the reader's changes in 8 bits moves them far less


def train_evidence(
    training: EvidenceTraining, output: Path, *, device: str = "auto", note: str = "", report: Report = print
) -> None:
    """Train, and write the model folder `output`. The same call goes on from where a killed one stopped.

    Checkpoints are kept in `output` + ".run". `note` goes on the model's card.
    """
    output = output.resolve()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists; choose another name or delete it")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device; train with --device cpu")
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    files = read_files(training, report)
    run = Run(output.with_name(f"{output.name}.run"), torch.device(device), training.seed, report)
    run.folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(run.folder / "lock", timeout=0):
            _claim(run.folder, training)
            staged = _train(training, files, run, output.name, note)
            if output.exists():
                output.rmdir()
            staged.replace(output)
    except Timeout:
        raise InputError(f"another run is training in {run.folder}") from None
    report(f"wrote {output}; the checkpoints in {run.folder} can be deleted")


def _claim(folder: Path, training: EvidenceTraining) -> None:
    """Checkpoints are only good for the data and settings that made them."""
    identity = json.dumps(asdict(training), default=sha256, indent=2)
    path = folder / "settings.json"
    if path.exists() and any(folder.glob("*.pt")) and path.read_text(encoding="utf-8") != identity:
        raise InputError(f"{folder} holds a run with other data or settings; delete it or choose another output")
    path.write_text(identity, encoding="utf-8")


def _train(training: EvidenceTraining, files: Files, run: Run, name: str, note: str) -> Path:
    torch.manual_seed(run.seed)
    sentence_encoder, scout_tokens = load_encoder(training.scout_encoder)
    encoder, reader_tokens = load_encoder(training.encoder)
    if scout_tokens.json == reader_tokens.json:
        scout_tokens = reader_tokens
    embedder = distil(Embedder(sentence_encoder).to(run.device), scout_tokens, training.scout_layers, files, run)
    vectors = VectorStore(embedder, scout_tokens, run.folder / "vectors.pt")
    preparer = Preparer(scout_tokens, reader_tokens, vectors)
    corpus = build_corpus(files, preparer, run.seed, run.report)
    vectors.save()

    scouts, unseen = train_scouts(corpus, training, run)
    freeze_below(encoder, training.trained_layers)
    reader = train_reader(encoder, scouts, unseen, corpus, preparer, training, run)

    run.report("exporting")
    staged = run.folder / "model"
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir()
    bases = _export(embedder, scouts, reader, preparer, training, corpus.main, staged)
    packaging.write_questions(staged, files)
    record = packaging.training_record(training, files)
    settings = EvidenceSettings(training.window_tokens, Decoder(), [0] * SIGNALS, 0)
    packaging.write_manifest(staged, name, bases, settings, record)
    folder = ModelFolder.open(staged)
    in_torch = Passes(preparer, as_network(scouts), as_network(reader), training.window_tokens)
    check_export(in_torch, load_passes(folder, settings, Hardware(precision="fp32")), corpus.dev[:5])

    run.report("choosing the decoder and calibrating, through the int8 runtime")
    passes = load_passes(folder, settings, Hardware())
    dev = build_corpus(Files([], [], files.dev), passes.preparer, run.seed, run.report)
    readings, unanswerable = read_all(passes, dev.dev), read_all(passes, dev.dev_unanswerable)
    settings = tune(dev.dev, readings, unanswerable, training.window_tokens)
    scores = score(dev.dev, [reading.select(settings.decoder) for reading in readings])
    record["dev_scores"] = {key: round(scores[key], 2) for key in ("precision", "recall", "f1", "em")}
    if declined := [settings.confidence(reading) < settings.not_found_below for reading in unanswerable]:
        record["dev_scores"]["not found, of questions made unanswerable"] = round(100 * float(np.mean(declined)), 2)
    packaging.write_manifest(staged, name, bases, settings, record)
    packaging.write_card(staged, name, record, note)
    run.report(f"dev {describe(scores)}")
    return staged


def _export(
    embedder: Embedder,
    scouts: Scouts,
    reader: QueSemKnow,
    preparer: Preparer,
    training: EvidenceTraining,
    examples: list[Example],
    folder: Path,
) -> dict[str, Base | None]:
    cpu, outputs = torch.device("cpu"), ("relevance", "runs", "answerable")
    example = max(examples[:100], key=lambda each: len(each.gold))
    window = choose_windows(example.query, example.article, example.gold, training.window_tokens)[0]
    read = reader_inputs(example.query, example.article, example.inputs["features"], window, preparer.reader_tokens)
    # A batch with padding, or the trace would leave the mask out.
    _, texts = next(embedder_batches(["a a a a a a", "a a a a a"], preparer.scout_tokens))
    sample = {key: torch.from_numpy(array) for key, array in texts.items()}
    for network, tokens in (("embedder", preparer.scout_tokens), ("reader", preparer.reader_tokens)):
        (folder / f"{network}.tokenizer.json").write_text(tokens.json, encoding="utf-8")
    return {
        "embedder": export_network("embedder", embedder, sample, ["vectors"], training.scout_encoder, folder),
        "scout": export_network("scout", scouts, collate([example.inputs], cpu), outputs, None, folder),
        "reader": export_network("reader", reader, collate([read], cpu), outputs, training.encoder, folder),
    }


def check_export(in_torch: Passes, exported: Passes, examples: list[Example]) -> None:
    """Tracing fails silently, so compare the graphs with torch on inputs of other shapes."""
    texts = ["Take one.", "Take one tablet daily.", "Take one tablet twice daily.", "Do not take it with food."]
    pairs = [(10 * in_torch.preparer.embed(texts), 10 * exported.preparer.embed(texts))]
    for example in examples:
        scouting = in_torch.scout(example.query, example.article)
        ours = [scouting.scores, *in_torch.read(scouting).windows]
        theirs = [exported.scout(example.query, example.article).scores, *exported.read(scouting).windows]
        pairs += [
            pair for a, b in zip(ours, theirs, strict=True) for pair in ((a.relevance, b.relevance), (a.runs, b.runs))
        ]
    worst = float(np.max([np.abs(a - b).max() for a, b in pairs]))
    if not worst <= _EXPORT_TOLERANCE:
        raise ModelError(f"the exported networks differ from torch's by {worst:.2g}; this encoder cannot be traced")
