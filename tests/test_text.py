import json

import pytest
from hypothesis import given
from support import ROOT, UNICODE, ZAWGYI, any_text, is_visible

import lmseg

CASES = [json.loads(line) for line in (ROOT / "tests/cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reported_case(case, analyzer):
    text = case["text"]
    if "same_as" in case:
        ours, clean = analyzer.analyze(text), analyzer.analyze(case["same_as"])
        assert (ours.norms, ours.tags) == (clean.norms, clean.tags)
    elif "unchanged" in case:
        assert lmseg.normalize(text) == text
    elif "one_token" in case:
        assert case["one_token"] in lmseg.segment(text)
    else:
        (kind,) = case.keys() & {"syllables", "sentences"}
        assert getattr(lmseg, kind)(text) == case[kind]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ကမာ္ဘ့", "ကမ္ဘာ့"),
        ("ယောကျာ်း", "ယောက်ျား"),
        ("ကျွနု်ပ်", "ကျွန်ုပ်"),
        ("ဝ.၅ မိုင်", "၀.၅ မိုင်"),
        ("၁,ဝဝဝ", "၁,၀၀၀"),
        ("၀တ္ထု", "ဝတ္ထု"),
        ("သြော်", "ဪ"),
        ("ယဥ\u103a\u1037", "ယဉ\u1037\u103a"),
        ("ဤစကားလုံး ၵူၼ်း ကုိ ဖတ်ပါ", "ဤစကားလုံး ၵူၼ်း ကို ဖတ်ပါ"),
    ],
)
def test_repairs(typed, meant):
    assert lmseg.normalize(typed) == meant


@pytest.mark.parametrize("text", ["၅၀ဝန်းကျင်", "၁၀း၃၀", "ဘဝ၂", "မၞိဟ် သြန် ကၠုင်", "1\ufe0f\u20e3"])
def test_right_as_typed(text):
    assert lmseg.normalize(text) == text


@pytest.mark.parametrize(
    "pieces",
    [
        ["(", "www.example.com/a_(b)", ")", "."],
        ["COVID-19", "က"],
        ["a+b@mail.example.org", ","],
        ["12/05/2020", "-", "1,000.5", "%"],
        ["🇲🇲", "🇯🇵", "👨\u200d👩\u200d👧", "#\ufe0f\u20e3"],
        ["O'Hare", "...", "日本語"],
    ],
)
def test_atoms_stay_whole(pieces):
    assert lmseg.syllables("".join(pieces)) == pieces


@pytest.mark.parametrize(
    "sentences",
    [["“လာပါ။”", "သူလာသည်။"], ['"လာပါ။"', "သူလာသည်။"], ["ဆရာ။ ။", "ဟုတ်ကဲ့"], ["လာမလား?!", "လာမယ်"]],
)
def test_sentences_keep_what_closes_them(sentences):
    assert lmseg.sentences(" ".join(sentences)) == sentences


def test_zawgyi_is_decided_for_each_line():
    assert lmseg.normalize(f"{UNICODE}\r\n{ZAWGYI}\n") == f"{UNICODE}\r\n{UNICODE}\n"
    assert lmseg.normalize(ZAWGYI, zawgyi="no") != UNICODE
    assert lmseg.normalize("ရြာ", zawgyi="yes") == "ရွာ"


def test_a_long_zawgyi_line_converts_as_its_pieces_do():
    typed, meant = (" " * 70_000 + text.replace(" ", "") * 5000 for text in (ZAWGYI, UNICODE))
    assert lmseg.normalize(typed) == meant


def test_zawgyi_digits_stay_digits():
    assert lmseg.normalize("ကေလး၄ေယာက္ ၁၀ ရက္ ၀င္ခဲ့သည္ ၄င္း") == "ကလေး၄ယောက် ၁၀ ရက် ဝင်ခဲ့သည် ၎င်း"


def test_a_zawgyi_token_converts_alone_to_its_norm(analyzer):
    tokens = analyzer.analyze(ZAWGYI)
    assert [lmseg.normalize(word, zawgyi="yes") for word in tokens.words] == tokens.norms


@given(any_text)
def test_normalising_twice_equals_once(text):
    once = lmseg.normalize(text)
    assert lmseg.normalize(once) == once


@given(any_text)
def test_pieces_lose_nothing(text):
    for pieces in (lmseg.syllables(text), lmseg.sentences(text)):
        assert list(filter(is_visible, "".join(pieces))) == list(filter(is_visible, text))
