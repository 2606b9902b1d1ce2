"""Bring Unicode Burmese into its one right spelling, keeping a map to the input.

`origin[i]` is the place in the input of character i. Repairs only ever shorten a text, so they
work in place: each marks what it drops, and `_close_gaps` then removes it.
"""

import numpy as np

from lmseg.compiled import Array, announce_compiling, inline, kernel
from lmseg.text import characters as ch
from lmseg.text.characters import class_of, code_at, has_class, one_of

_DROPPED = 0x200B  # an invisible, so never part of repaired text
_MAX_ROUNDS = 16  # one repair can reveal another, but real text needs two rounds at most

# Medials, E, upper and lower vowels, AI (which Mon types last), AA, then the signs.
_STORAGE_ORDER = np.array(
    ch.codes_of("\u103b\u103c\u103d\u103e\u1031\u102d\u102e\u102f\u1030\u1032\u102b\u102c")
    + ch.codes_of("\u1036\u1037\u103a\u1038")
)
_BLOCK = 0x1000
_MARK_BITS = np.zeros(0x41, np.int64)
_MARK_BITS[_STORAGE_ORDER - _BLOCK] = 1 << np.arange(len(_STORAGE_ORDER))


def _mark_set(*marks: int) -> int:
    return sum(int(_MARK_BITS[mark - _BLOCK]) for mark in marks)


_ASAT, _VISARGA = _mark_set(ch.ASAT), _mark_set(ch.VISARGA)
# In ကျွန်ုပ် and ယောက်ျား one consonant closes a syllable and opens the next: asat comes first.
_CONTRACTIONS = (_mark_set(ch.U, ch.ASAT), _mark_set(ch.MEDIAL_YA, ch.AA, ch.ASAT))
_SUSPECTS = np.zeros(0x51, np.bool_)
_SUSPECTS[np.array(ch.codes_of("၀၄၇ဝဥဩ၊")) - _BLOCK] = True
_IN_NUMBER = ch.codes_of(".,:\u1038")


@inline
def _in_block(table: Array, code: int) -> int:
    """Index a table of the Myanmar block. Its last entry stands for all other code points."""
    return table[min(np.uint64(code - _BLOCK), np.uint64(len(table) - 1))]


@inline
def _is_emoji_part(source: Array, at: int, previous: int) -> bool:
    code, after_emoji = source[at], class_of(previous) & (ch.EMOJI | ch.EMOJI_TAIL) != 0
    if code == ch.JOINER:
        return after_emoji and has_class(source, at + 1, ch.EMOJI)
    if code == ch.EMOJI_STYLE and code_at(source, at + 1) == ch.KEYCAP:
        return True
    return after_emoji and class_of(code) & ch.EMOJI_TAIL != 0


@inline
def _drop_invisibles(codes: Array, origin: Array) -> int:
    previous = ch.NEWLINE
    for at in range(len(codes)):
        if class_of(codes[at]) & ch.INVISIBLE and not _is_emoji_part(codes, at, previous):
            codes[at] = _DROPPED
        else:
            previous = codes[at]
    return _close_gaps(codes, origin)


@inline
def _close_gaps(codes: Array, origin: Array) -> int:
    count = 0
    for at in range(len(codes)):
        codes[count], origin[count] = codes[at], origin[at]
        count += codes[at] != _DROPPED
    return count


@inline
def _order_marks(codes: Array, start: int) -> tuple[int, bool]:
    """Rewrite the marks from `start` once each, in storage order, after any stack among them.

    Return where they end, and whether that changed anything.
    """
    marks, read, written, changed = 0, start, start, False
    while read < len(codes):
        bit = _in_block(_MARK_BITS, codes[read])
        if bit:
            marks |= bit
            read += 1
        elif (
            codes[read] == ch.VIRAMA
            and not marks & _ASAT
            and has_class(codes, read + 1, ch.CONSONANT)
        ):
            codes[written], codes[written + 1] = ch.VIRAMA, codes[read + 1]
            read, written, changed = read + 2, written + 2, True
        else:
            break
    asat_first = one_of(marks & ~_VISARGA, _CONTRACTIONS)
    for rank in range(-1, len(_STORAGE_ORDER)):
        mark = ch.ASAT if rank < 0 else _STORAGE_ORDER[rank]
        if marks & _in_block(_MARK_BITS, mark) and (rank >= 0 or asat_first):
            marks &= ~_in_block(_MARK_BITS, mark)
            changed |= codes[written] != mark
            codes[written] = mark
            written += 1
    codes[written:read] = _DROPPED
    return read, changed or written < read


