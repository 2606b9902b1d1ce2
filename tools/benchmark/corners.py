"""Each interface, option and awkward input against what it should keep up with."""

import random
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

import lmseg
from lmseg.files import read_lines

from . import measure, peers
from .bench import Bench

Row = tuple[str, str]
_FAST = measure.lmseg("segment", "--system", "fast", "-j", 1)
_ONE_KERNEL = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"


def _pairs(analysis: lmseg.Analysis) -> object:
    return list(zip(analysis.words, analysis.tags, strict=True))


def _tokens(analysis: lmseg.Analysis) -> object:
    return [(token.text, token.tag) for token in analysis]


def _in_batches(analyzer: lmseg.Analyzer, lines: list[str], read: Any = _pairs) -> float:
    return measure.seconds(lambda: deque(map(read, analyzer.analyze_many(lines)), maxlen=0))


def _one_by_one(analyzer: lmseg.Analyzer, lines: list[str]) -> float:
    return measure.each(lambda text: _pairs(analyzer.analyze(text)), lines)


def _ten_best(analyzer: lmseg.Analyzer, lines: list[str]) -> float:
    def rank(text: str) -> object:
        return [_pairs(path.tokens) for path in analyzer.rank(analyzer.lattice(text), 10)]

    return measure.each(rank, lines)


def python_calls(bench: Bench) -> Iterator[Row]:
    analyzer, tokenizer = lmseg.load(system="fast"), peers.vibrato(bench.dictionary)
    sentences = [sentence for line in bench.lines for sentence in lmseg.sentences(line)]

    def theirs(text: str) -> object:
        return [(token.surface(), token.feature()) for token in tokenizer.tokenize(text)]

    for name, read in ((".words and .tags", _pairs), ("each Token", _tokens)):
        ratio = measure.each(theirs, bench.lines) / _in_batches(analyzer, bench.lines, read)
        yield f"analyze_many with fast, reading {name}", f"{ratio:.2f} x Vibrato"
    ratio = measure.each(theirs, sentences) / _one_by_one(analyzer, sentences)
    yield "one sentence a call with fast", f"{ratio:.2f} x Vibrato"
    for system in ("rnnlm", "default"):
        analyzer, some = lmseg.load(system=system), sentences[::20]
        ratio = _ten_best(analyzer, some) / _one_by_one(analyzer, some)
        yield f"ten-best with {system}", f"{ratio:.1f} x the time of one-best"


def adapters(bench: Bench) -> Iterator[Row]:
    import spacy

    from lmseg.integrations import huggingface, nltk

    lines, config = bench.lines[::4], {"nlp": {"tokenizer": {"@tokenizers": "lmseg.Tokenizer.v1"}}}
    plain = _one_by_one(lmseg.load(), lines)
    calls: dict[str, Any] = {
        "spaCy": spacy.blank("xx", config=config),
        "Hugging Face": huggingface.pre_tokenizer().pre_tokenize_str,
        "NLTK": nltk.Tokenizer().tokenize,
    }
    for name, call in calls.items():
        ratio = plain / measure.each(call, lines)
        yield f"{name} with default, its own cost included", f"{ratio:.2f} x the plain call"


def options(bench: Bench) -> Iterator[Row]:
    syllables = [each for each in lmseg.syllables(" ".join(bench.lines)) if "က" <= each[0] <= "အ"]
    chance = random.Random(0)
    entries = {"".join(chance.choices(syllables, k=chance.randint(3, 5))) for _ in range(120_000)}
    words = bench.write("words.tsv", [f"{word}\tn" for word in sorted(entries)[:100_000]])[0]
    seconds = measure.seconds(lambda: lmseg.load(user_dict=words))
    yield "loading 100,000 user words", f"{seconds:.2f} s"
    for system in ("fast", "default"):
        times = [_in_batches(lmseg.load(None, system, each), bench.lines) for each in (None, words)]
        yield f"analysing with them, with {system}", f"{times[1] / times[0] - 1:+.0%} time"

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
