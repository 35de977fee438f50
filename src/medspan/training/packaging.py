"""Make a model folder of trained networks: graphs, weights, manifest and card."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from medspan import __version__
from medspan.datasets.dataset import Dataset
from medspan.evidence.model import EvidenceSettings
from medspan.runtime.folder import FORMAT_VERSION, MANIFEST, Base, sha256
from medspan.training.corpus import Files
from medspan.training.settings import EvidenceTraining

_CARD = "README.md"


def write_questions(folder: Path, files: Files) -> None:
    """Fingerprints, by which `medspan evaluate` knows a question that the model has seen."""

    def marks(datasets: Sequence[Dataset]) -> list[str]:
        return sorted({context.fingerprint(question) for d in datasets for context, question in d.questions()})

    seen = {"trained": marks([*files.main, *files.extra]), "tuned": marks([files.dev])}
    (folder / "questions.json").write_text(json.dumps(seen, separators=(",", ":")), encoding="utf-8")


def write_manifest(
    folder: Path, name: str, bases: dict[str, Base | None], settings: EvidenceSettings, record: dict[str, Any]
) -> None:
    """Write the manifest for the files now in `folder`. The version is a hash of the weights."""
    files = {path.name: sha256(path) for path in sorted(folder.iterdir()) if path.name not in (MANIFEST, _CARD)}
    manifest = {
        "format_version": FORMAT_VERSION,
        "name": name,
        "version": files["reader.safetensors"][:8],
        "networks": {network: base and asdict(base) for network, base in bases.items()},
        "settings": asdict(settings),
        "training": record,
        "files": files,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def training_record(training: EvidenceTraining, files: Files) -> dict[str, Any]:
    """The settings and data of a run, without the paths of the machine that it ran on."""

    def sizes(datasets: Sequence[Dataset]) -> dict[str, int]:
        return {dataset.name: sum(1 for _ in dataset.questions()) for dataset in datasets}

    encoders = {key: getattr(training, key) for key in ("encoder", "scout_encoder")}
    return {
        **asdict(training),
        **{key: Path(name).resolve().name if Path(name).is_dir() else name for key, name in encoders.items()},
        "data": sizes(files.main),
        "extra": sizes(files.extra),
        "dev": sizes([files.dev]),
        "medspan": __version__,
    }


def write_card(folder: Path, name: str, record: dict[str, Any], note: str) -> None:
    uses = {"data": f"trained on, {record['epochs']} epochs", "extra": "trained on, once", "dev": "tuned on"}
    data = "".join(
        f"| `{file}` | {count:,} | {use} |\n" for key, use in uses.items() for file, count in record[key].items()
    )
    scores = "".join(f"| {measure} | {value:.1f} |\n" for measure, value in record["dev_scores"].items())
    card = f"""# {name}

An evidence model for medspan: it picks the sentences of a document that answer a question.
It quotes documents, can pick the wrong sentences, and gives no medical advice.

The reader is fine-tuned from `{record["encoder"]}`. The scout reads vectors from
`{record["scout_encoder"]}`. Their licences apply. The seed was {record["seed"]}, and
`manifest.json` has the other settings.

## Data

| File | Questions | Use |
|---|---|---|
{data}
{note}

## Dev scores

Through the int8 runtime. The decoder and the threshold for "not found" were chosen on these
questions, so expect a little less on others.

| Measure | % |
|---|---|
{scores}"""
    (folder / _CARD).write_text(card, encoding="utf-8")