@inline
def _mend_marks(codes: Array) -> bool:
    changed, at, marks = False, 0, 0
    while at < len(codes):
        code = codes[at]
        bit = _in_block(_MARK_BITS, code)
        misplaced = (bit != 0) & (bit <= marks)
        early_vowel = (code == ch.VIRAMA) & (marks != 0) & (marks & _ASAT == 0)
        marks = marks | bit if bit else 0
        if misplaced | early_vowel | one_of(marks, _CONTRACTIONS):
            start = at
            while start and _in_block(_MARK_BITS, codes[start - 1]):
                start -= 1
            at, reordered = _order_marks(codes, start)
            changed, marks = changed | reordered, 0
        else:
            at += 1
    return changed


@inline
def _is_letter_here(codes: Array, at: int) -> bool:
    """Whether the character carries a mark or a final, as only a letter can."""
    after = code_at(codes, at + 1)
    if class_of(after) & ch.MARK:
        return after != ch.VISARGA  # which people type as the colon of a clock time
    sign = at + 2 + (code_at(codes, at + 2) == ch.DOT_BELOW)
    return class_of(after) & ch.CONSONANT != 0 and one_of(
        code_at(codes, sign), (ch.ASAT, ch.VIRAMA)
    )


@inline
def _is_figure(codes: Array, at: int) -> bool:
    if code_at(codes, at) == ch.WA:
        return not _is_letter_here(codes, at)
    return has_class(codes, at, ch.DIGIT) and not (
        one_of(codes[at], (ch.ZERO, ch.SEVEN)) and _is_letter_here(codes, at)
    )


@inline
def _mend_number(codes: Array, start: int) -> tuple[int, bool]:
    """Settle wa against zero, and ra against seven, in the figures that touch `start`."""
    if not _is_figure(codes, start):
        changed = codes[start] != ch.WA
        codes[start] = ch.RA if codes[start] == ch.SEVEN else ch.WA
        return start + 1, changed
    before = start - 1 - (one_of(code_at(codes, start - 1), _IN_NUMBER))
    has_digit = has_class(codes, before, ch.DIGIT)
    after_letter = not has_digit and has_class(codes, start - 1, ch.CONSONANT | ch.MARK)
    if after_letter and codes[start] == ch.WA:
        return start + 1, False
    end = start
    while _is_figure(codes, end) or (
        one_of(code_at(codes, end), _IN_NUMBER) and _is_figure(codes, end + 1)
    ):
        has_digit |= has_class(codes, end, ch.DIGIT)
        end += 1
    if after_letter and end == start + 1 and codes[start] == ch.ZERO:
        codes[start] = ch.WA
        return end, True
    changed = False
    for at in range(start, end):
        if has_digit and codes[at] == ch.WA:
            codes[at], changed = ch.ZERO, True
    return end, changed


