"""Lattices and paths as users see them."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lmseg.analysis import Analysis
from lmseg.errors import LmsegError
from lmseg.pages.lattice import lattice_html
from lmseg.scored_lattice import Edge, ScoredLattice, check_length
from lmseg.text import joined
from lmseg.token_table import Decoded, Token, TokenTable

Candidate = Iterable[tuple[str, str] | Token]


class Lattice:
    """Rival words and tags over a text. Get one from `Analyzer.lattice` or `from_edges`."""

    def __init__(self, text: str, scored: ScoredLattice | None = None) -> None:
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
        if self.scored is None:
            return lattice_html(self.text, self.edges, (), {})
        return lattice_html(self.text, self.edges, ranked(self.scored, 1), self.scored.marginals())


@dataclass(frozen=True)
class Path:
    """One analysis of a text. `score` is the sum of `scores`; higher is better."""

    tokens: Analysis
    score: float
    scores: dict[str, float] = field(repr=False)


def candidate_lattice(candidate: Candidate, text: str | None) -> Lattice:
    """Return a lattice whose one path is the candidate."""
    pairs = [(item.text, item.tag) if isinstance(item, Token) else item for item in candidate]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 and pair[0] for pair in pairs):
        raise LmsegError("a candidate is a sequence of (word, tag) pairs")
    text = joined([word for word, _ in pairs]) if text is None else text
    edges, end = [], 0
    for word, tag in pairs:
        start = text.find(word, end)
        if start < 0:
            raise LmsegError(f"the word {word!r} is not in the text after character {end}")
        end = start + len(word)
        edges.append((start, end, tag))
    return Lattice.from_edges(text, edges)


def ranked(lattice: ScoredLattice, count: int, confidence: bool = False) -> list[Path]:
    prepared, paths = lattice.prepared, lattice.best_paths(count, confidence)
    table = TokenTable(Decoded(prepared, paths.tokens, lattice.decoder.tags, None, confidence))
    return [
        Path(Analysis(prepared.text, table, *span), sum(scores.values()), scores)
        for span, scores in zip(itertools.pairwise(paths.bounds), paths.scores, strict=True)
    ]
