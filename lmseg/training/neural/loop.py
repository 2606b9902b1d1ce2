"""The training loop that all the networks share: seeded, resumable, and stopped early on dev."""

import hashlib
import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from lmseg.compiled import Array
from lmseg.files import write_whole
from lmseg.progress import progress
from lmseg.training.settings import Settings

log = logging.getLogger("lmseg")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_WARM_UP = 0.08  # of all steps
_LONGEST = 200  # places of a sentence that are trained on as one
_FEWEST_BATCHES = 40  # in an epoch: a small corpus gets small batches rather than too few steps

Batch = tuple[Any, ...]


class Schedule(NamedTuple):
    epochs: int
    rate: float
    weight_decay: float


class Job(NamedTuple):
    """A network, whose call gives a batch's loss, and its data."""

    name: str
    network: nn.Module
    batches: Callable[[np.random.Generator], Sequence[Batch]]  # of one epoch
    dev: Any  # or None
    dev_cost: Callable[[Any], float]
    data: Sequence[Array]  # identifies the job, so that no other resumes from its checkpoint


def tensor(array: Array) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(DEVICE, non_blocking=True)


def to_array(weights: torch.Tensor) -> Array:
    return weights.detach().cpu().numpy()


def batch_size(wanted: int, total: int) -> int:
    return max(16, min(wanted, total // _FEWEST_BATCHES))


def sentence_batches(
    starts: Array, ends: Array, size: int, random: np.random.Generator
) -> list[Array]:
    """Group spans of like length into matrices of about `size` places, padded with -1."""
    pieces = [
        (cut, min(_LONGEST, end - cut))
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        for cut in range(start, end, _LONGEST)
    ]
    starts, lengths = np.array(pieces).T
    order = np.argsort(lengths + random.random(len(lengths)) * 2)
    numbers = np.cumsum(lengths[order]) // batch_size(size, lengths.sum())
    groups, batches = np.split(order, np.flatnonzero(np.diff(numbers)) + 1), []
    for group in (groups[at] for at in random.permutation(len(groups))):
        steps = np.arange(lengths[group].max())
        batches.append(np.where(steps < lengths[group, None], starts[group, None] + steps, -1))
    return batches


def fixed_order() -> np.random.Generator:
    return np.random.default_rng(0)


def _checkpoint_path(job: Job, schedule: Schedule, settings: Settings) -> Path | None:
    if settings.checkpoints is None:
        return None
    identity = (schedule, replace(settings, checkpoints=None, networks=1), job.network)
    digest = hashlib.sha256(repr(identity).encode())
    for array in job.data:
        digest.update(np.ascontiguousarray(array).data)
    settings.checkpoints.mkdir(parents=True, exist_ok=True)
    return settings.checkpoints / f"{job.name.replace(' ', '-')}-{digest.hexdigest()[:12]}.pt"


def _run_epoch(
    job: Job, optimiser: torch.optim.Optimizer, schedule: Schedule, epoch: int, seed: int
) -> None:
    """The rate rises for _WARM_UP of the run, and then falls in a line to zero."""
    torch.manual_seed(seed * 1000 + epoch)
    batches = job.batches(np.random.default_rng([seed, epoch]))
    job.network.train()
    with progress(f"{job.name} {epoch + 1}/{schedule.epochs}", len(batches), "batch") as advance:
        for step, batch in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            share = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            optimiser.param_groups[0]["lr"] = schedule.rate * share
            optimiser.zero_grad()
            job.network(*batch).backward()
            nn.utils.clip_grad_norm_(job.network.parameters(), 1.0)
            optimiser.step()
            advance(1)
    job.network.eval()


def fit(job: Job, schedule: Schedule, settings: Settings) -> None:
    """Train the job's network, and leave it with the weights of its best epoch on dev."""
    schedule = schedule._replace(epochs=settings.epochs or schedule.epochs)
    network = job.network.to(DEVICE)
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=schedule.weight_decay, betas=(0.9, 0.98), fused=True
    )
    state: dict[str, Any] = {"epoch": 0, "best_epoch": 0, "best_cost": math.inf}
    path = _checkpoint_path(job, schedule, settings)
    if path and path.exists():
        state = torch.load(path, DEVICE, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
    patience = max(3, schedule.epochs // 3)
    while state["epoch"] < min(schedule.epochs, state["best_epoch"] + patience):
        started = time.monotonic()
        _run_epoch(job, optimiser, schedule, state["epoch"], settings.seed)
        state["epoch"] += 1
        state |= {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        with torch.no_grad():
            cost = 0.0 if job.dev is None else job.dev_cost(job.dev)
        if cost <= state["best_cost"]:
            best = {name: weights.clone() for name, weights in network.state_dict().items()}
            state |= {"best_epoch": state["epoch"], "best_cost": cost, "best": best}
        seconds = time.monotonic() - started
        log.debug("%s: epoch %d, dev cost %.4f, %.1f s", job.name, state["epoch"], cost, seconds)
        if path:
            with write_whole(path) as stream:
                torch.save(state, stream)
    network.load_state_dict(state["best"])
    network.eval()
