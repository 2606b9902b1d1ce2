"""The words that a model knows, looked up by a hash of their units from last to first.

Each ending of a word has an entry too, so a walk backwards can stop when nothing ends that way.
"""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import NO_KEY, build_table, by_slot, extend_key, find

ONLY_AN_ENDING = -1


class Lexicon(NamedTuple):
    keys: Array  # a word has a slot for each of its tags
    tags: Array  # by slot
    tokens: Array  # by slot: what the language models call it
    class_tokens: Array  # by tag: what they call a word that they have not seen twice
    longest: int  # word, in units


@inline
def word_key(units: Array, start: int, end: int) -> np.uint64:
    key = NO_KEY
    for at in range(end - 1, start - 1, -1):
        key = extend_key(key, units[at].key)
    return key


@inline
def is_word(lexicon: Lexicon, slot: int) -> bool:
    return slot >= 0 and lexicon.tags[slot] != ONLY_AN_ENDING


@inline
def slot_with_tag(lexicon: Lexicon, first: int, tag: int) -> int:
    """Among the slots of the word whose first is `first`, find that of `tag`, or return -1."""
    slot = first
    while slot >= 0 and lexicon.keys[slot] == lexicon.keys[first]:
        if lexicon.tags[slot] == tag:
            return slot
        slot += 1
    return -1


@kernel
def _ending_keys(units: Array, bounds: Array, keys: Array) -> None:
    for word in range(len(bounds) - 1):
        key = NO_KEY
        for at in range(bounds[word + 1] - 1, bounds[word] - 1, -1):
            key = keys[at] = extend_key(key, units[at].key)


def ending_keys(units: Array, bounds: Array) -> Array:
    """Return the key of each word's ending from each unit on. At `bounds` that is the word's key."""
    keys = np.empty(len(units), np.uint64)
    _ending_keys(units, bounds.astype(np.int64), keys)
    return keys


def word_table(words: Array, endings: Array, values: Array) -> tuple[Array, Array, Array]:
    """Return a table of word keys and their endings, its values by slot, and each word's slot."""
    only_endings = np.setdiff1d(endings, words)
    table, slots = build_table(np.concatenate([words, only_endings]), load=0.4)
    marked = np.concatenate([values, np.full(len(only_endings), ONLY_AN_ENDING)]).astype(np.int16)
    return table, by_slot(table, slots, marked), slots[: len(words)]


@kernel
def _find_slots(lexicon: Lexicon, keys: Array, tags: Array, firsts: Array, exact: Array) -> None:
    for word, tag in enumerate(tags):
        first = find(lexicon.keys, keys[word])
        firsts[word] = first if is_word(lexicon, first) else -1
        exact[word] = slot_with_tag(lexicon, firsts[word], tag)


def find_slots(lexicon: Lexicon, keys: Array, tags: Array) -> tuple[Array, Array]:
    """Return each word's first slot, and its slot with the given tag. Either may be -1."""
    firsts, exact = np.empty((2, len(keys)), np.int64)
    _find_slots(lexicon, keys, tags.astype(np.int32), firsts, exact)
    return firsts, exact
