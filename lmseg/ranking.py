"""Lattices as users see them, and their best paths with each scorer's share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lmseg.analysis import Analysis, Decoded, TokenTable
from lmseg.compiled import Array
from lmseg.constraints import tag_number, unit_spans
from lmseg.decoder import NO_LIMIT, WIDE, Block, Decoder, trimmed
from lmseg.errors import LmsegError
from lmseg.lattice.edges import EDGE, describe_all
from lmseg.lattice.paths import TOKEN, best_paths
from lmseg.lattice.search import NONE
from lmseg.limits import MAX_PATHS, MAX_RANKED_CHARACTERS, MAX_RANKING_WORK
from lmseg.path_scores import CONTEXT, FIRST_BONUS, NGRAM, RNNLM, SPELLING, path_features
from lmseg.scorers.labels import label_columns
from lmseg.text.prepared import Prepared, cut_units

_RESCORED_EXTRA = 12  # paths beyond those asked for that the RNNLM may still promote


class Edge(NamedTuple):
    start: int
    end: int
    tag: str


class Lattice:
    """Rival words and tags over a text. Get one from `Analyzer.lattice` or `from_edges`."""

    def __init__(self, text: str, scored: "ScoredLattice | None" = None) -> None:
        check_length(text)
        self.text, self.scored = text, scored

    @classmethod
    def from_edges(cls, text: str, edges: Iterable[tuple[int, int, str]]) -> "Lattice":
        """Edges are (start, end, tag), in characters of `text`."""
        lattice = cls(text)
        try:
            lattice.edges = sorted({Edge(int(start), int(end), tag) for start, end, tag in edges})
        except (TypeError, ValueError):
            raise LmsegError("each edge must be (start, end, tag)") from None
        return lattice

    @cached_property
    def edges(self) -> list[Edge]:
        return sorted(self.scored.public_edges()) if self.scored else []

    def __reduce__(self) -> tuple[Any, ...]:
        return Lattice.from_edges, (self.text, self.edges)

    def __repr__(self) -> str:
        return f"<Lattice of {len(self.edges)} edges over {self.text!r}>"

    def _repr_html_(self) -> str:
        from lmseg.pages.lattice import lattice_html

        if self.scored is None:
            return lattice_html(self.text, self.edges)
        return lattice_html(self.text, self.edges, self.scored.rank(1), self.scored.marginals())


@dataclass(frozen=True)
class Path:
    """One analysis of a text. `score` is the sum of `scores`; higher is better."""

    tokens: Analysis
    score: float
    scores: dict[str, float] = field(repr=False)


class RankedPaths(NamedTuple):
    tokens: list[Array]
    scores: list[dict[str, float]]


def check_length(text: str) -> None:
    if len(text) > MAX_RANKED_CHARACTERS:
        raise LmsegError(
            f"text of {len(text):,} characters is over the limit of {MAX_RANKED_CHARACTERS:,} for ranking; take its sentences one by one"
        )


class ScoredLattice(NamedTuple):
    """A lattice under one system."""

    decoder: Decoder
    tags: Sequence[str]
    prepared: Prepared
    edges: Array
    best: Array | None  # what `analyze` finds, if the lattice is the system's own

    @classmethod
    def propose(
        cls, decoder: Decoder, tags: Sequence[str], prepared: Prepared, masks: Array
    ) -> "ScoredLattice":
        if not len(prepared.units):
            return cls(decoder, tags, prepared, np.empty(0, EDGE), None)
        block = decoder.block(prepared, prepared.units)
        best = (
            decoder.best(block, masks)
            if decoder.takes_whole(block)
            else decoder.decode(prepared, masks)
        )
        block = block.with_log_probs(len(tags))
        edges = decoder.propose(block, masks, WIDE)
        missing = best[decoder.edge_numbers(edges, best) < 0]
        if len(missing):
            columns = (
                np.append(edges[ours], missing[theirs])
                for ours, theirs in (("start", "first"), ("end", "stop"), ("tag", "tag"))
            )
            edges = _described(decoder, block, *columns)
        return cls(decoder, tags, prepared, edges, best)

    @classmethod
    def given(
        cls, decoder: Decoder, tags: Sequence[str], prepared: Prepared, edges: Sequence[Edge]
    ) -> "ScoredLattice":
        spans = [(start, end) for start, end, _ in edges]
        prepared = cut_units(prepared, [place for span in spans for place in span])
        starts, ends = unit_spans(prepared, spans)
        if not len(prepared.units):
            return cls(decoder, tags, prepared, np.empty(0, EDGE), None)
        for opening in np.flatnonzero(prepared.units["opens_sentence"]):
            prepared.units["opens_sentence"][opening] = not (
                (starts < opening) & (opening < ends)
            ).any()
        block = decoder.block(prepared, prepared.units).with_log_probs(len(tags))
        numbers = np.array([tag_number(tags, edge.tag) for edge in edges], np.int64)
        return cls(decoder, tags, prepared, _described(decoder, block, starts, ends, numbers), None)

    def public_edges(self) -> list[Edge]:
        units, edges = self.prepared.units, self.edges
        tags = map(self.tags.__getitem__, edges["tag"].tolist())
        return list(
            map(
                Edge,
                units["start"][edges["start"]].tolist(),
                units["end"][edges["end"] - 1].tolist(),
                tags,
            )
        )

    def _confidences(self, tokens: Array) -> Array:
        return self.decoder.confidences(self.prepared.units, self.edges, tokens)

    def marginals(self) -> dict[Edge, float]:
        if not len(self.prepared.units):
            return {}
        return dict(
            zip(
                self.public_edges(), self._confidences(_as_tokens(self.edges)).tolist(), strict=True
            )
        )

    def best_paths(self, count: int, confidence: bool = False) -> RankedPaths:
        """The n-gram search finds the candidates, and every scorer then scores each in full."""
        self._check_count(count)
        decoder, units = self.decoder, self.prepared.units
        if not len(units):
            return RankedPaths([np.empty(0, TOKEN)], [self._shares(np.zeros(len(decoder.weights)))])
        graph = decoder.search(units, self.edges, NO_LIMIT)
        paths = best_paths(graph, count + (_RESCORED_EXTRA if decoder.network is not None else 0))
        if self.best is not None:
            first = np.full(len(units), NONE, np.int32)
            first[: len(self.best)] = decoder.edge_numbers(self.edges, self.best)
            paths = np.vstack([first, paths[(paths != first).any(axis=1)]])
        shares = path_features(decoder, units, self.edges, paths) * decoder.weights
        scores = shares.sum(axis=1)
        order = np.argsort(-scores, kind="stable")
        if self.best is not None:
            # Rarely, the narrow search of `analyze` has pruned a better path. The two must agree.
            order = order[scores[order] <= scores[0]]
        tokens = _as_tokens(self.edges)
        if confidence:
            tokens["confidence"] = self._confidences(tokens)
        chosen = order[:count]
        return RankedPaths(
            [tokens[path[path != NONE]] for path in paths[chosen]],
            list(map(self._shares, shares[chosen])),
        )

    def rank(self, count: int, confidence: bool = False) -> list[Path]:
        paths = self.best_paths(count, confidence)
        table = TokenTable(
            Decoded(
                self.prepared, np.concatenate(paths.tokens), self.tags, has_confidence=confidence
            )
        )
        ranked, first = [], 0
        for tokens, scores in zip(*paths, strict=True):
            ranked.append(
                Path(
                    Analysis(self.prepared.text, table, first, first + len(tokens)),
                    sum(scores.values()),
                    scores,
                )
            )
            first += len(tokens)
        return ranked

    def _check_count(self, count: int) -> None:
        most = min(MAX_PATHS, MAX_RANKING_WORK // max(len(self.prepared.text), 1))
        if not 1 <= count <= most:
            raise LmsegError(
                f"the number of paths must be from 1 to {most:,} for a text of this length, not {count:,}"
            )

    def _shares(self, weighted: Array) -> dict[str, float]:
        values, system = weighted.tolist(), self.decoder.system
        shares = {
            "trigram": values[NGRAM],
            "spelling": values[SPELLING],
            "word_bonus": sum(values[FIRST_BONUS:]),
        }
        if system.labeller:
            shares[system.labeller] = values[CONTEXT]
        if system.rnnlm:
            shares["rnnlm"] = values[RNNLM]
        return shares


def _as_tokens(edges: Array) -> Array:
    tokens = np.zeros(len(edges), TOKEN)
    tokens["first"], tokens["stop"], tokens["tag"] = edges["start"], edges["end"], edges["tag"]
    return tokens


def _described(decoder: Decoder, block: Block, starts: Array, ends: Array, tags: Array) -> Array:
    distinct = np.unique(np.stack([ends, starts, tags], axis=1), axis=0)
    edges = np.zeros(len(distinct), EDGE)
    edges["end"], edges["start"], edges["tag"] = distinct.T
    labels = (
        np.zeros((len(block.units), label_columns(decoder.tag_count)), np.float32)
        if block.labels is None
        else block.labels
    )
    describe_all(decoder.words, block.units, block.context, labels, edges)
    return trimmed(edges, block.units)
