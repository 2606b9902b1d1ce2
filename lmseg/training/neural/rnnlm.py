"""Train the class-factored RNNLM."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lmseg.compiled import Array
from lmseg.compiled.lanes import WIDTH, padded
from lmseg.scorers.ngram import SENTENCE_END, SENTENCE_START
from lmseg.scorers.rnnlm import SHUT_OFF, Rnnlm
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
from lmseg.training.settings import Settings

_HIDDEN = 128
_DROPOUT = 0.25
_BATCH = 1024
_LONGEST = 200  # tokens of a sentence that are trained on as one
_SCHEDULE = Schedule(epochs=16, rate=8e-3, weight_decay=0.1)


def frequency_classes(counts: Array, tags: Array) -> Array:
    """Bin each tag's tokens by frequency, so that classes hold like sums of sqrt(count).

    With one tag to a class, the class layer learns syntax and not merely frequency.
    """
    order = np.lexsort((-counts, tags))
    mass = np.cumsum(np.sqrt(counts[order] + 1))
    bins = (mass / mass[-1] * max(WIDTH - len(set(tags.tolist())), WIDTH // 2) - 1e-9).astype(
        np.int64
    )
    opens = (np.diff(bins, prepend=bins[0]) > 0) | (
        np.diff(tags[order], prepend=tags[order[0]]) > 0
    )
    return np.cumsum(opens)[np.argsort(order)]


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
        self.rnn = nn.RNN(_HIDDEN, _HIDDEN, batch_first=True)
        self.class_layer = nn.Linear(_HIDDEN, len(self.sizes))
        self.dropout = nn.Dropout(_DROPOUT)

    def extra_repr(self) -> str:
        return f"{self.cell}, {len(self.classes)} tokens"

    def vectors(self) -> torch.Tensor:
        return self.own + functional.embedding_bag(self.parts, self.shared, mode="sum")

    def _states(self, inputs: torch.Tensor) -> torch.Tensor:
        if self.cell == "tanh":
            return self.rnn(inputs)[0]
        states = [inputs.new_zeros(len(inputs), _HIDDEN)]
        for step in functional.linear(inputs, self.rnn.weight_ih_l0, self.rnn.bias_ih_l0).unbind(1):
            states.append(
                torch.sigmoid(
                    step + functional.linear(states[-1], self.rnn.weight_hh_l0, self.rnn.bias_hh_l0)
                )
            )
        return torch.stack(states[1:], 1)

    def forward(self, history: Array, targets: Array) -> torch.Tensor:
        """Return the mean of -log P(target). Only the target's own class is ever expanded."""
        vectors = self.vectors()
        states = self._states(
            self.dropout(functional.embedding(tensor(self.rows[history]), vectors))
        )
        places = np.flatnonzero(targets >= 0)
        places = places[np.argsort(self.classes[targets.flat[places]], kind="stable")]
        classes, ranks = (
            self.classes[targets.flat[places]],
            tensor(self.ranks[targets.flat[places]]),
        )
        states = self.dropout(states.flatten(0, 1)[tensor(places)])
        loss = functional.cross_entropy(self.class_layer(states), tensor(classes), reduction="sum")
        counts = np.bincount(classes, minlength=len(self.sizes)).tolist()
        for state, rank, words, biases in zip(
            states.split(counts),
            ranks.split(counts),
            vectors.split(self.sizes),
            self.biases.split(self.sizes),
            strict=True,
        ):
            loss = loss + functional.cross_entropy(
                functional.linear(state, words, biases), rank, reduction="sum"
            )
        return loss / len(places)

    def export(self) -> Rnnlm:
        vectors, rnn = self.vectors(), self.rnn
        layers = [
            (self.class_layer.weight, self.class_layer.bias),
            *zip(vectors.split(self.sizes), self.biases.split(self.sizes), strict=True),
        ]
        blocks = [_blocks(weights, biases) for weights, biases in layers]
        return Rnnlm(
            inputs=to_array(functional.linear(vectors, rnn.weight_ih_l0))[self.rows].astype(
                np.float16
            ),
            recurrent=_blocks(rnn.weight_hh_l0, rnn.bias_ih_l0 + rnn.bias_hh_l0),
            outputs=np.concatenate(blocks).astype(np.float16),
            first_blocks=np.cumsum(
                [0, *(len(block) // (_HIDDEN + 1) for block in blocks)], dtype=np.int32
            ),
            classes=self.classes.astype(np.int32),
            ranks=self.ranks.astype(np.int32),
            sigmoid=self.cell == "sigmoid",
        )


def _blocks(weights: torch.Tensor, biases: torch.Tensor) -> Array:
    layer = np.zeros((padded(len(weights)), _HIDDEN + 1), np.float32)
    layer[:, -1] = SHUT_OFF
    layer[: len(weights)] = to_array(torch.cat([weights, biases[:, None]], 1))
    return np.ascontiguousarray(layer.reshape(-1, WIDTH, _HIDDEN + 1).transpose(0, 2, 1)).reshape(
        -1, WIDTH
    )


def batches_of(tokens: Array, random: np.random.Generator) -> list[Batch]:
    history = np.roll(np.where(tokens == SENTENCE_END, SENTENCE_START, tokens), 1)
    ends = np.flatnonzero(tokens == SENTENCE_END) + 1
    starts = np.append(0, ends[:-1])
    cuts = np.array(
        [
            cut
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
            for cut in range(start, end, _LONGEST)
        ]
    )
    matrices = sentence_batches(cuts, np.append(cuts[1:], len(tokens)), _BATCH, random)
    return [(history[places], np.where(places >= 0, tokens[places], -1)) for places in matrices]


def train_rnnlm(
    tokens: Array, dev_tokens: Array | None, parts: Array, settings: Settings
) -> Network:
    """`parts` has a row of numbers for each token, of which the first stands for its tag."""
    torch.manual_seed(settings.seed)
    network = Network(
        parts,
        frequency_classes(np.bincount(tokens, minlength=len(parts)), parts[:, 0]),
        settings.cell,
    )
    dev = [] if dev_tokens is None else batches_of(dev_tokens, np.random.default_rng(0))

    def dev_cost() -> float:
        return mean_of(
            (network(*batch) * (count := int((batch[1] >= 0).sum())), count) for batch in dev
        )

    fit(
        Job(
            "rnnlm",
            network,
            lambda random: batches_of(tokens, random),
            dev_cost if dev else None,
            [tokens, parts],
        ),
        _SCHEDULE,
        settings,
    )
    return network
