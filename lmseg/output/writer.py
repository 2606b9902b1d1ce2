"""One compiled writer for every format: it fills templates in, straight into UTF-8.

A template is a list of steps, each a field and then a literal. There is a literal for each tag.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel, record
from lmseg.output.utf8 import MOST_BYTES, put_bytes, put_number, put_text
from lmseg.token_table import Decoded

FIELDS = (
    *("word", "norm", "text", "normalised_text"),
    *("start", "end", "number", "line", "ordinal"),
    *("confidence", "space_after", ""),
)
WORD, NORM, TEXT, NORMALISED_TEXT, START, END, NUMBER, LINE, ORDINAL = range(9)
CONFIDENCE, SPACE_AFTER, NOTHING = range(9, len(FIELDS))
# The templates. A format without parts leaves the last two empty.
OPENING, EACH_TOKEN, CLOSING, EACH_PART, AFTER_PARTS = range(5)

STEP = record(field=np.int32, literal_start=np.int32, literal_end=np.int32)
# A stretch of text and its tokens, which is written as one line or block.
RECORD = record(
    start=np.int32,
    end=np.int32,
    first=np.int32,  # token
    stop=np.int32,
    origin=np.int32,  # where its tokens' offsets count from
    line=np.int64,
    ordinal=np.int32,
    written=np.int64,  # set by the writer: the byte at which it starts
)
_CURSOR = record(row=np.int64, template=np.int64, token=np.int64, part=np.int64, written=np.int64)

_BUFFER = 1 << 20
_NO_SPACE = np.frombuffer(b"SpaceAfter=No|", np.uint8).copy()


class Templates(NamedTuple):
    steps: Array  # by tag, then one template after another
    firsts: Array  # the first step of each template, and past the last
    literals: Array
    overhead: int  # the most bytes that a step takes, apart from text
    separator: int  # how many bytes end a token's template only to divide it from the next
    json: bool


class _Source(NamedTuple):
    typed: Array
    norm: Array
    units: Array
    tokens: Array
    parts: Array


@inline
def _span(field: int, units: Array, row: Any, token: Any, last_token: Any) -> tuple[int, int]:
    if field == TEXT:
        return row.start, row.end
    first, last = units[token.first], units[(token if field <= NORM else last_token).stop - 1]
    return (first.start, last.end) if field == WORD else (first.norm_start, last.norm_end)


@inline
def _put_figure(field: int, units: Array, row: Any, token: Any, number: int, out: Array) -> int:
    if field == SPACE_AFTER:
        at = token.stop
        attached = at < len(units) and units[at].norm_start == units[at - 1].norm_end
        return put_bytes(_NO_SPACE[: len(_NO_SPACE) * attached], out)
    if field == CONFIDENCE:
        number = int(token.confidence * 1000 + 0.5)
    elif field in (START, END):
        place = units[token.first].start if field == START else units[token.stop - 1].end
        number = place - row.origin
    elif field != NUMBER:
        number = row.line if field == LINE else row.ordinal
    return put_number(number, 3 * (field == CONFIDENCE), out)


@inline
def _move_on(cursor: Any, row: Any, source: _Source, with_parts: bool) -> bool:
    """Choose the next template. Return whether the one just written ended a list."""
    template = cursor.template
    if template == CLOSING:
        cursor.row, cursor.template = cursor.row + 1, OPENING
        return False
    if with_parts and template in (EACH_TOKEN, EACH_PART):
        more = (
            template == EACH_TOKEN
            or source.parts[cursor.part].stop < source.tokens[cursor.token].stop
        )
        cursor.part += template == EACH_PART
        cursor.template = EACH_PART if more else AFTER_PARTS
        return not more
    cursor.token = row.first if template == OPENING else cursor.token + 1
    cursor.template = EACH_TOKEN if cursor.token < row.stop else CLOSING
    return template != OPENING and cursor.token == row.stop


@kernel
def _write(templates: Templates, source: _Source, rows: Array, cursor: Any, out: Array) -> int:
    """Write on from the cursor until `out` is full, and return how many bytes that was."""
    tokens, units, firsts, at = source.tokens, source.units, templates.firsts, 0
    while cursor.row < len(rows):
        row, template, began = rows[cursor.row], cursor.template, at
        # An empty record has no token, but then its templates read none.
        number = min(row.first if template in (OPENING, CLOSING) else cursor.token, len(tokens) - 1)
        token = source.parts[cursor.part] if template == EACH_PART else tokens[number]
        for step in templates.steps[token.tag, firsts[template] : firsts[template + 1]]:
            field, start, end = step.field, 0, 0
            if field <= NORMALISED_TEXT:
                start, end = _span(field, units, row, token, tokens[max(row.stop - 1, 0)])
            if at + MOST_BYTES * (end - start) + templates.overhead > len(out):
                return began
            if field <= NORMALISED_TEXT:
                codes = source.typed if field in (WORD, TEXT) else source.norm
                at += put_text(codes[start:end], templates.json, out[at:])
            elif field != NOTHING:
                at += _put_figure(field, units, row, token, number - row.first + 1, out[at:])
            at += put_bytes(templates.literals[step.literal_start : step.literal_end], out[at:])
        if template == OPENING:
            row.written = cursor.written + began
        with_parts = firsts[EACH_PART] < firsts[AFTER_PARTS]
        at -= templates.separator * _move_on(cursor, row, source, with_parts)
    return at


def write(templates: Templates, decoded: Decoded, rows: Array) -> Iterator[memoryview]:
    """Yield the records' bytes a buffer at a time, so that a huge line needs no huge output."""
    prepared = decoded.prepared
    tokens = decoded.tokens if len(decoded.tokens) else np.zeros(1, decoded.tokens.dtype)
    parts = tokens if decoded.parts is None else decoded.parts
    source = _Source(prepared.typed, prepared.norm, prepared.units, tokens, parts)
    cursor, room = np.zeros(1, _CURSOR)[0], _BUFFER
    while cursor["row"] < len(rows):
        out, before = np.empty(room, np.uint8), cursor.item()
        size = _write(templates, source, rows, cursor, out)
        room = 4 * room if cursor.item() == before else _BUFFER
        cursor["written"] += size
        yield out[:size].data


def write_each(templates: Templates, decoded: Decoded, rows: Array) -> list[str]:
    """Return each record's text."""
    data = b"".join(write(templates, decoded, rows))
    spans = itertools.pairwise([*rows["written"].tolist(), len(data)])
    return [data[start:end].decode(errors="surrogatepass") for start, end in spans]
