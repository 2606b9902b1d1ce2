"""The input layer of the window network and the BiLSTM, and the noise that it is trained under."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lmseg.compiled import Array
from lmseg.scorers.vocabulary import (
    EDGE,
    FIRST_SYLLABLE,
    UNSEEN_PAIR,
    numbering,
    pair_key,
    pairs_of,
)
from lmseg.text.units import SYLLABLE
from lmseg.training.neural.loop import tensor
from lmseg.training.words import Syllabary

_BLOCK_START, _BLOCK_SIZE = 0x1000, 0xA0


class Pairs(NamedTuple):
    numbering: Array
    counts: Array  # by number

    @classmethod
    def commonest(cls, sequences: list[Array], least: int, most: int) -> "Pairs":
        seen = np.concatenate([pair_key(sequence[:-1], sequence[1:]) for sequence in sequences])
        keys, counts = np.unique(seen, return_counts=True)
        chosen = np.argsort(-counts, kind="stable")[: min(most, int((counts >= least).sum()))]
        return cls(numbering(keys[chosen], UNSEEN_PAIR + 1), np.append(1, counts[chosen]))


class Noise(NamedTuple):
    """Shares of the input that are hidden, so that the network learns to manage without."""

    syllables: float  # replaced by their kind
    identities: float  # of syllables, leaving their characters
    pairs: float
    rare_pairs: float  # a pair seen n times is also hidden with odds rare_pairs / n


def _bags(syllabary: Syllabary, kinds: Array) -> Array:
    """Describe each syllable by its kind, its first character and its other ones."""
    bags = np.zeros((len(kinds), FIRST_SYLLABLE + 2 * _BLOCK_SIZE), np.float32)
    bags[np.arange(len(kinds)), kinds] = 1
    for row, spelling in enumerate(syllabary.spellings, FIRST_SYLLABLE):
        codes = np.array([ord(character) - _BLOCK_START for character in spelling])
        if kinds[row] == SYLLABLE and 0 <= codes.min() <= codes.max() < _BLOCK_SIZE:
            codes[1:] += _BLOCK_SIZE
            bags[row, FIRST_SYLLABLE + codes] = 1
    return bags


class Embeddings(nn.Module):
    """A syllable's vector is its own plus those of its characters and its kind."""

    def __init__(self, syllabary: Syllabary, pairs: Pairs, width: int, pair_width: int) -> None:
        super().__init__()
        self.kinds = np.append(np.arange(FIRST_SYLLABLE), syllabary.kinds)
        self.pairs, self.count = pairs, len(self.kinds)
        self.bags = tensor(_bags(syllabary, self.kinds))
        self.characters = nn.Parameter(torch.randn(self.bags.shape[1], width) * 0.1)
        self.own = nn.Parameter(torch.randn(self.count, width) * 0.02)
        self.pair_vectors = nn.Parameter(torch.randn(len(pairs.counts), pair_width) * 0.02)

    def extra_repr(self) -> str:
        return f"{tuple(self.own.shape)}, {tuple(self.pair_vectors.shape)}"

    def syllable_vectors(self) -> torch.Tensor:
        """Row `count + n` is syllable n by its characters alone."""
        spelled = self.bags @ self.characters
        return torch.cat([spelled + self.own, spelled])

    def forward(self, syllables: Array, pairs: Array) -> tuple[torch.Tensor, torch.Tensor]:
        return (
            functional.embedding(tensor(syllables), self.syllable_vectors()),
            functional.embedding(tensor(pairs), self.pair_vectors),
        )

    def noisy(
        self, sequence: Array, noise: Noise, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return the rows of syllables and of pairs to look up for a sequence."""
        draws = np.where(sequence == EDGE, 1, random.random(len(sequence)))
        sequence = np.where(draws < noise.syllables, self.kinds[sequence], sequence)
        pairs = pairs_of(self.pairs.numbering, sequence.astype(np.int32))
        kept = (1 - noise.pairs) / (1 + noise.rare_pairs / self.pairs.counts[pairs])
        pairs[random.random(len(pairs)) >= kept] = UNSEEN_PAIR
        anonymous = draws < noise.syllables + noise.identities
        return sequence + anonymous * self.count, pairs.astype(np.int64)
