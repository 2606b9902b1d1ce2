"""The numbers by which a model knows syllables and pairs of syllables."""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel, stage
from lmseg.compiled.tables import MISSING, build_table, expect, find
from lmseg.text.units import KIND_COUNT, closes_sentence

# A unit that the model has not seen goes by the number of its kind.
EDGE = KIND_COUNT  # stands before and after each sentence
FIRST_SYLLABLE = EDGE + 1
UNSEEN_PAIR = 0
PADDING = 2  # EDGEs between sentences: as many as any scorer looks sideways
AHEAD = 12  # how many places ahead of a loop its memory is fetched


class Context(NamedTuple):
    """Sentences as one sequence of syllable numbers with EDGEs between them."""

    sequence: Array
    places: Array  # where each unit stands in the sequence

    @property
    def syllables(self) -> Array:
        return self.sequence[self.places]


def sentences_in(sequence: Array) -> Array:
    """Return a row for each sentence, of where it starts and ends."""
    is_edge = sequence == EDGE
    return np.flatnonzero(is_edge[1:] != is_edge[:-1]).reshape(-1, 2) + 1


def numbering(keys: Array, first: int) -> Array:
    return build_table(keys, 0.5, number=np.arange(first, first + len(keys), dtype=np.int32))


@inline
def _number(table: Array, key: np.uint64, unseen: int) -> int:
    slot = find(table, key)
    return unseen if slot == MISSING else table[slot].number


@kernel
def _number_units(syllables: Array, units: Array, sequence: Array, places: Array) -> int:
    sequence[:PADDING] = EDGE
    length = PADDING
    for at, unit in enumerate(units):
        expect(syllables, units[min(at + AHEAD, len(units) - 1)].key)
        sequence[length], places[at] = _number(syllables, unit.key, unit.kind), length
        length += 1
        if closes_sentence(units, at + 1):
            sequence[length : length + PADDING] = EDGE
            length += PADDING
    return length


@stage
def context_of(syllables: Array, units: Array) -> Context:
    sequence = np.empty(PADDING + (1 + PADDING) * len(units), np.int32)
    places = np.empty(len(units), np.int32)
    return Context(sequence[: _number_units(syllables, units, sequence, places)], places)


@inline
def pair_key(left: Any, right: Any) -> Any:
    return np.uint64(left) << np.uint64(32) | np.uint64(right)


@kernel
def number_pairs(pairs: Array, sequence: Array, numbers: Array) -> None:
    """numbers[i] is that of the pair which ends at i."""
    numbers[0] = UNSEEN_PAIR
    for at in range(1, len(sequence)):
        later = min(at + AHEAD, len(sequence) - 1)
        expect(pairs, pair_key(sequence[later - 1], sequence[later]))
        numbers[at] = _number(pairs, pair_key(sequence[at - 1], sequence[at]), UNSEEN_PAIR)


def pairs_of(pairs: Array, sequence: Array) -> Array:
    numbers = np.empty_like(sequence)
    number_pairs(pairs, sequence, numbers)
    return numbers
