"""One system of a model, put together and applied to blocks of units."""

from typing import NamedTuple

import numpy as np

from lmseg.blocks import in_blocks
from lmseg.compiled import Array
from lmseg.compiled.packing import pack
from lmseg.labellers import labeller_of
from lmseg.lattice import paths, stages
from lmseg.lattice.edges import Weights, WordModel
from lmseg.lattice.search import Graph, search
from lmseg.lattice.stages import Parts
from lmseg.lattice.tag_sets import model_masks
from lmseg.model import Model
from lmseg.scorers.labels import PLACES, log_softmax
from lmseg.scorers.vocabulary import Context, context_of
from lmseg.systems import SYSTEMS, WIDE, Margins
from lmseg.text.prepared import Prepared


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
    """Immutable, so that threads can share it."""

    def __init__(
        self, model: Model, system: str, weights: Weights | None = None, masks: Array | None = None
    ) -> None:
        """`masks` has a row for each of the `tag_sets`, if a user dictionary adds any."""
        self.system, self.tags = SYSTEMS[system], tuple(model.tags)
        self.weights = weights = weights or model.systems[system]
        self.labeller = labeller_of(model, system)
        self.network = model.rnnlm if self.system.rnnlm else None
        ngram = model.trigram if self.system.ngram == "trigram" else model.kn
        # Until the RNNLM has its say, the n-gram model stands in for it.
        first_pass = weights._replace(ngram=weights.ngram + weights.rnnlm, rnnlm=0.0)
        words = WordModel(model.lexicon, model.spelling, ngram.unigrams, first_pass)
        masks = model_masks(model.spelling.kind_tags) if masks is None else masks
        self.parts = Parts(model.syllables, words, masks, ngram, weights, self.system.margins)
        by_window = self.system.labeller == "window"
        self._packed = pack((self.parts, model.window, self.network)) if by_window else None

    def block(self, prepared: Prepared, units: Array) -> Block:
        context = context_of(self.parts.syllables, units)
        labels = self.labeller(prepared, units, context) if self.labeller else None
        return Block(units, context, labels)

    def propose(self, block: Block, margins: Margins) -> Array:
        units, context, labels = block
        if labels is None:
            return stages.lattice_by_lexicon(self.parts, units, context, margins)
        return stages.lattice_by_labels(self.parts, units, context, labels, margins)

    def first_graph(self, units: Array, edges: Array, beam: float) -> Graph:
        return stages.first_graph(self.parts, units, edges, beam)

    def best(self, block: Block) -> Array:
        edges = self.propose(block, self.parts.margins)
        return stages.best(self.parts, self.network, block.units, edges)

    def confidences(self, units: Array, edges: Array, tokens: Array, margins: Margins) -> Array:
        """Return the marginal probability of each token among the paths of a wide lattice."""
        graph = self.first_graph(units, edges.copy(), margins.beam)
        if self.network is not None:
            rivals = stages.close_rivals(graph, units, margins.rescoring)
            graph = search(
                units, rivals, self.weights, margins.beam, self.parts.ngram, self.network
            )
        found = paths.edge_numbers(graph.edges, tokens)
        return np.where(found < 0, 0, paths.marginals(graph)[found])

    def decode(self, prepared: Prepared, confidence: bool = False) -> Array:
        """Return the best tokens of a whole text."""

        def decode_block(units: Array) -> Array:
            if self._packed is not None and not confidence:
                return stages.best_by_window(self._packed, units)
            block = self.block(prepared, units)
            tokens = self.best(block)
            if confidence:
                edges = self.propose(block, WIDE)
                tokens["confidence"] = self.confidences(units, edges, tokens, WIDE)
            return tokens

        return in_blocks(prepared.units, decode_block)
