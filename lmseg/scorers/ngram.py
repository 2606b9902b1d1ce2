"""A back-off n-gram model as an automaton: a state and a token give a score and the next state.

A state is the longest n-gram below the top order that ends the history and was seen in training.
"""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import find

UNKNOWN, SENTENCE_START, SENTENCE_END = range(3)
SPECIAL_TOKENS = ("<unk>", "<s>", "</s>")

NO_HISTORY = 0  # the state of the unigram `token` is `token + 1`
START_STATE = SENTENCE_START + 1


class Ngram(NamedTuple):
    keys: Array  # (state, token), for the n-grams above unigrams
    log_probs: Array  # by slot
    next_states: Array  # by slot
    unigrams: Array  # log-probability by token
    backoffs: Array  # log-weight by state
    shorter: Array  # by state: the same history without its oldest token
    order: int


@inline
def advance(model: Ngram, state: int, token: int) -> tuple[float, int]:
    """P(w | h) is the stored value if hw was seen, else backoff(h) P(w | h without its oldest)."""
    backoff = np.float32(0)
    while state != NO_HISTORY:
        slot = find(model.keys, np.uint64(state) << np.uint64(32) | np.uint64(token))
        if slot >= 0:
            return backoff + model.log_probs[slot], model.next_states[slot]
        backoff += model.backoffs[state]
        state = model.shorter[state]
    return backoff + model.unigrams[token], token + 1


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
