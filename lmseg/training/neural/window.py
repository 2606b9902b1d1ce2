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
from lmseg.training.neural.loop import Batch, Job, Schedule, batch_size, fit, tensor, to_array
from lmseg.training.neural.syllables import Embeddings, Labelled, Noise, Pairs, Recombiner
from lmseg.training.settings import Settings
from lmseg.training.words import Syllabary

_WIDTH, _PAIR_WIDTH = 96, 48
_DROPOUT = 0.2
_NOISE = Noise(syllables=0.02, identities=0.03, pairs=0.15, rare_pairs=1.0)
_SWAPPED, _INVENTED = 0.1, 0.3
_SPARSITY = 0.01  # the price of an active hidden unit: the scorer's time grows with their number
_SMOOTHING = 0.0
_BATCH = 2048
_MOST_PAIRS = 32_000
_SCHEDULE = Schedule(epochs=12, rate=8e-3, weight_decay=0.05)


class Network(nn.Module):
    """A row is a vector times a matrix for its offset, which generalises better than free rows."""

    def __init__(self, embeddings: Embeddings, tag_count: int) -> None:
        super().__init__()
        self.embeddings, self.dropout = embeddings, nn.Dropout(_DROPOUT)
        self.from_syllables = nn.Linear(len(SYLLABLE_OFFSETS) * _WIDTH, WIDTH)
        self.from_pairs = nn.Linear(len(PAIR_OFFSETS) * _PAIR_WIDTH, WIDTH, bias=False)
        self.output = nn.Linear(WIDTH, tag_count * PLACES)

    def hidden(self, syllables: Array, pairs: Array) -> torch.Tensor:
        syllable_vectors = functional.embedding(
            tensor(syllables), self.embeddings.syllable_vectors()
        )
        pair_vectors = functional.embedding(tensor(pairs), self.embeddings.pair_vectors)
        return torch.relu(
            self.from_syllables(self.dropout(syllable_vectors.flatten(1)))
            + self.from_pairs(self.dropout(pair_vectors.flatten(1)))
        )

    def forward(
        self, syllables: Array, pairs: Array, places: Array, targets: Array
    ) -> torch.Tensor:
        hidden, wanted = self.hidden(*windows(syllables, pairs, places)), tensor(targets[places])
        loss = functional.cross_entropy(
            self.output(hidden),
            wanted if wanted.ndim == 1 else wanted.float(),
            label_smoothing=_SMOOTHING,
        )
        return loss + _SPARSITY * hidden.mean()

    def export(self) -> Window:
        def rows(vectors: torch.Tensor, layer: nn.Linear) -> Array:
            return to_array(
                torch.einsum("nv,hov->noh", vectors, layer.weight.view(WIDTH, -1, vectors.shape[1]))
            )

        syllables = rows(
            self.embeddings.syllable_vectors()[: self.embeddings.count], self.from_syllables
        )
        syllables += to_array(self.from_syllables.bias) / len(SYLLABLE_OFFSETS)
        pairs = rows(self.embeddings.pair_vectors, self.from_pairs)
        scales = (
            np.maximum(np.abs(syllables).max(axis=(0, 1)), np.abs(pairs).max(axis=(0, 1))) / 127
        )
        output = np.zeros(
            (WIDTH + 1, label_columns(self.output.out_features // PLACES)), np.float32
        )
        output[:, : self.output.out_features] = np.vstack(
            [to_array(self.output.weight).T * scales[:, None], to_array(self.output.bias)]
        )
        syllable_rows, pair_rows = (
            np.rint(table / scales).astype(np.int8).reshape(len(table), -1)
            for table in (syllables, pairs)
        )
        return Window(self.embeddings.pairs.numbering, syllable_rows, pair_rows, output)


def windows(syllables: Array, pairs: Array, places: Array) -> tuple[Array, Array]:
    return syllables[places[:, None] + np.array(SYLLABLE_OFFSETS)], pairs[
        places[:, None] + np.array(PAIR_OFFSETS)
    ]


def train_window(
    gold: Recombiner,
    taught: Sequence[Labelled],
    dev: Labelled | None,
    syllabary: Syllabary,
    tag_count: int,
    settings: Settings,
) -> Network:
    """`taught` is text with a stronger system's label probabilities."""
    torch.manual_seed(settings.seed)
    plain = gold(0, 0, np.random.default_rng(0))
    pairs = Pairs.commonest(
        [plain.sequence, plain.sequence, *(text.sequence for text in taught)], 3, _MOST_PAIRS
    )
    network = Network(Embeddings(syllabary, pairs, _WIDTH, _PAIR_WIDTH), tag_count)

    def batches(random: np.random.Generator) -> list[Batch]:
        found, size = [], batch_size(_BATCH, len(plain.sequence))
        for text in (gold(_SWAPPED, _INVENTED, random), *taught):
            inputs = network.embeddings.noisy(text.sequence, _NOISE, random)
            places = random.permutation(np.flatnonzero(text.sequence != EDGE))
            found += [
                (*inputs, some, text.targets)
                for some in np.array_split(places, len(places) // size + 1)
            ]
        return [found[at] for at in random.permutation(len(found))]

    def dev_cost() -> float:
        assert dev is not None
        return float(
            network(
                dev.sequence,
                pairs_of(pairs.numbering, dev.sequence),
                np.flatnonzero(dev.targets >= 0),
                dev.targets,
            )
        )

    data = [plain.sequence, plain.targets, *(array for text in taught for array in text)]
    fit(
        Job("window", network, batches, None if dev is None else dev_cost, data),
        _SCHEDULE,
        settings,
    )
    return network
