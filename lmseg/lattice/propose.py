"""Two ways to propose the edges worth searching. Both always leave a complete path.

Each returns how many edges it wrote, or FULL if they do not fit.
"""

from collections.abc import Collection, Sequence

import numpy as np

from lmseg.compiled import FULL, Array, inline, kernel, lanes
from lmseg.compiled.lanes import WIDTH, load, spread
from lmseg.compiled.tables import NO_KEY, extend_key, find
from lmseg.lattice.edges import WordModel, describe, suits_kind
from lmseg.lattice.lexicon import is_word, slot_with_tag
from lmseg.scorers.labels import BEGIN, END, INSIDE, PLACES, SINGLE, label_columns, label_of
from lmseg.scorers.spelling import length_log_prob
from lmseg.scorers.vocabulary import Context
from lmseg.text.units import ALWAYS, MAYBE, NEVER, boundary_at

RULED_OUT = np.float32(-1e30)
_LONGEST_WORD = 24  # in syllables at which a word could start
_LONGEST_NEW_WORD = 10  # the same, where only its spelling speaks for it


def plain_tag_sets(tag_count: int) -> list[tuple[int, ...]]:
    """Set 0 is empty and allows any tag. Set 1 + n allows tag n alone."""
    return [(), *((tag,) for tag in range(tag_count))]


def tag_masks(tag_sets: Sequence[Collection[int]], tag_count: int) -> Array:
    """For each set of tags, a row to add to label scores that rules the other tags out."""
    masks = np.full((len(tag_sets), label_columns(tag_count)), RULED_OUT)
    for mask, tags in zip(masks, tag_sets, strict=True):
        mask.reshape(-1, PLACES)[list(tags or range(tag_count))] = 0
    return masks


