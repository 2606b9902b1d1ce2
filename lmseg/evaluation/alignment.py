"""Line predicted words up with gold ones, over the gold's own visible characters."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmseg.analyzer import Analyzer
from lmseg.compiled import Array
from lmseg.corpus.sentence import NO_TAG, Sentence, visible
from lmseg.errors import LmsegError
from lmseg.layers import Units
from lmseg.progress import progress


class Words(NamedTuple):
    """The words of a corpus, as spans of its visible characters run together."""

    starts: Array
    ends: Array
    tags: Array  # in lower case, which corpora do not agree on
    sentences: Array

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Words":
        lengths = np.array(
            [end - start for sentence in sentences for start, end in sentence.spans()], np.int64
        )
        tags = np.array([tag.lower() for sentence in sentences for tag in sentence.tags], object)
        numbers = np.repeat(
            np.arange(len(sentences)), [len(sentence.words) for sentence in sentences]
        )
        return cls(np.cumsum(lengths) - lengths, np.cumsum(lengths), tags, numbers)

    def holding(self, places: Array) -> Array:
        return np.searchsorted(self.ends, places, side="right").clip(max=len(self.ends) - 1)

    def found_in(self, other: "Words") -> tuple[Array, Array]:
        """Return whether each word is among `other`, and whether it is so with the same tag."""
        match = other.holding(self.starts)
        found = (
            (other.starts[match] == self.starts)
            & (other.ends[match] == self.ends)
            & (self.starts < self.ends)
        )
        return found, found & (other.tags[match] == self.tags)


def predict(analyzer: Analyzer, gold: Sequence[Sentence], units: Units = "small") -> list[Sentence]:
    """Analyse each gold sentence from its unsegmented text."""
    predicted = []
    with progress(analyzer.system, len(gold), "sentence") as advance:
        for analysis in analyzer.analyze_many((sentence.text() for sentence in gold), units=units):
            predicted.append(Sentence(analysis.words, analysis.tags))
            advance(1)
    return predicted


def check_same_text(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
    for right, guess in itertools.zip_longest(gold, predicted):
        if guess is None:
            raise LmsegError(f"{right.place}: the predicted file ends before this sentence")
        if right is None:
            raise LmsegError(f"{guess.place}: the gold file ends before this sentence")
        if visible("".join(right.words)) != visible("".join(guess.words)):
            raise LmsegError(f"{guess.place}: the text differs from that of {right.place}")


class Mismatch(NamedTuple):
    """A stretch between two shared boundaries that was analysed in another way."""

    gold: str
    predicted: str


def mismatches(gold: Sentence, predicted: Sentence) -> Iterator[Mismatch]:
    tagged = NO_TAG not in gold.tags and NO_TAG not in predicted.tags
    ends = [[end for _, end in sentence.spans()] for sentence in (gold, predicted)]
    shared = set(ends[0]) & set(ends[1])
    stretches = []
    for sentence, word_ends in zip((gold, predicted), ends, strict=True):
        items = [
            f"{visible(word)}/{tag}" if tagged else visible(word)
            for word, tag in zip(sentence.words, sentence.tags, strict=True)
        ]
        cuts = [0, *{end: at + 1 for at, end in enumerate(word_ends) if end in shared}.values()]
        stretches.append([" ".join(items[start:end]) for start, end in itertools.pairwise(cuts)])
    return (
        Mismatch(*pair)
        for pair in zip(*stretches, strict=True)
        if pair[0].lower() != pair[1].lower()
    )


def commonest_errors(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], count: int
) -> list[tuple[Mismatch, int]]:
    return Counter(itertools.chain.from_iterable(map(mismatches, gold, predicted))).most_common(
        count
    )
