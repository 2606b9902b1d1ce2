"""Tune a system's weights on development data.

The weights maximise the probability of each sentence's most correct path among its best ones.
Unlike F1 that is smooth, and it leaves scores on a scale where marginals are confidences.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmseg.blocks import BLOCK
from lmseg.compiled import Array
from lmseg.corpus.sentence import Sentence, visible
from lmseg.decoder import Block, Decoder
from lmseg.lattice.edges import Weights
from lmseg.lattice.paths import best_paths
from lmseg.model import Model
from lmseg.path_scores import FIRST_BONUS, path_features
from lmseg.systems import SYSTEMS, WIDE
from lmseg.text import slices
from lmseg.text.prepared import prepare

_PATHS = 32
_ROUNDS = 2  # of finding the best paths and fitting weights to them
_MOST_SENTENCES = 2000
_PRIOR = 5.0  # pulls towards the starting weights, which matters when there is little data
_LEAST_WEIGHT = 0.02  # the search relies on scorers never counting backwards


def starting_weights(system: str) -> Weights:
    labelled, rescored = SYSTEMS[system].labeller is not None, SYSTEMS[system].rnnlm
    if not SYSTEMS[system].ranks:
        return Weights(ngram=1e-3, spelling=1e-3, context=1.0)  # the trigram only breaks ties
    language = 0.4 if labelled else 0.8
    return Weights(
        ngram=language / (1 + rescored),
        rnnlm=rescored * language / 2,
        spelling=language,
        context=0.5 * labelled,
        seen_once=-language / 2,
        new_tag=-language,
        new_word=-language / 2,
    )


class _Example(NamedTuple):
    block: Block
    places: list[int]  # of the units' boundaries, in visible characters
    gold: dict[tuple[int, int], str]  # the tag of each gold word, by such places


def _examples(decoder: Decoder, dev: Sequence[Sentence]) -> Iterator[_Example]:
    for sentence in dev:
        prepared = prepare(sentence.text())
        if 0 < len(prepared.units) <= BLOCK:
            pieces = slices(prepared.text, prepared.units["start"], prepared.units["end"])
            places = list(itertools.accumulate(map(len, map(visible, pieces)), initial=0))
            gold = dict(zip(sentence.spans(), map(str.casefold, sentence.tags), strict=True))
            yield _Example(decoder.block(prepared, prepared.units), places, gold)


def tune(model: Model, system: str, dev: Sequence[Sentence]) -> Weights:
    weights = start = starting_weights(system)
    if not SYSTEMS[system].ranks:
        return weights
    examples = list(_examples(Decoder(model, system, weights), dev[:_MOST_SENTENCES]))
    for _ in range(_ROUNDS if examples else 0):
        decoder = Decoder(model, system, weights)
        features, merits = zip(*[_candidates(decoder, each) for each in examples], strict=True)
        weights = _fit(np.array(features), np.array(merits), start)
    return weights


def _candidates(decoder: Decoder, example: _Example) -> tuple[Array, Array]:
    """Return the best paths' features and merits, padded to _PATHS with paths of no merit.

    A word earns 1 if it and its tag are right, 0 if it alone is, and otherwise -1.
    """
    block, places, gold = example
    edges = decoder.propose(block, WIDE)
    paths = best_paths(decoder.first_graph(block.units, edges, WIDE.beam), _PATHS)
    edge_merits = np.zeros(len(edges) + 1)
    for number in np.unique(paths[paths >= 0]).tolist():
        start, end, tag = edges[["start", "end", "tag"]][number].tolist()
        right_tag = gold.get((places[start], places[end]))
        edge_merits[number] = (
            (right_tag is not None) + (right_tag == decoder.tags[tag].casefold()) - 1
        )
    features, merits = np.zeros((_PATHS, len(Weights._fields))), np.full(_PATHS, -np.inf)
    features[: len(paths)] = path_features(decoder, block.units, edges, paths)
    merits[: len(paths)] = edge_merits[paths].sum(axis=1)
    return features - features[0], merits


def _fit(features: Array, merits: Array, start: Weights) -> Weights:
    """Newton's method on the log-likelihood of each sentence's path of most merit."""
    prior = np.array(start)
    is_scorer = (np.arange(len(prior)) < FIRST_BONUS) & (prior > 0)
    wanted = features[np.arange(len(features)), merits.argmax(axis=1)].sum(axis=0)
    weights = prior.copy()
    for _ in range(40):
        scores = np.where(np.isfinite(merits), features @ weights, -np.inf)
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        expected = np.einsum("sp,spf->sf", shares, features)
        spread = np.einsum("sp,spf,spg->fg", shares, features, features) - expected.T @ expected
        gradient = wanted - expected.sum(axis=0) - _PRIOR * (weights - prior)
        step = np.linalg.solve(spread + _PRIOR * np.eye(len(prior)), gradient)
        weights += step / max(2, 4 * np.abs(step).max())
    weights[is_scorer] = np.maximum(weights[is_scorer], _LEAST_WEIGHT)
    return Weights(*weights.round(4).tolist())
