import json

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LINES, SENTENCE, UNICODE, ZAWGYI, any_text

import lmseg
from lmseg.corpus.reader import read_corpus
from lmseg.output import writer
from lmseg.output.segmenter import Segmenter, Style

AWKWARD = 'က/ခ | EOS _ # "a\\b" http://a.org/n\tသူ\u2028 = 😀 é'
TEXT = "\n".join([*LINES, AWKWARD]) + "\n"


def as_json(token):
    fields = token._asdict()
    if token.confidence is not None:
        fields["confidence"] = pytest.approx(token.confidence, abs=1e-3)
    return fields | ({"parts": list(map(as_json, token.parts))} if token.parts else {})


@given(
    st.lists(any_text, min_size=1, max_size=3),
    st.sampled_from(["small", "large", "syllable"]),
    st.booleans(),
)
def test_jsonl_equals_the_python_api(analyzer, texts, units, confidence):
    written, _ = Segmenter(analyzer, Style("jsonl", units=units, confidence=confidence)).texts(
        texts, 1
    )
    for text, (record,) in zip(texts, written, strict=True):
        tokens = analyzer.analyze(text, units=units, confidence=confidence)
        expected = {"text": text, "tokens": list(map(as_json, tokens))}
        if not any("\ud800" <= character <= "\udfff" for character in text):  # JSON pairs them up
            assert json.loads(record) == expected
        assert len(record.encode().decode().splitlines()) == 1


def test_a_small_buffer_changes_nothing(analyzer, monkeypatch):
    segmenter = Segmenter(analyzer, Style("conllu"))
    expected = segmenter.texts(LINES, 1)
    monkeypatch.setattr(writer, "_BUFFER", 700)
    assert segmenter.texts(LINES, 1) == expected


def test_one_line_goes_out_for_each_that_comes_in(run, analyzer):
    analyses = list(analyzer.analyze_many(TEXT.split("\n")))
    assert run("segment", stdin=TEXT).stdout.split("\n") == list(map(str, analyses))
    assert run("segment", "-O", "wakati", "--normalize", stdin=TEXT).stdout.split("\n") == [
        " ".join(each.norms) for each in analyses
    ]


@pytest.mark.parametrize("name", ["tagged", "jsonl", "conllu", "mecab"])
def test_separators_survive_the_round_trip(run, analyzer, name, tmp_path):
    run("segment", "-O", name, "-o", "out", stdin=TEXT)
    read = [
        pair
        for sentence in read_corpus(tmp_path / "out")
        for pair in zip(*sentence[:2], strict=True)
    ]
    assert read == [(token.text, token.tag) for token in analyzer.analyze(TEXT)]


def test_conllu_parses_with_offsets_and_spaces(run):
    sentences = conllu.parse(run("segment", "-O", "conllu", stdin=TEXT).stdout)
    assert [sentence.metadata["text"] for sentence in sentences] == lmseg.sentences(TEXT)
    for sentence in sentences:
        line = TEXT.split("\n")[int(sentence.metadata["sent_id"].split("-")[0]) - 1]
        for token in sentence:
            start, end = map(int, token["misc"]["TokenRange"].split(":"))
            assert line[start:end] == token["form"]
            assert ("SpaceAfter" in token["misc"]) == bool(line[end : end + 1].strip())
    assert (sentences[0][0]["upos"], sentences[0][0]["xpos"]) == ("NOUN", "n")


def test_conllu_in_unicode(run):
    (sentence,) = conllu.parse(run("segment", "-O", "conllu", "--normalize", stdin=ZAWGYI).stdout)
    assert (sentence.metadata["text"], sentence[0]["form"]) == (UNICODE, "ကျွန်တော်")


def test_sentences_have_offsets_into_their_own_text(run):
    records = list(
        map(
            json.loads, run("segment", "--sentences", "-O", "jsonl", stdin=TEXT).stdout.splitlines()
        )
    )
    assert [record["text"] for record in records] == lmseg.sentences(TEXT)
    assert all(
        record["text"][token["start"] : token["end"]] == token["text"]
        for record in records
        for token in record["tokens"]
    )


@pytest.mark.parametrize("units", ["small", "large", "syllable"])
def test_nbest(run, analyzer, units):
    options = ["-O", "jsonl", "--units", units, "--sentences"]
    ranked = list(
        map(json.loads, run("segment", "-N", 3, *options, stdin=LINES[1]).stdout.splitlines())
    )
    plain = list(map(json.loads, run("segment", *options, stdin=LINES[1]).stdout.splitlines()))
    assert [record["rank"] for record in ranked] == [1, 2, 3, 1, 2, 3]
    assert [record["tokens"] for record in ranked[::3]] == [record["tokens"] for record in plain]


def test_nbest_lists_end_on_an_empty_line(run, analyzer):
    paths = analyzer.rank(analyzer.lattice(SENTENCE), 3)
    assert (
        run("segment", "-N", 3, stdin=SENTENCE).stdout
        == "".join(f"{path.tokens}\n" for path in paths) + "\n"
    )
