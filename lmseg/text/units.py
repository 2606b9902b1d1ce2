"""Cut repaired text into units, the pieces that words are made of, and mark its sentences.

A unit is a Burmese syllable or one of the stretches in `atoms`.
"""

import numpy as np

from lmseg.compiled import Array, inline, kernel, record
from lmseg.compiled.tables import NO_KEY, extend_key
from lmseg.text import atoms
from lmseg.text import characters as ch
from lmseg.text.characters import class_of, code_at, codes_of, has_class, one_of, skip_class

SYLLABLE, NUMBER, OTHER_NUMBER, WORD, LINK, PUNCTUATION, SYMBOL, EMOJI = range(8)
KIND_COUNT = 8

# Whether a word starts at a unit.
MAYBE, ALWAYS, NEVER = range(3)

UNIT = record(
    key=np.uint64,  # hash of the normalised characters
    start=np.int32,  # in the text as typed
    end=np.int32,
    norm_start=np.int32,  # in the normalised text
    norm_end=np.int32,
    tag_set=np.int16,  # which tags its word may have: 0 is any
    kind=np.uint8,
    boundary=np.uint8,
    opens_sentence=np.bool_,
    opens_line=np.bool_,
    is_fixed=np.bool_,  # the caller chose its boundary
)

_SENTENCE_ENDS = codes_of("။!?")
_QUOTES = codes_of("\"'")


@inline
def _final_end(codes: Array, at: int) -> int:
    """Return the end of the consonant and asat that close a syllable, or `at` if there is none."""
    if not has_class(codes, at, ch.CONSONANT):
        return at
    sign = at + 1
    while (
        ch.MEDIAL_YA <= code_at(codes, sign) <= ch.MEDIAL_HA or code_at(codes, sign) == ch.DOT_BELOW
    ):
        sign += 1
    if code_at(codes, sign) != ch.ASAT:
        return at
    opens_next = one_of(code_at(codes, sign + 1), (ch.VIRAMA, ch.MEDIAL_YA))  # kinzi, ယောက်ျား
    return at if opens_next else skip_class(codes, sign, ch.MARK)


@inline
def _syllable(codes: Array, start: int) -> tuple[int, bool]:
    """Return the syllable's end, and whether a word can start with it."""
    if class_of(codes[start]) & ch.WORD_SIGN:
        return skip_class(codes, start + 1, ch.MARK), True
    opens_word = class_of(codes[start]) & ch.CONSONANT != 0 and codes[start] != ch.GREAT_SA
    end, previous = start + 1, codes[start]
    while end < len(codes):
        code = codes[end]
        if not class_of(code) & (ch.MARK | ch.CONSONANT if previous == ch.VIRAMA else ch.MARK):
            break
        opens_word &= code != ch.VIRAMA
        end, previous = end + 1, code
    if _final_end(codes, start) > start:
        return end, False
    return _final_end(codes, end), opens_word and code_at(codes, start + 1) != ch.ASAT


@inline
def _atom(codes: Array, start: int) -> tuple[int, int]:
    """Return the end and the kind of a unit that is not a syllable."""
    classes = class_of(codes[start])
    if classes & ch.DIGIT:
        return atoms.number_end(codes, start, ch.DIGIT), NUMBER
    if atoms.is_keycap(codes, start):
        return start + 1, EMOJI
    if classes & (ch.EMOJI | ch.EMOJI_TAIL | ch.FLAG):
        return atoms.emoji_end(codes, start), EMOJI
    if not classes & ch.ALPHANUMERIC:
        return atoms.sign_end(codes, start), PUNCTUATION if classes & ch.PUNCTUATION else SYMBOL
    end = atoms.email_end(codes, start)
    if end > start:
        return end, LINK
    end = atoms.number_end(codes, start, ch.OTHER_DIGIT) if classes & ch.OTHER_DIGIT else start
    if not has_class(codes, end, ch.LETTER):
        return end, OTHER_NUMBER
    word = atoms.word_end(codes, end)
    end = atoms.link_end(codes, start, word)
    return end, LINK if end > word else WORD


@inline
def _typed_end(typed: Array, origin: Array, end: int) -> int:
    """Where a unit ends as typed: after the marks that repair dropped, before any invisibles."""
    at = origin[end]
    while at > origin[end - 1] + 1 and class_of(typed[at - 1]) & ch.INVISIBLE:
        at -= 1
    return at


@inline
def _trails_sentence(codes: Array, at: int, after_space: bool, quoting: bool) -> bool:
    """Whether what follows a sentence's full stop still belongs to that sentence."""
    if one_of(codes[at], _SENTENCE_ENDS) or class_of(codes[at]) & ch.CLOSER:
        return True
    closes_quote = quoting or has_class(codes, at + 1, ch.SPACE)
    return one_of(codes[at], _QUOTES) and closes_quote and not after_space


@kernel
def _scan(typed: Array, codes: Array, origin: Array, units: Array) -> int:
    """Fill `units` from repaired `codes`, and return how many there are."""
    count, start = 0, 0
    new_line, after_space, stopped, quoting, previous_kind = True, True, False, False, SYLLABLE
    while start < len(codes):
        classes = class_of(codes[start])
        if classes & ch.SPACE:
            new_line |= classes & ch.LINE_BREAK != 0
            start, after_space = start + 1, True
            continue
        if classes & (ch.CONSONANT | ch.MARK | ch.WORD_SIGN):
            (end, opens_word), kind = _syllable(codes, start), SYLLABLE
        else:
            (end, kind), opens_word = _atom(codes, start), True
        # What was converted from one Zawgyi cluster has one place in the input, and stays whole.
        while end < len(codes) and (
            class_of(codes[end]) & ch.COMBINING or origin[end] == origin[end - 1]
        ):
            end += 1

        unit = units[count]
        key = NO_KEY
        for at in range(start, end):
            key = extend_key(key, codes[at])
        unit.key, unit.kind, unit.tag_set, unit.opens_line = key, kind, 0, new_line
        unit.norm_start, unit.norm_end, unit.is_fixed = start, end, False
        unit.start, unit.end = origin[start], _typed_end(typed, origin, end)
        stands_apart = after_space | (kind != SYLLABLE) | (previous_kind != SYLLABLE)
        unit.boundary = ALWAYS if stands_apart else MAYBE if opens_word else NEVER

        trails = stopped and _trails_sentence(codes, start, after_space, quoting)
        unit.opens_sentence = new_line or (stopped and not trails)
        stopped = trails or one_of(codes[start], _SENTENCE_ENDS)
        quoting = (quoting and not new_line) != (codes[start] == ord('"'))
        count, start = count + 1, end
        new_line, after_space, previous_kind = False, False, kind
    return count


def units_of(typed: Array, codes: Array, origin: Array) -> Array:
    units = np.empty(len(codes), UNIT)
    return units[: _scan(typed, codes, origin, units)]


@inline
def closes_sentence(units: Array, end: int) -> bool:
    return end == len(units) or units[end].opens_sentence


@inline
def boundary_at(units: Array, position: int) -> int:
    """Whether a word starts between two units. One always does at either end."""
    return units[position].boundary if 0 < position < len(units) else ALWAYS
