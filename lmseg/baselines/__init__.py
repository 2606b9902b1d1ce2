"""The papers' systems that decide on labels alone.

Each gives its choices a large score, and the lattice then turns them into tokens. So they see the
same text as the other systems, and honour the same dictionaries and constraints.
"""

import itertools

import numpy as np

from lmseg.compiled import Array
from lmseg.scorers.labels import label_columns
from lmseg.text import sentence_bounds, slices
from lmseg.text.characters import to_text
from lmseg.text.prepared import Prepared

DECISIVE = 10.0


def chosen(labels: Array, tag_count: int) -> Array:
    """Return label scores in which only these labels count."""
    scores = np.zeros((len(labels), label_columns(tag_count)), np.float32)
    scores[np.arange(len(labels)), labels] = DECISIVE
    return scores


def sentence_spans(units: Array) -> list[tuple[int, int]]:
    bounds = np.union1d([0], sentence_bounds(units)).tolist()
    return list(itertools.pairwise(bounds))


def spellings(prepared: Prepared, units: Array) -> list[str]:
    first = units["norm_start"][0]
    return slices(
        to_text(prepared.norm[first : units["norm_end"][-1]]),
        units["norm_start"] - first,
        units["norm_end"] - first,
    )
