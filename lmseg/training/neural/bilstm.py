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
from lmseg.scorers.vocabulary import EDGE, pairs_of
from lmseg.training.neural.loop import (
    Batch,
    Job,
    Schedule,
    fit,
    mean_of,
    sentence_batches,
    tensor,
    to_array,
)
from lmseg.training.neural.syllables import NO_LABEL, Embeddings, Labelled, Noise, Pairs, Recombiner
from lmseg.training.settings import Settings
from lmseg.training.words import Syllabary

_HIDDEN, _WIDTH, _PAIR_WIDTH = 192, 128, 32
_DROPOUT = 0.35
_NOISE = Noise(syllables=0.04, identities=0.05, pairs=0.25, rare_pairs=1.0)
_SWAPPED, _INVENTED = 0.1, 0.3
_SMOOTHING = 0.02
_BATCH = 1500
_RAW_SHARE = 0.0
_LONGEST = 200  # syllables of a sentence that are trained on as one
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
        pair_vectors = functional.embedding(tensor(pairs), self.embeddings.pair_vectors).flatten(2)
        values = torch.cat(
            [
                functional.embedding(tensor(syllables), self.embeddings.syllable_vectors()),
                pair_vectors,
            ],
            2,
        )
        for layer in self.layers:
            values = layer(self.dropout(values))[0]
        return self.output(self.dropout(values))

    def forward(self, syllables: Array, pairs: Array, targets: Array) -> torch.Tensor:
        scores, wanted = self.scores(syllables, pairs).flatten(0, 1), tensor(targets).flatten(0, 1)
        return functional.cross_entropy(
            scores,
            wanted if wanted.ndim == 1 else wanted.float(),
            label_smoothing=_SMOOTHING * (wanted.ndim == 1),
        )


def batches_of(
    text: Labelled, syllables: Array, pairs: Array, random: np.random.Generator, share: float = 1
) -> list[Batch]:
    """Each row is a sentence with an EDGE on either side, padded with place 0, also an EDGE."""
    bounds = np.flatnonzero(np.diff((text.sequence != EDGE).astype(np.int8))).reshape(
        -1, 2
    ) + np.array([0, 2])
    spans = np.array(
        [
            (cut, min(cut + _LONGEST, end))
            for start, end in bounds.tolist()
            for cut in range(start, end - 1, _LONGEST)
        ]
    )
    if share < 1:
        spans = spans[random.random(len(spans)) < share]
    matrices = (
        places.clip(0) for places in sentence_batches(spans[:, 0], spans[:, 1], _BATCH, random)
    )
    return [
        (syllables[places], np.stack([pairs[places], pairs[places + 1]], 2), text.targets[places])
        for places in matrices
    ]


def train_bilstm(
    name: str,
    gold: Recombiner,
    dev: Labelled | None,
    syllabary: Syllabary,
    pairs: Pairs,
    tag_count: int,
    settings: Settings,
    raw: Labelled | None = None,
) -> Network:
    torch.manual_seed(settings.seed)
    network = Network(Embeddings(syllabary, pairs, _WIDTH, _PAIR_WIDTH), tag_count)

    def batches(random: np.random.Generator) -> list[Batch]:
        text = gold(_SWAPPED, _INVENTED, random)
        found = batches_of(text, *network.embeddings.noisy(text.sequence, _NOISE, random), random)
        if raw is not None and _RAW_SHARE:
            found += batches_of(
                raw,
                *network.embeddings.noisy(raw.sequence, _NOISE, random),
                random,
                _RAW_SHARE * len(text.sequence) / len(raw.sequence),
            )
        return [found[at] for at in random.permutation(len(found))]

    dev_batches = (
        []
        if dev is None
        else batches_of(
            dev, dev.sequence, pairs_of(pairs.numbering, dev.sequence), np.random.default_rng(0)
        )
    )

    def dev_errors() -> float:
        return mean_of(
            (
                (
                    (network.scores(syllables, pair_rows).argmax(2) != tensor(labels))
                    & tensor(labels != NO_LABEL)
                ).sum(),
                int((labels != NO_LABEL).sum()),
            )
            for syllables, pair_rows, labels in dev_batches
        )

    fit(
        Job(
            name,
            network,
            batches,
            dev_errors if dev_batches else None,
            [gold.syllables, gold.corpus.labels],
        ),
        _SCHEDULE,
        settings,
    )
    return network


def export(networks: list[Network]) -> Bilstm:
    def each(weights_of: Any) -> Array:
        return np.array([to_array(weights_of(network)) for network in networks])

    def both_ways(layer: nn.Module, name: str) -> torch.Tensor:
        return torch.stack([getattr(layer, f"{name}_l0{way}") for way in ("", "_reverse")])

    labels = networks[0].output.out_features
    padding = (0, label_columns(labels // PLACES) - labels)
    quantised: Any = Quantised.of
    return Bilstm(
        pairs=networks[0].embeddings.pairs.numbering,
        syllable_rows=quantised(
            each(lambda net: net.embeddings.syllable_vectors()[: net.embeddings.count])
        ),
        pair_rows=quantised(each(lambda net: net.embeddings.pair_vectors)),
        first_inputs=quantised(each(lambda net: both_ways(net.layers[0], "weight_ih").mT)),
        second_inputs=quantised(each(lambda net: both_ways(net.layers[1], "weight_ih").mT)),
        recurrent=quantised(
            each(
                lambda net: torch.stack([both_ways(layer, "weight_hh").mT for layer in net.layers])
            )
        ),
        biases=each(
            lambda net: torch.stack(
                [both_ways(layer, "bias_ih") + both_ways(layer, "bias_hh") for layer in net.layers]
            )
        ),
        output=each(lambda net: functional.pad(net.output.weight.T, padding)),
        output_biases=each(lambda net: functional.pad(net.output.bias, padding)),
    )
