"""Which tags a unit's word may have. A set is a row to add to label scores.

Set 0 allows any tag, and set 1 + n allows tag n alone. A set for each kind of unit follows, and
then those of a user dictionary.
"""

from collections.abc import Collection, Sequence

import numpy as np

from lmseg.compiled import Array, inline
from lmseg.compiled.tables import find
from lmseg.lattice.edges import WORST
from lmseg.lattice.lexicon import Lexicon, is_word, word_key
from lmseg.scorers.labels import PLACES, label_columns
from lmseg.text.units import ALWAYS, SYLLABLE, boundary_at

ANY_TAG = 0


def only(tag: int) -> int:
    return 1 + tag


def masks_of(tag_sets: Sequence[Collection[int]], tag_count: int) -> Array:
    masks = np.full((len(tag_sets), label_columns(tag_count)), WORST)
    for mask, tags in zip(masks, tag_sets, strict=True):
        mask.reshape(-1, PLACES)[list(tags)] = 0
    return masks


def model_masks(kind_tags: Array) -> Array:
    tags = range(kind_tags.shape[1])
    by_kind = [np.flatnonzero(allowed).tolist() for allowed in kind_tags]
    return masks_of([tags, *([tag] for tag in tags), *by_kind], len(tags))


@inline
def tag_set_of(lexicon: Lexicon, units: Array, at: int) -> int:
    """A new number, foreign word or sign gets a tag that the corpus gives to its kind."""
    unit = units[at]
    if unit.kind == SYLLABLE or unit.tag_set != ANY_TAG:
        return unit.tag_set
    alone = boundary_at(units, at) == ALWAYS and boundary_at(units, at + 1) == ALWAYS
    if alone and not is_word(lexicon, find(lexicon.table, word_key(units, at, at + 1))):
        return 1 + len(lexicon.class_tokens) + unit.kind
    return ANY_TAG
