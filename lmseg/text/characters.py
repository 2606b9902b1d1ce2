"""Code points: the named ones, their classes, and their way in and out of strings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from lmseg.compiled import INLINED, Array, inline

NGA, CA, JHA, NYA, RA, WA, SA = map(ord, "ငစဈဉရဝသ")
LETTER_U, LETTER_UU, LETTER_O, LETTER_AU, GREAT_SA, AFOREMENTIONED = map(ord, "ဥဦဩဪဿ၎")
AA, II, U, E = 0x102C, 0x102E, 0x102F, 0x1031
DOT_BELOW, VISARGA, VIRAMA, ASAT = 0x1037, 0x1038, 0x1039, 0x103A
MEDIAL_YA, MEDIAL_RA, MEDIAL_WA, MEDIAL_HA = 0x103B, 0x103C, 0x103D, 0x103E
ZERO, FOUR, SEVEN, LITTLE_SECTION, SECTION = map(ord, "၀၄၇၊။")
NEWLINE, JOINER, EMOJI_STYLE, KEYCAP = 0x0A, 0x200D, 0xFE0F, 0x20E3

# A code point has any number of these classes.
SPACE = 1 << 0
LINE_BREAK = 1 << 1
INVISIBLE = 1 << 2
CONSONANT = 1 << 3  # of the Myanmar script, with the independent vowels
MARK = 1 << 4  # of the Myanmar script
WORD_SIGN = 1 << 5
DIGIT = 1 << 6  # Burmese
FOREIGN = 1 << 7  # Mon, Karen, Shan and the other languages that share the script
LETTER = 1 << 8  # of any other script
OTHER_DIGIT = 1 << 9
COMBINING = 1 << 10
EMOJI = 1 << 11
EMOJI_TAIL = 1 << 12
FLAG = 1 << 13
PUNCTUATION = 1 << 14
CLOSER = 1 << 15

SCRIPT = CONSONANT | MARK | WORD_SIGN | DIGIT
ALPHANUMERIC = LETTER | OTHER_DIGIT

_MYANMAR = r"\p{Script=Myanmar}"
CLASS_PATTERNS = {
    SPACE: r"[\s\x1c-\x1f]",
    LINE_BREAK: r"[\n-\r\x1c-\x1e\x85\u2028\u2029]",
    INVISIBLE: r"[\p{Cf}\ufe00-\ufe0f]",
    CONSONANT: rf"[{_MYANMAR}&&[\p{{L}}၎]]",
    MARK: rf"[{_MYANMAR}&&\p{{M}}]",
    WORD_SIGN: "[၌၍၏]",
    DIGIT: "[၀-၉]",
    FOREIGN: rf"[[{_MYANMAR}--[\u1000-\u1059]]\u1022\u1028\u1033-\u1035]",
    LETTER: rf"[\p{{L}}--{_MYANMAR}]",
    OTHER_DIGIT: r"[\p{Nd}--[၀-၉]]",
    COMBINING: rf"[\p{{M}}--{_MYANMAR}]",
    EMOJI: r"\p{Extended_Pictographic}",
    EMOJI_TAIL: r"[\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]",
    FLAG: r"\p{Regional_Indicator}",
    PUNCTUATION: r"\p{P}",
    CLOSER: r"[\p{Pe}\p{Pf}]",
}
# Planes 0 and 1 and the tag characters have entries of their own. One more stands for the rest.
_PLANES, _TAGS, _TAG_COUNT = 0x20000, 0xE0000, 0x200


def class_of(code: int) -> int:
    """Return the classes of a code point, inside a kernel."""
    raise NotImplementedError


@overload(class_of, jit_options=INLINED, strict=False)
def _compile_class_of(code: Any) -> Callable[[int], int]:
    """Build the table while compiling, so that it is cached with the kernels."""
    import regex

    listed = [*range(_PLANES), *range(_TAGS, _TAGS + _TAG_COUNT), _PLANES]
    characters = to_text(np.array(listed, np.uint32))
    table = np.zeros(len(listed), np.uint16)
    for bit, pattern in CLASS_PATTERNS.items():
        for run in regex.finditer(f"(?V1){pattern}+", characters):
            table[run.start() : run.end()] |= bit

    def look_up(code: int) -> int:
        if code < _PLANES:
            return np.int64(table[code])  # type: ignore[return-value]
        at = code - _TAGS + _PLANES if _TAGS <= code < _TAGS + _TAG_COUNT else len(table) - 1
        return np.int64(table[at])  # type: ignore[return-value]

    return look_up


@inline
def code_at(codes: Array, at: int) -> int:
    """Read a code point. Beyond either end there is a line break."""
    return np.int64(codes[at]) if 0 <= at < len(codes) else NEWLINE  # type: ignore[return-value]


@inline
def has_class(codes: Array, at: int, classes: int) -> bool:
    return class_of(code_at(codes, at)) & classes != 0


@inline
def skip_class(codes: Array, at: int, classes: int) -> int:
    """Return the end of the run of `classes` that starts at `at`."""
    while at < len(codes) and class_of(codes[at]) & classes:
        at += 1
    return at


@inline
def one_of(code: int, choices: tuple[int, ...]) -> bool:
    found = False
    for choice in choices:
        found |= code == choice
    return found


def codes_of(characters: str) -> tuple[int, ...]:
    """Spell a constant for `one_of`."""
    return tuple(map(ord, characters))


def to_codes(text: str) -> Array:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)


def to_text(codes: Array) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")
