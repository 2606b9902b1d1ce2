"""What the window network and the BiLSTM share: their input, its embeddings, and their noise."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from lmseg.compiled import Array
from lmseg.corpus.encoded import Encoded
from lmseg.scorers.labels import labels_of_words
from lmseg.scorers.vocabulary import (
    EDGE,
    FIRST_SYLLABLE,
    PADDING,
    UNSEEN_PAIR,
    Context,
    Numbering,
    pair_keys,
    pairs_of,
)
from lmseg.text.units import SYLLABLE
from lmseg.training.neural.loop import tensor
from lmseg.training.words import Syllabary, word_types

NO_LABEL = -100  # which torch's losses skip
_BLOCK_START, _BLOCK_SIZE = 0x1000, 0xA0


class Labelled(NamedTuple):
    """A sequence of syllable numbers with EDGEs between sentences, and what to predict of it."""

    sequence: Array
    targets: Array  # by place: a label or NO_LABEL, or else a row of probabilities

    @classmethod
    def of(cls, context: Context, targets: Array) -> "Labelled":
        laid_out = np.full(
            (len(context.sequence), *targets.shape[1:]),
            NO_LABEL if targets.ndim == 1 else 0,
            targets.dtype,
        )
        laid_out[context.places] = targets
        return cls(context.sequence, laid_out)


class Pairs(NamedTuple):
    numbering: Numbering
    counts: Array  # by number

    @classmethod
    def commonest(cls, sequences: list[Array], least: int, most: int) -> "Pairs":
        keys, counts = np.unique(
            np.concatenate([pair_keys(sequence) for sequence in sequences]), return_counts=True
        )
        chosen = np.argsort(-counts, kind="stable")[: min(most, int((counts >= least).sum()))]
        return cls(Numbering.of(keys[chosen], UNSEEN_PAIR + 1), np.append(1, counts[chosen]))


class Noise(NamedTuple):
    """Shares of the input that are hidden, so that the network learns to manage without."""

    syllables: float  # replaced by their kind
    identities: float  # of syllables, leaving their characters
    pairs: float
    rare_pairs: float  # a pair seen n times is also hidden with odds rare_pairs / n


class Embeddings(nn.Module):
    """A syllable's vector is its own plus those of its characters and its kind."""

    def __init__(self, syllabary: Syllabary, pairs: Pairs, width: int, pair_width: int) -> None:
        super().__init__()
        self.pairs, self.count = pairs, FIRST_SYLLABLE + len(syllabary.spellings)
        self.kinds = np.append(np.arange(FIRST_SYLLABLE), syllabary.kinds)
        bags = np.zeros((self.count, FIRST_SYLLABLE + 2 * _BLOCK_SIZE), np.float32)
        bags[np.arange(self.count), self.kinds] = 1
        for row, spelling in enumerate(syllabary.spellings, FIRST_SYLLABLE):
            codes = [ord(character) - _BLOCK_START for character in spelling]
            if self.kinds[row] == SYLLABLE and all(0 <= code < _BLOCK_SIZE for code in codes):
                bags[
                    row,
                    [
                        FIRST_SYLLABLE + code + _BLOCK_SIZE * (at > 0)
                        for at, code in enumerate(codes)
                    ],
                ] = 1
        self.bags = tensor(bags)
        self.characters = nn.Parameter(torch.randn(bags.shape[1], width) * 0.1)
        self.own = nn.Parameter(torch.randn(self.count, width) * 0.02)
        self.pair_vectors = nn.Parameter(torch.randn(len(pairs.counts), pair_width) * 0.02)

    def extra_repr(self) -> str:
        return f"{tuple(self.own.shape)}, {tuple(self.pair_vectors.shape)}"

    def syllable_vectors(self) -> torch.Tensor:
        """Row `count + n` is syllable n by its characters alone."""
        spelled = self.bags @ self.characters
        return torch.cat([spelled + self.own, spelled])

    def noisy(
        self, sequence: Array, noise: Noise, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return the rows of syllables and of pairs to look up for a sequence."""
        draws = np.where(sequence == EDGE, 1, random.random(len(sequence)))
        sequence = np.where(draws < noise.syllables, self.kinds[sequence], sequence).astype(
            np.int32
        )
        pairs = pairs_of(self.pairs.numbering, sequence)
        kept = (1 - noise.pairs) / (1 + noise.rare_pairs / self.pairs.counts[pairs])
        anonymous = draws < noise.syllables + noise.identities
        return sequence + anonymous * self.count, np.where(
            random.random(len(pairs)) < kept, pairs, UNSEEN_PAIR
        ).astype(np.int64)


class Recombiner:
    """Makes new gold sentences by swapping words for rare or invented ones of the same tag."""

    def __init__(self, corpus: Encoded, context: Context) -> None:
        self.corpus, self.syllables = corpus, context.syllables
        types = word_types(corpus)
        rare = types.examples[types.counts <= 3]
        self.rare = rare[np.argsort(corpus.tags[rare], kind="stable")]
        tag_count = corpus.tags.max() + 1
        self.rare_counts = np.bincount(corpus.tags[rare], minlength=tag_count)
        # Words are swapped as often as words of their tag and frequency turn out to be new.
        openness = self.rare_counts / np.bincount(corpus.tags, minlength=tag_count).clip(1)
        self.odds = (openness / max(openness.mean(), 1e-9))[corpus.tags].clip(max=1.5) * (
            types.counts[types.of_words] < len(corpus.tags) / 1000
        )

    def _draw(self, tags: Array, random: np.random.Generator) -> Array:
        first = np.cumsum(self.rare_counts) - self.rare_counts
        return self.rare[first[tags] + random.integers(self.rare_counts[tags])]

    def __call__(self, swapped: float, invented: float, random: np.random.Generator) -> Labelled:
        """Swap about that share of open-class words. `invented` of those splice two words."""
        corpus = self.corpus
        heads, tails = np.arange(len(corpus.tags)), np.arange(len(corpus.tags))
        chosen = np.flatnonzero(random.random(len(heads)) < swapped * self.odds)
        heads[chosen] = tails[chosen] = self._draw(corpus.tags[chosen], random)
        chosen = chosen[random.random(len(chosen)) < invented]
        tails[chosen] = self._draw(corpus.tags[chosen], random)
        lengths = corpus.lengths[heads]
        from_tail = np.minimum(lengths // 2, corpus.lengths[tails] - 1)
        word = np.repeat(np.arange(len(heads)), lengths)
        to_end = np.cumsum(lengths)[word] - np.arange(len(word))
        sources = (
            corpus.bounds[np.where(to_end <= from_tail[word], tails[word], heads[word]) + 1]
            - to_end
        )
        places = np.arange(len(word)) + PADDING * np.cumsum(corpus.opens_sentence)[word]
        sequence = np.full(places[-1] + 1 + PADDING, EDGE, np.int32)
        sequence[places] = self.syllables[sources]
        return Labelled.of(Context(sequence, places), labels_of_words(lengths, corpus.tags))
