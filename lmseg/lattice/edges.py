"""An edge is one word with one tag. A lattice is an array of them, in order of their ends."""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel, record
from lmseg.compiled.tables import find
from lmseg.lattice.lexicon import Lexicon, is_word, slot_with_tag, word_key
from lmseg.scorers.labels import label_of, place_of
from lmseg.scorers.spelling import Spelling, spell
from lmseg.scorers.vocabulary import Context
from lmseg.text.units import closes_sentence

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
    weights: Weights


@inline
def describe(edge: Any, words: WordModel, context: Context, first_slot: int) -> None:
    """Complete an edge from its span, tag and context score, and its word's first lexicon slot."""
    lexicon, weights = words.lexicon, words.weights
    slot = slot_with_tag(lexicon, first_slot, edge.tag)
    edge.token = lexicon.tokens[slot] if slot >= 0 else lexicon.class_tokens[edge.tag]
    if slot < 0:
        retagged = is_word(lexicon, first_slot)
        edge.novelty, bonus = (
            (NEW_TAG, weights.new_tag) if retagged else (NEW_WORD, weights.new_word)
        )
        edge.spelling = spell(words.spelling, context, edge.start, edge.end, edge.tag)
    elif edge.token == lexicon.class_tokens[edge.tag]:
        edge.novelty, bonus = SEEN_ONCE, weights.seen_once
        edge.spelling = words.spelling.once_seen[edge.tag]
    else:
        edge.novelty, bonus, edge.spelling = KNOWN, weights.known, 0
    edge.score = weights.spelling * edge.spelling + weights.context * edge.context + bonus
    edge.regret = 0


@inline
def suits_kind(edge: Any, words: WordModel, units: Array) -> bool:
    """A number, foreign word or sign that is new gets a tag that the corpus gives to its kind."""
    unit = units[edge.start]
    exempt = edge.novelty < NEW_TAG or edge.end > edge.start + 1 or unit.tag_set != 0
    return exempt or words.spelling.kind_tags[unit.kind, edge.tag]


@kernel
def describe_all(
    words: WordModel, units: Array, context: Context, labels: Array, edges: Array
) -> None:
    """Complete edges that were given by span and tag."""
    for edge in edges:
        edge.context = 0
        for at in range(edge.start, edge.end):
            edge.context += labels[at, label_of(edge.tag, place_of(at, edge.start, edge.end))]
        describe(
            edge, words, context, find(words.lexicon.keys, word_key(units, edge.start, edge.end))
        )


@kernel
def trim(edges: Array, units: Array, margin: float, leads_on: Array) -> int:
    """Drop dead ends and edges whose regret is over `margin`, and set each edge's lead.

    The edges that are left move to the end of the array. Return where they start.
    """
    leads_on[:] = False
    leads_on[len(units)] = True
    first = len(edges)
    for at in range(len(edges) - 1, -1, -1):
        if leads_on[edges[at].end] and edges[at].regret <= margin:
            leads_on[edges[at].start] = True
            first -= 1
            edges[first] = edges[at]
    lead, later_start = 0, len(units)
    for at in range(len(edges) - 1, first - 1, -1):
        edge = edges[at]
        alone = later_start >= edge.end and (at == first or edges[at - 1].end <= edge.start)
        if not alone:
            lead = 0
        elif closes_sentence(units, edge.end) or lead == TO_SENTENCE_END:
            lead = TO_SENTENCE_END
        else:
            lead = min(lead + 1, TO_SENTENCE_END - 1)
        edge.lead, later_start = lead, min(later_start, edge.start)
    return first
