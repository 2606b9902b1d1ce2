"""The second layer: join small tokens into compounds.

Each gap between two tokens is judged by logistic regression on the words and tags around it.
"""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import NO_KEY, extend_key
from lmseg.lattice.lexicon import word_key
from lmseg.text.units import ALWAYS, closes_sentence

FEATURE_COUNT = 11


class Joiner(NamedTuple):
    weights: Array  # by hashed feature; their number is a power of two
    tags: Array  # of a compound, by the tags of its first and last parts


@inline
def _word_and_tag(
    units: Array, tokens: Array, at: int, present: bool
) -> tuple[np.uint64, np.uint64]:
    if not present:
        return NO_KEY, NO_KEY
    return word_key(units, tokens[at].first, tokens[at].stop), extend_key(NO_KEY, tokens[at].tag)


@inline
def _gap_features(units: Array, tokens: Array, at: int) -> tuple[np.uint64, ...]:
    """Describe the gap before token `at`, from two tokens on either side of it."""
    has_before = at > 1 and not units[tokens[at - 1].first].opens_sentence
    _, before_tag = _word_and_tag(units, tokens, at - 2, has_before)
    left, left_tag = _word_and_tag(units, tokens, at - 1, True)
    right, right_tag = _word_and_tag(units, tokens, at, True)
    after, after_tag = _word_and_tag(
        units, tokens, at + 1, not closes_sentence(units, tokens[at].stop)
    )
    tags = extend_key(left_tag, tokens[at].tag)
    return (
        tags,
        extend_key(tags, left),
        extend_key(tags, right),
        extend_key(extend_key(tags, left), right),
        extend_key(tags, before_tag),
        extend_key(tags, after_tag),
        extend_key(extend_key(tags, before_tag), after_tag),
        extend_key(right_tag, after),
        extend_key(extend_key(left_tag, right), after),
        extend_key(extend_key(before_tag, left), tokens[at].tag),
        extend_key(extend_key(before_tag, right), tokens[at - 1].tag),
    )


@inline
def _slot(feature: np.uint64, number: int, size: int) -> int:
    return np.int64(extend_key(feature, number) & np.uint64(size - 1))  # type: ignore[return-value]


@kernel
def list_features(units: Array, tokens: Array, size: int, slots: Array) -> None:
    for at in range(1, len(tokens)):
        for number, feature in enumerate(_gap_features(units, tokens, at)):
            slots[at, number] = _slot(feature, number, size)


@kernel
def _join(joiner: Joiner, units: Array, tokens: Array, large: Array) -> int:
    count, first_tag = 0, 0
    for at, token in enumerate(tokens):
        score = np.float32(0)
        if at and units[token.first].boundary != ALWAYS:
            for number, feature in enumerate(_gap_features(units, tokens, at)):
                score += joiner.weights[_slot(feature, number, len(joiner.weights))]
        if score > 0:
            compound = large[count - 1]
            compound.stop, compound.tag = token.stop, joiner.tags[first_tag, token.tag]
            compound.confidence = min(compound.confidence, token.confidence)
        else:
            large[count] = token
            count, first_tag = count + 1, token.tag
    return count


def join(joiner: Joiner, units: Array, tokens: Array) -> Array:
    """Return the large tokens. None spans a space or any other fixed boundary."""
    large = np.empty_like(tokens)
    return large[: _join(joiner, units, tokens, large)]
