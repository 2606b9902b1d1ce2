"""Rerun Ding et al.'s CICLING experiments (their Tables XII, XIII, XXIII and XXIV).

    python tools/compare_with_ding.py corpora/cicling --plot docs/learning-curve.png

As in the paper, a CRF trains on the training and development files together. Results are kept
in --results, so an interrupted run resumes.
"""

import argparse
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from lmseg.analyzer import Analyzer
from lmseg.corpus.reader import read_corpus
from lmseg.corpus.sentence import Sentence
from lmseg.evaluation.alignment import predict
from lmseg.evaluation.scores import score
from lmseg.files import write_text
from lmseg.training import Settings, train

SHARES = {8: "1/8", 4: "1/4", 2: "1/2", 1: "all"}  # of the training data
# The paper's word and word+tag F1 at each share.
PAPER: dict[str, list[tuple[float, ...]]] = {
    "crf 2-IBES": [(90.6, 87.6), (92.7, 90.2), (94.2, 92.0), (95.1, 93.4)],
    "crf 3-IBES": [(89.3, 86.1), (92.0, 89.2), (93.7, 91.5), (95.2, 93.3)],
    "crf 4-IBES": [(87.9, 84.4), (90.7, 87.8), (93.0, 90.6), (94.7, 92.8)],
    "crf 2-IE": [(88.8, 86.0), (91.3, 89.0), (92.9, 90.9), (94.2, 92.4)],
    "crf 3-IE": [(88.2, 85.2), (91.2, 88.6), (92.9, 90.8), (94.6, 92.7)],
    "crf 4-IE": [(87.0, 83.7), (90.3, 87.4), (92.5, 90.1), (94.0, 92.1)],
    "crf 2-IB": [(89.0, 86.2), (91.4, 88.9), (93.1, 90.9), (94.4, 92.6)],
    "crf 3-IB": [(88.4, 85.3), (91.2, 88.6), (93.2, 91.0), (94.7, 92.9)],
    "crf 4-IB": [(87.1, 83.7), (90.0, 87.2), (92.4, 90.1), (94.3, 92.3)],
    "crf 2-IBES, no tags": [(90.2,), (92.2,), (93.9,), (95.0,)],
    "bilstm": [(90.3, 87.3), (92.6, 90.2), (94.3, 92.2), (95.3, 93.5)],  # 100 networks voting
}
OURS_ALONE = ("kn", "accurate")
Results = dict[str, dict[str, list[float]]]


def measure(
    name: str, share: int, corpora: dict[str, list[Sentence]], checkpoints: Path
) -> list[float]:
    system, _, variant = name.partition(" ")
    gold, settings = corpora["train"], Settings(checkpoints=checkpoints)
    if system == "crf":
        template, scheme = variant.partition(",")[0].split("-")
        gold = gold + corpora["dev"]
        settings = Settings(
            crf_scheme=scheme, crf_template=int(template), crf_tags="no tags" not in name
        )
    model = train(
        gold[::share],
        dev=corpora["dev"][:: 20 if system == "crf" else 1],
        systems=[system],
        settings=settings,
    )
    scores = score(corpora["test"], predict(Analyzer(model, system), corpora["test"]))
    return [scores[layer]["f1"] for layer in ("word", "word_tag")[: 2 - ("no tags" in name)]]


def _row(label: str, cells: Iterable[str]) -> None:
    print(f"| {label} | {' | '.join(cells)} |")


def _cell(f1: Sequence[float]) -> str:
    return " / ".join(f"{layer:.1f}" for layer in f1)


def print_table(results: Results) -> None:
    _row("system", SHARES.values())
    print("|---" * (1 + len(SHARES)) + "|")
    for name, by_share in results.items():
        _row(name, (_cell(by_share.get(str(share), ())) for share in SHARES))
        if name in PAPER:
            _row("the paper's", map(_cell, PAPER[name]))


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    for layer, axes in enumerate(figure.subplots(1, 2)):
        for colour, name in enumerate(("crf 2-IBES", "bilstm", *OURS_ALONE)):
            ours = [results.get(name, {}).get(str(share), [math.nan] * 2) for share in SHARES]
            axes.plot([f1[layer] for f1 in ours], "o-", color=f"C{colour}", label=name)
            if name in PAPER:
                theirs = [f1[layer] for f1 in PAPER[name]]
                axes.plot(theirs, "x--", color=f"C{colour}", label=f"{name}, the paper's")
        axes.set(title=("word F1", "word+tag F1")[layer], xlabel="share of the training data")
        axes.set_xticks(range(len(SHARES)), SHARES.values())
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cicling", type=Path)
    parser.add_argument(
        "--only", nargs="*", choices=[*PAPER, *OURS_ALONE], default=[*PAPER, *OURS_ALONE]
    )
    parser.add_argument("--shares", nargs="+", type=int, choices=SHARES, default=SHARES)
    parser.add_argument("--results", type=Path, default=Path("build/ding.json"))
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    corpora = {
        part: read_corpus(options.cicling / f"{part}.ibes-pos.10k")
        for part in ("train", "dev", "test")
    }
    options.results.parent.mkdir(parents=True, exist_ok=True)
    results: Results = json.loads(options.results.read_text()) if options.results.exists() else {}
    for name in options.only:
        for share in options.shares:
            if str(share) not in results.setdefault(name, {}):
                results[name][str(share)] = measure(
                    name, share, corpora, options.results.parent / "checkpoints"
                )
                write_text(options.results, json.dumps(results))
    print_table(results)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
