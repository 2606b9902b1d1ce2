"""A one-layer network that scores each syllable's labels from its neighbours.

scores = ReLU(rows of the 5 syllables and 4 pairs around it, summed) W + b
"""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel, lanes, stage
from lmseg.compiled.lanes import WIDTH, load, spread, store
from lmseg.scorers.vocabulary import AHEAD, Context, number_pairs

SYLLABLE_OFFSETS = (-2, -1, 0, 1, 2)
PAIR_OFFSETS = (-1, 0, 1, 2)  # of each pair's second syllable


class Window(NamedTuple):
    pairs: Array  # a table of their numbers
    syllable_rows: Array  # int8, by syllable: WIDTH columns for each offset
    pair_rows: Array  # the same by pair
    output: Array  # a row of label weights for each hidden unit, then the biases


@inline
def _hidden_sums(net: Window, sequence: Array, pairs: Array, place: int) -> Any:
    sums = load(net.syllable_rows, sequence[place + SYLLABLE_OFFSETS[0]], 0)
    for slot in range(1, len(SYLLABLE_OFFSETS)):
        sums += load(net.syllable_rows, sequence[place + SYLLABLE_OFFSETS[slot]], slot * WIDTH)
    for slot in range(len(PAIR_OFFSETS)):
        sums += load(net.pair_rows, pairs[place + PAIR_OFFSETS[slot]], slot * WIDTH)
    return lanes.to_floats(sums)


@kernel
def _score(net: Window, context: Context, pairs: Array, scores: Array) -> None:
    """The last row of `scores` is scratch space, for the hidden layer."""
    sequence, hidden = context.sequence, scores[-1]
    number_pairs(net.pairs, sequence, pairs)
    for at, place in enumerate(context.places):
        later = min(place + AHEAD, len(sequence) - 1)
        for slot in range(len(SYLLABLE_OFFSETS)):
            lanes.prefetch(net.syllable_rows, sequence[later], slot * WIDTH)
        for slot in range(len(PAIR_OFFSETS)):
            lanes.prefetch(net.pair_rows, pairs[later], slot * WIDTH)
        sums = _hidden_sums(net, sequence, pairs, place)
        store(scores, len(scores) - 1, 0, sums)
        for column in range(0, scores.shape[1], WIDTH):
            labels, active = load(net.output, WIDTH, column), lanes.above(sums, spread(0))
            while active:
                unit = lanes.lowest_lane(active)
                labels += load(net.output, unit, column) * spread(hidden[unit])
                active &= active - 1
            store(scores, at, column, labels)


@stage
def score_labels(net: Window, context: Context) -> Array:
    scores = np.empty((len(context.places) + 1, net.output.shape[1]), np.float32)
    _score(net, context, np.empty_like(context.sequence), scores)
    return scores[:-1]
