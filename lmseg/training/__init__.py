"""Training a model from gold corpora."""

from lmseg.training.pipeline import train
from lmseg.training.settings import Settings

__all__ = ["Settings", "train"]
