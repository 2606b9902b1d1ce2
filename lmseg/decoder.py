"""One system's way from units to tokens: score labels, propose edges, search, rescore."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array
from lmseg.labellers import labeller_of
from lmseg.lattice import paths
from lmseg.lattice.edges import Weights, WordModel, describe_all
from lmseg.lattice.from_labels import from_labels
from lmseg.lattice.from_lexicon import from_lexicon
from lmseg.lattice.pruning import roughly_pruned, trimmed, without_long_contests
from lmseg.lattice.search import Graph, search
from lmseg.lattice.tag_sets import model_masks
from lmseg.model import Model
from lmseg.scorers.labels import PLACES, log_softmax
from lmseg.scorers.vocabulary import Context, context_of
from lmseg.systems import SYSTEMS, WIDE, Margins
from lmseg.text.prepared import Prepared
from lmseg.text.units import ALWAYS

BLOCK = 2048  # units decoded at a time, which bounds memory
_OVERLAP = 64  # units of context on both sides of a cut within a sentence


class Block(NamedTuple):
    """Some units, and what the scorers make of them."""

    units: Array
    context: Context
    labels: Array | None

    def with_log_probs(self, tag_count: int) -> "Block":
        """Normalise the label scores. That alters no ranking, so only reported scores need it."""
        if self.labels is None:
            return self
        labels = self.labels.copy()
        labels[:, : tag_count * PLACES] = log_softmax(labels[:, : tag_count * PLACES])
        return self._replace(labels=labels)


class Decoder:
    """Immutable, so that threads can share it. `masks` has a row for each set in `tag_sets`."""

    def __init__(self, model: Model, system: str, weights: Weights | None = None) -> None:
        self.system, self.tags = SYSTEMS[system], tuple(model.tags)
        self.weights, self.margins = weights or model.systems[system], self.system.margins
        self.syllables, self.labeller = model.syllables, labeller_of(model, system)
        self.ngram = model.trigram if self.system.ngram == "trigram" else model.kn
        self.network = model.rnnlm if self.system.rnnlm else None
        # Until the RNNLM has its say, the n-gram model stands in for it.
        first_pass = self.weights._replace(ngram=self.weights.ngram + self.weights.rnnlm, rnnlm=0.0)
        self.words = WordModel(model.lexicon, model.spelling, self.ngram.unigrams, first_pass)
        self.masks = model_masks(model.spelling.kind_tags)

    def block(self, prepared: Prepared, units: Array) -> Block:
        context = context_of(self.syllables, units)
        labels = self.labeller(prepared, units, context) if self.labeller else None
        return Block(units, context, labels)

    def propose(self, block: Block, margins: Margins) -> Array:
        """Return the block's lattice."""
        units, context, labels = block
        if labels is None:
            edges = from_lexicon(self.words, units, context, self.masks, margins.unigrams)
        else:
            edges = from_labels(self.words.lexicon, units, labels, self.masks, margins.labels)
            describe_all(self.words, units, context, labels, edges)
        return roughly_pruned(self.words, edges, units, margins.unigrams)

    def first_graph(self, units: Array, edges: Array, beam: float) -> Graph:
        return search(units, edges, self.words.weights, beam, self.ngram)

    def _close_rivals(self, graph: Graph, units: Array, margin: float) -> Array:
        paths.set_regrets(graph)
        return trimmed(graph.edges, units, margin)

    def _rescore(self, units: Array, edges: Array, beam: float) -> Graph:
        return search(units, edges, self.weights, beam, self.ngram, self.network)

    def best(self, block: Block) -> Array:
        units, margins = block.units, self.margins
        graph = self.first_graph(units, self.propose(block, margins), margins.beam)
        if self.network is not None:
            rivals = self._close_rivals(graph, units, margins.rescoring)
            graph = self._rescore(units, without_long_contests(rivals, units), margins.beam)
        return paths.best_path(graph)

    def confidences(self, units: Array, edges: Array, tokens: Array) -> Array:
        """Return the marginal probability of each token among the paths of a wide lattice."""
        graph = self.first_graph(units, edges.copy(), WIDE.beam)
        if self.network is not None:
            graph = self._rescore(
                units, self._close_rivals(graph, units, WIDE.rescoring), WIDE.beam
            )
        found = paths.edge_numbers(graph.edges, tokens)
        return np.where(found < 0, 0, paths.marginals(graph)[found])

    def decode(self, prepared: Prepared, confidence: bool = False) -> Array:
        """Return the best tokens of a whole text."""

        def decode_block(units: Array) -> Array:
            block = self.block(prepared, units)
            tokens = self.best(block)
            if confidence:
                tokens["confidence"] = self.confidences(units, self.propose(block, WIDE), tokens)
            return tokens

        return in_blocks(prepared.units, decode_block)


def in_blocks(units: Array, decode_block: Callable[[Array], Array]) -> Array:
    """Decode whole sentences a block at a time, and longer ones in blocks that overlap."""
    if 0 < len(units) <= BLOCK:
        return decode_block(units)
    tokens = np.empty(len(units), paths.TOKEN)
    start, done, count = 0, 0, 0
    while done < len(units):
        end = min(start + BLOCK, len(units))
        openings = np.flatnonzero(units["opens_sentence"][done + 1 : end + 1])
        whole = end == len(units) or len(openings) > 0
        if whole and end < len(units):
            end = done + 1 + openings[-1]
        block = units[start:end]
        if start < done:
            block = block.copy()
            block["boundary"][done - start] = ALWAYS
        found = decode_block(block)
        found["first"] += start
        found["stop"] += start
        found = found[np.searchsorted(found["first"], done) :]
        if not whole:
            found = found[: max(1, np.searchsorted(found["stop"], end - _OVERLAP))]
        tokens[count : count + len(found)] = found
        count, done = count + len(found), int(found["stop"][-1])
        lead_in = found["first"][found["first"] >= done - _OVERLAP]
        start = done if whole or not len(lead_in) else int(lead_in[0])
    return tokens[:count]
