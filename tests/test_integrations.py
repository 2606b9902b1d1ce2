import importlib
import runpy

import pytest
from hypothesis import given
from support import LINES, ROOT, SENTENCE, any_text

import lmseg
from lmseg.integrations.nltk import Tagger, Tokenizer


def spacy_pipeline(**settings):
    config = {"nlp": {"tokenizer": {"@tokenizers": "lmseg.Tokenizer.v1", **settings}}}
    return pytest.importorskip("spacy").blank("xx", config=config)


@pytest.fixture(scope="module")
def nlp():
    return spacy_pipeline()


@given(any_text.map(lambda text: text.encode(errors="ignore").decode()))
def test_spacy_keeps_the_text(nlp, analyzer, text):
    doc = nlp(text)
    assert doc.text == text
    found = [(token.text, token.tag_, token.idx) for token in doc if token.tag_ != "_SP"]
    assert found == [(token.text, token.tag, token.start) for token in analyzer.analyze(text)]


def test_spacy_has_sentences_and_norms_in_two_processes(nlp):
    docs = list(nlp.pipe(LINES, n_process=2, batch_size=2))
    assert [[sentence.text for sentence in doc.sents] for doc in docs] == list(
        map(lmseg.sentences, LINES)
    )
    assert (docs[3][0].norm_, docs[3][0].pos_) == ("ကျွန်တော်", "PRON")


def test_a_saved_spacy_pipeline_brings_its_model_and_words(run, toy_file, tmp_path):
    run("train", toy_file, "-o", "toy.lmseg", "--systems", "kn")
    (tmp_path / "words").write_text("ကျောင်းသားများ\tVB\n", "utf-8")
    spacy_pipeline(model="toy.lmseg", user_dict="words").to_disk("saved")
    for name in ("toy.lmseg", "words"):
        (tmp_path / name).unlink()
    token = pytest.importorskip("spacy").load("saved")(SENTENCE)[0]
    assert (token.text, token.tag_) == ("ကျောင်းသားများ", "VB")


@pytest.mark.parametrize("text", [*LINES, "😀 \u200bသူ"])
def test_hugging_face_offsets(analyzer, text):
    pytest.importorskip("tokenizers")
    from lmseg.integrations.huggingface import pre_tokenizer

    expected = [(token.text, (token.start, token.end)) for token in analyzer.analyze(text)]
    assert pre_tokenizer().pre_tokenize_str(text) == expected


def test_nltk():
    words = Tokenizer().tokenize(SENTENCE)
    assert [SENTENCE[start:end] for start, end in Tokenizer().span_tokenize(SENTENCE)] == words
    assert Tokenizer().tokenize_sents([SENTENCE]) == [words] == [lmseg.segment(SENTENCE)]
    assert Tagger().accuracy([lmseg.tag(SENTENCE)]) == 1
    assert Tagger().tag(["New York", "", "သို့"]) == [("New York", "fw"), ("", "_"), ("သို့", "ppm")]


@pytest.fixture
def shards(run, tmp_path):
    """A folder of shards, and beside it what the command makes of them."""
    (tmp_path / "in").mkdir()
    for at in range(3):
        (tmp_path / f"in/{at}.txt").write_text("\r\n".join(LINES[at:] * 5), "utf-8-sig")
    run("segment", *sorted((tmp_path / "in").iterdir()), "-o", "cli/")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_dask_recipe_equals_the_command(shards):
    distributed = pytest.importorskip("distributed")
    recipe = runpy.run_path(ROOT / "examples/dask_shards.py")
    with distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        recipe["segment_folder"](client, lmseg.load(), shards / "in", shards / "out")
    assert contents(shards / "out") == contents(shards / "cli")


def test_the_datasets_recipe_equals_the_command(run, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.syspath_prepend(ROOT / "examples")
    recipe = importlib.import_module("datasets_map")
    tagged = recipe.add_tagged(datasets.Dataset.from_dict({"text": LINES * 3}), lmseg.load())
    assert list(tagged["tagged"]) == run("segment", stdin="\n".join(LINES * 3)).stdout.splitlines()
