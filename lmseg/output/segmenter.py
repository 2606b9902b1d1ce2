"""From texts to their analyses in an output format, without a Python object for any token."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmseg.analyzer import Analyzer
from lmseg.compiled import Array
from lmseg.errors import LmsegError
from lmseg.layers import Units, in_units
from lmseg.output.formats import Format, sentence_records, text_records
from lmseg.output.writer import RECORD, write, write_each
from lmseg.scored_lattice import check_length
from lmseg.text import sentence_bounds
from lmseg.text.characters import NEWLINE
from lmseg.text.prepared import Prepared, text_starts
from lmseg.token_table import Decoded

_HELD_CHARACTERS = 1 << 20  # the output of a longer text is made only as it is written


class Style(NamedTuple):
    format_name: str = "tagged"
    normalize: bool = False
    sentences: bool = False
    units: Units = "small"
    nbest: int | None = None
    pretokenized: bool = False
    confidence: bool = False


class Output(NamedTuple):
    pieces: Iterable[bytes | memoryview]
    zawgyi_lines: int


Task = Callable[[], Output]


class Segmenter:
    def __init__(self, analyzer: Analyzer, style: Style) -> None:
        self._analyzer, self._style = analyzer, style
        tags = analyzer.decode(analyzer.prepare(""), style.units, style.confidence).tags
        self.format = Format(
            style.format_name, tags, style.normalize, style.confidence, style.units == "large"
        )
        self._by_sentence = style.sentences or self.format.by_sentence

    def _records(self, decoded: Decoded, starts: Array, first_line: int) -> Array:
        if self._by_sentence:
            return sentence_records(
                decoded, starts, first_line, own_offsets=not self.format.by_sentence
            )
        return text_records(decoded, starts, first_line)

    def _decode(self, text: str) -> Decoded:
        style = self._style
        return self._analyzer.decode(
            self._analyzer.prepare(text, style.pretokenized), style.units, style.confidence
        )

    def lines(self, chunk: str, first_line: int, name: str, line_in_file: int) -> Output:
        """Analyse lines that each end in a line feed."""
        if self._style.nbest:
            return self._ranked_lines(chunk, first_line, name, line_in_file)
        decoded = self._decode(chunk)
        starts = np.append(0, np.flatnonzero(decoded.prepared.typed == NEWLINE) + 1).astype(
            np.int32
        )
        pieces = write(self.format.templates, decoded, self._records(decoded, starts, first_line))
        return Output(
            pieces if len(chunk) > _HELD_CHARACTERS else list(pieces), decoded.prepared.zawgyi_lines
        )

    def texts(self, texts: Sequence[str], first_line: int) -> tuple[list[list[str]], int]:
        """Return the written records of each text, and how many lines were Zawgyi."""
        decoded = self._decode("\n".join(texts))
        rows = self._records(decoded, text_starts(texts), first_line)
        written: list[list[str]] = [[] for _ in texts]
        for line, record in zip(
            rows["line"].tolist(), write_each(self.format.templates, decoded, rows), strict=True
        ):
            written[line - first_line].append(record)
        return written, decoded.prepared.zawgyi_lines

    def _ranked_lines(self, chunk: str, first_line: int, name: str, line_in_file: int) -> Output:
        written: list[str] = []
        zawgyi_lines = 0
        for at, line in enumerate(chunk[:-1].split("\n")):
            prepared = self._analyzer.prepare(line, self._style.pretokenized)
            zawgyi_lines += prepared.zawgyi_lines
            try:
                written += self._ranked_line(prepared, first_line + at)
            except LmsegError as error:
                raise type(error)(f"{name}:{line_in_file + at}: {error}") from None
        return Output(["".join(written).encode()], zawgyi_lines)

    def _ranked_line(self, line: Prepared, number: int) -> Iterator[str]:
        style, ordinal = self._style, 1
        bounds = sentence_bounds(line.units) if self._by_sentence else [0, len(line.units)]
        for first, stop in itertools.pairwise(bounds):
            units, start, end = line.units[first:stop], 0, len(line.text)
            if self._by_sentence:
                start, end = units["start"][0], units["end"][-1]
            check_length(line.text[start:end])
            lattice = self._analyzer.propose(line._replace(text=line.text[start:end], units=units))
            paths = lattice.best_paths(style.nbest or 1, style.confidence)
            paths.tokens["first"] += first
            paths.tokens["stop"] += first

            rows = np.zeros(len(paths.scores), RECORD)
            rows["first"], rows["stop"] = paths.bounds[:-1], paths.bounds[1:]
            rows["start"], rows["end"], rows["line"] = start, end, number
            rows["origin"] = 0 if self.format.by_sentence else start
            rows["ordinal"], ordinal = ordinal + np.arange(len(rows)), ordinal + len(rows)
            records = self._write_rivals(Decoded(line, paths.tokens, self._analyzer.tags), rows)
            for rank, (record, scores) in enumerate(zip(records, paths.scores, strict=True), 1):
                notes = {"rank": rank, "score": sum(scores.values()), "scores": scores}
                yield self.format.annotate(record, notes)
            if style.nbest != 1 and self.format.name in ("tagged", "wakati"):
                yield "\n"

    def _write_rivals(self, rivals: Decoded, rows: Array) -> list[str]:
        if self._style.units == "small":
            return write_each(self.format.templates, rivals, rows)
        records = []
        for row in rows[:, None]:  # other units are made from one path at a time
            small = rivals._replace(tokens=rivals.tokens[row["first"][0] : row["stop"][0]])
            path = in_units(self._analyzer.model, small, self._style.units)
            row["first"], row["stop"] = 0, len(path.tokens)
            records += write_each(self.format.templates, path, row)
        return records
