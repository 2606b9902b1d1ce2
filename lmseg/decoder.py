"""One system's way from units to tokens: score labels, propose edges, search, rescore."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lmseg.compiled import FULL, Array, with_room
from lmseg.errors import NoPathError
from lmseg.labellers import Labeller, labeller_of
from lmseg.lattice import paths, propose
from lmseg.lattice.edges import EDGE, Weights, WordModel, trim
from lmseg.lattice.search import ARC, NODE, POSITION, Graph, search
from lmseg.model import Model
from lmseg.scorers.labels import PLACES, log_softmax
from lmseg.scorers.rnnlm import new_memories
from lmseg.scorers.vocabulary import Context, context_of
from lmseg.systems import SYSTEMS
from lmseg.text.prepared import Prepared
from lmseg.text.units import ALWAYS

BLOCK = 2048  # units decoded at a time, which bounds memory
_OVERLAP = 64  # units of context on both sides of a cut within a sentence
NO_LIMIT = 1e20


class Margins(NamedTuple):
    """How many nats behind the best a rival may be, at each stage, and still be followed."""

    labels: float = 5.0  # an edge, by its syllables' label scores
    unigrams: float = 7.0  # an edge, where there are no label scores
    beam: float = 7.0  # a path, during the search
    rescoring: float = 2.5  # a whole path, for the RNNLM to see it


WIDE = Margins(labels=10.0, unigrams=10.0, beam=12.0, rescoring=7.0)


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

    def __init__(self, model: Model, system: str, weights: Weights | None = None) -> None:
        self.system = SYSTEMS[system]
        self.weights = weights or model.systems[system]
        self.syllables = model.syllables
        # Until the RNNLM has its say, the n-gram model stands in for it.
        first_pass = self.weights._replace(ngram=self.weights.ngram + self.weights.rnnlm, rnnlm=0.0)
        self.words = WordModel(model.lexicon, model.spelling, first_pass)
        self.ngram = model.ngram(self.system.ngram)
        self.network = model.rnnlm if self.system.rnnlm else None
        self.labeller: Labeller | None = labeller_of(model, system)
        self.tag_count = len(model.tags)
        self.masks = propose.tag_masks(propose.plain_tag_sets(self.tag_count), self.tag_count)
        self.margins = (
            Margins(labels=8.0, rescoring=4.0) if self.system.labeller == "bilstm" else Margins()
        )

    @staticmethod
    def takes_whole(block: Block) -> bool:
        return len(block.units) <= BLOCK

    def block(self, prepared: Prepared, units: Array) -> Block:
        context = context_of(self.syllables, units)
        return Block(
            units, context, self.labeller(prepared, units, context) if self.labeller else None
        )

    def propose(self, block: Block, masks: Array, margins: Margins) -> Array:
        """Return the block's lattice. `masks` has a row for each tag set that its units name."""
        units, context, labels = block
        scores, flags = np.empty(len(units) + 1), np.empty(len(units) + 1, np.bool_)

        def attempt(room: int) -> Array | None:
            edges = np.empty(room, EDGE)
            if labels is None:
                count = propose.from_lexicon(
                    self.words, units, context, self.ngram.unigrams, masks, margins.unigrams,
                    scores, np.empty(self.tag_count), edges,
                )  # fmt: skip
            else:
                count = propose.from_labels(
                    self.words, units, context, labels, masks, margins.labels, scores, flags, edges
                )
            return None if count == FULL else edges[:count]

        edges = with_room(attempt, (len(units) + 32) * (16 if labels is None else 4))
        return trimmed(edges, units, margins.unigrams)

    def search(self, units: Array, edges: Array, beam: float, rescore: bool = False) -> Graph:
        network, weights = (self.network, self.weights) if rescore else (None, self.words.weights)
        positions = np.empty(len(units) + 1, POSITION)

        def attempt(room: int) -> Graph | None:
            graph = Graph(np.empty(room, NODE), np.empty(2 * room, ARC), edges)
            memories = None if network is None else new_memories(network, room + 1)
            count = search(graph, units, positions, weights, beam, self.ngram, network, memories)
            if not count:
                raise NoPathError(
                    "the lattice has no complete path: no sequence of its edges covers the text"
                )
            return None if count == FULL else Graph(graph.nodes[:count], graph.arcs, edges)

        return with_room(attempt, 3 * len(edges) + 16)

    def final_graph(self, units: Array, edges: Array, margins: Margins) -> Graph:
        """Search, and then let the RNNLM, if the system has one, rescore the close rivals."""
        graph = self.search(units, edges, margins.beam)
        if self.network is None:
            return graph
        paths.set_regrets(graph)
        return self.search(
            units, trimmed(edges, units, margins.rescoring), margins.rescoring + 1, rescore=True
        )

    def best(self, block: Block, masks: Array) -> Array:
        graph = self.final_graph(
            block.units, self.propose(block, masks, self.margins), self.margins
        )
        tokens = np.empty(len(block.units), paths.TOKEN)
        return tokens[paths.best_path(graph, tokens) :]

    def confidences(self, units: Array, edges: Array, tokens: Array) -> Array:
        """Return the marginal probability of each token among the paths of a wide lattice."""
        graph = self.final_graph(units, trimmed(edges.copy(), units), WIDE)
        found = self.edge_numbers(graph.edges, tokens)
        return np.where(found < 0, 0, paths.marginals(graph)[found])

    def edge_numbers(self, edges: Array, tokens: Array) -> Array:
        """Find each token among the edges, or give -1."""

        def keys(starts: Array, ends: Array, tags: Array) -> Array:
            return (ends.astype(np.int64) << 42) + (starts.astype(np.int64) << 16) + tags

        known, wanted = (
            keys(edges["start"], edges["end"], edges["tag"]),
            keys(tokens["first"], tokens["stop"], tokens["tag"]),
        )
        order = np.argsort(known)
        found = order[np.searchsorted(known, wanted, sorter=order).clip(max=len(known) - 1)]
        return np.where(known[found] == wanted, found, -1)

    def decode(self, prepared: Prepared, masks: Array, confidence: bool = False) -> Array:
        """Return the best tokens of a whole text."""

        def decode_block(units: Array) -> Array:
            block = self.block(prepared, units)
            tokens = self.best(block, masks)
            if confidence:
                tokens["confidence"] = self.confidences(
                    units, self.propose(block, masks, WIDE), tokens
                )
            return tokens

        return in_blocks(prepared.units, decode_block)


def trimmed(edges: Array, units: Array, margin: float = NO_LIMIT) -> Array:
    return edges[trim(edges, units, margin, np.empty(len(units) + 1, np.bool_)) :]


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
