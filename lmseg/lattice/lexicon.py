"""The words that a model knows, looked up by a hash of their units from last to first.

Each ending of a word has an entry too, so a walk backwards can stop when nothing ends that way.
"""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import MISSING, NO_KEY, build_table, extend_key, find

ONLY_AN_ENDING = -1  # in every field of such an entry


class Lexicon(NamedTuple):
    table: Array  # a slot for each `tag` of a word, with the language models' `token` for the two
    class_tokens: Array  # by tag: the token of any word that was not seen twice
    longest: int  # word, in units


@inline
def word_key(units: Array, start: int, end: int) -> np.uint64:
    key = NO_KEY
    for at in range(end - 1, start - 1, -1):
        key = extend_key(key, units[at].key)
    return key


@inline
def is_word(lexicon: Lexicon, slot: int) -> bool:
    return slot != MISSING and lexicon.table[slot].tag != ONLY_AN_ENDING


@inline
def slot_with_tag(lexicon: Lexicon, first: int, tag: int) -> int:
    """Among the slots of the word whose first is `first`, find that of `tag`."""
    slot = first
    while slot != MISSING and lexicon.table[slot].key == lexicon.table[first].key:
        if lexicon.table[slot].tag == tag:
            return slot
        slot += 1
    return MISSING


@kernel
def _ending_keys(units: Array, bounds: Array, keys: Array) -> None:
    for word in range(len(bounds) - 1):
        key = NO_KEY
        for at in range(bounds[word + 1] - 1, bounds[word] - 1, -1):
            key = keys[at] = extend_key(key, units[at].key)


def ending_keys(units: Array, bounds: Array) -> Array:
    """Return the key of each word's ending from each unit on. At `bounds` that is the word's."""
    keys = np.empty(len(units), np.uint64)
    _ending_keys(units, bounds.astype(np.int64), keys)
    return keys


def word_table(words: Array, endings: Array, **values: Array) -> Array:
    """Return a table of words with their values, and of the words' endings."""
    only_endings = np.setdiff1d(endings, words)
    filler = np.full(len(only_endings), ONLY_AN_ENDING)
    columns = {name: np.append(column, filler).astype(np.int32) for name, column in values.items()}
    return build_table(np.concatenate([words, only_endings]), 0.5, **columns)


@kernel
def _find_slots(lexicon: Lexicon, keys: Array, tags: Array, firsts: Array, exact: Array) -> None:
    for word, tag in enumerate(tags):
        first = find(lexicon.table, keys[word])
        firsts[word] = first if is_word(lexicon, first) else MISSING
        exact[word] = slot_with_tag(lexicon, firsts[word], tag)


def find_slots(lexicon: Lexicon, keys: Array, tags: Array) -> tuple[Array, Array]:
    """Return each word's first slot, and its slot with the given tag. Either may be MISSING."""
    firsts, exact = np.empty((2, len(keys)), np.int64)
    _find_slots(lexicon, keys, tags.astype(np.int32), firsts, exact)
    return firsts, exact
