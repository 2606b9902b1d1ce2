"""Write text and numbers as UTF-8. Each helper fills the start of `out`, and returns how much."""

import numpy as np

from lmseg.compiled import Array, inline

MOST_BYTES = 6  # of a character, as a JSON escape

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8).copy()
_QUOTE, _BACKSLASH, _U, _ZERO, _POINT = b'"\\u0.'


@inline
def put_bytes(data: Array, out: Array) -> int:
    at = 0
    while at < len(data):  # too few for the vector loop that `for` would become
        out[at] = data[at]
        at += 1
    return at


@inline
def _needs_escape(code: int) -> bool:
    """Controls, surrogates, and what some readers take for a line break."""
    return (
        (code < 0x20) | (code == 0x85) | (code >> 1 == 0x2028 >> 1) | (code >> 11 == 0xD800 >> 11)
    )


@inline
def put_text(codes: Array, json: bool, out: Array) -> int:
    at = 0
    for code in codes:
        if json and _needs_escape(code):
            out[at], out[at + 1] = _BACKSLASH, _U
            for digit in range(4):
                out[at + 2 + digit] = _HEX[code >> (12 - 4 * digit) & 15]
            at += 6
        elif 0x800 <= code < 0x10000:
            out[at] = 0xE0 | code >> 12
            out[at + 1], out[at + 2] = 0x80 | code >> 6 & 63, 0x80 | code & 63
            at += 3
        elif code < 0x80:
            out[at] = _BACKSLASH
            at += json & ((code == _QUOTE) | (code == _BACKSLASH))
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
def put_number(number: int, decimals: int, out: Array) -> int:
    """Write `number` divided by 10 to the power of `decimals`."""
    digits, bound = 1, 10
    while number >= bound or digits <= decimals:
        digits, bound = digits + 1, bound * 10
    length = digits + (decimals > 0)
    for at in range(length - 1, -1, -1):
        if decimals and at == digits - decimals:
            out[at] = _POINT
        else:
            out[at], number = _ZERO + number % 10, number // 10
    return length
