"""How likely a word is within its tag's class of rare words.

a word seen once:  1 / (words of that tag seen once)
any other word:    P(length | tag) x the product of P(syllable | tag, place in the word)
"""

from typing import NamedTuple

from lmseg.compiled import Array, inline
from lmseg.scorers.labels import label_of, place_of
from lmseg.scorers.vocabulary import Context


class Spelling(NamedTuple):
    syllables: Array  # log-probability by syllable and label
    lengths: Array  # log-probability by tag and length; the last stands for longer ones too
    once_seen: Array  # log-probability by tag
    kind_tags: Array  # by kind of unit and tag: whether the corpus tags that kind so


@inline
def length_log_prob(model: Spelling, tag: int, length: int) -> float:
    return model.lengths[tag, min(length, model.lengths.shape[1] - 1)]


@inline
def spell(model: Spelling, context: Context, start: int, end: int, tag: int) -> float:
    log_prob = length_log_prob(model, tag, end - start)
    for at in range(start, end):
        syllable = context.sequence[context.places[at]]
        log_prob += model.syllables[syllable, label_of(tag, place_of(at, start, end))]
    return log_prob
