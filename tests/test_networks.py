from dataclasses import replace

import numpy as np
import pytest
from support import toy_corpus

from lmseg.scorers import bilstm, rnnlm, window
from lmseg.scorers.ngram import SENTENCE_END
from lmseg.scorers.vocabulary import context_of, pairs_of
from lmseg.training import Settings
from lmseg.training.material import count_material, tag_set

torch = pytest.importorskip("torch")

from lmseg.training import neural  # noqa: E402
from lmseg.training.neural import loop, parts  # noqa: E402

QUICK = Settings(epochs=2)


@pytest.fixture(scope="module")
def material():
    gold = toy_corpus(200)
    return count_material(gold, toy_corpus(20, seed=1), [], [], tag_set(gold), 3)


@pytest.mark.parametrize("cell", ["tanh", "sigmoid"])
def test_the_rnnlm_agrees_with_torch(material, cell):
    network = parts.add_rnnlm(material, replace(QUICK, cell=cell))
    tokens = material.dev.language_model_tokens(material.model.lexicon)
    losses = [
        (network(*batch).item(), (batch[1] >= 0).sum())
        for batch in neural.rnnlm.batches_of(tokens, np.random.default_rng(0))
    ]
    ours = rnnlm.score_rows(material.model.rnnlm, tokens[None]).sum()
    assert ours == pytest.approx(-sum(loss * count for loss, count in losses), rel=1e-3)


@pytest.mark.parametrize("history", [[], [40], [7, 3000, 12], [5, SENTENCE_END]])
def test_the_bundled_rnnlm_sums_to_one(analyzer, history):
    network = analyzer.model.rnnlm
    rows = np.array([[*history, token] for token in range(len(network.classes))])
    assert np.exp(rnnlm.score_rows(network, rows)[:, -1]).sum() == pytest.approx(1, abs=1e-4)


def test_shared_states_change_no_score(analyzer):
    rows = np.array([[9, 8, 7, 2], [9, 5, 2, -1], [9, 8, 2, -1], [9, 8, 2, 6], [4, 8, 7, 2]])
    alone = [rnnlm.score_rows(analyzer.model.rnnlm, row[None])[0] for row in rows]
    assert rnnlm.score_rows(analyzer.model.rnnlm, rows) == pytest.approx(np.array(alone))


def test_the_window_scorer_agrees_with_torch(material):
    network = parts.add_window(material, QUICK)
    net, context = material.model.window, context_of(material.model.syllables, material.dev.units)
    inputs = context.sequence, pairs_of(net.pairs, context.sequence), context.places
    theirs = loop.to_array(network.output(network.hidden(*inputs)))
    assert window.score_labels(net, context)[:, : theirs.shape[1]] == pytest.approx(
        theirs, abs=0.25
    )
    assert np.ptp(theirs) > 8


def test_the_bilstm_agrees_with_torch(material):
    networks = parts.add_bilstm(material, replace(QUICK, networks=2))
    nets, context = material.model.bilstm, context_of(material.model.syllables, material.dev.units)
    ours, pairs = bilstm.score_labels(nets, context), pairs_of(nets.pairs, context.sequence)
    sentences = np.split(
        np.arange(len(context.places)), np.flatnonzero(material.dev.units["opens_sentence"])[1:]
    )
    for network, scores in zip(networks, ours, strict=True):
        for units in sentences:
            places = np.arange(context.places[units[0]] - 1, context.places[units[-1]] + 2)[None]
            theirs = loop.to_array(
                network.scores(
                    context.sequence[places], np.stack([pairs[places], pairs[places + 1]], 2)
                )
            )
            assert scores[units, : theirs.shape[2]] == pytest.approx(theirs[0, 1:-1], abs=0.1)


def test_an_interrupted_run_resumes_to_the_same_weights(material, tmp_path, monkeypatch):
    expected = parts.add_rnnlm(material, QUICK).own
    run_epoch, epochs = loop._run_epoch, []

    def fail_once(job, optimiser, schedule, epoch, seed):
        epochs.append(epoch)
        if epochs == [0, 1]:
            raise KeyboardInterrupt
        run_epoch(job, optimiser, schedule, epoch, seed)

    monkeypatch.setattr(loop, "_run_epoch", fail_once)
    with pytest.raises(KeyboardInterrupt):
        parts.add_rnnlm(material, replace(QUICK, checkpoints=tmp_path))
    resumed = parts.add_rnnlm(material, replace(QUICK, checkpoints=tmp_path)).own
    assert epochs == [0, 1, 1]
    assert torch.allclose(resumed, expected, atol=1e-5)
