import functools

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import lmseg
from lmseg.dictionary_file import Entry, read_entries

TAGS = ["n", "v", "num", "fw"]
ENTRIES = [Entry("မိုးဇော်", "n"), Entry("1,000", "num"), Entry("#tag"), Entry("မြန်", "v", True)]


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "words").write_bytes(content.encode(encoding))
    return read_entries(tmp_path / "words", TAGS)


@pytest.mark.parametrize(
    "content",
    [
        "မိုးဇော်\tn\n1,000\tnum\n#tag\nမြန်\tv\tforce\n",
        "မိုးဇော် n\n1,000  num\n#tag\nမြန် v force",
        "မိုးဇော်,n\n1,000,num\n#tag,\nမြန်, v, FORCE\n,,\n",
        '"မိုးဇော်";"n"\n"1,000";"num"\n"#tag";""\n"မြန်";"v";"force"\n',
        "\ufeffWord,POS\r\n\r\nမိုးဇော်,N\r\n1,000,NUM\r\n#tag\r\nမြန်,V,force\r\n",
        "# names\n#my words\nမိုးဇော်/n # a person\n1,000\tnum\t12\n#tag\nမြန်\tforce\tv\n",
        'My words\n\ntag,force,word,note\nn,,မိုးဇော်,x\nnum,no,"1,000",\n,,#tag,\nv,yes,မြန်,\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_files_as_people_save_them(tmp_path, content, encoding):
    assert read(tmp_path, content, encoding) == ENTRIES


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("မိုး\tnoun", "unknown tag 'noun'; the model's tags are n, v, num, fw"),
        ("ရန်ကုန် မြို့", "space"),
        ("ရန်ကုန် မြို့\tn", "space"),
        ("New York,fw", "space"),
        ("New York", "space"),
        ("မိုး\tn\tv", "expected a word"),
    ],
)
def test_faults_name_their_line(tmp_path, line, reason):
    with pytest.raises(lmseg.LmsegError, match=f"words:2: .*{reason}"):
        read(tmp_path, f"ရေ\tn\n{line}\n")


def test_an_entry_wins_and_the_original_is_unchanged(each_analyzer):
    text = "သူစာဖတ်နေသည်"
    custom = each_analyzer.with_words({"ဖတ်နေ": "adv"})
    assert ("ဖတ်နေ", "adv") in [(token.text, token.tag) for token in custom.analyze(text)]
    assert all("ဖတ်နေ" in path.tokens.words for path in custom.rank(custom.lattice(text)))
    assert "ဖတ်နေ" not in each_analyzer.analyze(text).words


def test_a_longer_known_word_is_not_cut_unless_forced(each_analyzer):
    assert each_analyzer.with_words(["မြန်"]).analyze("မြန်မာ").words == ["မြန်မာ"]
    assert each_analyzer.with_words([("မြန်", None, True)]).analyze("မြန်မာ").words == ["မြန်", "မာ"]


@given(st.text("ကခဂ", max_size=12), st.lists(st.text("ကခဂ", min_size=1, max_size=3), max_size=4))
def test_the_leftmost_and_then_longest_entry_wins(analyzer, text, words):
    expected, at = set(), 0
    while at < len(text):
        length = max((len(word) for word in words if text.startswith(word, at)), default=0)
        expected |= {(at, at + length)} if length else set()
        at += length or 1
    custom = analyzer.with_words([(word, "int", True) for word in words])
    assert expected <= {
        (token.start, token.end) for token in custom.analyze(text) if token.tag == "int"
    }


def test_entries_with_other_scripts(analyzer):
    custom = analyzer.with_words({"#tag": "n", "1,000": "num", "ကိုဗစ်-၁၉": "n", "Yahoo!": "n"})
    assert (
        str(custom.analyze("#tagက 1,000 ကိုဗစ်-၁၉ Yahoo!"))
        == "#tag/n က/ppm 1,000/num ကိုဗစ်-၁၉/n Yahoo!/n"
    )


def test_entries_are_normalised_as_text_is(analyzer):
    custom = analyzer.with_words(["ေက်ာင္းသားေတြ", "တုိ့ကုိ"])
    assert custom.analyze("ကျောင်းသားတွေ သူတို့ကို").words[0] == "ကျောင်းသားတွေ"
    assert custom.user_words[1].word == "တို့ကို"


def test_a_word_with_several_tags_takes_one_of_them(analyzer):
    custom = analyzer.with_words([("သွား", "int"), ("သွား", "v")])
    assert custom.analyze("သူ သွား သည်").tags[1] == "v"
    assert custom.with_words({"သွား": "int"}).analyze("သူ သွား သည်").tags[1] == "int"


@given(
    st.lists(st.sampled_from(["မြန်", "မာ", "ကျောင်း", "သား", "စာ", "အုပ်"]), min_size=1, max_size=7),
    st.data(),
)
def test_the_exception_agrees_with_a_slow_search(analyzer, syllables, data):
    known, text = known_words(analyzer.model), "".join(syllables)
    first = data.draw(st.integers(0, len(syllables) - 1))
    stop = data.draw(st.integers(first + 1, len(syllables)))
    word = "".join(syllables[first:stop])
    assume(text.find(word) == text.rfind(word))
    cuts_a_longer_word = any(
        "".join(syllables[a:b]) in known and (a < first < b or a < stop < b)
        for a in range(len(syllables))
        for b in range(a + stop - first + 1, len(syllables) + 1)
    )
    tags = analyzer.with_words({word: "abb"}).analyze(text).tags
    assert ("abb" in tags) != cuts_a_longer_word


@functools.cache
def known_words(model):
    return {word.text for word in model.words()}