@inline
def _intended(codes: Array, at: int) -> tuple[int, int]:
    """Return the character meant by the look-alike at `at`, and how many were typed for it."""
    code, second, third = codes[at], code_at(codes, at + 1), code_at(codes, at + 2)
    if code == ch.CA and second == ch.MEDIAL_YA:
        return ch.JHA, 2
    if code == ch.SA and second == ch.MEDIAL_RA:
        return ch.LETTER_O, 2
    if code == ch.LETTER_O and (second, third, code_at(codes, at + 3)) == (ch.E, ch.AA, ch.ASAT):
        return ch.LETTER_AU, 4
    if code == ch.LETTER_U and second == ch.II:
        return ch.LETTER_UU, 2
    sign = third if second == ch.DOT_BELOW else second
    if code == ch.LETTER_U and one_of(sign, (ch.ASAT, ch.VIRAMA, ch.AA)):
        return ch.NYA, 1
    if code == ch.FOUR and (second, third, code_at(codes, at + 3)) == (ch.NGA, ch.ASAT, ch.VISARGA):
        return ch.AFOREMENTIONED, 1
    if code == ch.LITTLE_SECTION and second == ch.LITTLE_SECTION:
        return ch.SECTION, 2
    return code, 0


@inline
def _mend_lookalikes(codes: Array) -> bool:
    changed, at = False, 0
    while at < len(codes):
        code, after = codes[at], code_at(codes, at + 1)
        paired = (code == ch.CA) & (after == ch.MEDIAL_YA) | (code == ch.SA) & (
            after == ch.MEDIAL_RA
        )
        if not _in_block(_SUSPECTS, code) | paired:
            at += 1
        elif one_of(code, (ch.WA, ch.ZERO, ch.SEVEN)):
            at, mended = _mend_number(codes, at)
            changed |= mended
        else:
            codes[at], typed = _intended(codes, at)
            codes[at + 1 : at + typed] = _DROPPED
            at, changed = at + max(typed, 1), changed or typed > 0
    return changed


@inline
def _mend(codes: Array, origin: Array) -> int:
    """Repair Burmese until nothing is left to repair, and return its new length."""
    count = len(codes)
    for _ in range(_MAX_ROUNDS):
        if _mend_marks(codes[:count]):
            count = _close_gaps(codes[:count], origin)
        if not _mend_lookalikes(codes[:count]):
            break
        count = _close_gaps(codes[:count], origin)
    return count


@inline
def _next_run(codes: Array, start: int) -> tuple[int, int]:
    """Return the end and the classes of the next run of Myanmar script, with what precedes it."""
    end, classes = start, 0
    while end < len(codes) and not class_of(codes[end]) & ch.SCRIPT:
        end += 1
    while end < len(codes) and not class_of(codes[end]) & ch.SPACE:
        classes |= class_of(codes[end])
        end += 1
    return end, classes


@inline
def _is_foreign_line(codes: Array) -> bool:
    """Many Mon and Karen words use Burmese letters alone, so their neighbours decide."""
    runs, foreign_runs, end = 0, 0, 0
    while end < len(codes):
        end, classes = _next_run(codes, end)
        runs += classes != 0
        foreign_runs += classes & ch.FOREIGN != 0
    return foreign_runs >= 2 and 4 * foreign_runs >= runs


@inline
def _mend_line(codes: Array, origin: Array, mixed: bool) -> int:
    """Repair a line. Where it is `mixed` with another language, repair its Burmese runs alone."""
    if mixed and _is_foreign_line(codes):
        return len(codes)
    start = 0
    while start < len(codes):
        end, classes = _next_run(codes, start) if mixed else (len(codes), 0)
        if not classes & ch.FOREIGN:
            count = _mend(codes[start:end], origin[start:end])
            if not mixed:
                return count
            codes[start + count : end] = _DROPPED
        start = end
    return _close_gaps(codes, origin)


@kernel
def repair(source: Array, codes: Array, origin: Array) -> int:
    """Fill `codes` and `origin` from `source`, line by line, and return their length."""
    start, count = 0, 0
    while start < len(source):
        stop, classes = count, 0
        while start < len(source) and not classes & ch.LINE_BREAK:
            codes[stop], origin[stop] = source[start], start
            classes |= class_of(source[start])
            start, stop = start + 1, stop + 1
        if classes & ch.INVISIBLE:
            stop = count + _drop_invisibles(codes[count:stop], origin[count:stop])
        count += _mend_line(codes[count:stop], origin[count:stop], classes & ch.FOREIGN != 0)
    origin[count] = len(source)
    return count


announce_compiling(repair)
