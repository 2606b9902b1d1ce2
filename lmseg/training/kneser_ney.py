"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998), as lmplz does it.

    P(w | h) = (c(hw) - D(c(hw))) / c(h.) + gamma(h) P(w | h without its oldest token)

where gamma(h) is the mass that the discounts free. Below the top order, c counts the distinct
tokens seen before an n-gram. Unigrams are interpolated with the uniform distribution.
"""

import itertools
from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, record
from lmseg.compiled.tables import build_table
from lmseg.errors import LmsegError
from lmseg.model import Trigram
from lmseg.scorers.ngram import NO_HISTORY, SENTENCE_END, SENTENCE_START, Ngram, followed_by

_FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_PLAIN_BACKOFF = 0.4
_NEVER = -99 * np.log(10)  # ARPA's log-probability for the start of a sentence


class Level(NamedTuple):
    """The distinct n-grams of one order. Histories and suffixes are numbers in the level below."""

    histories: Array
    tokens: Array
    suffixes: Array
    counts: Array
    opens_sentence: Array


def count_ngrams(tokens: Array, vocabulary: int, order: int) -> list[Level]:
    """Count sentences of tokens that each finish on SENTENCE_END."""
    starts = np.append(0, np.flatnonzero(tokens == SENTENCE_END)[:-1] + 1)
    text = np.insert(tokens, starts, SENTENCE_START).astype(np.int64)
    everything, root = np.arange(vocabulary), np.zeros(vocabulary, np.int64)
    counts = np.bincount(tokens, minlength=vocabulary)
    levels = [Level(root, everything, root, counts, everything == SENTENCE_START)]
    ending_here = text  # the number of the latest level's n-gram that ends at each place, or -1
    for _ in range(1, order):
        places = np.flatnonzero((ending_here[:-1] >= 0) & (text[1:] != SENTENCE_START)) + 1
        keys, first, numbers, counts = np.unique(
            ending_here[places - 1] * vocabulary + text[places],
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        histories, last = np.divmod(keys, vocabulary)
        levels.append(
            Level(
                histories,
                last,
                ending_here[places[first]],
                counts,
                levels[-1].opens_sentence[histories],
            )
        )
        ending_here = np.full(len(text), -1)
        ending_here[places] = numbers
    return levels


def adjusted_counts(levels: list[Level]) -> list[Array]:
    """Continuation counts. Nothing precedes the start of a sentence, so there raw counts stand."""
    continued = [
        np.where(
            level.opens_sentence,
            level.counts,
            np.bincount(above.suffixes, minlength=len(level.counts)),
        )
        for level, above in itertools.pairwise(levels)
    ]
    return [*continued, levels[-1].counts]


def discounts(counts: Array) -> tuple[float, ...]:
    """D1, D2 and D3+:  Dk = k - (k + 1) Y N(k+1) / Nk,  with Y = N1 / (N1 + 2 N2)."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if not n[1:4].all():
        return _FALLBACK_DISCOUNTS
    y = n[1] / (n[1] + 2 * n[2])
    found = tuple(float(k - (k + 1) * y * n[k + 1] / n[k]) for k in (1, 2, 3))
    return found if min(found) > 0 else _FALLBACK_DISCOUNTS


def kneser_ney(levels: list[Level]) -> Ngram:
    log_probs, backoffs = [], []
    lower = np.array([1 / (len(levels[0].tokens) - 1)])
    for level, counts in zip(levels, adjusted_counts(levels), strict=True):
        taken = np.array([0, *discounts(counts)])[np.minimum(counts, 3)]
        totals = np.bincount(level.histories, counts, len(lower))
        freed = np.bincount(level.histories, taken, len(lower))
        gamma = np.divide(freed, totals, out=np.ones(len(lower)), where=totals > 0)
        lower = (counts - taken) / totals[level.histories] + gamma[level.histories] * lower[
            level.suffixes
        ]
        log_probs.append(np.log(lower))
        backoffs.append(np.log(gamma))
    return _packed(levels, log_probs, [*backoffs[1:], np.zeros(len(lower))])


def relative_frequencies(levels: list[Level]) -> Trigram:
    """The baseline: c(hw) / c(h), or else 0.4 times the same for a shorter history."""
    counts = [levels[0].counts + 1, *(level.counts for level in levels[1:])]
    log_probs = [
        np.log(seen / np.bincount(level.histories, seen)[level.histories])
        for level, seen in zip(levels, counts, strict=True)
    ]
    model = _packed(levels, log_probs, log_probs)
    by_slot, unigrams = (scores["log_prob"].astype(np.float16) for scores in model[:2])
    return Trigram(by_slot, unigrams, np.log(_PLAIN_BACKOFF))


def _packed(levels: list[Level], log_probs: list[Array], backoffs: list[Array]) -> Ngram:
    bits, order = len(levels[0].tokens).bit_length(), len(levels)
    if order * bits >= 64:
        raise LmsegError(f"order {order} is too high for {len(levels[0].tokens):,} distinct tokens")
    grams = [np.array([NO_HISTORY])]
    for level in levels:
        grams.append(followed_by(grams[-1][level.histories], level.tokens, bits))
    table = build_table(
        np.concatenate(grams[2:]),
        load=0.8,
        log_prob=np.concatenate(log_probs[1:], dtype=np.float32),
        backoff=np.concatenate(backoffs[1:], dtype=np.float32),
    )
    unigrams = np.empty(len(log_probs[0]), record(log_prob=np.float32, backoff=np.float32))
    unigrams["log_prob"], unigrams["backoff"] = log_probs[0], backoffs[0]
    unigrams["log_prob"][SENTENCE_START] = _NEVER
    return Ngram(table, unigrams, order, bits)
