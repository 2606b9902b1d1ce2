"""Find a user dictionary's entries in a text, and pin each onto its units as one word."""

import numpy as np

from lmseg.compiled import Array, inline, kernel, record
from lmseg.compiled.tables import MISSING, NO_KEY, expect, extend_key, find
from lmseg.lattice.lexicon import ONLY_AN_ENDING, Lexicon, is_word, word_key
from lmseg.lattice.tag_sets import ANY_TAG
from lmseg.scorers.vocabulary import AHEAD
from lmseg.text.units import ALWAYS, NEVER, boundary_at

_POSITION = record(
    end=np.int32,  # of the longest entry that starts here and may be used, or 0
    slot=np.int32,  # of that entry
    spanned=np.int32,  # the length of the longest known word across here, plus 1 once it is noted
)


@inline
def _is_attached(units: Array, position: int) -> bool:
    """Whether an entry may run on across this position."""
    unit = units[position]
    fixed_apart = unit.is_fixed & (unit.boundary == ALWAYS)
    return (position > 0) & (unit.norm_start == units[position - 1].norm_end) & (not fixed_apart)


@inline
def _longest_across(lexicon: Lexicon, units: Array, position: int) -> int:
    """Return the length of the longest known word that has this position inside it."""
    longest, end = 0, position
    while end < position + lexicon.longest and boundary_at(units, end) != ALWAYS:
        end += 1
        key, start, slot = NO_KEY, end, 0 if boundary_at(units, end) != NEVER else MISSING
        while slot != MISSING and (start == end or boundary_at(units, start) != ALWAYS):
            start -= 1
            key = extend_key(key, units[start].key)
            slot = find(lexicon.table, key)
            if start < position and is_word(lexicon, slot) and boundary_at(units, start) != NEVER:
                longest = max(longest, end - start)
    return longest


@inline
def _cuts_known_word(
    lexicon: Lexicon, units: Array, positions: Array, start: int, end: int
) -> bool:
    for at in (start, end):
        if not positions[at].spanned:
            positions[at].spanned = 1 + _longest_across(lexicon, units, at)
        if positions[at].spanned - 1 > end - start:
            return True
    return False


@kernel
def _find_entries(entries: Array, lexicon: Lexicon, units: Array, positions: Array) -> None:
    for end in range(1, len(units) + 1):
        if end + AHEAD < len(units):
            expect(entries, word_key(units, end + AHEAD - 2, end + AHEAD))
        key, start, going_on = NO_KEY, end, boundary_at(units, end) != NEVER
        while going_on:
            start -= 1
            key = extend_key(key, units[start].key)
            slot = find(entries, key)
            if slot == MISSING:
                break
            entry, going_on = entries[slot], _is_attached(units, start)
            if entry.tag_set == ONLY_AN_ENDING or boundary_at(units, start) == NEVER:
                continue
            if entry.forced or not _cuts_known_word(lexicon, units, positions, start, end):
                positions[start].end, positions[start].slot = end, slot


@kernel
def _pin(entries: Array, units: Array, positions: Array) -> None:
    start = 0
    while start < len(units):
        end = positions[start].end
        for at in range(start, end):
            unit = units[at]
            unit.boundary = ALWAYS if at == start else NEVER
            unit.opens_sentence &= at == start
            if unit.tag_set == ANY_TAG:
                unit.tag_set = entries[positions[start].slot].tag_set
        if 0 < end < len(units):
            units[end].boundary = ALWAYS
        start = max(end, start + 1)


def pin_entries(entries: Array, lexicon: Lexicon, units: Array) -> None:
    """The leftmost and then longest entry wins, unless it would cut a longer known word."""
    positions = np.zeros(len(units) + 1, _POSITION)
    _find_entries(entries, lexicon, units, positions)
    _pin(entries, units, positions)
