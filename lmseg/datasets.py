"""Read a field of JSON Lines, or a column of CSV or TSV, keeping each record as it was typed."""

import csv
import itertools
import json
from collections import deque
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from lmseg.errors import LmsegError
from lmseg.files import PathLike, display_name, read_chunks, read_lines
from lmseg.limits import MAX_CHARACTERS

_DELIMITERS = ",\t;|"
_HEADER_LINES = 20  # a title may stand above the header


class Record(NamedTuple):
    typed: str  # the whole record, without its line ending
    fields: dict[str, Any]
    name: str  # of the field to analyse

    @property
    def text(self) -> str:
        return self.fields[self.name] or ""


class Dataset:
    """The records of one file. `delimiter` is None for JSON Lines."""

    def __init__(self, name: str, chunks: Iterator[str], field: str) -> None:
        self.name, self.field, self._chunks = name, field, chunks
        self._waiting: deque[str] = deque()
        self._line, self._taken, self._lines = 0, list[str](), self._read_lines()
        self.delimiter: str | None = None
        self.columns: list[str] = []
        self.heading: list[str] = []  # the lines down to the header, and that too
        first = next((line for line in self._lines if line.strip()), None)
        if first is None:
            return
        self._waiting.appendleft(first[:-1])
        self._line -= 1
        if not first.lstrip().startswith("{"):
            self._find_header()

    def _read_lines(self) -> Iterator[str]:
        while True:
            if not self._waiting:
                chunk = next(self._chunks, None)
                if chunk is None:
                    return
                self._waiting.extend(chunk[:-1].split("\n"))
            self._line += 1
            self._taken.append(self._waiting.popleft())
            yield self._taken[-1] + "\n"

    def _named(self, names: Collection[str]) -> str:
        """Return the name that stands for the field, in any letter case, or else nothing."""
        alike = [name for name in names if name.strip().casefold() == self.field.casefold()]
        return self.field if self.field in names else next(iter(alike), "")

    def _find_header(self) -> None:
        csv.field_size_limit(MAX_CHARACTERS)
        marks = "\t" * (".tsv" in self.name.lower()) + _DELIMITERS  # the first wins a tie
        for line in itertools.islice(self._lines, _HEADER_LINES):
            self.heading.append(line[:-1])
            rows = {mark: next(csv.reader([line], delimiter=mark), []) for mark in marks}
            if fitting := [mark for mark in marks if self._named(rows[mark])]:
                self.delimiter = max(fitting, key=lambda mark: len(rows[mark]))
                self.columns = rows[self.delimiter]
                self.field = self._named(self.columns)
                if self.columns.count(self.field) == 1:
                    return
                raise LmsegError(f"{self.name}:{self._line}: two columns are named {self.field!r}")
        missing = f"{self.name}: no column is named {self.field!r}"
        raise LmsegError(f"{missing}; the file starts with {self.heading[0][:80]!r}")

    def _json_record(self, line: str) -> Record:
        try:
            fields = json.loads(line)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"the line is not JSON: {str(error).partition(':')[0]}") from None
        if not isinstance(fields, dict):
            raise ValueError("the line is not a JSON object")
        name = self._named(fields)
        if not name or not isinstance(fields[name], str | None):
            raise ValueError(f"the record has no text in a field named {self.field!r}")
        return Record(line.strip(), fields, name)

    def _table_record(self, line: str, delimiter: str) -> Record:
        self._taken = [line[:-1]]
        # Many TSV files quote nothing, so there a line that is a whole row is never continued.
        whole = delimiter == "\t" and line.count("\t") == len(self.columns) - 1
        lines = [line] if whole else itertools.chain([line], self._lines)
        try:
            cells = next(csv.reader(lines, delimiter=delimiter, strict=True))
        except csv.Error:
            if not whole:
                raise
            cells = line[:-1].split("\t")
        missing = len(self.columns) - len(cells)
        if missing < 0 or self.columns.index(self.field) >= len(cells):
            raise ValueError(f"the row has {len(cells)} cells, and the header {len(self.columns)}")
        names = (
            name if self.columns.index(name) == at else f"{name}.{at + 1}"
            for at, name in enumerate(self.columns)
        )
        fields = dict(itertools.zip_longest(names, cells, fillvalue=""))
        return Record("\n".join(self._taken) + delimiter * missing, fields, self.field)

    def _record(self, line: str) -> Record:
        number = self._line
        try:
            if self.delimiter is None:
                return self._json_record(line)
            return self._table_record(line, self.delimiter)
        except LmsegError:
            raise  # from reading on, and so it has its own place
        except (ValueError, csv.Error) as error:
            raise LmsegError(f"{self.name}:{number}: {error}") from None

    def batches(self, size: int = 1 << 16) -> Iterator[list[Record]]:
        """Yield about `size` characters of records at a time, or as many as have arrived."""
        batch, length = [], 0
        for line in self._lines:
            if line.strip(f" \n{self.delimiter or ''}"):
                batch.append(self._record(line))
                length += len(batch[-1].typed)
            self._taken = []
            if batch and (length > size or not self._waiting):
                yield batch
                batch, length = [], 0


def read_texts(path: PathLike, field: str | None, encoding: str | None) -> Iterator[str]:
    """Yield a file's lines, or one field of its records."""
    if field is None:
        return read_lines(path, encoding)
    dataset = Dataset(display_name(path), read_chunks(path, encoding), field)
    return (record.text for batch in dataset.batches() for record in batch)
