"""One compiled writer for every format: it fills templates in, straight into UTF-8.

A template is a list of steps, each a field and then a literal. There is a literal for each tag.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lmseg.analysis import Decoded
from lmseg.compiled import Array, inline, kernel, record

FIELDS = (
    "",
    "word",
    "norm",
    "start",
    "end",
    "number",
    "confidence",
    "space_after",
    "parts",
    "text",
    "normalised_text",
    "line",
    "ordinal",
)
(
    NOTHING,
    WORD,
    NORM,
    START,
    END,
    NUMBER,
    CONFIDENCE,
    SPACE_AFTER,
    PARTS,
    TEXT,
    NORMALISED_TEXT,
    LINE,
    ORDINAL,
) = range(len(FIELDS))
OPENING, EACH_TOKEN, EACH_PART, CLOSING = range(4)

STEP = record(field=np.int32, literal_start=np.int32, literal_end=np.int32)
# A stretch of text and its tokens, which is written as one line or block.
RECORD = record(
    start=np.int32, end=np.int32, first=np.int32, stop=np.int32,
    origin=np.int32,  # where its tokens' offsets count from
    line=np.int64, ordinal=np.int32,
    written=np.int64,  # set by the writer: the byte at which it starts
)  # fmt: skip

_NOT_OPENED = -1
_BUFFER = 1 << 20
_MOST_BYTES = 6  # of a character, as a JSON escape
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8).copy()
_NO_SPACE = np.frombuffer(b"SpaceAfter=No|", np.uint8).copy()


class Templates(NamedTuple):
    steps: Array  # by tag, then one template after another
    firsts: Array  # the first step of each template, and past the last
    literals: Array
    separator: int  # how many bytes end a token's template only to divide it from the next
    json: bool


class _Source(NamedTuple):
    typed: Array
    norm: Array
    units: Array
    tokens: Array
    parts: Array


@inline
def _put_bytes(data: Array, start: int, end: int, out: Array, at: int) -> int:
    for place in range(start, end):
        out[at] = data[place]
        at += 1
    return at


@inline
def _put_text(codes: Array, start: int, end: int, json: bool, out: Array, at: int) -> int:
    for code in codes[start:end]:
        if json and (code == ord('"') or code == ord("\\")):
            out[at], out[at + 1] = ord("\\"), code
            at += 2
        elif json and (code < 0x20 or code == 0x85 or code >> 1 == 0x1014 or code >> 11 == 0x1B):
            out[at], out[at + 1] = ord("\\"), ord("u")  # controls, line breaks and surrogates
            for digit in range(4):
                out[at + 2 + digit] = _HEX[code >> (12 - 4 * digit) & 15]
            at += 6
        elif 0x800 <= code < 0x10000:
            out[at], out[at + 1], out[at + 2] = (
                0xE0 | code >> 12,
                0x80 | code >> 6 & 63,
                0x80 | code & 63,
            )
            at += 3
        elif code < 0x80:
            out[at] = code
            at += 1
        else:
            more = 1 if code < 0x800 else 3
            out[at] = (0xC0 if more == 1 else 0xF0) | code >> 6 * more
            for byte in range(1, more + 1):
                out[at + byte] = 0x80 | code >> 6 * (more - byte) & 63
            at += more + 1
    return at


@inline
def _put_number(number: int, least_digits: int, out: Array, at: int) -> int:
    digits, bound = 1, 10
    while number >= bound or digits < least_digits:
        digits, bound = digits + 1, bound * 10
    for place in range(at + digits - 1, at - 1, -1):
        out[place], number = ord("0") + number % 10, number // 10
    return at + digits


@inline
def _put_step(
    templates: Templates,
    step: Any,
    source: _Source,
    row: Any,
    first: int,
    stop: int,
    number: int,
    confidence: float,
    out: Array,
    at: int,
) -> int:
    """Write one field, of the token over units first:stop or of the record, and its literal."""
    field, units = step.field, source.units
    if field in (WORD, NORM, TEXT, NORMALISED_TEXT):
        start, end = row.start, row.end
        if field == WORD:
            start, end = units[first].start, units[stop - 1].end
        elif field != TEXT:
            start, end = units[first].norm_start, units[stop - 1].norm_end
        at = _put_text(
            source.typed if field in (WORD, TEXT) else source.norm,
            start,
            end,
            templates.json,
            out,
            at,
        )
    elif field == SPACE_AFTER:
        if stop < len(units) and units[stop].norm_start == units[stop - 1].norm_end:
            at = _put_bytes(_NO_SPACE, 0, len(_NO_SPACE), out, at)
    elif field == CONFIDENCE:
        thousandths = np.int64(confidence * 1000 + 0.5)
        out[at], out[at + 1] = ord("0") + thousandths // 1000, ord(".")
        at = _put_number(thousandths % 1000, 3, out, at + 2)
    elif field not in (NOTHING, PARTS):
        if field in (START, END):
            number = (units[first].start if field == START else units[stop - 1].end) - row.origin
        elif field != NUMBER:
            number = row.line if field == LINE else row.ordinal
        at = _put_number(number, 1, out, at)
    return _put_bytes(templates.literals, step.literal_start, step.literal_end, out, at)


@kernel
def _put_parts(
    templates: Templates, source: _Source, row: Any, token: Any, out: Array, at: int
) -> int:
    low, high = 0, len(source.parts)
    while low < high:
        middle = (low + high) // 2
        low, high = (
            (middle + 1, high) if source.parts[middle].first < token.first else (low, middle)
        )
    while low < len(source.parts) and source.parts[low].stop <= token.stop:
        part, low = source.parts[low], low + 1
        for step in templates.steps[
            part.tag, templates.firsts[EACH_PART] : templates.firsts[EACH_PART + 1]
        ]:
            at = _put_step(
                templates, step, source, row, part.first, part.stop, 0, part.confidence, out, at
            )
    return at - templates.separator


@kernel
def _write(
    templates: Templates,
    source: _Source,
    rows: Array,
    done: int,
    next_token: int,
    overhead: int,
    out: Array,
) -> tuple[int, int, int]:
    """Write on from a record and token until `out` is full. Return how far that got, and its size."""
    tokens, units, at = source.tokens, source.units, 0
    while done < len(rows):
        row = rows[done]
        if next_token == _NOT_OPENED or next_token == row.stop:
            template = OPENING if next_token == _NOT_OPENED else CLOSING
            first, stop = (
                (tokens[row.first].first, tokens[row.stop - 1].stop)
                if row.first < row.stop
                else (0, 0)
            )
            tag, confidence, needed = (
                0,
                np.float32(0),
                (row.end - row.start) * 4 * _MOST_BYTES * (template == OPENING) + overhead,
            )
        else:
            template, token = EACH_TOKEN, tokens[next_token]
            first, stop, tag, confidence = token.first, token.stop, token.tag, token.confidence
            length = (
                units[stop - 1].end
                - units[first].start
                + units[stop - 1].norm_end
                - units[first].norm_start
            )
            needed = 2 * _MOST_BYTES * length + overhead * (1 + stop - first)
        if at + needed > len(out):
            break
        if template == OPENING:
            row.written = at
        for step in templates.steps[
            tag, templates.firsts[template] : templates.firsts[template + 1]
        ]:
            if step.field == PARTS:
                at = _put_parts(templates, source, row, tokens[next_token], out, at)
            at = _put_step(
                templates,
                step,
                source,
                row,
                first,
                stop,
                next_token - row.first + 1,
                confidence,
                out,
                at,
            )
        if template == CLOSING:
            done, next_token = done + 1, _NOT_OPENED
        else:
            next_token = row.first if template == OPENING else next_token + 1
            at -= templates.separator * (template == EACH_TOKEN and next_token == row.stop)
    return done, next_token, at


def write(templates: Templates, decoded: Decoded, rows: Array) -> Iterator[memoryview]:
    """Yield the records' bytes a buffer at a time, so that a huge line needs no huge output."""
    prepared = decoded.prepared
    source = _Source(
        prepared.typed,
        prepared.norm,
        prepared.units,
        decoded.tokens,
        decoded.tokens if decoded.parts is None else decoded.parts,
    )
    overhead = int(
        (templates.steps["literal_end"] - templates.steps["literal_start"] + 20).sum(axis=1).max()
    )
    done, next_token, room, total = 0, _NOT_OPENED, _BUFFER, 0
    while done < len(rows):
        out, before = np.empty(room, np.uint8), (done, next_token)
        done, next_token, size = _write(templates, source, rows, done, next_token, overhead, out)
        rows["written"][
            before[0] + (before[1] != _NOT_OPENED) : done + (next_token != _NOT_OPENED)
        ] += total
        room, total = (4 * room if (done, next_token) == before else _BUFFER), total + size
        yield out[:size].data


def write_each(templates: Templates, decoded: Decoded, rows: Array) -> list[str]:
    """Return each record's text."""
    data = b"".join(write(templates, decoded, rows))
    starts = rows["written"].tolist()
    return [
        data[start:end].decode(errors="surrogatepass")
        for start, end in zip(starts, [*starts[1:], len(data)], strict=False)
    ]
