"""Ding et al.'s ensemble: each BiLSTM finds its best legal labels, and then they vote."""

import numpy as np

from lmseg.baselines import chosen
from lmseg.compiled import Array, kernel
from lmseg.scorers import bilstm
from lmseg.scorers.labels import BEGIN, END, INSIDE, PLACES, SINGLE, label_of
from lmseg.scorers.vocabulary import Context
from lmseg.text.prepared import Prepared
from lmseg.text.units import ALWAYS, NEVER, boundary_at

_ILLEGAL = -1e30


@kernel
def _viterbi(scores: Array, units: Array, totals: Array, labels: Array) -> None:
    """totals[i, label] is the best score of legal labels up to unit i that end on that label."""
    closed = 0.0  # the best total with which a word ends before the current unit
    for at in range(len(units)):
        opening = _ILLEGAL if boundary_at(units, at) == NEVER else closed
        closed = _ILLEGAL
        for tag in range(totals.shape[1] // PLACES):
            going_on = _ILLEGAL
            if boundary_at(units, at) != ALWAYS:
                going_on = max(
                    totals[at - 1, label_of(tag, BEGIN)], totals[at - 1, label_of(tag, INSIDE)]
                )
            for place in range(PLACES):
                label = label_of(tag, place)
                totals[at, label] = scores[at, label] + (
                    opening if place in (BEGIN, SINGLE) else going_on
                )
                if place in (END, SINGLE):
                    closed = max(closed, totals[at, label])
    for at in range(len(units) - 1, -1, -1):
        word_ends = at == len(units) - 1 or labels[at + 1] % PLACES in (BEGIN, SINGLE)
        best = -np.inf
        for label in range(totals.shape[1]):
            ends = label % PLACES in (END, SINGLE)
            if (
                ends if word_ends else not ends and label // PLACES == labels[at + 1] // PLACES
            ) and totals[at, label] > best:
                labels[at], best = label, totals[at, label]


def viterbi(scores: Array, units: Array, tag_count: int) -> Array:
    labels = np.empty(len(units), np.int64)
    _viterbi(scores, units, np.empty((len(units), tag_count * PLACES)), labels)
    return labels


class VotingLabeller:
    def __init__(self, nets: bilstm.Bilstm, tag_count: int) -> None:
        self._nets, self._tag_count = nets, tag_count

    def __call__(self, _: Prepared, units: Array, context: Context) -> Array:
        choices = [
            viterbi(scores, units, self._tag_count)
            for scores in bilstm.score_labels(self._nets, context)
        ]
        return np.sum([chosen(labels, self._tag_count) for labels in choices], axis=0)
