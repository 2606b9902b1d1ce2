"""Bidirectional LSTMs that score each syllable's labels from its whole sentence.

All the sentences of a block advance together, longest first, so that each step is one product
of matrices. Every array has a first axis over the networks of the ensemble.
"""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, kernel, lanes
from lmseg.compiled.lanes import WIDTH, load, store
from lmseg.scorers.vocabulary import Context, pairs_of, sentences_in

# Longer sentences are read in stretches, with this much context on both sides of each.
_STRETCH, _OVERLAP = 160, 24


class Bilstm(NamedTuple):
    pairs: Array  # a table of their numbers
    syllable_rows: Array
    pair_rows: Array
    first_inputs: Array  # by direction: embeddings to the input, forget, cell and output gates
    second_inputs: Array  # the same from the first layer
    recurrent: Array  # by layer and direction
    biases: Array  # by layer and direction
    output: Array
    output_biases: Array


class _Batch(NamedTuple):
    """Stretches packed by time step."""

    places: Array  # of each row, in the context's sequence
    mirror: Array  # the row as far from its stretch's end as this one is from its start
    steps: list[int]  # how many stretches are still running at each step
    rows: Array  # the row that scores each unit


def _pack(context: Context) -> _Batch:
    stretches = np.array(
        [
            (max(start - 1, kept - _OVERLAP), min(end + 1, kept + _STRETCH + _OVERLAP), kept)
            for start, end in sentences_in(context.sequence).tolist()
            for kept in range(start, end, _STRETCH)
        ]
    )
    starts, ends, kept = stretches[np.argsort(stretches[:, 0] - stretches[:, 1], kind="stable")].T
    lengths = ends - starts
    running = np.arange(lengths[0])[:, None] < lengths
    step, stretch = np.nonzero(running)
    steps = running.sum(axis=1)
    places = starts[stretch] + step
    rows = np.empty(len(context.sequence), np.int64)
    scoring = np.flatnonzero((kept[stretch] <= places) & (places < kept[stretch] + _STRETCH))
    rows[places[scoring]] = scoring
    mirror = (np.cumsum(steps) - steps)[lengths[stretch] - 1 - step] + stretch
    return _Batch(places, mirror, steps.tolist(), rows[context.places])


@kernel
def _step(from_input: Array, from_state: Array, biases: Array, cells: Array, states: Array) -> None:
    """c = sigmoid(f) c + sigmoid(i) tanh(g);  h = sigmoid(o) tanh(c)."""
    size = cells.shape[1]
    for row in range(len(states)):
        for column in range(0, 4 * size, WIDTH):
            sums = load(from_input, row, column) + load(from_state, row, column)
            sums += load(biases, 0, column)
            gate = lanes.tanh(sums) if column // size == 2 else lanes.sigmoid(sums)
            store(from_state, row, column, gate)
        for column in range(0, size, WIDTH):
            kept = load(from_state, row, size + column) * load(cells, row, column)
            cell = kept + load(from_state, row, column) * load(from_state, row, 2 * size + column)
            store(cells, row, column, cell)
            store(states, row, column, load(from_state, row, 3 * size + column) * lanes.tanh(cell))


def _read(from_input: Array, recurrent: Array, biases: Array, steps: list[int]) -> Array:
    states = np.empty((len(from_input), len(recurrent)), np.float32)
    cells = np.zeros((steps[0], len(recurrent)), np.float32)
    previous, first = cells.copy(), 0
    for running in steps:
        now = slice(first, first + running)
        _step(from_input[now], previous[:running] @ recurrent, biases[None], cells, states[now])
        previous, first = states[now], first + running
    return states


def score_labels(nets: Bilstm, context: Context) -> Array:
    """Return label scores by network, unit and label."""
    batch = _pack(context)
    syllables, pairs = context.sequence[batch.places], pairs_of(nets.pairs, context.sequence)
    scores = []
    for net, pair_rows in enumerate(nets.pair_rows):
        before, after = pair_rows[pairs[batch.places]], pair_rows[pairs[batch.places + 1]]
        values = np.hstack([nets.syllable_rows[net, syllables], before, after])
        for layer, inputs in enumerate((nets.first_inputs[net], nets.second_inputs[net])):
            recurrent, biases = nets.recurrent[net, layer], nets.biases[net, layer]
            forward, backward = (
                _read(ordered @ inputs[way], recurrent[way], biases[way], batch.steps)
                for way, ordered in enumerate((values, values[batch.mirror]))
            )
            values = np.hstack([forward, backward[batch.mirror]])
        scores.append(values[batch.rows] @ nets.output[net] + nets.output_biases[net])
    return np.stack(scores)
