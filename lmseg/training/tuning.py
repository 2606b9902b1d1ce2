"""Tune a system's weights on development data.

The weights maximise the probability of each sentence's most correct path among its best ones.
Unlike F1 that is smooth, and it leaves scores on a scale where marginals are confidences.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from lmseg.compiled import Array
from lmseg.corpus.sentence import Sentence, visible
from lmseg.decoder import BLOCK, Block, Decoder
from lmseg.lattice.edges import Weights
from lmseg.lattice.paths import best_paths
from lmseg.model import Model
from lmseg.path_scores import FIRST_BONUS, path_features
from lmseg.systems import SYSTEMS, WIDE
from lmseg.text import slices
from lmseg.text.prepared import prepare

_PATHS = 32
_MOST_SENTENCES = 2000
_PRIOR = 5.0  # pulls towards the starting weights, which matters when there is little data
_LEAST_WEIGHT = 0.02  # the search relies on scorers never counting backwards


def starting_weights(system: str) -> Weights:
    labelled, rescored = SYSTEMS[system].labeller is not None, SYSTEMS[system].rnnlm
    if not SYSTEMS[system].ranks:
        return Weights(ngram=1e-3, spelling=1e-3, context=1.0)  # the trigram only breaks ties
    language = 0.4 if labelled else 0.8
    return Weights(
        ngram=language / (1 + rescored), rnnlm=rescored * language / 2, spelling=language, context=0.5 * labelled,
        seen_once=-0.5 * language, new_tag=-language, new_word=-0.5 * language,
    )  # fmt: skip


def tune(model: Model, system: str, dev: Sequence[Sentence]) -> Weights:
    weights = start = starting_weights(system)
    if not SYSTEMS[system].ranks:
        return weights
    decoder, examples = Decoder(model, system, weights), []
    for sentence in dev[:_MOST_SENTENCES]:
        prepared = prepare(sentence.text())
        if 0 < len(prepared.units) <= BLOCK:
            pieces = slices(prepared.text, prepared.units["start"], prepared.units["end"])
            places = list(
                itertools.accumulate((len(visible(piece)) for piece in pieces), initial=0)
            )
            gold = {
                span: model.tags.index(tag) if tag in model.tags else -1
                for span, tag in zip(sentence.spans(), sentence.tags, strict=True)
            }
            examples.append((decoder.block(prepared, prepared.units), places, gold))
    for _ in range(2 if examples else 0):
        decoder = Decoder(model, system, weights)
        features, merits = zip(
            *(_candidates(decoder, *example) for example in examples), strict=True
        )
        weights = _fit(np.array(features), np.array(merits), start)
    return weights


def _candidates(
    decoder: Decoder, block: Block, places: list[int], gold: dict[tuple[int, int], int]
) -> tuple[Array, Array]:
    """Return the best paths' features and merits, padded to _PATHS with paths of no merit."""
    edges = decoder.propose(block, WIDE)
    paths = best_paths(decoder.first_graph(block.units, edges, WIDE.beam), _PATHS)
    edge_merits = np.zeros(len(edges) + 1)
    for number in np.unique(paths[paths >= 0]).tolist():
        start, end, tag = edges[["start", "end", "tag"]][number].tolist()
        right_tag = gold.get((places[start], places[end]))
        edge_merits[number] = (right_tag is not None) + (right_tag == tag) - 1
    features, merits = np.zeros((_PATHS, len(Weights._fields))), np.full(_PATHS, -np.inf)
    features[: len(paths)] = path_features(decoder, block.units, edges, paths)
    merits[: len(paths)] = edge_merits[paths].sum(axis=1)
    return features - features[0], merits


def _fit(features: Array, merits: Array, start: Weights) -> Weights:
    """Newton's method on the log-likelihood of each sentence's path of most merit."""
    prior = np.array(start)
    is_scorer = (np.arange(len(prior)) < FIRST_BONUS) & (prior > 0)
    weights, wanted = (
        prior.copy(),
        features[np.arange(len(features)), merits.argmax(axis=1)].sum(axis=0),
    )
    for _ in range(40):
        scores = np.where(np.isfinite(merits), features @ weights, -np.inf)
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        expected = np.einsum("sp,spf->sf", shares, features)
        spread = np.einsum("sp,spf,spg->fg", shares, features, features) - expected.T @ expected
        gradient = wanted - expected.sum(axis=0) - _PRIOR * (weights - prior)
        step = np.linalg.solve(spread + _PRIOR * np.eye(len(prior)), gradient)
        weights += step / max(2, 4 * np.abs(step).max())
    return Weights(
        *np.where(is_scorer, np.maximum(weights, _LEAST_WEIGHT), weights).round(4).tolist()
    )
