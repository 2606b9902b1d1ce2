"""Text and oracles that several test files share. All the Burmese here is the project's own."""

import itertools
import random
import subprocess
import sys
import unicodedata
from pathlib import Path

from hypothesis import strategies as st

from lmseg.corpus.sentence import Compound, Sentence

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "lmseg"]

SENTENCE = "ကျောင်းသားများသည် စာကြည့်တိုက်သို့ သွားကြသည်။"
ZAWGYI = "ကြၽန္ေတာ္ မနက္ျဖန္ သူငယ္ခ်င္းနဲ႔ သြားဖတ္မယ္။"
UNICODE = "ကျွန်တော် မနက်ဖြန် သူငယ်ချင်းနဲ့ သွားဖတ်မယ်။"
LINES = [*(ROOT / "examples" / "news.txt").read_text("utf-8").splitlines(), "", SENTENCE]

_NOUNS = [
    "ကျောင်း",
    "စာအုပ်",
    "ဆရာ",
    "ကလေး",
    "မြို့",
    "ထမင်း",
    "ရေ",
    "ကား",
    "အိမ်",
    "ဈေး",
    "ငါး",
    "ပန်း",
    "တောင်",
    "မြစ်",
    "လမ်း",
]
_VERBS = ["သွား", "စား", "ဖတ်", "ဝယ်", "ကြည့်", "ရောင်း", "ရေး", "ကြိုက်", "တွေ့", "ဆောက်"]


def toy_corpus(count, seed=0):
    """Sentences of a tiny grammar with dotted tags, compounds and names seen once."""
    chance, sentences = random.Random(seed), []
    for _ in range(count):
        name = "".join(chance.choices(["မောင်", "လှ", "ဝင်း", "စိုး", "ခင်", "ထွန်း", "မြင့်"], k=3))
        subject = (name, "NNP.Person") if chance.random() < 0.3 else ("သူ", "PRN")
        nouns = [(noun, "NN.Common") for noun in chance.sample(_NOUNS, chance.choice([1, 2]))]
        verb = (chance.choice(_VERBS), "VB")
        items = [subject, ("က", "PPM"), *nouns, ("ကို", "PPM"), verb, ("သည်", "SF"), ("။", "PUNC")]
        compounds = (Compound(2, 4),) if len(nouns) == 2 else ()
        sentences.append(Sentence(*map(list, zip(*items, strict=True)), compounds))
    return sentences


_TRICKY = ' \n\u200b\u200c\u200d\ufe0f\u20e3.,:/@"1a👩🏽'
_COMMON = "ကငစသဝဥ၀၄၇၊။\u102c\u102d\u102e\u102f\u1031\u1037\u1038\u1039\u103a\u103b\u103c"
any_text = st.one_of(
    st.text(st.characters(exclude_categories=()), max_size=30),
    st.text([*map(chr, range(0x1000, 0x10A0)), *_TRICKY], max_size=40),
    st.text(_COMMON + " \u200b", max_size=16),
    st.text(_TRICKY + "က", max_size=16),
    st.lists(st.sampled_from([*ZAWGYI.split(), *UNICODE.split(), *_COMMON, *_TRICKY])).map("".join),
)


def is_visible(character):
    invisible = unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"
    return not (invisible or character.isspace())


def check_invariants(text, tokens):
    end = 0
    for token in tokens:
        assert end <= token.start < token.end
        assert text[token.start : token.end] == token.text
        assert token.norm
        assert not any(map(str.isspace, token.text + token.norm))
        assert not any(map(is_visible, text[end : token.start]))
        end = token.end
    assert not any(map(is_visible, text[end:]))


def all_paths(edges, start, end):
    """Every sequence of edges from `start` to `end`, over text without spaces."""
    if start == end:
        return [()]
    firsts = (edge for edge in edges if edge[0] == start)
    return [(edge, *rest) for edge in firsts for rest in all_paths(edges, edge[1], end)]


def span_edges(syllables, tags, longest=2):
    places = list(itertools.accumulate(map(len, syllables), initial=0))
    spans = [(a, b) for at, a in enumerate(places) for b in places[at + 1 : at + 1 + longest]]
    return [(start, end, tag) for start, end in spans for tag in tags]


def process(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)
