"""Learn which small tokens join into compounds, and what a compound's tag is."""

from collections.abc import Sequence

import numpy as np

from lmseg.compiled import Array, kernel
from lmseg.corpus.encoded import Encoded, encode
from lmseg.corpus.sentence import Sentence
from lmseg.lattice.compounds import FEATURE_COUNT, Joiner, list_features

_WEIGHTS = 1 << 18
_EPOCHS, _RATE = 6, 0.15
_NOT_GIVEN = -1


@kernel
def _adagrad_pass(
    slots: Array, joined: Array, order: Array, weights: Array, squares: Array
) -> None:
    for gap in order:
        score = 0.0
        for slot in slots[gap]:
            score += weights[slot]
        error = joined[gap] - 1 / (1 + np.exp(-score))
        for slot in slots[gap]:
            squares[slot] += error * error
            weights[slot] += _RATE * error / np.sqrt(squares[slot])


def train_joiner(sentences: Sequence[Sentence], tags: list[str], seed: int) -> Joiner | None:
    """A file that marks no compound at all is taken not to mark them, and is left out."""
    marked = {sentence.path for sentence in sentences if sentence.compounds}
    sentences = [sentence for sentence in sentences if sentence.path in marked]
    if not sentences:
        return None
    corpus, joined, given = encode(sentences, tags), [], []
    for sentence in sentences:
        inside = {
            at: tag for first, stop, tag in sentence.compounds for at in range(first + 1, stop)
        }
        joined += [at in inside for at in range(len(sentence.words))]
        given += [
            tags.index(tag) if (tag := inside.get(at)) in tags else _NOT_GIVEN
            for at in range(len(sentence.words))
        ]
    joins = np.array(joined)[corpus.numbers] & ~corpus.opens_sentence

    slots = np.zeros((len(joins), FEATURE_COUNT), np.int32)
    list_features(corpus.units, corpus.tokens(), _WEIGHTS, slots)
    weights, squares, random = (
        np.zeros(_WEIGHTS),
        np.full(_WEIGHTS, 0.1),
        np.random.default_rng(seed),
    )
    for _ in range(_EPOCHS):
        _adagrad_pass(
            slots,
            joins,
            random.permutation(np.flatnonzero(~corpus.opens_sentence)),
            weights,
            squares,
        )
    return Joiner(
        weights.astype(np.float16),
        _compound_tags(corpus, joins, np.array(given)[corpus.numbers], len(tags)),
    )


def _compound_tags(corpus: Encoded, joins: Array, given: Array, tag_count: int) -> Array:
    """Choose a tag for each pair of first and last parts' tags.

    That is the commonest given one. Where the corpus gives none, it is the tag whose single words
    are followed by the same words as such compounds are: naive Bayes on the next word.
    """
    firsts = np.flatnonzero(~joins)
    lasts = np.append(firsts[1:], len(joins)) - 1
    _, next_words = np.unique(np.roll(corpus.keys, -1)[lasts], return_inverse=True)
    single, first_tags, last_tags = firsts == lasts, corpus.tags[firsts], corpus.tags[lasts]
    follows = np.zeros((next_words.max() + 1, tag_count))
    np.add.at(follows, (next_words[single], first_tags[single]), 1)
    overall = np.bincount(next_words)[:, None] / len(next_words)
    fit = np.log(0.9 * follows / np.maximum(follows.sum(axis=0), 1) + 0.1 * overall)

    votes = np.zeros((tag_count, tag_count, tag_count))
    labelled = ~single & (given[lasts] != _NOT_GIVEN)
    if labelled.any():
        np.add.at(votes, (first_tags[labelled], last_tags[labelled], given[lasts][labelled]), 1)
    else:
        np.add.at(votes, (first_tags[~single], last_tags[~single]), fit[next_words[~single]])
        usual = np.bincount(
            votes.argmax(axis=2)[first_tags[~single], last_tags[~single]], minlength=tag_count
        )
        votes += np.log(usual + 1) * 2
    return np.where(votes.any(axis=2), votes.argmax(axis=2), np.arange(tag_count)).astype(np.int32)
