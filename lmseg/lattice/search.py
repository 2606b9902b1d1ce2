"""Beam search over a lattice, merging the paths that the language models cannot tell apart.

The search leaves a graph: a node for each position and state, and an arc for each way in.
The best path, n-best lists, marginals and pruning are all read from that graph.
"""

from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import FULL, Array, inline, kernel, record, stage
from lmseg.compiled.tables import expect
from lmseg.errors import NoPathError
from lmseg.lattice.edges import TO_SENTENCE_END, WORST, Weights
from lmseg.scorers import ngram, rnnlm
from lmseg.scorers.ngram import NO_HISTORY, SENTENCE_END, SENTENCE_START, START_STATE, Ngram
from lmseg.scorers.rnnlm import Rnnlm
from lmseg.text.units import closes_sentence

NONE = -1
_RNNLM_HISTORY = 3  # paths that agree on this many tokens share the memory of their best

NODE = record(
    state=np.int64,  # of the n-gram model
    history=np.int64,  # the latest tokens, if the RNNLM takes part
    score=np.float32,  # of the best path to here from the start of the sentence
    best_arc=np.int32,
    last_arc=np.int32,
    memory=np.int32,  # its row of the RNNLM's states, once that is needed
)
ARC = record(source=np.int32, edge=np.int32, score=np.float32, sibling=np.int32)
_POSITION = record(first=np.int32, stop=np.int32, best=np.float32, likely=np.int32)


class Graph(NamedTuple):
    nodes: Array  # the first starts every path, and the last ends it
    arcs: Array
    edges: Array


class _Rescorer(NamedTuple):
    network: Rnnlm
    memories: Array


@inline
def _expect_ngrams(model: Ngram, edges: Array, positions: Array) -> None:
    """Start fetching the n-grams that the search will want. It would wait for each in turn.

    Here a position holds the edges that end at it, and the token of the likeliest.
    """
    for position in positions:
        position.first, position.stop, position.best, position.likely = 0, 0, WORST, SENTENCE_START
    for at, edge in enumerate(edges):
        here, origin = positions[edge.end], positions[edge.start]
        here.first, here.stop = here.first if here.stop else at, at + 1
        here.likely = edge.token if -edge.regret > here.best else here.likely
        here.best = max(here.best, -edge.regret)
        for before in edges[origin.first : origin.stop if edge.lead < model.order else 0]:
            for state in (NO_HISTORY, positions[before.start].likely + 1):
                state = ngram.followed_by(state, before.token, model.bits)
                expect(model.table, np.uint64(ngram.followed_by(state, edge.token, model.bits)))


@inline
def _recall(rescorer: _Rescorer, used: int, graph: Graph, node: Any) -> int:
    """Give a node the RNNLM's state after its best path. Return how many rows are then in use."""
    if node.memory != NONE:
        return used
    previous, token = rnnlm.BLANK, SENTENCE_START
    if node.state != START_STATE:
        arc = graph.arcs[node.best_arc]
        previous, token = graph.nodes[arc.source].memory, graph.edges[arc.edge].token
    rnnlm.remember(rescorer.network, rescorer.memories, previous, token, used)
    node.memory = used
    return used + 1


@inline
def _rnnlm_log_prob(rescorer: _Rescorer, memory: int, spare: int, token: int, closing: bool) -> Any:
    network, memories = rescorer
    log_prob = np.float32(0)
    while True:
        log_prob += rnnlm.predict(network, memories[memory], token)
        if not closing:
            return log_prob
        rnnlm.remember(network, memories, memory, token, spare)
        memory, token, closing = spare, SENTENCE_END, False


@inline
def _open_node(node: Any, state: int, history: int) -> None:
    node.state, node.history, node.score = state, history, WORST
    node.best_arc = node.last_arc = node.memory = NONE


@inline
def _node_for(nodes: Array, here: Any, state: int, history: int) -> Any:
    """Return the position's node with this state, opening one if there is none."""
    at = here.first
    while at < here.stop and (nodes[at].state != state) | (nodes[at].history != history):
        at += 1
    if at == here.stop:
        _open_node(nodes[at], state, history)
        here.stop += 1
    return nodes[at]


