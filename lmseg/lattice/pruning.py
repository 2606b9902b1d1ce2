"""Drop the edges that no good path takes, and note where the rest leave no choice."""

import numpy as np

from lmseg.compiled import Array, inline, kernel, stage
from lmseg.lattice.edges import TO_SENTENCE_END, WORST, WordModel, rough_score
from lmseg.text.units import closes_sentence

NO_LIMIT = 1e20
# Only degenerate text, such as one syllable over and over, comes near these two limits.
_EDGES_PER_NAT = 4  # of margin, that may end at one position
_LONGEST_CONTEST = 48  # units over which rival paths never agree on a word


@inline
def _set_leads(edges: Array, units: Array) -> None:
    lead, later_start = 0, len(units)
    for at in range(len(edges) - 1, -1, -1):
        edge = edges[at]
        alone = (later_start >= edge.end) & ((at == 0) | (edges[at - 1].end <= edge.start))
        to_the_end = closes_sentence(units, edge.end) | (lead == TO_SENTENCE_END)
        lead = alone * (TO_SENTENCE_END if to_the_end else min(lead + 1, TO_SENTENCE_END - 1))
        edge.lead, later_start = lead, min(later_start, edge.start)


@kernel
def _trim(edges: Array, units: Array, margin: float, leads_on: Array) -> int:
    """The edges that are left move to the end of the array. Return where they start."""
    leads_on[:] = 0
    leads_on[len(units)] = 1
    first = len(edges)
    for at in range(len(edges) - 1, -1, -1):
        kept = (leads_on[edges[at].end] > 0) & (edges[at].regret <= margin)
        leads_on[edges[at].start] += kept
        edges[first - 1] = edges[at]
        first -= kept
    _set_leads(edges[first:], units)
    return first


@stage
def trimmed(edges: Array, units: Array, margin: float) -> Array:
    """Drop, in place, dead ends and edges whose regret is over `margin`."""
    return edges[_trim(edges, units, margin, np.empty(len(units) + 1)) :]


@inline
def _thin_crowds(edges: Array, most: int) -> None:
    """Among the edges that end together, rule out all but those of least regret."""
    first = 0
    while first + most < len(edges):
        stop = first + 1
        if edges[first + most].end == edges[first].end:
            while stop < len(edges) and edges[stop].end == edges[first].end:
                stop += 1
            for at in range(first, stop):
                regret, better = edges[at].regret, 0
                for other in range(first, stop):
                    better += (
                        edges[other].regret <= regret
                        if other < at
                        else edges[other].regret < regret
                    )
                edges[at].regret = -WORST if better >= most else regret
        first = stop


@kernel
def _prune(words: WordModel, edges: Array, units: Array, margin: float, best: Array) -> int:
    before, after = best[0], best[1]  # the best rough score up to, and from, each position
    before[:] = after[:] = WORST
    before[0] = after[len(units)] = 0
    for edge in edges:
        before[edge.end] = max(before[edge.end], before[edge.start] + rough_score(edge, words))
    for at in range(len(edges) - 1, -1, -1):
        edge = edges[at]
        onwards = rough_score(edge, words) + after[edge.end]
        after[edge.start] = max(after[edge.start], onwards)
        edge.regret = before[len(units)] - before[edge.start] - onwards
    _thin_crowds(edges, int(_EDGES_PER_NAT * margin))
    return _trim(edges, units, margin, before)


@stage
def roughly_pruned(words: WordModel, edges: Array, units: Array, margin: float) -> Array:
    """Trim by the regrets under unigrams, which cost far less to find than those under n-grams."""
    return edges[_prune(words, edges, units, margin, np.empty((2, len(units) + 1))) :]


@kernel
def _settle(edges: Array, units: Array, leads_on: Array) -> int:
    first = 0
    for stop, edge in enumerate(edges, 1):
        next_sentence = stop == len(edges) or (
            edges[stop].start >= edge.end and closes_sentence(units, edge.end)
        )
        if edge.lead or next_sentence:
            if edge.end - edges[first].end > _LONGEST_CONTEST:
                for rival in edges[first:stop]:
                    rival.regret = -WORST if rival.regret > 0 else 0
            first = stop
    return _trim(edges, units, NO_LIMIT, leads_on)


@stage
def without_long_contests(edges: Array, units: Array) -> Array:
    """Where rivals run on and on, keep the best path alone, as rescoring would take too long."""
    if len(units) <= _LONGEST_CONTEST:
        return edges
    return edges[_settle(edges, units, np.empty(len(units) + 1)) :]
