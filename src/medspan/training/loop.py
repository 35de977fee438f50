"""The one training loop: a fixed list of batches, a linear schedule, checkpoints and resuming."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from medspan.evidence.inputs import Arrays

Batch = TypeVar("Batch")
Report = Callable[[str], None]

_WARM_UP = 0.06


@dataclass(frozen=True, slots=True)
class Run:
    """What all stages of one training run share."""

    folder: Path
    device: torch.device
    seed: int
    report: Report
    checkpoint_seconds: float = 120


def fit(
    name: str,
    network: nn.Module,
    groups: list[dict[str, Any]],
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    run: Run,
    dev_scores: Callable[[], str] | None = None,
    scorings: int = 1,
) -> None:
    """Train the parameter `groups`, going on from the stage's checkpoint if there is one.

    Every step seeds itself, so a resumed run ends with the same weights as an unbroken one.
    """
    optimizer = torch.optim.AdamW(groups, fused=True)
    rates = [group["lr"] for group in optimizer.param_groups]
    trained = {key: parameter for key, parameter in network.named_parameters() if parameter.requires_grad}
    path = run.folder / f"{name}.pt"
    done = 0
    if path.exists():
        state = torch.load(path, map_location=run.device, weights_only=True)
        network.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        done = state["step"]
        run.report(f"{name}: resuming after step {done} of {len(batches)}")

    total = len(batches)
    scored_steps = {round(total * part / scorings) for part in range(1, scorings + 1)}
    half_precision = run.device.type == "cuda" and torch.cuda.is_bf16_supported()
    started = saved = time.monotonic()
    losses = []
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(run.seed * 1_000_003 + step)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(step / (_WARM_UP * total), (total + 1 - step) / ((1 - _WARM_UP) * total), 1)
        network.train()
        with torch.autocast(run.device.type, torch.bfloat16, enabled=half_precision):
            loss = loss_of(batch)
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        losses.append(loss.item())

        if step in scored_steps or time.monotonic() - saved >= run.checkpoint_seconds:
            save_atomically({"step": step, "weights": trained, "optimizer": optimizer.state_dict()}, path)
            saved = time.monotonic()
            minutes_left = (saved - started) / (step - done) * (total - step) / 60
            line = f"{name}: step {step} of {total}, loss {np.mean(losses):.3f}, {minutes_left:.0f} min left"
            network.eval()
            run.report(f"{line}, dev {dev_scores()}" if dev_scores and step in scored_steps else line)
            losses.clear()
    network.eval()


def save_atomically(state: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def collate(rows: Sequence[Arrays], device: torch.device) -> dict[str, Tensor]:
    """Stack the rows' arrays by name, padding every axis with zeros."""
    batch = {}
    for name, first in rows[0].items():
        stacked = np.zeros((len(rows), *np.max([row[name].shape for row in rows], axis=0)), first.dtype)
        for index, row in enumerate(rows):
            stacked[index][tuple(slice(size) for size in row[name].shape)] = row[name]
        batch[name] = torch.from_numpy(stacked).to(device)
    return batch


def like_sized(items: Sequence[int], sizes: Sequence[int], batch_size: int, rng: Any) -> list[list[int]]:
    """Batches that keep `items` roughly in order, but waste little on padding."""
    batches = []
    for start in range(0, len(items), 24 * batch_size):
        pool = sorted(items[start : start + 24 * batch_size], key=sizes.__getitem__)
        cut = [pool[at : at + batch_size] for at in range(0, len(pool), batch_size)]
        rng.shuffle(cut)
        batches += cut
    return batches
