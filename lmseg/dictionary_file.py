"""Read a user dictionary, as people type it or a spreadsheet saves it."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from lmseg.constraints import tag_number
from lmseg.errors import LmsegError
from lmseg.files import PathLike, display_name, read_lines

FORCE = "force"

_COLUMNS = (  # the names that a header may give to each field of Entry
    {"word", "words", "term", "surface", "entry", "text", "token", "form", "စကားလုံး"},
    {"tag", "tags", "pos", "xpos", "pos tag", "pos_tag", "part of speech"},
    {FORCE},
)
_YES = {FORCE, "yes", "y", "true", "x", "1"}
_HEADER_LINES = 10  # a title may stand above the header
_COMMENT = re.compile(r"^(# |#$|##|//|sep=).*|\s# .*")
_COMMA = re.compile(r";|(?<!\d),|,(?!\d)")  # one between digits belongs to a number
_SPACE = re.compile(r"\s")
_HAS_SPACE = "has a space inside, so it can never match: a space always ends a word"


class Entry(NamedTuple):
    word: str
    tag: str | None = None
    force: bool = False


class _Row(NamedTuple):
    number: int
    line: str
    fields: list[str]


def checked_entry(word: str, tag: str | None, force: bool, tags: Sequence[str]) -> Entry:
    """Return an entry with its tag as the model spells it."""
    if _SPACE.search(word):
        raise LmsegError(f"{word!r} {_HAS_SPACE}")
    return Entry(word, tag if tag is None or tag in tags else tags[tag_number(tags, tag)], force)


def _is_tag(text: str, tags: Sequence[str]) -> bool:
    return text.lower() in map(str.lower, tags)


def _fields(line: str) -> list[str]:
    if line.count('"') > 1 and len(line) < csv.field_size_limit():
        unquoted = re.sub('"[^"]*"', "", line)
        delimiter = next((mark for mark in "\t;," if mark in unquoted), " ")
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    elif "\t" in line:
        fields = line.split("\t")
    else:
        fields = _COMMA.split(line) if _COMMA.search(line) else line.split()
    return [field.strip() for field in fields]


def _entry(row: _Row, tags: Sequence[str]) -> Entry:
    """Read a word and then, in any order, a tag, `force`, and a count that is ignored."""
    word, *rest = filter(None, row.fields)
    if len(rest) == 1 and rest[0] in tags:
        return checked_entry(word, rest[0], False, tags)
    marks = [mark for field in rest for mark in field.split()]
    force = FORCE in map(str.lower, marks)
    marks = [mark for mark in marks if mark.lower() != FORCE]
    spaced = "\t" not in row.line and row.fields == row.line.split()
    if len(marks) > 1 or not spaced:
        marks = [mark for mark in marks if mark in tags or not mark.isdecimal()]
    if not marks:
        stem, _, tag = word.rpartition("/")
        slashed = not stem.isascii() and _is_tag(tag, tags)
        return checked_entry(stem if slashed else word, tag if slashed else None, force, tags)
    if spaced and (len(marks) > 1 or not marks[0].isascii()):
        raise LmsegError(f"{row.line!r} {_HAS_SPACE}")
    if len(marks) > 1:
        raise LmsegError(f"expected a word, a tag and perhaps {FORCE!r}, but found {row.line!r}")
    try:
        return checked_entry(word, marks[0], force, tags)
    except LmsegError as error:
        hint = f". If {row.line!r} is one entry, it {_HAS_SPACE}"
        raise LmsegError(f"{error}{hint * spaced}") from None


def _entry_by_columns(row: _Row, columns: list[int | None], tags: Sequence[str]) -> Entry:
    cells = dict(enumerate(row.fields))
    word, tag, force = ("" if at is None else cells.get(at, "") for at in columns)
    if not word:
        raise LmsegError("the word is missing")
    return checked_entry(word, tag or None, force.lower() in _YES, tags)


def _without_header(rows: list[_Row], tags: Sequence[str]) -> tuple[list[_Row], list[int | None]]:
    """Also return the column of each field of Entry, if a header is needed to tell them apart."""
    for at, row in enumerate(rows[:_HEADER_LINES]):
        names = [field.lower().removeprefix("#") for field in row.fields]
        columns = [
            next((n for n, name in enumerate(names) if name in known), None) for known in _COLUMNS
        ]
        has_word, has_tag = columns[0] is not None, columns[1] is not None
        named = (has_word and has_tag) or (columns[0] == at == 0 and row.fields[0][0] != "#")
        if named and not any(_is_tag(name, tags) for name in names):
            usual = columns[0] == 0 and len(names) == 1 + has_tag
            return rows[at + 1 :], [] if usual else columns
    return rows, []


def read_entries(path: PathLike, tags: Sequence[str], encoding: str | None = None) -> list[Entry]:
    rows = []
    for number, typed in enumerate(read_lines(path, encoding), 1):
        line = typed.strip("\ufeff ")
        line = _COMMENT.sub("", line) if "#" in line or line.startswith(("//", "sep=")) else line
        if any(fields := _fields(line)):
            rows.append(_Row(number, line, fields))
    rows, columns = _without_header(rows, tags)
    entries = []
    for row in rows:
        try:
            in_columns = columns and len(row.fields) > 1
            entries.append(
                _entry_by_columns(row, columns, tags) if in_columns else _entry(row, tags)
            )
        except LmsegError as error:
            is_comment = row.line[0] == "#" and " " in row.line and "\t" not in row.line
            if not is_comment:  # such as "#my names"
                raise LmsegError(f"{display_name(path)}:{row.number}: {error}") from None
    return entries
