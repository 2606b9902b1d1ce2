"""What can be read from a searched graph: the best paths, and how near each edge comes to them."""

import numpy as np

from lmseg.compiled import Array, inline, kernel, record, stage
from lmseg.lattice.search import NONE, Graph

TOKEN = record(first=np.int32, stop=np.int32, tag=np.int32, confidence=np.float32)  # over units

_ENTRY = record(score=np.float64, arc=np.int32, source_rank=np.int32)
_IMPOSSIBLE = -1e30
_A_TIE = 1e-6  # the least loss, so that one path alone has no regret


@kernel
def _best_path(graph: Graph, tokens: Array) -> int:
    """Write the best path at the end of `tokens`, and return where it starts."""
    first, node = len(tokens), len(graph.nodes) - 1
    while node:
        arc = graph.arcs[graph.nodes[node].best_arc]
        edge, node, first = graph.edges[arc.edge], arc.source, first - 1
        token = tokens[first]
        token.first, token.stop, token.tag, token.confidence = (
            edge.start,
            edge.end,
            edge.tag,
            np.nan,
        )
    return first


@stage
def best_path(graph: Graph) -> Array:
    tokens = np.empty(len(graph.edges), TOKEN)
    return tokens[_best_path(graph, tokens) :]


def as_tokens(edges: Array) -> Array:
    tokens = np.zeros(len(edges), TOKEN)
    tokens["first"], tokens["stop"], tokens["tag"] = edges["start"], edges["end"], edges["tag"]
    return tokens


@kernel
def _find_edges(edges: Array, tokens: Array, numbers: Array) -> None:
    first = 0
    for at, token in enumerate(tokens):
        while first < len(edges) and edges[first].end < token.stop:
            first += 1
        numbers[at], number = NONE, first
        while number < len(edges) and edges[number].end == token.stop:
            if edges[number].start == token.first and edges[number].tag == token.tag:
                numbers[at] = number
            number += 1


def edge_numbers(edges: Array, tokens: Array) -> Array:
    """Find tokens, in order of their ends, among the edges. One that is not there gets NONE."""
    numbers = np.empty(len(tokens), np.int32)
    _find_edges(edges, tokens, numbers)
    return numbers


@kernel
def _set_regrets(graph: Graph, regrets: Array) -> None:
    nodes, arcs, edges = graph
    regrets[:] = -_IMPOSSIBLE
    regrets[-1] = 0
    for edge in edges:
        edge.regret = -_IMPOSSIBLE
    for target in range(len(nodes) - 1, 0, -1):
        at = nodes[target].last_arc
        while at != NONE:
            arc = arcs[at]
            loss = nodes[target].score - nodes[arc.source].score - arc.score
            loss = 0.0 if at == nodes[target].best_arc else max(loss, _A_TIE)
            regrets[arc.source] = min(regrets[arc.source], regrets[target] + loss)
            edges[arc.edge].regret = min(edges[arc.edge].regret, regrets[target] + loss)
            at = arc.sibling


@stage
def set_regrets(graph: Graph) -> None:
    """Note on each edge how far the best path through it falls short of the best of all."""
    _set_regrets(graph, np.empty(len(graph.nodes)))


@kernel
def _sum_paths(graph: Graph, forward: Array, through: Array, marginals: Array) -> None:
    nodes, arcs, _ = graph
    forward[0] = 0
    for target in range(1, len(nodes)):
        forward[target], at = _IMPOSSIBLE, nodes[target].last_arc
        while at != NONE:
            forward[target] = np.logaddexp(
                forward[target], forward[arcs[at].source] + arcs[at].score
            )
            at = arcs[at].sibling
    through[-1] = 1
    for target in range(len(nodes) - 1, 0, -1):
        at = nodes[target].last_arc
        while at != NONE:
            arc = arcs[at]
            share = through[target] * np.exp(forward[arc.source] + arc.score - forward[target])
            through[arc.source] += share
            marginals[arc.edge] += share
            at = arc.sibling


def marginals(graph: Graph) -> Array:
    """Return the probability of each edge, where a path's is in proportion to e^score."""
    probabilities = np.zeros(len(graph.edges))
    _sum_paths(graph, np.empty(len(graph.nodes)), np.zeros(len(graph.nodes)), probabilities)
    return np.minimum(probabilities, 1)


@inline
def _merge_ways_in(graph: Graph, table: Array, taken: Array, target: int) -> None:
    """A node's k best paths are the k best among its arcs, each after its source's k best."""
    for entry in table[target]:
        entry.score, entry.arc, at = _IMPOSSIBLE, NONE, graph.nodes[target].last_arc
        while at != NONE:
            arc = graph.arcs[at]
            before = table[arc.source, taken[at]].score
            if before > _IMPOSSIBLE and before + arc.score > entry.score:
                entry.score, entry.arc, entry.source_rank = before + arc.score, at, taken[at]
            at = arc.sibling
        if entry.arc == NONE:
            return
        taken[entry.arc] += 1


@kernel
def _best_paths(graph: Graph, table: Array, taken: Array, paths: Array) -> int:
    table[0, 0].score = 0
    if table.shape[1] > 1:
        table[0, 1].score = _IMPOSSIBLE
    for target in range(1, len(table)):
        _merge_ways_in(graph, table, taken, target)
    for rank in range(len(paths)):
        if table[-1, rank].arc == NONE:
            return rank
        node, source_rank, length = len(table) - 1, rank, 0
        while node:
            entry = table[node, source_rank]
            paths[rank, length], length = graph.arcs[entry.arc].edge, length + 1
            node, source_rank = graph.arcs[entry.arc].source, entry.source_rank
        for at in range(length // 2):
            paths[rank, at], paths[rank, length - 1 - at] = (
                paths[rank, length - 1 - at],
                paths[rank, at],
            )
    return len(paths)


def best_paths(graph: Graph, count: int) -> Array:
    """Return the `count` best paths, best first, as rows of edge numbers padded with NONE."""
    paths = np.full((count, graph.edges["end"][-1]), NONE, np.int32)
    table = np.empty((len(graph.nodes), count), _ENTRY)
    return paths[: _best_paths(graph, table, np.zeros(len(graph.arcs), np.int32), paths)]
