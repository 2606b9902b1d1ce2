"""The numbers by which a model knows syllables and pairs of syllables."""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import build_table, by_slot, find
from lmseg.text.units import KIND_COUNT, closes_sentence

# A unit that the model has not seen goes by the number of its kind.
EDGE = KIND_COUNT  # stands before and after each sentence
FIRST_SYLLABLE = EDGE + 1
UNSEEN_PAIR = 0
PADDING = 2  # EDGEs between sentences: as many as any scorer looks sideways


class Numbering(NamedTuple):
    keys: Array
    numbers: Array

    @classmethod
    def of(cls, keys: Array, first: int) -> "Numbering":
        table, slots = build_table(keys, load=0.3)
        return cls(
            table, by_slot(table, slots, np.arange(first, first + len(keys), dtype=np.int32))
        )


class Context(NamedTuple):
    """Sentences as one sequence of syllable numbers with EDGEs between them."""

    sequence: Array
    places: Array  # where each unit stands in the sequence

    @property
    def syllables(self) -> Array:
        return self.sequence[self.places]


@inline
def _number(numbering: Numbering, key: np.uint64, unseen: int) -> int:
    slot = find(numbering.keys, key)
    return numbering.numbers[slot] if slot >= 0 else unseen


@kernel
def _number_units(syllables: Numbering, units: Array, sequence: Array, places: Array) -> int:
    sequence[:PADDING] = EDGE
    length = PADDING
    for at in range(len(units)):
        sequence[length], places[at] = _number(syllables, units[at].key, units[at].kind), length
        length += 1
        if closes_sentence(units, at + 1):
            sequence[length : length + PADDING] = EDGE
            length += PADDING
    return length


def context_of(syllables: Numbering, units: Array) -> Context:
    sequence = np.empty(PADDING + (1 + PADDING) * len(units), np.int32)
    places = np.empty(len(units), np.int32)
    return Context(sequence[: _number_units(syllables, units, sequence, places)], places)


def pair_keys(sequence: Array) -> Array:
    return sequence[:-1].astype(np.uint64) << np.uint64(32) | sequence[1:].astype(np.uint64)


@kernel
def number_pairs(pairs: Numbering, sequence: Array, numbers: Array) -> None:
    """numbers[i] is that of the pair which ends at i."""
    numbers[0] = UNSEEN_PAIR
    for at in range(1, len(sequence)):
        key = np.uint64(sequence[at - 1]) << np.uint64(32) | np.uint64(sequence[at])
        numbers[at] = _number(pairs, key, UNSEEN_PAIR)


def pairs_of(pairs: Numbering, sequence: Array) -> Array:
    numbers = np.empty_like(sequence)
    number_pairs(pairs, sequence, numbers)
    return numbers
