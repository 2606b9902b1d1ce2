"""Train the class-factored RNNLM."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lmseg.compiled import Array
from lmseg.compiled.lanes import WIDTH, padded
from lmseg.scorers.ngram import SENTENCE_END, SENTENCE_START
from lmseg.scorers.rnnlm import SHUT_OFF, Rnnlm
from lmseg.training.neural import loop
from lmseg.training.neural.loop import Batch, Job, Schedule, tensor, to_array
from lmseg.training.settings import Settings

_HIDDEN = 128
_DROPOUT = 0.25
_BATCH = 1024
_SCHEDULE = Schedule(epochs=12, rate=8e-3, weight_decay=0.1)


def frequency_classes(counts: Array, tags: Array) -> Array:
    """Bin each tag's tokens by frequency, so that classes hold like sums of sqrt(count).

    With one tag to a class, the class layer learns syntax and not merely frequency.
    """
    order = np.lexsort((-counts, tags))
    mass = np.cumsum(np.sqrt(counts[order] + 1))
    count = max(WIDTH - len(np.unique(tags)), WIDTH // 2)  # so that the classes fill one block
    bins = np.ceil(mass / mass[-1] * count)
    opens = (np.diff(bins) != 0) | (np.diff(tags[order]) != 0)
    return np.append(0, np.cumsum(opens))[np.argsort(order)]


class Network(nn.Module):
    """A token's vector, for input and output alike, is its own plus those of its parts."""

    def __init__(self, parts: Array, classes: Array, cell: str) -> None:
        super().__init__()
        self.cell, self.classes, self.sizes = cell, classes, np.bincount(classes).tolist()
        members = np.argsort(classes, kind="stable")
        self.rows = np.argsort(members)  # by token: tables are kept in order of class
        self.ranks = self.rows - (np.cumsum(self.sizes) - self.sizes)[classes]
        self.parts = tensor(parts[members])
        self.own = nn.Parameter(torch.randn(len(classes), _HIDDEN) * 0.05)
        self.shared = nn.Parameter(torch.randn(parts.max() + 1, _HIDDEN) * 0.05)
        self.biases = nn.Parameter(torch.zeros(len(classes)))
        self.rnn: Any = nn.RNN(_HIDDEN, _HIDDEN, batch_first=True)
        self.class_layer = nn.Linear(_HIDDEN, len(self.sizes))
        self.dropout = nn.Dropout(_DROPOUT)

    def extra_repr(self) -> str:
        return f"{self.cell}, {len(self.classes)} tokens"

    def vectors(self) -> torch.Tensor:
        return self.own + functional.embedding_bag(self.parts, self.shared, mode="sum")

    def _states(self, inputs: torch.Tensor) -> torch.Tensor:
        rnn = self.rnn
        if self.cell == "tanh":
            return rnn(inputs)[0]
        states = [inputs.new_zeros(len(inputs), _HIDDEN)]
        for step in functional.linear(inputs, rnn.weight_ih_l0, rnn.bias_ih_l0).unbind(1):
            recalled = functional.linear(states[-1], rnn.weight_hh_l0, rnn.bias_hh_l0)
            states.append(torch.sigmoid(step + recalled))
        return torch.stack(states[1:], 1)

    def _word_layers(self, vectors: torch.Tensor) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """The weights and biases of each class's own output layer."""
        return list(zip(vectors.split(self.sizes), self.biases.split(self.sizes), strict=True))

    def forward(self, history: Array, targets: Array) -> torch.Tensor:
        """Return the mean of -log P(target). Only the target's own class is ever expanded."""
        vectors = self.vectors()
        inputs = self.dropout(functional.embedding(tensor(self.rows[history]), vectors))
        places = np.flatnonzero(targets >= 0)
        places = places[np.argsort(self.classes[targets.flat[places]], kind="stable")]
        classes, ranks = self.classes[targets.flat[places]], self.ranks[targets.flat[places]]
        states = self.dropout(self._states(inputs).flatten(0, 1)[tensor(places)])
        loss = _total_loss(self.class_layer(states), tensor(classes))
        counts = np.bincount(classes, minlength=len(self.sizes)).tolist()
        by_class = states.split(counts), tensor(ranks).split(counts), self._word_layers(vectors)
        for state, rank, layer in zip(*by_class, strict=True):
            loss = loss + _total_loss(functional.linear(state, *layer), rank)
        return loss / len(places)

    def export(self) -> Rnnlm:
        vectors, rnn = self.vectors(), self.rnn
        layers = [(self.class_layer.weight, self.class_layer.bias), *self._word_layers(vectors)]
        blocks = [_blocks(*layer) for layer in layers]
        inputs = to_array(functional.linear(vectors, rnn.weight_ih_l0))[self.rows]
        return Rnnlm(
            inputs=inputs.astype(np.float16),
            recurrent=_blocks(rnn.weight_hh_l0, rnn.bias_ih_l0 + rnn.bias_hh_l0),
            outputs=np.concatenate(blocks).astype(np.float16),
            first_blocks=np.cumsum([0, *map(len, blocks)], dtype=np.int32) // (_HIDDEN + 1),
            classes=self.classes.astype(np.int32),
            ranks=self.ranks.astype(np.int32),
            sigmoid=self.cell == "sigmoid",
        )


def _total_loss(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return functional.cross_entropy(scores, targets, reduction="sum")


def _blocks(weights: Any, biases: Any) -> Array:
    layer = np.zeros((padded(len(weights)), _HIDDEN + 1), np.float32)
    layer[:, -1] = SHUT_OFF
    layer[: len(weights)] = to_array(torch.cat([weights, biases[:, None]], 1))
    return np.vstack([block.T for block in layer.reshape(-1, WIDTH, _HIDDEN + 1)]).copy(order="C")


def batches_of(tokens: Array, random: np.random.Generator) -> list[Batch]:
    history = np.roll(np.where(tokens == SENTENCE_END, SENTENCE_START, tokens), 1)
    ends = np.flatnonzero(tokens == SENTENCE_END) + 1
    matrices = loop.sentence_batches(np.append(0, ends[:-1]), ends, _BATCH, random)
    return [(history[places], np.where(places >= 0, tokens[places], -1)) for places in matrices]


def train_rnnlm(tokens: Array, dev: Array | None, parts: Array, settings: Settings) -> Network:
    """`parts` has a row of numbers for each token, of which the first stands for its tag."""
    torch.manual_seed(settings.seed)
    classes = frequency_classes(np.bincount(tokens, minlength=len(parts)), parts[:, 0])
    network = Network(parts, classes, settings.cell)

    def dev_cost(text: Array) -> float:
        batches = batches_of(text, loop.fixed_order())
        return sum(float(network(*batch)) * int((batch[1] >= 0).sum()) for batch in batches) / len(
            text
        )

    job = Job("rnnlm", network, partial(batches_of, tokens), dev, dev_cost, [tokens, parts])
    loop.fit(job, _SCHEDULE, settings)
    return network
