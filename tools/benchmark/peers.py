"""The analyzers that lmseg is timed against, and the dictionary that two of them need."""

import math
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lmseg.corpus.sentence import NO_TAG, Sentence

_COST_SCALE = 700  # MeCab's costs are 16-bit integers
_CHARACTER_CLASSES = """DEFAULT 0 1 0
SPACE 0 1 0
BURMESE 0 0 6
DIGIT 1 1 0
LATIN 1 1 0
0x0020 SPACE
0x1000..0x103F BURMESE
0x0030..0x0039 DIGIT
0x1040..0x1049 DIGIT
0x0041..0x005A LATIN
0x0061..0x007A LATIN
"""
_UNKNOWN_TAGS = {"DEFAULT": "sb", "SPACE": "sb", "BURMESE": "n", "DIGIT": "num", "LATIN": "fw"}
_SOURCES = ("lexicon.csv", "matrix.def", "char.def", "unk.def")

Analyse = Callable[[str], Sentence]


def _cost(probability: float) -> int:
    return round(-_COST_SCALE * math.log(probability))


def build_dictionary(gold: Sequence[Sentence], folder: Path) -> None:
    """Write a tag-bigram HMM as a MeCab dictionary, in source form and compiled."""
    words = Counter(pair for sentence in gold for pair in zip(*sentence[:2], strict=True))
    bigrams = Counter(
        pair
        for sentence in gold
        for pair in zip(["", *sentence.tags], [*sentence.tags, ""], strict=True)
    )
    totals = Counter(tag for sentence in gold for tag in ("", *sentence.tags))
    ids = {tag: number for number, tag in enumerate(sorted(totals))}

    def entry(word: str, tag: str, probability: float) -> str:
        return f"{word},{ids[tag]},{ids[tag]},{_cost(probability)},{tag}\n"

    lexicon = (
        entry('"{}"'.format(word.replace('"', '""')), tag, count / totals[tag])
        for (word, tag), count in words.items()
    )
    matrix = (
        f"{ids[left]} {ids[right]} {_cost((bigrams[left, right] + 0.1) / totals[left])}\n"
        for left in ids
        for right in ids
    )
    unknown = (
        entry(name, tag, 1e-7 if name == "BURMESE" else 1e-2) for name, tag in _UNKNOWN_TAGS.items()
    )
    texts = (
        "".join(lexicon),
        f"{len(ids)} {len(ids)}\n{''.join(matrix)}",
        _CHARACTER_CLASSES,
        "".join(unknown),
    )
    folder.mkdir()
    for name, text in zip(_SOURCES, texts, strict=True):
        (folder / name).write_text(text, "utf-8")
    (folder / "dicrc").write_text(f"cost-factor = {_COST_SCALE}\nbos-feature = BOS/EOS\n")
    indexer = ["/usr/lib/mecab/mecab-dict-index", "-f", "utf-8", "-t", "utf-8"]
    subprocess.run(indexer, cwd=folder, check=True, capture_output=True)


def mecab_command(dictionary: Path) -> list[str]:
    """Writes the same `word/tag` lines as lmseg."""
    return [
        "mecab",
        "-r",
        "/dev/null",
        "-d",
        str(dictionary),
        "-b",
        "1000000",
        "-F",
        r"%m/%H ",
        "-E",
        r"\n",
    ]


def vibrato(dictionary: Path) -> Any:
    import vibrato

    lexicon, matrix, classes, unknown = [
        (dictionary / name).read_text("utf-8") for name in _SOURCES
    ]
    return vibrato.Vibrato.from_textdict(lexicon, matrix, classes, unknown, ignore_space=True)


def with_vibrato(dictionary: Path) -> Analyse:
    tokenizer = vibrato(dictionary)

    def analyse(line: str) -> Sentence:
        tokens = list(tokenizer.tokenize(line))
        return Sentence(
            [token.surface() for token in tokens], [token.feature() for token in tokens]
        )

    return analyse


def _untagged(words: list[str]) -> Sentence:
    return Sentence(words, [NO_TAG] * len(words))


def with_icu() -> Analyse:
    import icu

    breaker = icu.BreakIterator.createWordInstance(icu.Locale("my"))

    def analyse(line: str) -> Sentence:
        breaker.setText(line)
        ends = list(breaker)
        return _untagged(
            [
                word
                for start, end in zip([0, *ends], ends, strict=False)
                if (word := line[start:end].strip())
            ]
        )

    return analyse


def with_ricelang() -> Analyse:
    import ricelang

    return lambda line: _untagged(ricelang.tokenize(line, form="word"))
