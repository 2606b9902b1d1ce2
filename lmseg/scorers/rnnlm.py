"""A class-factored Elman network over word+tag tokens (Mikolov et al., 2011).

    s(t) = f(U w(t) + W s(t-1))        P(w | s) = P(class of w | s) P(w | its class, s)

A layer is stored as blocks of WIDTH outputs. Each block has a row for every input and then a row
of biases, and outputs that only fill a block up have a bias that shuts them off.
"""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel, lanes, stage
from lmseg.compiled.lanes import WIDTH, load, spread, store
from lmseg.scorers.ngram import SENTENCE_END, SENTENCE_START

SHUT_OFF = -1e4
BLANK = 0  # the row of `memories` that is all zeros, from which each sentence starts
_ONE_HOT = np.eye(WIDTH, dtype=np.float32)


class Rnnlm(NamedTuple):
    inputs: Array  # U w by token
    recurrent: Array  # W, as blocks
    outputs: Array  # the blocks of the class layer, then those of each class's words
    first_blocks: Array  # of the class layer, of each class, and past the last
    classes: Array  # by token
    ranks: Array  # by token: its place among the outputs of its class
    sigmoid: bool  # f is the logistic function, as in the paper, rather than tanh


@stage
def new_memories(model: Rnnlm, count: int) -> Array:
    """Room for `count` hidden states, after BLANK."""
    memories = np.empty((count + 1, model.inputs.shape[1]), np.float32)
    memories[BLANK] = 0
    return memories


@inline
def _block(layer: Array, block: int, memory: Array) -> Any:
    first = block * (len(memory) + 1)
    sums = load(layer, first + len(memory), 0)
    for unit in range(len(memory)):
        sums += load(layer, first + unit, 0) * spread(memory[unit])
    return sums


@inline
def remember(model: Rnnlm, memories: Array, previous: int, token: int, row: int) -> None:
    """Write to `row` the state that follows `previous` on reading `token`."""
    for block in range(memories.shape[1] // WIDTH):
        sums = _block(model.recurrent, block, memories[previous])
        sums += load(model.inputs, token, block * WIDTH)
        state = lanes.sigmoid(sums) if model.sigmoid else lanes.tanh(sums)
        store(memories, row, block * WIDTH, state)


@inline
def _log_softmax(model: Rnnlm, memory: Array, layer: int, output: int) -> float:
    """One output's log-probability, with the normaliser summed block by block."""
    chosen, peak, mass = np.float32(0), np.float32(SHUT_OFF), np.float32(0)
    first = model.first_blocks[layer]
    for block in range(first, model.first_blocks[layer + 1]):
        scores = _block(model.outputs, block, memory)
        if block - first == output // WIDTH:
            chosen = lanes.total(scores * load(_ONE_HOT, output % WIDTH, 0))
        higher = max(peak, lanes.largest(scores))
        added = lanes.total(lanes.exp_below_zero(scores - spread(higher)))
        mass, peak = mass * np.exp(peak - higher) + added, higher
    return chosen - peak - np.log(mass)


@inline
def predict(model: Rnnlm, memory: Array, token: int) -> float:
    """log P(class) + log P(token | class). A loop, so that the softmax is compiled once."""
    log_prob, its_class = 0.0, model.classes[token]
    for within in (False, True):
        output = model.ranks[token] if within else its_class
        log_prob += _log_softmax(model, memory, within * (its_class + 1), output)
    return log_prob


@kernel
def _score_rows(model: Rnnlm, rows: Array, memories: Array, log_probs: Array) -> None:
    """memories[i + 1] is the state before token i of the current row."""
    for row, tokens in enumerate(rows):
        shared = row > 0  # whether the tokens so far are those of the row above
        for at, token in enumerate(tokens):
            if token < 0:
                break
            if not shared or rows[row - 1, at] < 0:
                opens = at == 0 or tokens[at - 1] == SENTENCE_END
                previous = SENTENCE_START if opens else tokens[at - 1]
                remember(model, memories, BLANK if opens else at, previous, at + 1)
            shared = shared and token == rows[row - 1, at]
            if shared:
                log_probs[row, at] = log_probs[row - 1, at]
            else:
                log_probs[row, at] = predict(model, memories[at + 1], token)


def score_rows(model: Rnnlm, rows: Array) -> Array:
    """Return the log-probability of each token, in rows of whole sentences padded with -1.

    Rows that start alike share their states.
    """
    order = np.lexsort(rows.T[::-1]) if len(rows) > 1 else np.arange(len(rows))
    log_probs = np.zeros(rows.shape)
    _score_rows(model, rows[order].astype(np.int32), new_memories(model, rows.shape[1]), log_probs)
    return log_probs[np.argsort(order)]
