"""Propose each word whose syllables' labels fall within a margin of their best ones."""

from typing import Any

import numpy as np

from lmseg.compiled import FULL, Array, inline, kernel, lanes, record, stage
from lmseg.compiled.lanes import WIDTH, load, spread
from lmseg.lattice.edges import EDGE, WORST
from lmseg.lattice.lexicon import Lexicon
from lmseg.lattice.pruning import NO_LIMIT, trimmed
from lmseg.lattice.tag_sets import tag_set_of
from lmseg.scorers.labels import BEGIN, END, INSIDE, PLACES, SINGLE, label_of
from lmseg.text.units import ALWAYS, MAYBE, NEVER, boundary_at

_LONGEST_WORD = 24  # in syllables at which a word could start

_POSITION = record(
    ceiling=np.float32,  # the best score that the next unit's labels allow
    is_reached=np.bool_,  # by some path from the start
)


def _boundary_masks() -> Array:
    """Rows that rule places in a word out, by the boundaries before and after a unit."""
    masks = np.zeros((3, 3, WIDTH // PLACES, PLACES), np.float32)
    masks[ALWAYS, :, :, [INSIDE, END]] = masks[NEVER, :, :, [BEGIN, SINGLE]] = WORST
    masks[:, ALWAYS, :, [BEGIN, INSIDE]] = masks[:, NEVER, :, [END, SINGLE]] = WORST
    return masks.reshape(9, WIDTH)


_BOUNDARY_MASKS = _boundary_masks()
_ENDS_A_WORD = np.packbits(np.isin(np.arange(WIDTH) % PLACES, (END, SINGLE)), bitorder="little")
_WORD_ENDING_LANES = _ENDS_A_WORD.view("<i8")[0]


@inline
def _allowed(labels: Array, masks: Array, tag_set: int, units: Array, at: int, column: int) -> Any:
    boundaries = 3 * boundary_at(units, at) + boundary_at(units, at + 1)
    ruled_out = load(masks, tag_set, column) + load(_BOUNDARY_MASKS, boundaries, 0)
    return load(labels, at, column) + ruled_out


@inline
def _words_ending(
    units: Array, labels: Array, positions: Array, end: int, label: int, slack: float, edges: Array
) -> int:
    """Write the words whose last syllable has `label`, and return how many there are."""
    tag, start, count, length = label // PLACES, end - 1, 0, 0
    if label % PLACES == SINGLE:
        edges[0].start, edges[0].end, edges[0].tag, edges[0].regret = start, end, tag, 0
        return int(positions[start].is_reached)
    slack -= positions[start].ceiling - labels[start, label]
    while slack >= 0 and boundary_at(units, start) != ALWAYS and length < _LONGEST_WORD:
        start -= 1
        position, edge = positions[start], edges[count]
        edge.start, edge.end, edge.tag, edge.regret = start, end, tag, 0
        loss = position.ceiling - labels[start, label_of(tag, BEGIN)]
        count += position.is_reached & (loss <= slack)
        slack -= position.ceiling - labels[start, label_of(tag, INSIDE)]
        length += boundary_at(units, start) != NEVER
    return count


@kernel
def _propose(
    lexicon: Lexicon, units: Array, labels: Array, masks: Array, margin: float,
    positions: Array, edges: Array,
) -> int:  # fmt: skip
    positions[0].is_reached = True
    count, end, last_reached, slack, widened_until = 0, 1, 0, margin, 0
    while end <= len(units):
        last, best, before = end - 1, WORST, count
        tag_set = tag_set_of(lexicon, units, last)
        for column in range(0, labels.shape[1], WIDTH):
            best = max(best, lanes.largest(_allowed(labels, masks, tag_set, units, last, column)))
        positions[last].ceiling = best
        for column in range(0, labels.shape[1], WIDTH):
            scores = _allowed(labels, masks, tag_set, units, last, column)
            likely = lanes.above(scores, spread(best - slack)) & _WORD_ENDING_LANES
            while likely:
                if count + _LONGEST_WORD >= len(edges):
                    return FULL
                label = column + lanes.lowest_lane(likely)
                count += _words_ending(units, labels, positions, end, label, slack, edges[count:])
                likely &= likely - 1

        positions[end].is_reached, boundary = count > before, boundary_at(units, end)
        last_reached = end if count > before else last_reached
        overdue = (boundary == ALWAYS) | (boundary == MAYBE) & (end - last_reached >= _LONGEST_WORD)
        if overdue & (count == before):
            # The best labels contradict each other here, so go back and ask less of them.
            widened_until, slack, end = max(end, widened_until), 2 * slack + 1, last_reached
        slack = margin if end >= widened_until else slack
        end += 1
    return count


@stage
def from_labels(
    lexicon: Lexicon, units: Array, labels: Array, masks: Array, margin: float
) -> Array:
    """Return edges that have only a span and a tag. They always hold a complete path."""
    positions, room = np.empty(len(units) + 1, _POSITION), 4 * (len(units) + _LONGEST_WORD)
    while True:
        edges = np.empty(room, EDGE)
        count = _propose(lexicon, units, labels, masks, margin, positions, edges)
        if count != FULL:
            return trimmed(edges[:count], units, NO_LIMIT)
        room *= 4
