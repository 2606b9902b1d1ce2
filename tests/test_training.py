import importlib.util
import json

import pytest
from support import ROOT, UNICODE, ZAWGYI, check_invariants, toy_corpus

import lmseg
from lmseg.corpus.sentence import Sentence
from lmseg.evaluation.alignment import predict
from lmseg.evaluation.scores import score
from lmseg.systems import SYSTEMS
from lmseg.training import Settings, train


def f1(model, system):
    gold = toy_corpus(50, seed=9)
    return score(gold, predict(lmseg.Analyzer(model, system), gold))["word_tag"]["f1"]


def test_every_system_learns_another_tag_set(run, toy_file):
    pytest.importorskip("torch")
    raw = ROOT / "examples/news.txt"
    run(
        "train",
        toy_file,
        "-o",
        "toy.lmseg",
        "--systems",
        ",".join(SYSTEMS),
        "--epochs",
        3,
        "--raw",
        raw,
    )
    model = lmseg.load("toy.lmseg").model
    assert list(model.systems) == list(SYSTEMS)
    for system in SYSTEMS:
        assert f1(model, system) > (75 if system == "maxmatch-hmm" else 95), system
    assert lmseg.load("toy.lmseg").analyze("သူကစာအုပ်ဈေးကိုသွားသည်။", units="large").words[2] == "စာအုပ်ဈေး"


@pytest.mark.parametrize(
    ("scheme", "template", "tags"), [("IBES", 2, False), ("IE", 3, True), ("IB", 4, True)]
)
def test_crf_variants(scheme, template, tags):
    settings = Settings(crf_scheme=scheme, crf_template=template, crf_tags=tags)
    assert f1(train(toy_corpus(150), systems=["crf"], settings=settings), "crf") > 95


def test_more_tags_than_one_row_of_lanes_holds():
    pytest.importorskip("torch")
    gold = [
        sentence._replace(
            tags=[f"{tag}.{ord(word[0]) % 40}" for word, tag in zip(*sentence[:2], strict=True)]
        )
        for sentence in toy_corpus(200)
    ]
    model = train(gold, systems=["default", "accurate"], settings=Settings(epochs=3))
    assert len(model.tags) > 16
    for system in model.systems:
        assert score(gold, predict(lmseg.Analyzer(model, system), gold))["word_tag"]["f1"] > 95


def test_one_sentence_is_enough():
    model = train([Sentence(["သူ", "လာ"], ["a", "b"])], settings=Settings(epochs=1))
    for system in model.systems:
        analyzer = lmseg.Analyzer(model, system)
        check_invariants(f"{UNICODE} a 1", analyzer.analyze(f"{UNICODE} a 1"))
    assert str(lmseg.Analyzer(model, "kn").analyze("သူလာ")) == "သူ/a လာ/b"


def test_tags_in_another_letter_case_are_the_same():
    gold = [Sentence(["သူ", "လာ"], tags) for tags in (["a", "b"], ["a", "b"], ["A", "b"])]
    assert train(gold, dev=gold[2:], systems=["kn"]).tags == ["a", "b"]
    with pytest.raises(lmseg.LmsegError, match="has no tag 'c'"):
        train(gold, dev=[Sentence(["သူ"], ["c"])], systems=["kn"])


def test_held_out_words_are_still_known():
    gold = toy_corpus(1500)
    model = train(gold, systems=["kn", "trigram", "maxmatch-hmm"])
    assert sum(word.occurrences for word in model.words()) == sum(
        len(sentence.words) for sentence in gold
    )
    assert f1(model, "trigram") > 95


def test_without_torch_the_rest_is_trained(monkeypatch, caplog):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    assert set(train(toy_corpus(20), systems=["trigram", "default"]).systems) == {"trigram", "kn"}
    assert "pip install torch" in caplog.text


def test_a_corpus_without_tags_or_in_zawgyi():
    model = train([Sentence(ZAWGYI[:-1].split(), ["_"] * 4)], systems=["kn"])
    assert (
        lmseg.Analyzer(model).analyze(UNICODE[:-1].replace(" ", "")).words == UNICODE[:-1].split()
    )


def test_lexicon_entries_become_candidates(run, toy_file, tmp_path):
    (tmp_path / "words.tsv").write_text("ကွန်ပျူတာ\tnn.common\nရေဒီယို\n", "utf-8")
    run("train", toy_file, "-o", "toy.lmseg", "--systems", "kn", "--lexicon", "words.tsv")
    analyzer = lmseg.load("toy.lmseg")
    assert [word.text for word in analyzer.model.words()[-2:]] == ["ကွန်ပျူတာ", "ရေဒီယို"]
    assert "ကွန်ပျူတာ/NN.Common" in str(analyzer.analyze("သူကကွန်ပျူတာကိုဝယ်သည်။"))


def test_unsegmented_text_is_not_a_corpus(run):
    refusal = run("train", ROOT / "examples/news.txt", "-o", "model", status=1)
    assert "not cut into words" in refusal.stderr


def test_training_never_overwrites_its_corpus(run, toy_file):
    assert "one of the inputs" in run("train", toy_file, "-o", toy_file, status=1).stderr


def test_audit_finds_a_planted_slip(run, toy_file, tmp_path):
    lines = toy_file.read_text("utf-8").splitlines()
    lines[6] = lines[6].replace("ကို/PPM", "ကို/SF")
    (tmp_path / "slip.txt").write_text("\n".join(lines), "utf-8")
    patterns = json.loads(run("corpus", "audit", "slip.txt", "--json").stdout)
    assert {"gold": "ကို/SF", "predicted": "ကို/PPM", "count": 1, "places": ["slip.txt:7"]} in patterns
