"""Burmese word segmentation and part-of-speech tagging."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lmseg.analysis import Analysis
    from lmseg.analyzer import Analyzer, load, segment, tag
    from lmseg.constraints import Constraints
    from lmseg.errors import LmsegError, ModelError, NoPathError
    from lmseg.ranking import Lattice, Path
    from lmseg.scored_lattice import Edge
    from lmseg.text import normalize, sentences, syllables
    from lmseg.token_table import Token

__version__ = "0.1.0"
__all__ = [
    "Analysis", "Analyzer", "Constraints", "Edge", "Lattice", "LmsegError", "ModelError",
    "NoPathError", "Path", "Token", "load", "normalize", "segment", "sentences", "syllables", "tag",
]  # fmt: skip

_MODULES = ("errors", "text", "analysis", "constraints", "ranking", "analyzer")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `lmseg --help` does not wait for numba."""
    if name in __all__:
        for module in (importlib.import_module(f"lmseg.{module}") for module in _MODULES):
            if hasattr(module, name):
                globals()[name] = getattr(module, name)
                return globals()[name]
    raise AttributeError(f"module 'lmseg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
