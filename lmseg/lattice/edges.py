"""An edge is one word with one tag. A lattice is an array of them, in order of their ends."""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel, record, stage
from lmseg.compiled.tables import MISSING, NO_KEY, expect, extend_key, find
from lmseg.lattice.lexicon import Lexicon, is_word, slot_with_tag
from lmseg.scorers.labels import label_of, place_of
from lmseg.scorers.spelling import Spelling, spell
from lmseg.scorers.vocabulary import Context

# How new a word and its tag are to the model.
KNOWN, SEEN_ONCE, NEW_TAG, NEW_WORD = range(4)

EDGE = record(
    start=np.int32,  # in units
    end=np.int32,
    token=np.int32,
    tag=np.int16,
    novelty=np.int8,
    lead=np.int8,  # how many edges in a row, from this one on, are on every path
    spelling=np.float32,
    context=np.float32,
    score=np.float32,  # what the edge adds to a path, apart from the language models
    regret=np.float32,  # how far the best path through it falls short of the best of all
)
TO_SENTENCE_END = 127  # the lead of an edge after which its sentence holds no choice
WORST = np.float32(-1e30)


class Weights(NamedTuple):
    """A path's score is the sum of these, each times the path's total for that feature."""

    ngram: float = 1.0
    rnnlm: float = 0.0
    spelling: float = 1.0
    context: float = 0.0
    # Bonuses for each word, by its novelty.
    known: float = 0.0
    seen_once: float = 0.0
    new_tag: float = 0.0
    new_word: float = 0.0


class WordModel(NamedTuple):
    """What scores an edge on its own."""

    lexicon: Lexicon
    spelling: Spelling
    unigrams: Array
    weights: Weights


@inline
def describe(edge: Any, words: WordModel, context: Context, first_slot: int) -> None:
    """Complete an edge from its span, tag and context score, and its word's first lexicon slot."""
    lexicon, weights, class_token = (
        words.lexicon,
        words.weights,
        words.lexicon.class_tokens[edge.tag],
    )
    slot = slot_with_tag(lexicon, first_slot, edge.tag)
    edge.token = class_token if slot == MISSING else lexicon.table[slot].token
    if edge.token != class_token:
        edge.novelty, edge.spelling, bonus = KNOWN, 0, weights.known
    elif slot != MISSING:
        edge.novelty, bonus = SEEN_ONCE, weights.seen_once
        edge.spelling = words.spelling.once_seen[edge.tag]
    else:
        retagged = is_word(lexicon, first_slot)
        edge.novelty = NEW_TAG if retagged else NEW_WORD
        edge.spelling = spell(words.spelling, context, edge.start, edge.end, edge.tag)
        bonus = weights.new_tag if retagged else weights.new_word
    edge.score = weights.spelling * edge.spelling + weights.context * edge.context + bonus
    edge.regret = 0


@inline
def rough_score(edge: Any, words: WordModel) -> float:
    """An edge's score with unigrams for the language models."""
    return edge.score + words.weights.ngram * words.unigrams[edge.token].log_prob


@kernel
def _describe_all(
    words: WordModel, units: Array, context: Context, labels: Array, edges: Array, keys: Array
) -> None:
    """Two passes, so that the lexicon's slots are on their way before any is read."""
    for number, edge in enumerate(edges):
        key, score = NO_KEY, np.float32(0)
        for at in range(edge.end - 1, edge.start - 1, -1):
            key = extend_key(key, units[at].key)
            score += labels[at, label_of(edge.tag, place_of(at, edge.start, edge.end))]
        keys[number], edge.context = key, score
        expect(words.lexicon.table, key)
    for number, edge in enumerate(edges):
        describe(edge, words, context, find(words.lexicon.table, keys[number]))


@stage
def describe_all(
    words: WordModel, units: Array, context: Context, labels: Array, edges: Array
) -> None:
    """Complete edges that were given by span and tag."""
    _describe_all(words, units, context, labels, edges, np.empty(len(edges), np.uint64))