def _boundary_masks() -> Array:
    """The same for the places in a word, by the boundaries before and after a unit."""
    masks = np.zeros((3, 3, WIDTH // PLACES, PLACES), np.float32)
    masks[ALWAYS, :, :, [INSIDE, END]] = masks[NEVER, :, :, [BEGIN, SINGLE]] = RULED_OUT
    masks[:, ALWAYS, :, [BEGIN, INSIDE]] = masks[:, NEVER, :, [END, SINGLE]] = RULED_OUT
    return masks.reshape(9, WIDTH)


_BOUNDARY_MASKS = _boundary_masks()
_WORD_ENDING_LANES = np.int64(
    np.uint64(sum(1 << lane for lane in range(WIDTH) if lane % PLACES in (END, SINGLE)))
)


@inline
def _allowed(labels: Array, masks: Array, units: Array, at: int, column: int) -> object:
    boundaries = 3 * boundary_at(units, at) + boundary_at(units, at + 1)
    return (
        load(labels, at, column)
        + load(masks, units[at].tag_set, column)
        + load(_BOUNDARY_MASKS, boundaries, 0)
    )


@inline
def _words_ending(
    words: WordModel, units: Array, context: Context, labels: Array, ceilings: Array,
    reached: Array, end: int, label: int, slack: float, edges: Array, count: int,
) -> int:  # fmt: skip
    """Add the words whose last syllable has `label`, and whose labels lose `slack` at most."""
    tag, start = label // PLACES, end - 1
    score, key = labels[start, label], extend_key(NO_KEY, units[start].key)
    floor, length = ceilings[start] - slack, 0
    whole = label % PLACES == SINGLE
    while True:
        first = np.float32(0)
        if not whole:
            if boundary_at(units, start) == ALWAYS or length == _LONGEST_WORD or score < floor:
                return count
            start -= 1
            key, floor = extend_key(key, units[start].key), floor + ceilings[start]
            first, length = (
                labels[start, label_of(tag, BEGIN)],
                length + (boundary_at(units, start) != NEVER),
            )
        if reached[start] and score + first >= floor:
            edge = edges[count]
            edge.start, edge.end, edge.tag, edge.context = start, end, tag, score + first
            describe(edge, words, context, find(words.lexicon.keys, key))
            count += suits_kind(edge, words, units)
        if whole:
            return count
        score += labels[start, label_of(tag, INSIDE)]


@kernel
def from_labels(
    words: WordModel, units: Array, context: Context, labels: Array, masks: Array,
    margin: float, ceilings: Array, reached: Array, edges: Array,
) -> int:  # fmt: skip
    """Propose each word whose syllables' labels fall `margin` at most short of their best."""
    reached[0] = True
    count, end, last_reached, slack, widened_until = 0, 1, 0, margin, 0
    while end <= len(units):
        best = RULED_OUT
        for column in range(0, labels.shape[1], WIDTH):
            best = max(best, lanes.largest(_allowed(labels, masks, units, end - 1, column)))
        ceilings[end - 1], before = best, count
        for column in range(0, labels.shape[1], WIDTH):
            likely = lanes.above(
                _allowed(labels, masks, units, end - 1, column), spread(best - slack)
            )
            likely &= _WORD_ENDING_LANES
            while likely:
                if count + _LONGEST_WORD >= len(edges):
                    return FULL
                label = column + lanes.lowest_lane(likely)
                count = _words_ending(
                    words,
                    units,
                    context,
                    labels,
                    ceilings,
                    reached,
                    end,
                    label,
                    slack,
                    edges,
                    count,
                )
                likely &= likely - 1
        reached[end] = count > before
        boundary = boundary_at(units, end)
        if reached[end]:
            last_reached = end
        elif boundary == ALWAYS or (boundary == MAYBE and end - last_reached >= _LONGEST_WORD):
            # The best labels contradict each other here, so go back and ask less of them.
            widened_until, slack, end = max(end, widened_until), 2 * slack + 1, last_reached
        if end >= widened_until:
            slack = margin
        end += 1
    return count


@kernel
def from_lexicon(
    words: WordModel, units: Array, context: Context, unigrams: Array, masks: Array,
    margin: float, best: Array, endings: Array, edges: Array,
) -> int:  # fmt: skip
    """Propose known and new words that keep a path within `margin` of the best, by unigrams.

    `best` takes that best score at each position, and `endings` each tag's spelling score for
    the syllables after the current start.
    """
    lexicon, spelling, weights = words
    best[0], count = 0, 0
    for end in range(1, len(units) + 1):
        best[end] = RULED_OUT
        if boundary_at(units, end) == NEVER:
            continue
        first_edge, key, slot, length = count, NO_KEY, 0, 0
        allowed = masks[units[end - 1].tag_set]
        endings[:] = 0
        for start in range(end - 1, -1, -1):
            key = extend_key(key, units[start].key)
            slot = find(lexicon.keys, key) if slot >= 0 else slot
            if slot < 0 and length >= _LONGEST_NEW_WORD:
                break
            if count + len(endings) > len(edges):
                return FULL
            opens = boundary_at(units, start) != NEVER
            syllable = spelling.syllables[context.sequence[context.places[start]]]
            opening, inner = (SINGLE, END) if start == end - 1 else (BEGIN, INSIDE)
            known = is_word(lexicon, slot)
            bonus = weights.new_tag if known else weights.new_word
            for tag in range(len(endings)):
                spelled = (
                    endings[tag]
                    + syllable[label_of(tag, opening)]
                    + length_log_prob(spelling, tag, end - start)
                )
                endings[tag] += syllable[label_of(tag, inner)]
                as_new = (
                    weights.spelling * spelled
                    + weights.ngram * unigrams[lexicon.class_tokens[tag]]
                    + bonus
                )
                promising = best[start] + as_new > best[end] - margin
                if opens and (promising or (known and slot_with_tag(lexicon, slot, tag) >= 0)):
                    edge = edges[count]
                    edge.start, edge.end, edge.tag, edge.context = start, end, tag, 0
                    describe(edge, words, context, slot)
                    if allowed[label_of(tag, SINGLE)] == 0 and suits_kind(edge, words, units):
                        best[end] = max(
                            best[end],
                            best[start] + edge.score + weights.ngram * unigrams[edge.token],
                        )
                        count += 1
            length += opens
            if boundary_at(units, start) == ALWAYS:
                break
        for edge in edges[first_edge:count]:
            edge.regret = (
                best[end] - best[edge.start] - edge.score - weights.ngram * unigrams[edge.token]
            )
    return count
