"""The exact score of whole paths, feature by feature. Ranking and weight tuning both use it."""

import numpy as np

from lmseg.compiled import Array, kernel
from lmseg.decoder import Decoder
from lmseg.lattice.edges import KNOWN, Weights
from lmseg.lattice.search import NONE
from lmseg.scorers import ngram, rnnlm
from lmseg.text.units import closes_sentence

NGRAM, RNNLM, SPELLING, CONTEXT, FIRST_BONUS = map(
    Weights._fields.index, ("ngram", "rnnlm", "spelling", "context", "known")
)


@kernel
def _read_paths(units: Array, edges: Array, paths: Array, features: Array, tokens: Array) -> None:
    for path in range(len(paths)):
        length = 0
        for number in paths[path]:
            if number == NONE:
                break
            edge = edges[number]
            features[path, SPELLING] += edge.spelling
            features[path, CONTEXT] += edge.context
            features[path, FIRST_BONUS + edge.novelty - KNOWN] += 1
            tokens[path, length], length = edge.token, length + 1
            if closes_sentence(units, edge.end):
                tokens[path, length], length = ngram.SENTENCE_END, length + 1


def path_features(decoder: Decoder, units: Array, edges: Array, paths: Array) -> Array:
    """Return a row for each path (a row of edge numbers), with a column for each of `Weights`."""
    features = np.zeros((len(paths), len(Weights._fields)))
    tokens = np.full((len(paths), len(units) + units["opens_sentence"].sum() + 1), NONE, np.int32)
    _read_paths(units, edges, paths, features, tokens)
    present = tokens != NONE
    features[:, NGRAM] = np.bincount(
        np.nonzero(present)[0], ngram.score_tokens(decoder.parts.ngram, tokens[present])
    )
    if decoder.network is not None:
        features[:, RNNLM] = rnnlm.score_rows(decoder.network, tokens).sum(axis=1)
    return features


def scorer_shares(decoder: Decoder, features: Array) -> list[dict[str, float]]:
    """Return what each of the system's scorers adds to each path's score."""
    weighted, system = features * decoder.weights, decoder.system
    columns = {"trigram": weighted[:, NGRAM], "spelling": weighted[:, SPELLING]}
    if system.labeller:
        columns[system.labeller] = weighted[:, CONTEXT]
    if system.rnnlm:
        columns["rnnlm"] = weighted[:, RNNLM]
    columns["word_bonus"] = weighted[:, FIRST_BONUS:].sum(axis=1)
    rows = np.transpose(list(columns.values())).tolist()
    return [dict(zip(columns, row, strict=True)) for row in rows]
