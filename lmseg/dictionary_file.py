"""Read a user dictionary, as people type it or a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterable, Sequence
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
_COMMENT = re.compile(r"^(#\s(?<!\t)|#$|##|//|sep=).*|\s#\s.*")
_COMMA = re.compile(r";|(?<!\d),|,(?!\d)")  # one between digits belongs to a number
_SPACE = re.compile(r"\s")
_HAS_SPACE = "has a space inside, so it can never match: a space always ends a word"


class Entry(NamedTuple):
    word: str
    tag: str | None = None
    force: bool = False


def _fields(line: str) -> list[str]:
    if '"' in line and line.count('"') > 1:
        outside = re.sub('"[^"]*"', "", line)
        fields = next(
            csv.reader(
                [line],
                delimiter=next((mark for mark in "\t;," if mark in outside), " "),
                skipinitialspace=True,
            )
        )
    elif "\t" in line:
        fields = line.split("\t")
    else:
        fields = _COMMA.split(line) if "," in line or ";" in line else [line]
        fields = fields if len(fields) > 1 else line.split()
    return [field.strip() for field in fields]


def checked(entry: Entry, tags: Sequence[str]) -> Entry:
    """Return the entry with its tag as the model spells it."""
    if _SPACE.search(entry.word):
        raise LmsegError(f"{entry.word!r} {_HAS_SPACE}")
    return (
        entry
        if entry.tag is None
        else Entry(entry.word, tags[tag_number(tags, entry.tag)], entry.force)
    )


def _entry(line: str, fields: list[str], tags: Sequence[str]) -> Entry:
    word, *rest = filter(None, fields)
    if not rest:
        stem, _, tag = word.rpartition("/")
        return checked(
            Entry(stem, tag)
            if stem and tag.lower() in map(str.lower, tags) and not stem.isascii()
            else Entry(word),
            tags,
        )
    marks = [mark for field in rest for mark in field.split() if mark.lower() != FORCE]
    force = len(marks) < sum(len(field.split()) for field in rest)
    spaced = fields == line.split() and "\t" not in line
    if len(marks) > 1 or not spaced:
        marks = [mark for mark in marks if mark in tags or not mark.isdecimal()]  # a count
    if spaced and marks and (len(marks) > 1 or not marks[0].isascii()):
        raise LmsegError(f"{line!r} {_HAS_SPACE}")
    if len(marks) > 1:
        raise LmsegError(f"expected a word, a tag and perhaps {FORCE!r}, but found {line!r}")
    try:
        return checked(Entry(word, marks[0] if marks else None, force), tags)
    except LmsegError as error:
        raise LmsegError(
            f"{error}. If {line!r} is one entry, it {_HAS_SPACE}" if spaced else error
        ) from None


def _header(fields: list[str], tags: Sequence[str]) -> list[int | None] | None:
    """Return the column of each field of Entry, if this row names them."""
    names = [field.lower() for field in fields]
    columns = [
        next((at for at, name in enumerate(names) if name in known), None) for known in _COLUMNS
    ]
    is_entry = any(name in map(str.lower, tags) for name in names)
    return None if columns[0] is None or is_entry else columns


def _in_columns(fields: list[str], columns: list[int | None], tags: Sequence[str]) -> Entry:
    word, tag, force = (fields[at] if at is not None and at < len(fields) else "" for at in columns)
    if not word:
        raise LmsegError("the word is missing")
    return checked(Entry(word, tag or None, force.lower() in _YES), tags)


def parse_entries(lines: Iterable[str], tags: Sequence[str], name: str) -> list[Entry]:
    rows = [
        (number, _COMMENT.sub("", line) if "#" in line or "/" in line or "=" in line else line)
        for number, line in enumerate((line.strip("\ufeff ") for line in lines), 1)
    ]
    rows = [
        (number, line) for number, line in rows if line.strip(',; \t"\u200b') or line.strip() == '"'
    ]
    columns, width = None, 0
    for at, (_, line) in enumerate(rows[:_HEADER_LINES]):
        fields = _fields(line)
        if (at == 0 or len(fields) > 1) and (columns := _header(fields, tags)):
            rows, width = rows[at + 1 :], len(fields)
            break
    # A header in the usual order adds nothing: each line then explains itself.
    by_position = columns is not None and (columns[0] != 0 or width > 1 + (columns[1] is not None))
    entries = []
    for number, line in rows:
        try:
            fields = _fields(line)
            entries.append(
                _in_columns(fields, columns, tags)
                if columns and by_position and len(fields) > 1
                else _entry(line, fields, tags)
            )
        except (LmsegError, csv.Error) as error:
            if not (line.startswith("#") and " " in line and "\t" not in line):  # as in "#my names"
                raise LmsegError(f"{name}:{number}: {error}") from None
    return entries


def read_entries(path: PathLike, tags: Sequence[str], encoding: str | None = None) -> list[Entry]:
    return parse_entries(read_lines(path, encoding), tags, display_name(path))
