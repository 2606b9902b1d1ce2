import random
import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from support import ROOT

from lmseg.corpus.reader import read_corpus
from lmseg.evaluation.language_models import arpa_lines, token_names, tokens_of
from lmseg.scorers.ngram import SENTENCE_END, SENTENCE_START, SPECIAL_TOKENS, score_tokens
from lmseg.training.kneser_ney import adjusted_counts, count_ngrams, discounts, kneser_ney
from lmseg.training.material import counted_model, tag_set

WORDS = 30


def random_sentences(count, seed=0):
    chance = random.Random(seed)
    weights = [1 / rank**1.5 for rank in range(1, WORDS + 1)]
    return [
        chance.choices(range(3, 3 + WORDS), weights, k=chance.randint(1, 7)) for _ in range(count)
    ]


def closed(sentences):
    return np.array([token for sentence in sentences for token in (*sentence, SENTENCE_END)])


def slow_probability(sentences, order, history, word):
    """The textbook recursion, counting everything afresh."""
    padded = [(SENTENCE_START, *sentence, SENTENCE_END) for sentence in sentences]

    def raw(size):
        return Counter(
            line[at : at + size] for line in padded for at in range(len(line) - size + 1)
        )

    size = len(history) + 1
    counts = raw(size)
    if size < order:
        continued = Counter(gram[1:] for gram in raw(size + 1))
        counts = {
            gram: n if gram[0] == SENTENCE_START else continued[gram] for gram, n in counts.items()
        }
    counts.pop((SENTENCE_START,), None)
    taken = [0, *discounts(np.array(list(counts.values())))]
    lower = slow_probability(sentences, order, history[1:], word) if history else 1 / (WORDS + 2)
    after = {gram[-1]: n for gram, n in counts.items() if gram[:-1] == history}
    if not after:
        return lower
    freed, seen = sum(taken[min(n, 3)] for n in after.values()), after.get(word, 0)
    return (seen - taken[min(seen, 3)] + freed * lower) / sum(after.values())


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("count", [2, 150])
def test_probabilities_match_the_formula_and_sum_to_one(order, count):
    sentences = random_sentences(count)
    model = kneser_ney(count_ngrams(closed(sentences), WORDS + 3, order))
    vocabulary = [token for token in range(WORDS + 3) if token != SENTENCE_START]
    for sentence in [*sentences[:4], *random_sentences(4, seed=1)]:
        for length in range(len(sentence) + 1):
            prefix = sentence[:length]
            found = {word: np.exp(score_tokens(model, [*prefix, word])[-1]) for word in vocabulary}
            assert sum(found.values()) == pytest.approx(1, abs=1e-5)
            history, word = (
                (SENTENCE_START, *prefix)[1 - order :],
                [*sentence, SENTENCE_END][length],
            )
            assert found[word] == pytest.approx(
                slow_probability(sentences, order, history, word), rel=1e-5
            )


def test_discounts_follow_counts_of_counts():
    assert discounts(np.repeat([1, 2, 3, 4], [10, 5, 2, 1])) == pytest.approx((0.5, 1.4, 2.0))
    assert discounts(np.array([1, 1, 5])) == (0.5, 1.0, 1.5)


def test_every_distribution_of_the_bundled_model_sums_to_one(analyzer):
    """A history's mass is its own n-grams', plus its back-off times what they leave over."""
    model, names = analyzer.model.kn, token_names(analyzer.model)
    grams = parse_arpa("".join(arpa_lines(model, names)))
    masses = Counter()
    for gram, (log_prob, _) in grams.items():
        backed_off = 10 ** (grams[gram[:-1]][1] + grams[gram[1:]][0]) if len(gram) > 1 else 0
        masses[gram[:-1]] += 10**log_prob - backed_off
    totals = [
        mass + (10 ** grams[history][1] if history else 0) for history, mass in masses.items()
    ]
    assert len(totals) > 100_000
    assert np.abs(np.array(totals) - 1).max() < 1e-4


def parse_arpa(text):
    rows = (line.split("\t") for line in text.split("\n") if "\t" in line)
    return {
        tuple(row[1].split(" ")): (float(row[0]), float(row[2]) if row[2:] else 0) for row in rows
    }


def check_against_lmplz(tokens, names):
    lmplz = shutil.which("lmplz")
    if not lmplz:
        pytest.skip("needs lmplz: see tools/build_lmplz.sh")
    text = "".join("\n" if token == SENTENCE_END else f"{names[token]} " for token in tokens)
    command = [lmplz, "-o", "3", "-S", "200M", "--discount_fallback"]
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    levels = count_ngrams(tokens, len(names), 3)
    printed = re.findall(r"^\d \d+ D1=(\S+) D2=(\S+) D3\+=(\S+)", result.stderr, re.MULTILINE)
    assert np.array(printed, float) == pytest.approx(
        np.array(list(map(discounts, adjusted_counts(levels)))), abs=1e-4
    )
    ours, theirs = (
        parse_arpa("".join(arpa_lines(kneser_ney(levels), names))),
        parse_arpa(result.stdout),
    )
    assert ours.keys() == theirs.keys()
    theirs["<s>",] = (-99, theirs["<s>",][1])  # it is never predicted, and lmplz writes 0
    assert np.abs(np.array(list(ours.values())) - [theirs[gram] for gram in ours]).max() < 1e-4


def test_lmplz_agrees_on_a_tiny_corpus():
    check_against_lmplz(closed([[3, 4, 5], [3, 5], [4]]), [*SPECIAL_TOKENS, "a", "b", "c"])


def test_lmplz_agrees_on_cicling(data):
    gold = read_corpus(data / "cicling/train.ibes-pos.10k")
    model = counted_model(gold, tag_set(gold))
    # For its discounts, lmplz counts the n-gram that it sorts last by its raw count rather than
    # its continuation count. A last word that occurs once makes the two the same.
    names = [*token_names(model), "last"]
    check_against_lmplz(np.append(tokens_of(model, gold), [len(names) - 1, SENTENCE_END]), names)


def test_kenlm_scores_our_arpa_file_as_we_do(run):
    pytest.importorskip("kenlm")
    printed = run("lm", "check", ROOT / "examples/news.txt").stdout
    assert float(re.search(r": (\S+)", printed)[1]) < 1e-4
