"""A back-off n-gram model: a state and a token give a score and the next state.

An n-gram is one integer, of `bits` bits for each token. No token is zero there, so n-grams of
different lengths differ. A state is the longest n-gram below the top order that ends the history
and was seen in training.
"""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import MISSING, find

UNKNOWN, SENTENCE_START, SENTENCE_END = range(3)
SPECIAL_TOKENS = ("<unk>", "<s>", "</s>")

NO_HISTORY = 0
START_STATE = SENTENCE_START + 1


class Ngram(NamedTuple):
    table: Array  # the n-grams above unigrams, with their `log_prob` and `backoff`
    unigrams: Array  # the same two fields, by token
    order: int
    bits: int


@inline
def followed_by(ngram: Any, token: Any, bits: int) -> Any:
    return ngram << bits | (token + 1)


@inline
def last_tokens(ngram: Any, count: int, bits: int) -> Any:
    return ngram & ((1 << count * bits) - 1)


@inline
def advance(model: Ngram, state: int, token: int) -> tuple[float, int]:
    """P(w | h) is the stored value if hw was seen, else backoff(h) P(w | h without its oldest)."""
    backoff, bits = np.float32(0), model.bits
    for length in range(model.order - 1, 0, -1):
        if state >> (length - 1) * bits:
            ngram = followed_by(state, token, bits)
            slot = find(model.table, np.uint64(ngram))
            if slot != MISSING:
                return backoff + model.table[slot].log_prob, last_tokens(
                    ngram, model.order - 1, bits
                )
            if length == 1:
                backoff += model.unigrams[state - 1].backoff
            else:
                backoff += model.table[find(model.table, np.uint64(state))].backoff
            state = last_tokens(state, length - 1, bits)
    return backoff + model.unigrams[token].log_prob, followed_by(NO_HISTORY, token, bits)


@kernel
def _score_tokens(model: Ngram, tokens: Array, log_probs: Array) -> None:
    state = START_STATE
    for at, token in enumerate(tokens):
        log_probs[at], state = advance(model, state, token)
        if token == SENTENCE_END:
            state = START_STATE


def score_tokens(model: Ngram, tokens: Array) -> Array:
    """Return the log-probability of each token of sentences that each finish on SENTENCE_END."""
    log_probs = np.empty(len(tokens))
    _score_tokens(model, np.asarray(tokens, np.int32), log_probs)
    return log_probs
