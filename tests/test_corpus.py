import functools
import http.server
import io
import threading
import zipfile

import pytest

import lmseg
from lmseg.corpus import fetch
from lmseg.corpus.reader import read_corpus
from lmseg.corpus.sentence import Compound, Sentence

WORDS, TAGS = ["သူ", "စာအုပ်", "ဆိုင်", "သွား"], ["pron", "n", "n", "v"]
CONLLU = "".join(
    f"{at}\t{word}\t_\tX\t{tag}\t_\t_\t_\t_\t_\n"
    for at, (word, tag) in enumerate(zip(WORDS, TAGS, strict=True), 1)
)


def read(tmp_path, content, name="gold.txt"):
    (tmp_path / name).write_bytes(content.encode())
    return read_corpus(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "compounds"),
    [
        ("သူ/pron စာအုပ်/n|ဆိုင်/n သွား/v\n", (Compound(1, 3),)),
        ("\ufeff\r\nသူ/pron\tစာအုပ်/n  ဆိုင်/n သွား/v \r\n\r\n", ()),
        ("သူ/s-pron စာ/b-n အုပ်/e-n ဆိုင်/s-n သွား/S-v", ()),
        ("သူ<he or she>/pron# စာအုပ် <book> /n#ဆိုင်/n# သွား<go>/ v #", ()),
        ("SNT.1.1\t(ROOT (V (pron သူ) (n (n စာအုပ်) (n ဆိုင်) ) (v သွား) ) )", (Compound(1, 3, "n"),)),
        ("# text = သူ\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n" + CONLLU, ()),
        ("သူ\tpron\nစာအုပ်\tn\nဆိုင်\tn\nသွား\tv\nEOS\n", ()),
    ],
)
def test_formats_are_recognised(tmp_path, content, compounds):
    (sentence,) = read(tmp_path, content)
    assert sentence[:3] == (WORDS, TAGS, compounds)


def test_nova_files_come_in_pairs(tmp_path):
    (tmp_path / "a.tag").write_text("SNT.1\tn-/o- n[n n]n v\n")
    (sentence,) = read(tmp_path, f"SNT.1\t{' '.join(WORDS)}\n", "a.tok")
    assert sentence[:3] == (WORDS, ["n-/o-", "n", "n", "v"], (Compound(1, 3, "n"),))
    assert read(tmp_path, sentence.tagged())[0][:2] == sentence[:2]


def test_alt_samples(data):
    for name in ("km-nova.tok", "km-nova.tag", "my-alt-190530.txt"):
        sentences = read_corpus(data / "formats" / name)
        assert len(sentences) == 5
        assert all(sentence.compounds for sentence in sentences)


def test_words_may_hold_the_separators(tmp_path):
    (sentence,) = read(tmp_path, "//sb ၁/၂/num |/sb http://a.org/b/fw က/n|//sb")
    assert sentence.words == ["/", "၁/၂", "|", "http://a.org/b", "က", "/"]


def test_words_without_tags(tmp_path):
    assert read(tmp_path, "သူ ၁/၂ သွား")[0][:2] == (["သူ", "၁/၂", "သွား"], ["_"] * 3)


@pytest.mark.parametrize("line", ["သူ_pron သွား_v", "သူ|pron သွား|v", "သူ pron သွား v"])
def test_other_tag_separators_are_not_taken_for_words(tmp_path, line):
    with pytest.raises(lmseg.LmsegError, match="is not word/tag"):
        read(tmp_path, line)


def test_text_keeps_a_space_only_between_latin_letters():
    assert Sentence(["က", "New", "York", "၁", "ခ"], []).text() == "ကNew York၁ခ"


@pytest.mark.parametrize("fault", ["သူ/pron သွား", "သွား/part/ppm", "သူ/"])
def test_a_malformed_line_is_refused_unless_it_is_a_stray(tmp_path, caplog, fault):
    good = "သူ/pron သွား/v\n"
    with pytest.raises(lmseg.LmsegError, match=r"gold\.txt:2: .* is not word/tag"):
        read(tmp_path, f"{good}{fault}\n{good}")
    assert len(read(tmp_path, f"{good}{fault}\n{good * 200}")) == 201
    assert "gold.txt:2" in caplog.text


def test_empty_and_missing_corpora(tmp_path):
    with pytest.raises(lmseg.LmsegError, match=r"gold\.txt: the corpus is empty"):
        read(tmp_path, "\n \n")
    with pytest.raises(lmseg.LmsegError, match="absent: No such file"):
        read_corpus(tmp_path / "absent")


def test_abc_refuses_a_corpus_without_rare_words(run, toy_file):
    assert "too small" in run("corpus", "abc", toy_file, "-o", "abc", status=1).stderr
    assert (
        "cannot reach" in run("corpus", "abc", toy_file, "-o", "abc", "--size", 20, status=1).stderr
    )


def test_abc_sets_have_their_rates_and_share_nothing(run, data, tmp_path):
    run("corpus", "abc", data / "mypos/train.txt", data / "mypos/train-flat.txt", "-o", "abc")
    sets = {
        name: [
            lmseg.normalize(" ".join(sentence.words)).split()
            for sentence in read_corpus(tmp_path / f"abc/{name}.txt")
        ]
        for name in ("train", "dev", "A", "B", "C")
    }
    known = {word for words in sets["train"] for word in words}
    for name, rate, tolerance in (("A", 0, 0), ("B", 0.15, 0.01), ("C", 0.30, 0.01)):
        tokens = [word for words in sets[name] for word in words]
        assert sum(word not in known for word in tokens) / len(tokens) == pytest.approx(
            rate, abs=tolerance
        )
        assert (len(sets[name]), min(map(len, sets[name])) >= 6) == (500, True)
    texts = ["".join(words) for sentences in sets.values() for words in sentences]
    assert len(set(texts)) == len(texts)


def test_fetch_verifies_what_a_server_sends(run, tmp_path, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("../../a/test.ibes-pos.10k", "က/s-n\n")
    served = {"gold.txt": "က/n\n".encode(), "all.zip": archive.getvalue()}
    (tmp_path / "site").mkdir()
    for name, content in served.items():
        (tmp_path / "site" / name).write_bytes(content)
    targets = {"gold.txt": "mypos/gold.txt", "all.zip": "cicling"}
    monkeypatch.setattr(
        fetch,
        "SOURCES",
        [fetch.Source(name, fetch.blob_id(served[name]), targets[name]) for name in served],
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}"
        try:
            run("corpus", "fetch", "-o", "good", "--mirror", mirror)
            (tmp_path / "site/gold.txt").write_text("altered")
            refusal = run("corpus", "fetch", "-o", "bad", "--mirror", mirror, status=1)
        finally:
            server.shutdown()
    assert read_corpus(tmp_path / "good/cicling/test.ibes-pos.10k")[0].words == ["က"]
    assert (tmp_path / "good/mypos/gold.txt").read_bytes() == served["gold.txt"]
    assert "not the pinned file" in refusal.stderr
    assert not (tmp_path / "bad").exists()


def test_blob_ids_are_gits():
    assert fetch.blob_id(b"") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
