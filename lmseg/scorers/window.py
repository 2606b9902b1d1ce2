"""A one-layer network that scores each syllable's labels from its neighbours.

scores = ReLU(rows of the 5 syllables and 4 pairs around it, summed) W + b
"""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, kernel, lanes
from lmseg.compiled.lanes import WIDTH, load, spread, store
from lmseg.scorers.vocabulary import Context, Numbering, number_pairs

SYLLABLE_OFFSETS = (-2, -1, 0, 1, 2)
PAIR_OFFSETS = (-1, 0, 1, 2)  # of each pair's second syllable


class Window(NamedTuple):
    pairs: Numbering
    syllable_rows: Array  # int8, by syllable: WIDTH columns for each offset
    pair_rows: Array  # the same by pair
    output: Array  # a row of label weights for each hidden unit, then the biases


@kernel
def _score(net: Window, context: Context, pairs: Array, hidden: Array, scores: Array) -> None:
    sequence = context.sequence
    number_pairs(net.pairs, sequence, pairs)
    # Two loops: with no branch in the first, the processor overlaps its cache misses.
    for at, place in enumerate(context.places):
        sums = load(net.syllable_rows, sequence[place + SYLLABLE_OFFSETS[0]], 0)
        for slot in range(1, len(SYLLABLE_OFFSETS)):
            sums += load(net.syllable_rows, sequence[place + SYLLABLE_OFFSETS[slot]], slot * WIDTH)
        for slot, offset in enumerate(PAIR_OFFSETS):
            sums += load(net.pair_rows, pairs[place + offset], slot * WIDTH)
        store(hidden, at, 0, sums)
    for at in range(len(hidden)):
        active = lanes.above(lanes.to_floats(load(hidden, at, 0)), spread(0))
        for column in range(0, scores.shape[1], WIDTH):
            labels, left = load(net.output, WIDTH, column), active
            while left:
                unit = lanes.lowest_lane(left)
                labels += load(net.output, unit, column) * spread(hidden[at, unit])
                left &= left - 1
            store(scores, at, column, labels)


def score_labels(net: Window, context: Context) -> Array:
    count = len(context.places)
    scores = np.empty((count, net.output.shape[1]), np.float32)
    _score(
        net, context, np.empty_like(context.sequence), np.empty((count, WIDTH), np.int16), scores
    )
    return scores
