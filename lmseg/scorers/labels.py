"""A syllable's label says where it stands in its word, and what that word's tag is."""

import numpy as np

from lmseg.compiled import Array, inline
from lmseg.compiled.lanes import padded

BEGIN, INSIDE, END, SINGLE = range(4)
PLACES = 4
PLACE_LETTERS = "bies"


@inline
def label_of(tag: int, place: int) -> int:
    return tag * PLACES + place


@inline
def place_of(at: int, start: int, end: int) -> int:
    opens, closes = at == start, at == end - 1
    return (SINGLE if opens else END) if closes else (BEGIN if opens else INSIDE)


def label_columns(tag_count: int) -> int:
    """The width of a row of label scores, in whole lanes."""
    return padded(tag_count * PLACES)


def labels_of_words(lengths: Array, tags: Array) -> Array:
    """Label every syllable of consecutive words."""
    ends = np.cumsum(lengths)
    places = np.full(lengths.sum(), INSIDE)
    places[ends - lengths] = BEGIN
    places[ends - 1] = np.where(lengths == 1, SINGLE, END)
    return np.repeat(tags, lengths) * PLACES + places


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
