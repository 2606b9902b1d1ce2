import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmseg.baselines.voting import viterbi
from lmseg.compiled import kernel, lanes
from lmseg.compiled.tables import build_table, find
from lmseg.scorers.labels import labels_of_words
from lmseg.text.prepared import prepare


@kernel
def find_each(table, keys, slots):
    for at, key in enumerate(keys):
        slots[at] = find(table, key)


@given(st.sets(st.integers(0, 2**64 - 1), max_size=60), st.floats(0.2, 0.99))
def test_a_table_finds_its_keys_alone(numbers, load):
    keys = np.array(list(numbers), np.uint64)
    table = build_table(keys[::2], load, number=np.arange(len(keys[::2])))
    found = np.empty(len(keys), np.int64)
    find_each(table, keys, found)
    assert table["number"][found[::2]].tolist() == list(range(len(keys[::2])))
    assert (found[::2] >= 0).all()
    assert (found[1::2] == -1).all()


@kernel
def apply_each(rows):
    row = lanes.load(rows, 0, 0)
    lanes.store(rows, 1, 0, lanes.tanh(row))
    lanes.store(rows, 2, 0, lanes.sigmoid(row))
    lanes.store(rows, 3, 0, lanes.exp_below_zero(row - lanes.spread(lanes.largest(row))))
    return lanes.total(row), lanes.lowest_lane(lanes.above(row, lanes.spread(0)))


@pytest.mark.parametrize("scale", [0.01, 1, 5, 100])
def test_lanes_agree_with_numpy(scale):
    rows = (np.random.default_rng(0).normal(size=(4, lanes.WIDTH)) * scale).astype(np.float32)
    total, first_positive = apply_each(rows)
    x = rows[0].astype(float)
    assert rows[1:] == pytest.approx(
        np.array([np.tanh(x), 1 / (1 + np.exp(-x)), np.exp(x - x.max())]), abs=1e-5
    )
    assert (total, first_positive) == (pytest.approx(x.sum(), abs=1e-3), np.argmax(x > 0))


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_the_best_legal_labels(seed):
    scores = np.random.default_rng(seed).normal(size=(5, 64)).astype(np.float32)
    legal = [
        labels_of_words(np.diff([0, *cuts, 5]), np.array(tags))
        for size in range(1, 5)
        for cuts in itertools.combinations(range(1, 5), size)
        for tags in itertools.product(range(2), repeat=size + 1)
        if 3 in cuts  # the space
    ]
    best = max(legal, key=lambda labels: scores[range(5), labels].sum())
    assert viterbi(scores, prepare("ကခဂ ငစ").units, 2).tolist() == best.tolist()
