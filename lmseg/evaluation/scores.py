"""Precision, recall and F1, in percent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmseg.compiled import Array
from lmseg.corpus.encoded import encode, fingerprints
from lmseg.corpus.sentence import NO_TAG, Sentence, visible
from lmseg.errors import LmsegError
from lmseg.evaluation.alignment import Words
from lmseg.lattice.lexicon import find_slots
from lmseg.model import Model
from lmseg.text.units import NUMBER

_RESAMPLES = 1000

Scores = dict[str, Any]


def _percent(part: float, whole: float) -> float:
    return round(100 * float(part) / whole, 2) if whole else 0.0


def _measure(found: Array, right: Array) -> Scores:
    """`found` says which gold words were predicted, and `right` which predicted words are gold."""
    return {
        "precision": _percent(right.sum(), len(right)),
        "recall": _percent(found.sum(), len(found)),
        "f1": _percent(found.sum() + right.sum(), len(found) + len(right)),
        "gold": len(found),
    }


def _interval(gold: Words, predicted: Words, found: Array) -> list[float]:
    """The 95% bootstrap interval of F1, resampling sentences."""
    count = gold.sentences[-1] + 1
    hits = np.bincount(gold.sentences, 2 * found, count)
    sizes = np.bincount(gold.sentences, minlength=count) + np.bincount(
        predicted.sentences, minlength=count
    )
    random = np.random.default_rng(0)
    samples = (random.integers(count, size=count) for _ in range(_RESAMPLES))
    return list(
        np.percentile(
            [_percent(hits[some].sum(), sizes[some].sum()) for some in samples], [2.5, 97.5]
        )
        .round(2)
        .tolist()
    )


def known_words(model: Model, sentences: Sequence[Sentence]) -> Array:
    corpus, known = (
        encode(sentences, model.tags),
        np.zeros(sum(len(sentence.words) for sentence in sentences), np.bool_),
    )
    known[corpus.numbers] = find_slots(model.lexicon, corpus.keys, corpus.tags)[0] >= 0
    return known


def seen_in_training(model: Model, sentences: Sequence[Sentence]) -> int:
    return int(np.isin(fingerprints(sentences), model.arrays["seen.sentences"]).sum())


def _syllable_accuracy(
    sentences: Sequence[Sentence], gold: Words, predicted: Words, tagged: bool
) -> float:
    """Ding et al.'s measure: syllables with the right IBES label and tag. Each digit is one."""
    corpus = encode(
        [sentence._replace(words=list(map(visible, sentence.words))) for sentence in sentences], []
    )
    units, spaces = corpus.units, np.repeat(corpus.numbers, corpus.lengths)
    opens = np.zeros(gold.ends[-1] + 1, np.bool_)
    opens[units["start"] - spaces] = opens[-1] = True
    for at in np.flatnonzero(units["kind"] == NUMBER):
        opens[units["start"][at] - spaces[at] : units["end"][at] - spaces[at]] = True
    starts, ends = np.flatnonzero(opens)[:-1], np.flatnonzero(opens)[1:]
    ours, theirs = predicted.holding(starts), gold.holding(starts)
    right = (predicted.starts[ours] == starts) == (gold.starts[theirs] == starts)
    right &= (predicted.ends[ours] == ends) == (gold.ends[theirs] == ends)
    return _percent(
        (right & (predicted.tags[ours] == gold.tags[theirs]) if tagged else right).sum(), len(right)
    )


def score(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    model: Model | None = None,
    intervals: bool = False,
) -> Scores:
    """Compare two analyses of the same text. With a model, also score its unknown words apart.

    If either side has words without tags, tags are not scored.
    """
    ours, theirs = Words.of(predicted), Words.of(gold)
    if not len(ours.starts):
        raise LmsegError(f"{gold[0].path}: the corpus is empty")
    tagged = NO_TAG not in theirs.tags and NO_TAG not in ours.tags
    layers = list(
        zip(
            ("word", "word_tag")[: 1 + tagged],
            theirs.found_in(ours),
            ours.found_in(theirs),
            strict=False,
        )
    )
    scores: Scores = {"sentences": len(gold)}
    for name, found, right in layers:
        scores[name] = _measure(found, right) | (
            {"f1_interval": _interval(theirs, ours, found)} if intervals else {}
        )
    scores["syllable_accuracy"] = _syllable_accuracy(gold, theirs, ours, tagged)
    if model is not None:
        in_gold, in_predicted = known_words(model, gold), known_words(model, predicted)
        scores["unknown_rate"] = _percent((~in_gold).sum(), len(in_gold))
        scores["seen_in_training"] = seen_in_training(model, gold)
        for group, wanted in (("known", True), ("unknown", False)):
            scores[group] = {
                name: _measure(found[in_gold == wanted], right[in_predicted == wanted])
                for name, found, right in layers
            }
    if tagged:
        _, found, right = layers[1]
        names = sorted({tag for sentence in gold for tag in sentence.tags})
        scores["tags"] = {
            tag: _measure(found[theirs.tags == tag.lower()], right[ours.tags == tag.lower()])
            for tag in names
        }
    return scores
