"""Train a BiLSTM to label syllables."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lmseg.compiled import Array
from lmseg.model import Quantised
from lmseg.scorers.bilstm import Bilstm
from lmseg.scorers.labels import PLACES, label_columns
from lmseg.scorers.vocabulary import pairs_of, sentences_in
from lmseg.training.neural import loop
from lmseg.training.neural.embeddings import Embeddings, Noise, Pairs
from lmseg.training.neural.lessons import NO_LABEL, Labelled, Lessons
from lmseg.training.neural.loop import Batch, Job, Schedule, tensor, to_array
from lmseg.training.settings import Settings

_HIDDEN, _WIDTH, _PAIR_WIDTH = 192, 128, 32
_DROPOUT = 0.35
_NOISE = Noise(syllables=0.04, identities=0.05, pairs=0.25, rare_pairs=1.0)
_SWAPPED, _INVENTED = 0.1, 0.3
_SMOOTHING = 0.02
_BATCH = 1500
_MOST_PAIRS = 30_000
_SCHEDULE = Schedule(epochs=24, rate=4e-3, weight_decay=0.1)


class Network(nn.Module):
    def __init__(self, embeddings: Embeddings, tag_count: int) -> None:
        super().__init__()
        self.embeddings, self.dropout = embeddings, nn.Dropout(_DROPOUT)
        self.layers = nn.ModuleList(
            nn.LSTM(width, _HIDDEN, batch_first=True, bidirectional=True)
            for width in (_WIDTH + 2 * _PAIR_WIDTH, 2 * _HIDDEN)
        )
        self.output = nn.Linear(2 * _HIDDEN, tag_count * PLACES)

    def scores(self, syllables: Array, pairs: Array) -> torch.Tensor:
        """`pairs` has the pair before and the pair after each syllable."""
        syllable_vectors, pair_vectors = self.embeddings(syllables, pairs)
        values = torch.cat([syllable_vectors, pair_vectors.flatten(2)], 2)
        for layer in self.layers:
            values = layer(self.dropout(values))[0]
        return self.output(self.dropout(values))

    def forward(self, syllables: Array, pairs: Array, labels: Array) -> torch.Tensor:
        scores = self.scores(syllables, pairs).flatten(0, 1)
        return functional.cross_entropy(
            scores, tensor(labels).flatten(), label_smoothing=_SMOOTHING
        )

    def errors(self, syllables: Array, pairs: Array, labels: Array) -> int:
        guesses = to_array(self.scores(syllables, pairs).argmax(2))
        return int(((guesses != labels) & (labels != NO_LABEL)).sum())


def _batches(
    text: Labelled, syllables: Array, pairs: Array, random: np.random.Generator
) -> list[Batch]:
    """Each row is a sentence with an EDGE on either side, padded with place 0, also an EDGE."""
    starts, ends = sentences_in(text.sequence).T
    matrices = loop.sentence_batches(starts - 1, ends + 1, _BATCH, random)
    return [
        (syllables[places], np.stack([pairs[places], pairs[places + 1]], 2), text.targets[places])
        for places in (matrix.clip(0) for matrix in matrices)
    ]


def train_bilstm(name: str, lessons: Lessons, settings: Settings) -> Network:
    gold, dev, syllabary, tag_count = lessons
    torch.manual_seed(settings.seed)
    pairs = Pairs.commonest([gold.plain.sequence], 2, _MOST_PAIRS)
    network = Network(Embeddings(syllabary, pairs, _WIDTH, _PAIR_WIDTH), tag_count)

    def batches(random: np.random.Generator) -> list[Batch]:
        text = gold(_SWAPPED, _INVENTED, random)
        return _batches(text, *network.embeddings.noisy(text.sequence, _NOISE, random), random)

    def dev_cost(text: Labelled) -> float:
        inputs = text.sequence, pairs_of(pairs.numbering, text.sequence)
        errors = (network.errors(*batch) for batch in _batches(text, *inputs, loop.fixed_order()))
        return sum(errors) / float((text.targets != NO_LABEL).sum())

    data = [gold.syllables, gold.corpus.labels]
    loop.fit(Job(name, network, batches, dev, dev_cost, data), _SCHEDULE, settings)
    return network


def _both_ways(layer: Any, name: str) -> torch.Tensor:
    return torch.stack([getattr(layer, f"{name}_l0{way}") for way in ("", "_reverse")])


def _arrays(network: Network) -> dict[str, torch.Tensor]:
    embeddings, layers, labels = network.embeddings, network.layers, network.output.out_features
    padding = (0, label_columns(labels // PLACES) - labels)
    biases = [_both_ways(layer, "bias_ih") + _both_ways(layer, "bias_hh") for layer in layers]
    return {
        "syllable_rows": embeddings.syllable_vectors()[: embeddings.count],
        "pair_rows": embeddings.pair_vectors,
        "first_inputs": _both_ways(layers[0], "weight_ih").mT,
        "second_inputs": _both_ways(layers[1], "weight_ih").mT,
        "recurrent": torch.stack([_both_ways(layer, "weight_hh").mT for layer in layers]),
        "biases": torch.stack(biases),
        "output": functional.pad(network.output.weight.T, padding),
        "output_biases": functional.pad(network.output.bias, padding),
    }


def export(networks: list[Network]) -> Bilstm:
    """The large arrays are quantised."""
    each = list(map(_arrays, networks))
    fields: dict[str, Any] = {}
    for name in each[0]:
        stacked = np.array([to_array(arrays[name]) for arrays in each])
        fields[name] = stacked if "biases" in name or name == "output" else Quantised.of(stacked)
    return Bilstm(pairs=networks[0].embeddings.pairs.numbering, **fields)
