"""The way from units to tokens: score labels, propose edges, search, and rescore."""

from typing import NamedTuple

from lmseg.compiled import Array, driver, stage
from lmseg.compiled.packing import Pack
from lmseg.lattice.edges import Weights, WordModel, describe_all
from lmseg.lattice.from_labels import from_labels
from lmseg.lattice.from_lexicon import from_lexicon
from lmseg.lattice.paths import best_path, set_regrets
from lmseg.lattice.pruning import roughly_pruned, trimmed, without_long_contests
from lmseg.lattice.search import Graph, search
from lmseg.scorers.ngram import Ngram
from lmseg.scorers.rnnlm import Rnnlm
from lmseg.scorers.vocabulary import Context, context_of
from lmseg.scorers.window import score_labels
from lmseg.systems import Margins


class Parts(NamedTuple):
    """What every system runs on."""

    syllables: Array
    words: WordModel
    masks: Array
    ngram: Ngram
    weights: Weights
    margins: Margins


@stage
def lattice_by_lexicon(parts: Parts, units: Array, context: Context, margins: Margins) -> Array:
    edges = from_lexicon(parts.words, units, context, parts.masks, margins.unigrams)
    return roughly_pruned(parts.words, edges, units, margins.unigrams)


@stage
def lattice_by_labels(
    parts: Parts, units: Array, context: Context, labels: Array, margins: Margins
) -> Array:
    edges = from_labels(parts.words.lexicon, units, labels, parts.masks, margins.labels)
    describe_all(parts.words, units, context, labels, edges)
    return roughly_pruned(parts.words, edges, units, margins.unigrams)


@stage
def first_graph(parts: Parts, units: Array, edges: Array, beam: float) -> Graph:
    return search(units, edges, parts.words.weights, beam, parts.ngram, None)


@stage
def close_rivals(graph: Graph, units: Array, margin: float) -> Array:
    set_regrets(graph)
    return trimmed(graph.edges, units, margin)


@stage
def best(parts: Parts, network: Rnnlm | None, units: Array, edges: Array) -> Array:
    margins = parts.margins
    graph = first_graph(parts, units, edges, margins.beam)
    if network is not None:
        rivals = without_long_contests(close_rivals(graph, units, margins.rescoring), units)
        graph = search(units, rivals, parts.weights, margins.beam, parts.ngram, network)
    return best_path(graph)


@driver
def best_by_window(packed: Pack, units: Array) -> Array:
    parts, window, network = packed.contents
    context = context_of(parts.syllables, units)
    edges = lattice_by_labels(parts, units, context, score_labels(window, context), parts.margins)
    return best(parts, network, units, edges)
