"""Train the window network, on gold labels and on a stronger system's."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lmseg.compiled import Array
from lmseg.compiled.lanes import WIDTH
from lmseg.scorers.labels import PLACES, label_columns
from lmseg.scorers.vocabulary import EDGE, pairs_of
from lmseg.scorers.window import PAIR_OFFSETS, SYLLABLE_OFFSETS, Window
from lmseg.training.neural import loop
from lmseg.training.neural.embeddings import Embeddings, Noise, Pairs
from lmseg.training.neural.lessons import Labelled, Lessons
from lmseg.training.neural.loop import Batch, Job, Schedule, tensor, to_array
from lmseg.training.settings import Settings

_WIDTH, _PAIR_WIDTH = 96, 48
_DROPOUT = 0.3
_NOISE = Noise(syllables=0.05, identities=0.05, pairs=0.35, rare_pairs=2.0)
_SWAPPED, _INVENTED = 0.1, 0.3
_SPARSITY = 0.1  # the price of an active hidden unit: the scorer's time grows with their number
_BATCH = 2048
_MOST_PAIRS = 30_000
_SCHEDULE = Schedule(epochs=12, rate=8e-3, weight_decay=0.3)


class Network(nn.Module):
    """A row is a vector times a matrix for its offset, which generalises better than free rows."""

    def __init__(self, embeddings: Embeddings, tag_count: int) -> None:
        super().__init__()
        self.embeddings, self.dropout = embeddings, nn.Dropout(_DROPOUT)
        self.from_syllables = nn.Linear(len(SYLLABLE_OFFSETS) * _WIDTH, WIDTH)
        self.from_pairs = nn.Linear(len(PAIR_OFFSETS) * _PAIR_WIDTH, WIDTH, bias=False)
        self.output = nn.Linear(WIDTH, tag_count * PLACES)

    def hidden(self, syllables: Array, pairs: Array, places: Array) -> torch.Tensor:
        """Compute the hidden layer at some places of a sequence."""
        vectors = self.embeddings(
            syllables[np.add.outer(places, SYLLABLE_OFFSETS)],
            pairs[np.add.outer(places, PAIR_OFFSETS)],
        )
        syllable_vectors, pair_vectors = (self.dropout(each.flatten(1)) for each in vectors)
        return torch.relu(self.from_syllables(syllable_vectors) + self.from_pairs(pair_vectors))

    def forward(
        self, syllables: Array, pairs: Array, places: Array, targets: Array
    ) -> torch.Tensor:
        hidden, wanted = self.hidden(syllables, pairs, places), tensor(targets[places])
        wanted = wanted if wanted.ndim == 1 else wanted.float()
        return functional.cross_entropy(self.output(hidden), wanted) + _SPARSITY * hidden.mean()

    def export(self) -> Window:
        """Each hidden unit's rows become bytes, and its scale moves into the output layer."""
        embeddings, labels = self.embeddings, self.output.out_features
        syllables = _rows(embeddings.syllable_vectors()[: embeddings.count], self.from_syllables)
        syllables += to_array(self.from_syllables.bias) / len(SYLLABLE_OFFSETS)
        tables = syllables, _rows(embeddings.pair_vectors, self.from_pairs)
        scales = np.max([np.abs(table).max(axis=(0, 1)) for table in tables], axis=0) / 127
        output = np.zeros((WIDTH + 1, label_columns(labels // PLACES)), np.float32)
        output[:-1, :labels] = to_array(self.output.weight).T * scales[:, None]
        output[-1, :labels] = to_array(self.output.bias)
        rows = [np.rint(table / scales).astype(np.int8).reshape(len(table), -1) for table in tables]
        return Window(embeddings.pairs.numbering, rows[0], rows[1], output)


def _rows(vectors: torch.Tensor, layer: nn.Linear) -> Array:
    """What each vector adds to the hidden layer from each offset."""
    by_offset = layer.weight.view(WIDTH, -1, vectors.shape[1])
    return to_array(torch.einsum("nv,hov->noh", vectors, by_offset))


def train_window(lessons: Lessons, taught: Sequence[Labelled], settings: Settings) -> Network:
    """`taught` is text with a stronger system's label probabilities."""
    gold, dev, syllabary, tag_count = lessons
    torch.manual_seed(settings.seed)
    sequences = [gold.plain.sequence] * 2 + [text.sequence for text in taught]  # gold counts twice
    pairs = Pairs.commonest(sequences, 3, _MOST_PAIRS)
    network = Network(Embeddings(syllabary, pairs, _WIDTH, _PAIR_WIDTH), tag_count)

    def batches(random: np.random.Generator) -> list[Batch]:
        found, size = [], loop.batch_size(_BATCH, len(gold.plain.sequence))
        for text in (gold(_SWAPPED, _INVENTED, random), *taught):
            inputs = network.embeddings.noisy(text.sequence, _NOISE, random)
            places = random.permutation(np.flatnonzero(text.sequence != EDGE))
            for some in np.array_split(places, len(places) // size + 1):
                found.append((*inputs, some, text.targets))
        return [found[at] for at in random.permutation(len(found))]

    def dev_cost(text: Labelled) -> float:
        inputs = text.sequence, pairs_of(pairs.numbering, text.sequence)
        return float(network(*inputs, np.flatnonzero(text.targets >= 0), text.targets))

    data = [array for text in (gold.plain, *taught) for array in text]
    loop.fit(Job("window", network, batches, dev, dev_cost, data), _SCHEDULE, settings)
    return network
