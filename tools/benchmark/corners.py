"""Each interface, option and awkward input against what it should keep up with."""

import random
import sys
from collections.abc import Iterator
from typing import Any

import lmseg
from lmseg.files import read_lines

from . import measure, peers
from .bench import Bench

Row = tuple[str, str]
_FAST = measure.lmseg("segment", "--system", "fast", "-j", 1)
_ONE_KERNEL = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"


def python_calls(bench: Bench) -> Iterator[Row]:
    analyzer, tokenizer, lines = (
        lmseg.load(system="fast"),
        peers.vibrato(bench.dictionary),
        bench.lines,
    )
    sentences = [sentence for line in lines for sentence in lmseg.sentences(line)]

    def theirs(text: str) -> Any:
        return [(token.surface(), token.feature()) for token in tokenizer.tokenize(text)]

    def pairs(analysis: lmseg.Analysis) -> Any:
        return list(zip(analysis.words, analysis.tags, strict=True))

    def tokens(analysis: lmseg.Analysis) -> Any:
        return [(token.text, token.tag) for token in analysis]

    by_line, by_sentence = measure.each(theirs, lines), measure.each(theirs, sentences)
    for name, read in ((".words and .tags", pairs), ("each Token", tokens)):
        many = measure.seconds(lambda: sum(1 for _ in map(read, analyzer.analyze_many(lines))))  # noqa: B023
        yield f"analyze_many with fast, reading {name}", f"{by_line / many:.2f} x Vibrato"
    yield (
        "one sentence a call with fast",
        f"{by_sentence / measure.each(lambda text: pairs(analyzer.analyze(text)), sentences):.2f} x Vibrato",
    )

    for system in ("rnnlm", "default"):
        ranker, some = lmseg.load(system=system), sentences[::10]
        ten = measure.each(
            lambda text: [pairs(path.tokens) for path in ranker.rank(ranker.lattice(text), 10)],
            some,
        )
        yield (
            f"ten-best with {system}",
            f"{ten / measure.each(lambda text: pairs(ranker.analyze(text)), some):.1f} x the time of one-best",
        )


def adapters(bench: Bench) -> Iterator[Row]:
    import spacy

    from lmseg.integrations import huggingface, nltk

    analyzer, lines = lmseg.load(), bench.lines[::4]
    plain = measure.each(lambda text: analyzer.analyze(text).words, lines)
    nlp = spacy.blank("xx", config={"nlp": {"tokenizer": {"@tokenizers": "lmseg.Tokenizer.v1"}}})
    calls = {
        "spaCy": nlp,
        "Hugging Face": huggingface.pre_tokenizer().pre_tokenize_str,
        "NLTK": nltk.Tokenizer().tokenize,
    }
    for name, call in calls.items():
        yield (
            f"{name} with default, its own cost included",
            f"{plain / measure.each(call, lines):.2f} x the plain call",
        )


def options(bench: Bench) -> Iterator[Row]:
    chance, syllables = (
        random.Random(0),
        [piece for piece in lmseg.syllables(" ".join(bench.lines)) if "က" <= piece[0] <= "အ"],
    )
    entries = {
        "".join(chance.choices(syllables, k=chance.randint(2, 4))) + "\tn" for _ in range(120_000)
    }
    words = bench.write("words.tsv", sorted(entries)[:100_000])[0]
    analyzer = lmseg.load(system="fast")
    yield (
        "loading 100,000 user words",
        f"{measure.seconds(lambda: analyzer.with_words(words)):.2f} s",
    )
    for name, each in (("fast", analyzer), ("default", lmseg.load())):
        without, with_words = (
            measure.seconds(lambda: list(one.analyze_many(bench.lines)))
            for one in (each, each.with_words(words))
        )
        yield f"analysing with them, with {name}", f"{with_words / without - 1:+.0%} time"

    path = bench.write("natural.txt", bench.lines, bench.megabytes / 2)[0]
    plain = measure.process([*_FAST, path]).seconds
    for option in ("-O jsonl", "-O conllu", "--normalize", "--units large", f"-u {words}"):
        seconds = measure.process([*_FAST, *option.split(" ", 1), path], repeats=2).seconds
        yield f"fast {option.removesuffix(str(words))}", f"{plain / seconds:.2f} x plain output"


