import math
import random
from collections import Counter

import pytest
from support import LINES, SENTENCE, all_paths, span_edges

import lmseg
from lmseg import Constraints, Lattice
from lmseg.lattice.paths import as_tokens, best_path
from lmseg.lattice.pruning import NO_LIMIT
from lmseg.systems import WIDE

PHRASES = ["သူအလုပ်ကြိုးစားသည်", "ကလေးစာဖတ်နေ", "မိုးရွာ။လမ်းစို"]


def brute_force(analyzer, text, seed):
    """Return a random small lattice, and each of its paths' scores, best first."""
    chance, syllables = random.Random(seed), lmseg.syllables(text)
    edges = {
        *span_edges(syllables, ["n"], 1),
        *chance.sample(span_edges(syllables, ["v", "part"]), 5),
    }
    edges = {edge for edge in edges if "။" not in text[edge[0] : edge[1]][:-1]}
    scores = {
        path: analyzer.score([(text[start:end], tag) for start, end, tag in path]).score
        for path in all_paths(edges, 0, len(text))
    }
    return Lattice.from_edges(text, edges), dict(sorted(scores.items(), key=lambda row: -row[1]))


def edges_of(tokens):
    return tuple((token.start, token.end, token.tag) for token in tokens)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("text", PHRASES)
def test_best_paths_and_marginals_agree_with_brute_force(each_analyzer, text, seed):
    lattice, scores = brute_force(each_analyzer, text, seed)
    ranked = each_analyzer.rank(lattice, 6)
    assert [edges_of(path.tokens) for path in ranked] == list(scores)[:6]
    assert [path.score for path in ranked] == pytest.approx(list(scores.values())[:6], abs=1e-3)

    total, expected = sum(map(math.exp, scores.values())), Counter()
    for path, score in scores.items():
        expected.update(dict.fromkeys(path, math.exp(score) / total))
    assert each_analyzer.marginals(lattice) == pytest.approx(dict(expected), abs=1e-4)

    # Large lattices use forward-backward under a beam, where the RNNLM's histories also merge.
    scored = each_analyzer._scored(lattice)
    found = scored.decoder.confidences(
        scored.prepared.units, scored.edges, as_tokens(scored.edges), WIDE
    )
    tolerance = 0.1 if "rnnlm" in ranked[0].scores else 0.01
    assert found == pytest.approx([expected[edge] for edge in scored.public_edges()], abs=tolerance)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("system", ["kn", "fast"])
def test_a_wide_beam_finds_the_best_path(system, seed):
    analyzer, text = lmseg.load(system=system), PHRASES[seed % 3]
    lattice, scores = brute_force(analyzer, text, seed)
    scored = analyzer._scored(lattice)
    units = scored.prepared.units
    found = best_path(scored.decoder.first_graph(units, scored.edges, NO_LIMIT)).tolist()
    best = [
        (units[first]["start"], units[stop - 1]["end"], analyzer.tags[tag])
        for first, stop, tag, _ in found
    ]
    assert tuple(best) == next(iter(scores))


@pytest.mark.parametrize("text", [*LINES, *PHRASES])
def test_ranking_starts_with_the_analysis(each_analyzer, text):
    ranked = each_analyzer.rank(each_analyzer.lattice(text), 10)
    assert ranked[0].tokens == each_analyzer.analyze(text)
    assert len({edges_of(path.tokens) for path in ranked}) == len(ranked) == (10 if text else 1)
    assert [path.score for path in ranked] == sorted((path.score for path in ranked), reverse=True)
    for path in ranked:
        assert path.scores == pytest.approx(each_analyzer.score(path.tokens, text).scores, abs=1e-2)


def test_a_lattice_without_a_path_is_an_error(analyzer):
    for edges in ([], [(0, 2, "pron")]):
        with pytest.raises(lmseg.NoPathError, match="no complete path"):
            analyzer.rank(Lattice.from_edges("သူလာ", edges))


@pytest.mark.parametrize(
    ("edge", "reason"),
    [
        ((0, 9, "n"), "outside"),
        ((2, 2, "n"), "no visible"),
        ((0, 5, "n"), "space"),
        ((0, 2, "x"), "unknown tag"),
    ],
)
def test_bad_edges_are_named(analyzer, edge, reason):
    with pytest.raises(lmseg.LmsegError, match=reason):
        analyzer.rank(Lattice.from_edges("သူ လာ", [edge]))


def test_a_candidate_may_cut_inside_a_unit(analyzer):
    candidate = [("၉", "num"), (":", "sb"), ("၃၀", "num")]
    assert analyzer.score(candidate).tokens.words == ["၉", ":", "၃၀"]


def test_constraints(each_analyzer):
    def words(**constraints):
        return each_analyzer.analyze("မြန်မာစာဖတ်သည်", constraints=Constraints(**constraints))

    assert words(boundaries=[4]).words[0] == "မြန်"
    assert words(no_boundaries=[11]).words[-1].endswith("ဖတ်သည်")
    assert words(tags={(0, 8): "ADV"})[0][:3] == ("မြန်မာစာ", "မြန်မာစာ", "adv")
    with pytest.raises(lmseg.LmsegError, match="both needed and forbidden"):
        words(boundaries=[4], tags={(0, 8): "n"})


def test_constraints_bind_every_ranked_path(analyzer):
    lattice = analyzer.lattice(SENTENCE, constraints=Constraints(tags={(0, 7): "v"}))
    assert {edges_of(path.tokens)[0] for path in analyzer.rank(lattice, 20)} == {(0, 7, "v")}


def test_pretokenized_words_are_only_tagged(each_analyzer):
    words = ["ကျောင်းသားများ", "မြန်", "မာ", "၂ရက်", "က" * 100]
    assert each_analyzer.analyze(" ".join(words), pretokenized=True).words == words


def test_confidence_leaves_the_tokens_alone(each_analyzer):
    tokens = each_analyzer.analyze(LINES[0], confidence=True)
    assert tokens == each_analyzer.analyze(LINES[0])
    assert tokens[-1].confidence == pytest.approx(1, abs=1e-3)
    assert 0.05 < min(token.confidence for token in tokens) < 0.99


def test_limits_and_systems_that_cannot_rank(analyzer):
    with pytest.raises(lmseg.LmsegError, match="over the limit"):
        analyzer.lattice("က" * 20_001)
    with pytest.raises(lmseg.LmsegError, match="number of paths"):
        analyzer.rank(analyzer.lattice(SENTENCE), 0)
    with pytest.raises(lmseg.ModelError, match="cannot rank"):
        lmseg.load(system="bilstm").lattice(SENTENCE)
