"""Propose the known words, and the new ones whose spelling makes them worth a look."""

import numpy as np

from lmseg.compiled import FULL, Array, inline, kernel, stage
from lmseg.compiled.tables import MISSING, NO_KEY, extend_key, find
from lmseg.lattice.edges import EDGE, WORST, WordModel, describe, rough_score
from lmseg.lattice.lexicon import is_word, slot_with_tag
from lmseg.lattice.tag_sets import tag_set_of
from lmseg.scorers.labels import BEGIN, END, INSIDE, SINGLE, label_of
from lmseg.scorers.spelling import length_log_prob
from lmseg.scorers.vocabulary import Context
from lmseg.text.units import ALWAYS, NEVER, boundary_at

_LONGEST_NEW_WORD = 10  # in syllables at which a word could start


@inline
def _score_as_new(words: WordModel, tag: int, spelled: float, length: int, known: bool) -> float:
    weights, class_token = words.weights, words.lexicon.class_tokens[tag]
    spelling = spelled + length_log_prob(words.spelling, tag, length)
    bonus = weights.new_tag if known else weights.new_word
    return (
        weights.spelling * spelling + weights.ngram * words.unigrams[class_token].log_prob + bonus
    )


@kernel
def _propose(
    words: WordModel, units: Array, context: Context, masks: Array, margin: float,
    best: Array, endings: Array, edges: Array,
) -> int:  # fmt: skip
    """`best` takes the best rough score up to each position, and `endings` each tag's spelling
    score for the syllables after the current start.
    """
    lexicon, count = words.lexicon, 0
    best[0] = 0
    for end in range(1, len(units) + 1):
        best[end] = WORST
        if boundary_at(units, end) == NEVER:
            continue
        key, slot, length = NO_KEY, 0, 0
        allowed = masks[tag_set_of(lexicon, units, end - 1)]
        endings[:] = 0
        for start in range(end - 1, -1, -1):
            key = extend_key(key, units[start].key)
            slot = slot if slot == MISSING else find(lexicon.table, key)
            if slot == MISSING and length >= _LONGEST_NEW_WORD:
                break
            if count + len(endings) > len(edges):
                return FULL
            syllable = words.spelling.syllables[context.sequence[context.places[start]]]
            opening, inner = (SINGLE, END) if start == end - 1 else (BEGIN, INSIDE)
            opens, known = boundary_at(units, start) != NEVER, is_word(lexicon, slot)
            for tag in range(len(endings)):
                spelled = endings[tag] + syllable[label_of(tag, opening)]
                endings[tag] += syllable[label_of(tag, inner)]
                if not opens or allowed[label_of(tag, SINGLE)] < 0:
                    continue
                as_new = best[start] + _score_as_new(words, tag, spelled, end - start, known)
                if as_new > best[end] - margin or (
                    known and slot_with_tag(lexicon, slot, tag) >= 0
                ):
                    edge, count = edges[count], count + 1
                    edge.start, edge.end, edge.tag, edge.context = start, end, tag, 0
                    describe(edge, words, context, slot)
                    best[end] = max(best[end], best[start] + rough_score(edge, words))
            length += opens
            if boundary_at(units, start) == ALWAYS:
                break
    return count


@stage
def from_lexicon(
    words: WordModel, units: Array, context: Context, masks: Array, margin: float
) -> Array:
    """Return edges that always hold a complete path. A new word trails by `margin` at most."""
    best, endings = np.empty(len(units) + 1), np.empty(len(words.lexicon.class_tokens))
    room = 32 * len(units) + len(endings)
    while True:
        edges = np.empty(room, EDGE)
        count = _propose(words, units, context, masks, margin, best, endings, edges)
        if count != FULL:
            return edges[:count]
        room *= 4
