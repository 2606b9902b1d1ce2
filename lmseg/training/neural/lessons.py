"""The labelled syllables that the window network and the BiLSTM learn from."""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array
from lmseg.corpus.encoded import Encoded
from lmseg.scorers.labels import labels_of_words
from lmseg.scorers.vocabulary import EDGE, PADDING, Context, context_of
from lmseg.training.material import Material
from lmseg.training.words import Syllabary, word_types

NO_LABEL = -100  # which torch's losses skip
_RARE = 3


class Labelled(NamedTuple):
    """A sequence of syllable numbers with EDGEs between sentences, and what to predict of it."""

    sequence: Array
    targets: Array  # by place: a label or NO_LABEL, or else a row of probabilities

    @classmethod
    def of(cls, context: Context, targets: Array) -> "Labelled":
        shape, blank = (len(context.sequence), *targets.shape[1:]), NO_LABEL * (targets.ndim == 1)
        laid_out = np.full(shape, blank, targets.dtype)
        laid_out[context.places] = targets
        return cls(context.sequence, laid_out)


class Recombiner:
    """Makes new gold sentences by swapping words for rare or invented ones of the same tag."""

    def __init__(self, corpus: Encoded, context: Context) -> None:
        self.corpus, self.syllables = corpus, context.syllables
        self.plain = Labelled.of(context, corpus.labels)
        types, totals = word_types(corpus), np.bincount(corpus.tags)
        rare = types.examples[types.counts <= _RARE]
        self._rare = rare[np.argsort(corpus.tags[rare], kind="stable")]
        self._rare_counts = np.bincount(corpus.tags[rare], minlength=len(totals))
        # Tags that take many new words are swapped most, and very common words never.
        openness = self._rare_counts / totals.clip(1)
        odds = (openness / max(openness.mean(), 1e-9)).clip(max=1.5)
        self._odds = odds[corpus.tags] * (types.counts[types.of_words] < len(corpus.tags) / 1000)

    def _draw(self, tags: Array, random: np.random.Generator) -> Array:
        first = np.cumsum(self._rare_counts) - self._rare_counts
        return self._rare[first[tags] + random.integers(self._rare_counts[tags])]

    def __call__(self, swapped: float, invented: float, random: np.random.Generator) -> Labelled:
        """Swap about that share of open-class words. `invented` of those splice two words."""
        corpus = self.corpus
        heads, tails = np.arange(len(corpus.tags)), np.arange(len(corpus.tags))
        chosen = np.flatnonzero(random.random(len(heads)) < swapped * self._odds)
        heads[chosen] = tails[chosen] = self._draw(corpus.tags[chosen], random)
        chosen = chosen[random.random(len(chosen)) < invented]
        tails[chosen] = self._draw(corpus.tags[chosen], random)

        lengths = corpus.lengths[heads]
        from_tail = np.minimum(lengths // 2, corpus.lengths[tails] - 1)
        word = np.repeat(np.arange(len(heads)), lengths)  # by syllable, as are the next ones
        to_end = np.cumsum(lengths)[word] - np.arange(len(word))
        donors = np.where(to_end <= from_tail[word], tails[word], heads[word])
        places = np.arange(len(word)) + PADDING * np.cumsum(corpus.opens_sentence)[word]
        sequence = np.full(places[-1] + 1 + PADDING, EDGE, np.int32)
        sequence[places] = self.syllables[corpus.bounds[donors + 1] - to_end]
        return Labelled.of(Context(sequence, places), labels_of_words(lengths, corpus.tags))


class Lessons(NamedTuple):
    gold: Recombiner
    dev: Labelled | None
    syllabary: Syllabary
    tag_count: int

    @classmethod
    def of(cls, material: Material) -> "Lessons":
        model, gold, dev = material.model, material.gold, material.dev
        return cls(
            Recombiner(gold, context_of(model.syllables, gold.units)),
            Labelled.of(context_of(model.syllables, dev.units), dev.labels) if dev else None,
            material.syllabary,
            len(model.tags),
        )
