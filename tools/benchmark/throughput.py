"""Every analyzer's speed and accuracy, and the chart of one against the other."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import lmseg
from lmseg.corpus import formats
from lmseg.corpus.sentence import Sentence, visible
from lmseg.evaluation.alignment import predict
from lmseg.evaluation.scores import score

from . import measure, peers
from .bench import Bench

# The share of the full input that each system is given, so that none takes minutes.
_SHARES = {"fast": 1, "default": 1 / 4, "kn": 1 / 4, "rnnlm": 1 / 20, "crf": 1 / 20, "accurate": 0}


class Result(NamedTuple):
    name: str
    megabytes: float  # of input
    speed: float  # million characters a second
    word_f1: float
    tag_f1: float | None
    memory: float | None  # megabytes at the peak


def _f1(bench: Bench, predicted: list[Sentence]) -> tuple[float, float | None]:
    """A sentence whose text an analyzer altered cannot be aligned, and counts as all wrong."""
    aligned = [
        guess
        if visible("".join(guess.words)) == visible(gold.text())
        else guess._replace(words=[gold.text()], tags=guess.tags[:1])
        for gold, guess in zip(bench.test, predicted, strict=True)
    ]
    scores = score(bench.test, aligned)
    return scores["word"]["f1"], scores.get("word_tag", {}).get("f1")


def _whole_process(
    bench: Bench,
    name: str,
    command: list[object],
    share: float,
    f1: tuple[float, float | None],
    cores: int = 1,
) -> Result:
    path, characters = bench.write("natural.txt", bench.lines, bench.megabytes * share)
    run = measure.process([*command, path], cores, measure.REPEATS if share == 1 else 1)
    return Result(
        name, path.stat().st_size / 1e6, characters / run.seconds / 1e6, *f1, run.megabytes
    )


def _results(bench: Bench) -> Iterator[Result]:
    texts, mecab = (
        [sentence.text() for sentence in bench.test],
        peers.mecab_command(bench.dictionary),
    )
    written = subprocess.check_output(mecab, input="\n".join(texts) + "\n", encoding="utf-8")
    yield _whole_process(
        bench, "MeCab", [*mecab], 1, _f1(bench, list(map(formats.tagged, written.splitlines())))
    )
    for system, share in _SHARES.items():
        model = bench.crf_model if system == "crf" else None
        f1 = _f1(bench, predict(lmseg.load(model, system), bench.test))
        command = measure.lmseg("segment", "--system", system, *(["-m", model] if model else []))
        yield _whole_process(bench, system, [*command, "-j", 1], share, f1)
        if system == "fast":
            yield _whole_process(bench, "fast -j 2", [*command, "-j", 2], share, f1, cores=2)
    path, characters = bench.write("natural.txt", bench.lines)
    in_python = {
        "Vibrato": peers.with_vibrato(bench.dictionary),
        "ICU": peers.with_icu(),
        "ricelang": peers.with_ricelang(),
    }
    for name, analyse in in_python.items():
        f1 = _f1(bench, list(map(analyse, texts)))
        speed = (
            characters
            / measure.each(analyse, bench.lines, 1 if name == "ricelang" else measure.REPEATS)
            / 1e6
        )
        yield Result(name, path.stat().st_size / 1e6, speed, *f1, None)


def rows(bench: Bench, chart: Path | None) -> Iterator[tuple[str, ...]]:
    results = {result.name: result for result in _results(bench)}
    yield (
        "analyzer",
        "MB in",
        "M chars/s",
        "x MeCab",
        "x ricelang",
        "word F1",
        "word+tag F1",
        "peak MB",
    )
    for name, megabytes, speed, word_f1, tag_f1, memory in results.values():
        ratios = (f"{speed / results[peer].speed:.2f}" for peer in ("MeCab", "ricelang"))
        yield (
            name,
            f"{megabytes:.0f}",
            f"{speed:.2f}",
            *ratios,
            f"{word_f1:.1f}",
            f"{tag_f1:.1f}" if tag_f1 else "",
            f"{memory:.0f}" if memory else "",
        )
    if chart:
        _draw([result for result in results.values() if " -j" not in result.name], chart)


def _draw(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for result in results:
        colour = "#0b6e4f" if result.name in _SHARES else "#5b6875"
        point = (result.speed, 100 - result.word_f1)
        axes.plot(*point, "o", color=colour)
        above = result.name not in ("crf", "kn", "rnnlm", "Vibrato")
        axes.annotate(
            result.name,
            point,
            xytext=(0, 7 if above else -14),
            textcoords="offset points",
            ha="center",
            color=colour,
        )
    axes.set(
        xscale="log",
        yscale="log",
        ylim=(32, 2.6),
        xlabel="million characters a second, on one core",
        ylabel="word F1 on myPOS test",
    )
    axes.set_yticks([3, 4, 6, 10, 15, 25], ["97", "96", "94", "90", "85", "75"])
    axes.tick_params(axis="y", which="minor", left=False, labelleft=False)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.08)
    axes.grid(color="#e1e6eb")
    figure.savefig(path, dpi=130)
