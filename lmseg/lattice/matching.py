"""Find a user dictionary's entries in a text, and pin each onto its units as one word."""

import numpy as np

from lmseg.compiled import Array, inline, kernel, record
from lmseg.compiled.tables import NO_KEY, extend_key, find
from lmseg.lattice.lexicon import ONLY_AN_ENDING, Lexicon, is_word
from lmseg.text.units import ALWAYS, NEVER, boundary_at

_SIGHTING = record(
    end=np.int32,  # of the longest entry that starts here and may be used, or 0
    slot=np.int32,
    spanned=np.int32,  # the length of the longest known word that runs across this position
)


@inline
def _is_attached(units: Array, position: int) -> bool:
    """Whether an entry may run on across this position."""
    unit = units[position]
    fixed_apart = unit.is_fixed and unit.boundary == ALWAYS
    return unit.norm_start == units[position - 1].norm_end and not fixed_apart


@inline
def _note_known_words(lexicon: Lexicon, units: Array, end: int, sightings: Array) -> None:
    key = extend_key(NO_KEY, units[end - 1].key)
    start = end - 1
    while boundary_at(units, start) != ALWAYS:
        start -= 1
        key = extend_key(key, units[start].key)
        slot = find(lexicon.table, key)
        if slot < 0:
            return
        if is_word(lexicon, slot) and boundary_at(units, start) != NEVER:
            for position in range(start + 1, end):
                sightings[position].spanned = max(sightings[position].spanned, end - start)


@kernel
def _pin(entries: Array, lexicon: Lexicon, units: Array, sightings: Array) -> None:
    noted = 0
    for end in range(1, len(units) + 1):
        key, start = NO_KEY, end
        while start and (
            boundary_at(units, end) != NEVER if start == end else _is_attached(units, start)
        ):
            start -= 1
            key = extend_key(key, units[start].key)
            slot = find(entries, key)
            if slot < 0:
                break
            if entries[slot].tag_set == ONLY_AN_ENDING or boundary_at(units, start) == NEVER:
                continue
            # Known words are looked for only around a match, and only once.
            noted = max(noted, end - lexicon.longest - (end - start))
            while noted < min(end + lexicon.longest, len(units)) and (
                noted < end or boundary_at(units, noted) != ALWAYS
            ):
                noted += 1
                if boundary_at(units, noted) != NEVER:
                    _note_known_words(lexicon, units, noted, sightings)
            if (
                entries[slot].forced
                or max(sightings[start].spanned, sightings[end].spanned) <= end - start
            ):
                sightings[start].end, sightings[start].slot = end, slot

    start = 0
    while start < len(units):
        end = sightings[start].end
        for at in range(start, end):
            units[at].boundary = ALWAYS if at == start else NEVER
            units[at].opens_sentence &= at == start
            if not units[at].tag_set:
                units[at].tag_set = entries[sightings[start].slot].tag_set
        if 0 < end < len(units):
            units[end].boundary = ALWAYS
        start = max(end, start + 1)


def pin_entries(entries: Array, lexicon: Lexicon, units: Array) -> None:
    """The leftmost and then longest entry wins, unless it would cut a longer known word."""
    _pin(entries, lexicon, units, np.zeros(len(units) + 1, _SIGHTING))