@inline
def _restart(graph: Graph, here: Any) -> None:
    """Count each sentence from zero, so that rounding cannot make it depend on others."""
    node = graph.nodes[here.first]
    at = node.last_arc
    while at != NONE:
        graph.arcs[at].score -= here.best
        at = graph.arcs[at].sibling
    node.score = here.best = 0


@kernel
def _search(
    graph: Graph, units: Array, positions: Array, weights: Weights, beam: float,
    model: Ngram, rescorer: _Rescorer | None,
) -> int:  # fmt: skip
    """Fill the graph, and return its number of nodes, or 0 if there is no path.

    A score that every path gets alike decides nothing, so it is not computed.
    """
    nodes, arcs, edges = graph
    if rescorer is None:
        _expect_ngrams(model, edges, positions)
    _open_node(nodes[0], START_STATE, 0)
    nodes[0].score, positions[0].best, positions[0].first, positions[0].stop = 0, 0, 0, 1
    arc_count, at, used = 0, 0, rnnlm.BLANK + 1
    for end in range(1, len(units) + 1):
        here, closing = positions[end], closes_sentence(units, end)
        here.first, here.stop, here.best = positions[end - 1].stop, positions[end - 1].stop, WORST
        while at < len(edges) and edges[at].end == end:
            edge = edges[at]
            origin = positions[edge.start]
            lead = edge.lead if origin.stop == origin.first + 1 else 0
            for source in range(origin.first, origin.stop):
                node, score, state, history = nodes[source], edge.score, NO_HISTORY, 0
                # Language models only ever subtract, so this path can already be ruled out.
                if (node.score < origin.best - beam) | (node.score + score < here.best - beam):
                    continue
                if arc_count == len(arcs) or here.stop == len(nodes):
                    return FULL
                if lead < model.order:
                    log_prob, state = ngram.advance(model, node.state, edge.token)
                    log_prob += ngram.advance(model, state, SENTENCE_END)[0] if closing else 0
                    score += weights.ngram * log_prob
                if rescorer is not None and lead != TO_SENTENCE_END:
                    used = _recall(rescorer, used, graph, node)
                    history = ngram.followed_by(node.history, edge.token, model.bits)
                    history = ngram.last_tokens(history, _RNNLM_HISTORY, model.bits)
                    if not lead:
                        log_prob = _rnnlm_log_prob(rescorer, node.memory, used, edge.token, closing)
                        score += weights.rnnlm * log_prob

                state, history = (START_STATE, 0) if closing else (state, history)
                target, arc = _node_for(nodes, here, state, history), arcs[arc_count]
                arc.source, arc.edge, arc.score, arc.sibling = source, at, score, target.last_arc
                total = node.score + arc.score
                target.best_arc = arc_count if total > target.score else target.best_arc
                target.score, here.best = max(target.score, total), max(here.best, total)
                target.last_arc, arc_count = arc_count, arc_count + 1
            at += 1
        if closing and here.first < here.stop:
            _restart(graph, here)
    last = positions[len(units)]
    return last.stop if last.first < last.stop else 0


@stage
def search(
    units: Array, edges: Array, weights: Weights, beam: float, model: Ngram, network: Rnnlm | None
) -> Graph:
    """Follow the paths that stay within `beam` of the best at each position."""
    positions, room = np.empty(len(units) + 1, _POSITION), 4 * len(edges) + 16
    while True:
        graph = Graph(np.empty(room, NODE), np.empty(2 * room, ARC), edges)
        if network is None:
            count = _search(graph, units, positions, weights, beam, model, None)
        else:
            rescorer = _Rescorer(network, rnnlm.new_memories(network, room + 1))
            count = _search(graph, units, positions, weights, beam, model, rescorer)
        if count == 0:
            raise NoPathError("the lattice has no complete path: its edges do not cover the text")
        if count != FULL:
            return Graph(graph.nodes[:count], graph.arcs, edges)
        room *= 4
