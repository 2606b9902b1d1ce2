import numpy as np
import pytest
import safetensors.numpy
from support import ROOT, toy_corpus

import lmseg
from lmseg import model_file
from lmseg.model import Model, bundled_path
from lmseg.training import train


@pytest.fixture(scope="module")
def model():
    return train(toy_corpus(50), systems=["kn"])


def test_a_saved_model_reads_back(model, tmp_path):
    model.save(tmp_path / "m")
    read = Model.read(tmp_path / "m")
    assert (read.tags, read.systems, read.about) == (model.tags, model.systems, model.about)
    assert all(np.array_equal(array, read.arrays[name]) for name, array in model.arrays.items())


def test_damage_anywhere_is_caught(model, tmp_path):
    model.save(tmp_path / "m")
    whole = (tmp_path / "m").read_bytes()
    damaged = [whole[:size] for size in (0, 5, 200, len(whole) - 1)] + [whole + b"x"]
    places = [*range(0, 1500, 13), *range(1500, len(whole), 9973)]
    damaged += [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for content in damaged:
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(lmseg.ModelError):
            lmseg.load(tmp_path / "m")


def test_foreign_newer_and_missing_files(model, tmp_path, monkeypatch):
    safetensors.numpy.save_file({"weights": np.zeros(3)}, tmp_path / "foreign")
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", 99)
        model.save(tmp_path / "newer")
    for name, reason in (
        ("foreign", "not an lmseg model"),
        ("newer", "format 99"),
        ("absent", "no such"),
    ):
        with pytest.raises(lmseg.ModelError, match=reason):
            lmseg.load(tmp_path / name)


def test_a_missing_system_lists_the_others(model):
    with pytest.raises(lmseg.ModelError, match="no system 'fast'; it has kn"):
        lmseg.Analyzer(model, "fast")


def test_the_bundled_model_matches_its_lexicon_and_size_limit(analyzer):
    rows = (ROOT / "lexicon/words.tsv").read_text("utf-8").split("\n")[1:-1]
    assert rows == ["\t".join(map(str, word)) for word in analyzer.model.words()]
    assert bundled_path().stat().st_size <= 40_000_000