def inputs(bench: Bench) -> Iterator[Row]:
    import icu

    def after_start(command: list[Any], name: str, lines: list[str]) -> float:
        full, empty = (
            measure.process([*command, bench.write(name, some)[0]]).seconds
            for some in (lines, lines[:1])
        )
        return full - empty

    for name, lines in (
        ("text that does not repeat", bench.lines),
        (
            "Wikipedia, unseen in training, 100 times",
            [*read_lines(bench.data / "raw/wikipedia.txt")] * 100,
        ),
    ):
        ours, theirs = (
            after_start(command, "once.txt", lines)
            for command in (_FAST, peers.mecab_command(bench.dictionary))
        )
        yield f"fast on {name}, after start-up", f"{theirs / ours:.2f} x MeCab"
    lines = list(read_lines(bench.data / "zawgyi/voa-2016.txt"))
    path = bench.write("zawgyi.txt", lines * 10)[0]
    converting = 10 * measure.each(
        icu.Transliterator.createInstance("Zawgyi-my").transliterate, lines
    )
    yield (
        "fast on Zawgyi",
        f"{converting / measure.process([*_FAST, path], repeats=1).seconds:.2f} x ICU's converter",
    )


def start_up(bench: Bench) -> Iterator[Row]:
    script, line = (
        bench.write("one_kernel.py", [_ONE_KERNEL])[0],
        bench.write("line.txt", bench.lines[:1])[0],
    )
    floor, first = (
        measure.process(command, 2, 7).seconds
        for command in ([sys.executable, script], measure.lmseg("segment", line))
    )
    yield "start to first result", f"{first:.2f} s, {first / floor:.2f} x one cached numba function"
    yield "--help", f"{measure.process(measure.lmseg('--help'), 2).seconds:.2f} s"
    fresh = {"NUMBA_CACHE_DIR": str(bench.folder / "cache")}
    yield (
        "the first run after installing",
        f"{measure.process(measure.lmseg('segment', line), 2, 1, fresh).seconds:.0f} s",
    )
    for megabytes in (bench.megabytes // 10, bench.megabytes):
        path = bench.write("natural.txt", bench.lines, megabytes)[0]
        yield (
            f"peak memory of default -j 2 on {megabytes} MB",
            f"{measure.process(measure.lmseg('segment', path), 2, 1).megabytes:.0f} MB",
        )


def growth(bench: Bench) -> Iterator[Row]:
    tagged, model = [sentence.tagged() for sentence in bench.gold], bench.folder / "grown.lmseg"
    for command, lines in (
        (["train", "--systems", "kn", "-o", model], tagged),
        (["evaluate"], tagged[:10_000]),
        (["corpus", "audit"], tagged),
        (["corpus", "new-words"], bench.lines),
    ):
        small, large = (
            measure.process(
                measure.lmseg(*command, bench.write("grown.txt", some)[0]), repeats=1
            ).seconds
            for some in (lines[::10], lines)
        )
        name = " ".join(map(str, command)).partition(" -o")[0]
        yield (
            f"{name} on {len(lines):,} lines",
            f"{large:.1f} s, {large / small:.1f} x the time on a tenth",
        )


def long_lines(bench: Bench) -> Iterator[Row]:
    prose = "".join(
        piece for piece in lmseg.syllables(" ".join(bench.lines)) if "က" <= piece[0] <= "ဪ"
    )
    zawgyi = "ေက်ာင္းသားေတြ" + " " * 300
    kinds = {
        "prose": prose,
        "one syllable": "က",
        "marks": "\u103c\u102d\u1037",
        "digits": "၁၂",
        "emoji": "😀",
        "Zawgyi and spaces": zawgyi,
    }
    for name, piece in kinds.items():
        small, large = (
            measure.process(
                measure.lmseg(
                    "segment",
                    bench.write("line.txt", [(piece * (size // len(piece) + 1))[:size]])[0],
                ),
                repeats=1,
            )
            for size in (10**6, 10**7)
        )
        yield (
            f"one line of {name}, 1M and 10M characters",
            f"{small.seconds:.1f} s, {large.seconds:.1f} s, {large.megabytes:.0f} MB",
        )


SECTIONS = {
    section.__name__: section
    for section in (python_calls, adapters, options, inputs, start_up, growth, long_lines)
}
