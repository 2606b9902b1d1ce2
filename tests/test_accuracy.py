"""The floors under word F1 and word+tag F1, from unsegmented text."""

import numpy as np
import pytest

import lmseg
from lmseg.corpus.reader import read_corpus
from lmseg.corpus.sentence import Sentence
from lmseg.evaluation.alignment import Words, predict
from lmseg.evaluation.scores import score, seen_in_training
from lmseg.text.prepared import prepare
from lmseg.training import train


def check_floors(analyzer, gold, word, word_tag):
    scores = score(gold, predict(analyzer, gold))
    assert scores["word"]["f1"] >= word
    assert scores["word_tag"]["f1"] >= word_tag


@pytest.mark.parametrize(
    ("system", "word", "word_tag"),
    [
        ("kn", 95.6, 92.5),
        ("rnnlm", 95.7, 93.1),
        ("fast", 96.0, 93.4),
        ("default", 96.0, 93.6),
        ("accurate", 96.3, 94.0),
    ],
)
def test_the_bundled_model_on_mypos(data, system, word, word_tag):
    check_floors(lmseg.load(system=system), read_corpus(data / "mypos/test.txt"), word, word_tag)


def test_the_bundled_model_has_not_seen_its_test_set(data, analyzer):
    assert seen_in_training(analyzer.model, read_corpus(data / "mypos/test.txt")) == 0


def test_training_on_cicling(data):
    pytest.importorskip("torch")
    gold, dev, test = (
        read_corpus(data / f"cicling/{part}.ibes-pos.10k") for part in ("train", "dev", "test")
    )
    floors = {
        "kn": (95.5, 93.4),
        "rnnlm": (95.9, 94.1),
        "fast": (96.0, 94.2),
        "default": (96.3, 94.6),
    }
    model = train(gold, dev=dev, systems=floors)
    for system, (word, word_tag) in floors.items():
        check_floors(lmseg.Analyzer(model, system), test, word, word_tag)


def test_the_least_confident_tenth_holds_half_the_errors(data, analyzer):
    gold = read_corpus(data / "mypos/test.txt")
    analyses = list(analyzer.analyze_many((sentence.text() for sentence in gold), confidence=True))
    predicted = Words.of([Sentence(analysis.words, analysis.tags) for analysis in analyses])
    wrong = ~predicted.found_in(Words.of(gold))[1]
    order = np.argsort([token.confidence for analysis in analyses for token in analysis])
    assert wrong[order[: len(order) // 10]].sum() >= wrong.sum() / 2


def test_zawgyi_news_is_converted(data):
    import icu

    convert = icu.Transliterator.createInstance("Zawgyi-my").transliterate
    lines = (data / "zawgyi/voa-2016.txt").read_text("utf-8").split("\n")
    changed = [line for line in lines if convert(line) != line]
    assert prepare("\n".join(changed)).zawgyi_lines >= 0.995 * len(changed)


@pytest.mark.parametrize("name", ["dev", "test"])
def test_no_unicode_sentence_or_word_is_converted(data, name):
    gold = read_corpus(data / f"mypos/{name}.txt")
    texts = {text for sentence in gold for text in (sentence.text(), *sentence.words)}
    assert [text for text in texts if prepare(text).zawgyi_lines] == []
