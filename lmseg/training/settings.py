"""What can be chosen about training."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    order: int = 3  # of the n-gram model
    cell: str = "tanh"  # of the RNNLM; the Htwe paper's is "sigmoid"
    networks: int = 1  # BiLSTMs in the ensemble
    epochs: int | None = None  # for each network, instead of its own number
    crf_scheme: str = "IBES"  # or "IE" or "IB"
    crf_template: int = 2  # the longest syllable n-gram: 2, 3 or 4
    crf_tags: bool = True
    checkpoints: Path | None = None  # a folder from which an interrupted run resumes
