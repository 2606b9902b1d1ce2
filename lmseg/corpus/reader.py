"""Read a gold file of any format that `formats` parses, recognising it by its content."""

import itertools
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from lmseg.corpus import formats
from lmseg.corpus.sentence import Sentence
from lmseg.errors import LmsegError
from lmseg.files import PathLike, display_name, read_lines

Parser = Callable[[str], Sentence]

_SAMPLE = 200  # lines that decide the format
_STRAY_SHARE = 0.01  # of malformed lines that are skipped rather than refused
_REPORTED = 5
_BURMESE_AND_TAG = re.compile(r"[\u1000-\u109f]/[^\u1000-\u109f]")
_BLANK = " \t\ufeff\u200b\u00a0"


def _mostly(items: Iterable[object]) -> bool:
    votes = [bool(item) for item in items]
    return 2 * sum(votes) > len(votes)


def _recognise(lines: list[str]) -> Parser:
    rows = [line for line in lines if line != "EOS" and not line.startswith("# ")] or lines
    items = [item for line in rows for item in line.split()]
    if _mostly(re.match(r"[\d.-]+\t.*\t.*\t", row) for row in rows):
        return formats.conllu
    if _mostly(re.match(r'\{\s*"', row) for row in rows):
        return formats.json_line
    if _mostly(re.search(r"\(\w+\s+\(\S+\s", row) for row in rows):
        return formats.tree
    if _mostly(re.search(r"/\s*[^\s/#]+\s*#(\s|$|[\u1000-\u109f])", row) for row in rows):
        return formats.glossed
    if _mostly(map(formats.SYLLABLE_ITEM.fullmatch, items)):
        return formats.syllable_tagged
    if _mostly(re.fullmatch(r"\S+\t[!-.0-~]+", row) for row in rows):
        return formats.columns
    # Any sign of tags means a tagged corpus, perhaps with faults, and not one of plain words.
    slashed = sum(bool(_BURMESE_AND_TAG.search(item)) for item in items)
    lettered = sum(bool(re.search("[A-Za-z]", item)) for item in items)
    has_tags = slashed > len(items) / 20 or lettered > len(items) * 0.4
    return formats.tagged if has_tags else formats.untagged


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for ends, rows in itertools.groupby(lines, lambda row: row[1] in ("", "EOS")):
        if not ends:
            numbers, texts = zip(*rows, strict=True)
            yield numbers[0], "\n".join(texts)


def _records(path: PathLike, encoding: str | None) -> tuple[Parser, list[tuple[int, str]]]:
    """Return the parser, and each sentence's first line number and text."""

    def lines_of(file: PathLike) -> list[str]:
        return [line.strip(_BLANK).strip() for line in read_lines(file, encoding)]

    lines = lines_of(path)
    tokens, tags = (Path(f"{os.path.splitext(path)[0]}.{suffix}") for suffix in ("tok", "tag"))
    if Path(path) in (tokens, tags) and tokens.exists() and tags.exists():
        pairs = itertools.zip_longest(lines_of(tokens), lines_of(tags), fillvalue="")
        return formats.nova, [
            (number, "\n".join(pair)) for number, pair in enumerate(pairs, 1) if any(pair)
        ]
    parser = _recognise(list(itertools.islice(filter(None, lines), _SAMPLE)))
    if parser in (formats.conllu, formats.columns):
        return parser, list(_blocks(enumerate(lines, 1)))
    return parser, [(number, line) for number, line in enumerate(lines, 1) if line]


def read_corpus(path: PathLike, encoding: str | None = None) -> list[Sentence]:
    """Return a file's sentences. A stray malformed one in a large file is skipped and logged."""
    parser, records = _records(path, encoding)
    name, sentences, faults = display_name(path), [], []
    for number, text in records:
        try:
            sentence = parser(text)
        except formats.Malformed as error:
            faults.append(f"{name}:{number}: {error}")
        else:
            if sentence.words:
                sentences.append(sentence._replace(path=name, line=number))
    if len(faults) > _STRAY_SHARE * len(records):
        raise LmsegError(
            faults[0] + (f" ({len(faults):,} lines are malformed)" if faults[1:] else "")
        )
    if not sentences:
        raise LmsegError(f"{name}: the corpus is empty")
    log = logging.getLogger("lmseg")
    for fault in faults[:_REPORTED]:
        log.warning("%s; skipped", fault)
    if faults[_REPORTED:]:
        log.warning("%s: skipped %d more malformed lines", name, len(faults) - _REPORTED)
    return sentences


def read_corpora(paths: Iterable[PathLike], encoding: str | None = None) -> list[Sentence]:
    return [sentence for path in paths for sentence in read_corpus(path, encoding)]
