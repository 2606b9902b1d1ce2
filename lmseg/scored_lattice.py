"""One text's whole lattice under one system, and its best paths with each scorer's share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmseg.blocks import BLOCK
from lmseg.compiled import Array
from lmseg.constraints import tag_number, unit_spans
from lmseg.decoder import Block, Decoder
from lmseg.errors import LmsegError
from lmseg.lattice.edges import EDGE, describe_all
from lmseg.lattice.paths import TOKEN, as_tokens, best_paths, edge_numbers
from lmseg.lattice.pruning import NO_LIMIT, trimmed
from lmseg.lattice.search import NONE
from lmseg.limits import MAX_PATHS, MAX_RANKED_CHARACTERS, MAX_RANKING_WORK
from lmseg.path_scores import path_features, scorer_shares
from lmseg.scorers.labels import label_columns, log_softmax
from lmseg.systems import WIDE, Margins
from lmseg.text.cutting import cut_units
from lmseg.text.prepared import Prepared

_RESCORED_EXTRA = 12  # paths beyond those asked for that the RNNLM may still promote
_EXACT_EDGES = 150  # a lattice up to this size is searched without a beam


class Edge(NamedTuple):
    start: int
    end: int
    tag: str


class RankedPaths(NamedTuple):
    tokens: Array  # of one path after another
    bounds: list[int]  # where each path starts among them, and where the last ends
    scores: list[dict[str, float]]


def check_length(text: str) -> None:
    if len(text) > MAX_RANKED_CHARACTERS:
        raise LmsegError(
            f"text of {len(text):,} characters is over the limit of {MAX_RANKED_CHARACTERS:,}"
            " for ranking; take its sentences one by one"
        )


def _margins(units: Array) -> Margins:
    """A short text has few rivals, so it needs wider margins to fill a list."""
    return WIDE.times(1 + 6 / len(units))


def _described(decoder: Decoder, block: Block, tokens: Array) -> Array:
    """Make a lattice of exactly these words and tags."""
    distinct = np.unique(np.stack([tokens["stop"], tokens["first"], tokens["tag"]], 1), axis=0)
    edges = np.zeros(len(distinct), EDGE)
    edges["end"], edges["start"], edges["tag"] = distinct.T
    units, context, labels = block
    if labels is None:
        labels = np.zeros((len(units), label_columns(len(decoder.tags))), np.float32)
    describe_all(decoder.parts.words, units, context, labels, edges)
    return trimmed(edges, units, NO_LIMIT)


class ScoredLattice(NamedTuple):
    decoder: Decoder
    prepared: Prepared
    edges: Array
    best: Array | None = None  # what `analyze` finds, if the lattice is the system's own

    @classmethod
    def propose(cls, decoder: Decoder, prepared: Prepared) -> "ScoredLattice":
        if not len(prepared.units):
            return cls(decoder, prepared, np.empty(0, EDGE))
        block = decoder.block(prepared, prepared.units)
        best = decoder.best(block) if len(block.units) <= BLOCK else decoder.decode(prepared)
        block = block.with_log_probs(len(decoder.tags))
        edges = decoder.propose(block, _margins(block.units))
        if NONE in edge_numbers(edges, best):
            edges = _described(decoder, block, np.append(as_tokens(edges), best))
        return cls(decoder, prepared, edges, best)

    @classmethod
    def given(cls, decoder: Decoder, prepared: Prepared, edges: Sequence[Edge]) -> "ScoredLattice":
        spans = [(start, end) for start, end, _ in edges]
        prepared = cut_units(prepared, [place for span in spans for place in span])
        tokens, units = np.zeros(len(edges), TOKEN), prepared.units
        tokens["first"], tokens["stop"] = unit_spans(prepared, spans)
        tokens["tag"] = [tag_number(decoder.tags, edge.tag) for edge in edges]
        if not len(units):
            return cls(decoder, prepared, np.empty(0, EDGE))
        for at in np.flatnonzero(units["opens_sentence"]):  # none can open inside a word
            units["opens_sentence"][at] = not ((tokens["first"] < at) & (at < tokens["stop"])).any()
        block = decoder.block(prepared, units).with_log_probs(len(decoder.tags))
        return cls(decoder, prepared, _described(decoder, block, tokens))

    def public_edges(self) -> list[Edge]:
        units, edges = self.prepared.units, self.edges
        starts, ends = units["start"][edges["start"]], units["end"][edges["end"] - 1]
        tags = map(self.decoder.tags.__getitem__, edges["tag"].tolist())
        return list(map(Edge, starts.tolist(), ends.tolist(), tags))

    def _confidences(self) -> Array:
        """A lattice with few paths has them all scored in full, so its marginals are exact."""
        decoder, units, edges = self.decoder, self.prepared.units, self.edges
        if len(edges) <= _EXACT_EDGES:
            paths = best_paths(decoder.first_graph(units, edges, NO_LIMIT), MAX_PATHS)
            if len(paths) < MAX_PATHS:
                scores = path_features(decoder, units, edges, paths) @ decoder.weights
                shares = np.exp(log_softmax(scores))[np.nonzero(paths != NONE)[0]]
                return np.bincount(paths[paths != NONE], shares, len(edges)).clip(max=1)
        return decoder.confidences(units, edges, as_tokens(edges), _margins(units))

    def marginals(self) -> dict[Edge, float]:
        if not len(self.prepared.units):
            return {}
        return dict(zip(self.public_edges(), self._confidences().tolist(), strict=True))

    def best_paths(self, count: int, confidence: bool = False) -> RankedPaths:
        """The n-gram search finds the candidates, and every scorer then scores each in full."""
        self._check_count(count)
        decoder, units = self.decoder, self.prepared.units
        if not len(units):
            nothing = np.zeros((1, len(decoder.weights)))
            return RankedPaths(np.empty(0, TOKEN), [0, 0], scorer_shares(decoder, nothing))
        paths = self._candidates(count + _RESCORED_EXTRA * decoder.system.rnnlm)
        features = path_features(decoder, units, self.edges, paths)
        scores = (features * decoder.weights).sum(axis=1)
        order = np.argsort(-scores, kind="stable")
        if self.best is not None:
            # Rarely, the narrow search of `analyze` has pruned a better path. The two must agree.
            order = order[scores[order] <= scores[0]]
        tokens, chosen = as_tokens(self.edges), order[:count]
        if confidence:
            tokens["confidence"] = self._confidences()
        present = paths[chosen] != NONE
        bounds = [0, *present.sum(axis=1).cumsum().tolist()]
        shares = scorer_shares(decoder, features[chosen])
        return RankedPaths(tokens[paths[chosen][present]], bounds, shares)

    def _candidates(self, count: int) -> Array:
        """Return rows of edge numbers, starting with the system's own choice if it has one."""
        beam = NO_LIMIT if len(self.edges) <= _EXACT_EDGES else WIDE.beam
        graph = self.decoder.first_graph(self.prepared.units, self.edges, beam)
        if self.best is None:
            return best_paths(graph, count)
        paths, first = (
            best_paths(graph, count + 2),
            np.full(len(self.prepared.units), NONE, np.int32),
        )
        first[: len(self.best)] = edge_numbers(self.edges, self.best)
        return np.vstack([first, paths[(paths != first).any(axis=1)]])

    def _check_count(self, count: int) -> None:
        most = min(MAX_PATHS, MAX_RANKING_WORK // max(len(self.prepared.text), 1))
        if not 1 <= count <= most:
            raise LmsegError(
                f"the number of paths must be from 1 to {most:,} for this text, not {count:,}"
            )
