import functools
import multiprocessing
import operator
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LINES, SENTENCE, any_text, check_invariants

import lmseg
from lmseg import blocks
from lmseg.lattice import stages
from lmseg.limits import MAX_CHARACTERS


def test_words_and_tags():
    assert lmseg.segment("သူကျောင်းသွားသည်။") == ["သူ", "ကျောင်း", "သွား", "သည်", "။"]
    assert [tag for _, tag in lmseg.tag("သူကျောင်းသွားသည်။")] == ["pron", "n", "v", "ppm", "punc"]
    assert lmseg.segment("") == lmseg.segment(" \u200b\n") == []


@given(any_text)
def test_token_invariants(each_analyzer, text):
    check_invariants(text, each_analyzer.analyze(text))


@pytest.mark.parametrize("system", ["maxmatch-hmm", "trigram", "bilstm"])
@given(any_text)
def test_token_invariants_of_baselines(system, text):
    check_invariants(text, _baseline(system).analyze(text))


_baseline = functools.cache(lambda system: lmseg.load(system=system))


@given(any_text, st.sampled_from(["small", "large", "syllable"]), st.booleans())
def test_token_invariants_under_options(text, units, pretokenized):
    analyzer = lmseg.load(user_dict=["ကက", "a.", "၀"], zawgyi="yes")
    tokens = analyzer.analyze(text, units=units, pretokenized=pretokenized, confidence=True)
    check_invariants(text, tokens)
    assert all(0 <= token.confidence <= 1 for token in tokens)


@given(st.lists(any_text, max_size=5))
def test_a_batch_equals_its_texts(analyzer, texts):
    assert list(analyzer.analyze_many(iter(texts))) == list(map(analyzer.analyze, texts))


def test_a_paragraph_equals_its_sentences(each_analyzer):
    paragraph = " ".join([*LINES[:2], SENTENCE] * 40)
    alone = (each_analyzer.analyze(sentence) for sentence in lmseg.sentences(paragraph))
    assert str(each_analyzer.analyze(paragraph)) == " ".join(map(str, alone))


def test_cuts_inside_a_long_sentence_change_nothing(each_analyzer, monkeypatch):
    text = "".join([LINES[0], SENTENCE] * 30).replace(" ", "").replace("။", "")
    whole = each_analyzer.analyze(text)
    monkeypatch.setattr(blocks, "BLOCK", 300)
    assert each_analyzer.analyze(text) == whole


@pytest.mark.parametrize(
    "piece", ["က", "စ်", "\u103c\u1037", "၁", "😀", "a.", "ေက်ာင္း" + " " * 50, "က္"]
)
def test_degenerate_lines(analyzer, piece):
    text = piece * (70_000 // len(piece))
    check_invariants(text, analyzer.analyze(text))


def test_degenerate_text_leaves_the_rnnlm_no_work(analyzer, monkeypatch):
    searched, search = [], stages.search
    monkeypatch.setattr(
        stages, "search", lambda *given: searched.append(given[1]) or search(*given)
    )
    analyzer.lattice("က" * 1000)
    assert (searched[-1]["lead"] > 0).mean() > 0.9


def test_text_past_the_limit_is_refused(analyzer):
    with pytest.raises(lmseg.LmsegError, match="over the limit"):
        analyzer.analyze("a" * (MAX_CHARACTERS + 1))


def test_new_atoms_get_the_tags_of_their_kind(each_analyzer):
    tokens = each_analyzer.analyze("သူ Zyxwv နှင့် ၉,၈၇၆ ကို http://a.example/b 😀")
    assert [tokens[at].tag for at in (1, 3, 5, 6)] == ["fw", "num", "fw", "sb"]


def test_large_tokens_know_their_parts(analyzer):
    text = "မြန်မာနိုင်ငံ၏ ပညာရေးဝန်ကြီးဌာနသည် ရန်ကုန်မြို့တွင် ရှိသည်။"
    large = analyzer.analyze(text, units="large")
    assert [part for token in large for part in token.parts] == analyzer.analyze(text)
    assert (large[0].text, large[0].tag, len(large[0].parts)) == ("မြန်မာနိုင်ငံ", "n", 2)


def test_syllable_units_say_where_they_stand(analyzer):
    assert str(analyzer.analyze("မြန်မာက", units="syllable")) == "မြန်/b-n မာ/e-n က/s-ppm"


def test_an_analysis_is_a_sequence(analyzer):
    _, analysis = analyzer.analyze_many([LINES[0], SENTENCE])
    tokens = list(analysis)
    assert (analysis[-1], analysis[1:3], analysis[::-2]) == (tokens[-1], tokens[1:3], tokens[::-2])
    assert analysis.spans == [(token.start, token.end) for token in tokens]
    assert pickle.loads(pickle.dumps(analysis)) == tokens
    with pytest.raises(IndexError):
        analysis[len(tokens)]


def test_threads_share_an_analyzer(each_analyzer):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(each_analyzer.analyze, LINES * 20))
    assert found == list(map(each_analyzer.analyze, LINES)) * 20


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_an_analyzer_pickles_small_into_other_processes(analyzer, method):
    custom = analyzer.with_words({"ကျောင်းသားများ": "n"})
    assert len(pickle.dumps(custom)) < 1000
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(operator.methodcaller("analyze", SENTENCE), [custom]) == custom.analyze(
            SENTENCE
        )


def test_analysis_imports_no_optional_library():
    heavy = {"torch", "spacy", "nltk", "tokenizers", "sklearn", "dask", "pycrfsuite", "icu"}
    code = "import lmseg, sys; lmseg.load(system='accurate').analyze('က'); "
    code += f"print({heavy} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], text=True) == "set()\n"
    )
