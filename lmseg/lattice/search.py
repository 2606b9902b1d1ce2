"""Beam search over a lattice, merging the paths that the language models cannot tell apart.

The search leaves a graph: a node for each position and state, and an arc for each way in.
The best path, n-best lists, marginals and pruning are all read from that graph.
"""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import FULL, Array, inline, kernel, record
from lmseg.lattice.edges import TO_SENTENCE_END, Weights
from lmseg.scorers import rnnlm
from lmseg.scorers.ngram import (
    NO_HISTORY,
    SENTENCE_END,
    SENTENCE_START,
    START_STATE,
    Ngram,
    advance,
)
from lmseg.scorers.rnnlm import Rnnlm
from lmseg.text.units import closes_sentence

NONE = -1
_WORST = np.float32(-1e30)
_TOKEN_BITS = np.uint64(22)  # so `history` holds the last three tokens

NODE = record(
    history=np.uint64,  # the RNNLM's paths merge only if this is equal, and keep the best's memory
    score=np.float32,  # of the best path to here from the start of the sentence
    state=np.int32,  # of the n-gram model
    best_arc=np.int32,
    last_arc=np.int32,
    memory=np.int32,  # its row of the RNNLM's states, once that is needed
)
ARC = record(source=np.int32, edge=np.int32, score=np.float32, sibling=np.int32)
POSITION = record(first_node=np.int32, node_end=np.int32, best=np.float32)


class Graph(NamedTuple):
    nodes: Array  # the first starts every path, and the last ends it
    arcs: Array
    edges: Array


@inline
def _open_node(node: Any, state: int, history: np.uint64) -> None:
    node.state, node.history, node.score = state, history, _WORST
    node.best_arc = node.last_arc = node.memory = NONE


@inline
def _recall(
    network: Rnnlm, memories: Array, used: int, graph: Graph, node: Any, opens_sentence: bool
) -> int:
    """Give a node the RNNLM's state after its best path. Return how many rows are then in use."""
    if node.memory != NONE:
        return used
    previous, token = rnnlm.BLANK, SENTENCE_START
    if not opens_sentence:
        arc = graph.arcs[node.best_arc]
        previous, token = graph.nodes[arc.source].memory, graph.edges[arc.edge].token
    rnnlm.remember(network, memories, previous, token, used)
    node.memory = used
    return used + 1


@inline
def _rnnlm_log_prob(
    network: Rnnlm, memories: Array, memory: int, spare: int, token: int, closing: bool
) -> float:
    log_prob = np.float32(0)
    while True:
        log_prob += rnnlm.predict(network, memories[memory], token)
        if not closing:
            return log_prob
        rnnlm.remember(network, memories, memory, token, spare)
        memory, token, closing = spare, SENTENCE_END, False


@kernel
def search(
    graph: Graph, units: Array, positions: Array, weights: Weights, beam: float,
    ngram: Ngram, network: Rnnlm | None, memories: Array | None,
) -> int:  # fmt: skip
    """Fill the graph, and return its number of nodes: 0 if there is no path, FULL if no room.

    A score that every path gets alike decides nothing, so it is not computed.
    """
    nodes, arcs, edges = graph
    _open_node(nodes[0], START_STATE, np.uint64(0))
    nodes[0].score = positions[0].best = 0
    positions[0].first_node, positions[0].node_end = 0, 1
    node_count, arc_count, at, used = 1, 0, 0, rnnlm.BLANK + 1
    for end in range(1, len(units) + 1):
        first_node, best, closing = node_count, _WORST, closes_sentence(units, end)
        while at < len(edges) and edges[at].end == end:
            edge = edges[at]
            origin = positions[edge.start]
            lead = edge.lead if origin.node_end == origin.first_node + 1 else 0
            for source in range(origin.first_node, origin.node_end):
                node = nodes[source]
                # Language models only ever subtract, so this path can already be ruled out.
                if node.score < origin.best - beam or node.score + edge.score < best - beam:
                    continue
                if arc_count == len(arcs) or node_count == len(nodes):
                    return FULL
                score, state, history = edge.score, NO_HISTORY, np.uint64(0)
                if lead < ngram.order:
                    log_prob, state = advance(ngram, node.state, edge.token)
                    if closing:
                        log_prob += advance(ngram, state, SENTENCE_END)[0]
                    score += weights.ngram * log_prob
                if node.score + score < best - beam:
                    continue
                if network is not None and memories is not None and lead != TO_SENTENCE_END:
                    used = _recall(
                        network,
                        memories,
                        used,
                        graph,
                        node,
                        edge.start == 0 or units[edge.start].opens_sentence,
                    )
                    history = node.history << _TOKEN_BITS | np.uint64(edge.token)
                    if not lead:
                        score += weights.rnnlm * _rnnlm_log_prob(
                            network, memories, node.memory, used, edge.token, closing
                        )
                if closing:
                    state, history = START_STATE, np.uint64(0)

                target = first_node
                while target < node_count and (
                    nodes[target].state != state or nodes[target].history != history
                ):
                    target += 1
                merged, arc = nodes[target], arcs[arc_count]
                if target == node_count:
                    _open_node(merged, state, history)
                    node_count += 1
                arc.source, arc.edge, arc.score, arc.sibling = source, at, score, merged.last_arc
                merged.last_arc, total = arc_count, node.score + arc.score
                if total > merged.score:
                    merged.score, merged.best_arc, best = total, arc_count, max(best, total)
                arc_count += 1
            at += 1
        if closing and node_count > first_node:
            # Each sentence counts from zero, so that rounding cannot make it depend on others.
            last_arc = nodes[first_node].last_arc
            while last_arc != NONE:
                arcs[last_arc].score -= best
                last_arc = arcs[last_arc].sibling
            nodes[first_node].score = best = np.float32(0)
        positions[end].first_node, positions[end].node_end, positions[end].best = (
            first_node,
            node_count,
            best,
        )
    return node_count if positions[len(units)].first_node < node_count else 0
