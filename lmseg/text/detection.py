"""Tell Zawgyi lines from Unicode ones, by their syllables and with Google's detector."""

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import NO_KEY, build_table, extend_key, find
from lmseg.text import characters as ch
from lmseg.text.unicode import Prepared, as_unicode
from lmseg.text.units import SYLLABLE
from lmseg.text.zawgyi import convert

SYLLABLE_COUNTS = Path(__file__).with_name("syllable_counts.tsv")

_UNSEEN_LOG_PROB = -15.0
_SUSPECT_SHARE = 1 / 10  # of a line's syllables that are unseen: in Zawgyi it is near a half
# A conversion must make a line this many nats likelier, and leave it reading as Burmese.
# Text that is legal Unicode as it stands has to gain more.
_MARGIN, _LEGAL_MARGIN = 6.0, 14.0
_MOST_UNSEEN = 1 / 3
_ILLEGAL = re.compile(
    "(?<![\u1000-\u1021\u103b-\u103f])[\u1031\u103b-\u103e]"
    "|\u1039(?![\u1000-\u1021])|[\u1033-\u1035\u105a-\u109f]"
)
_GLANCE = 64  # characters
_SAMPLE = re.compile("[\u1000-\u109f].{0,65535}")  # what a longer line is judged by
_LONG_LINE = 1 << 16


class Conversion(NamedTuple):
    start: int
    end: int
    codes: Array
    origin: Array  # counted from `start`


@kernel
def _line_keys(codes: Array, keys: Array) -> None:
    line, key = 0, NO_KEY
    for code in codes:
        keys[line] = key
        line += code == ch.NEWLINE
        key = NO_KEY if code == ch.NEWLINE else extend_key(key, code)


@functools.cache
def _syllable_table() -> Array:
    fields = SYLLABLE_COUNTS.read_text("utf-8").split()
    counts = np.array(fields[1::2], np.float32)
    keys = np.empty(len(counts), np.uint64)
    _line_keys(ch.to_codes("\n".join(fields[::2]) + "\n"), keys)
    return build_table(keys, 0.5, log_prob=np.log(counts / counts.sum()))


@kernel
def _weigh(table: Array, units: Array) -> tuple[float, float]:
    """Return the log-probability of the syllables as Burmese, and the share that is unseen."""
    log_prob, unseen, syllables = 0.0, 0, 0
    for unit in units:
        if unit.kind == SYLLABLE:
            slot = find(table, unit.key)
            log_prob += table[slot].log_prob if slot >= 0 else _UNSEEN_LOG_PROB
            unseen += slot < 0
            syllables += 1
    return log_prob, unseen / max(syllables, 1)


@inline
def _line_end(typed: Array, at: int, step: int) -> int:
    while not ch.has_class(typed, at, ch.LINE_BREAK):
        at += step
    return at


@kernel
def _next_suspect(table: Array, typed: Array, units: Array, first: int) -> tuple[int, int, int]:
    """Find the next line from unit `first` on that has too many unseen syllables for Unicode.

    Return its span and the unit after it. The span is empty if there is none.
    """
    unseen, syllables = 0, 0
    for at in range(first, len(units)):
        if units[at].kind == SYLLABLE:
            unseen += find(table, units[at].key) < 0
            syllables += 1
        if at + 1 == len(units) or units[at + 1].opens_line:
            if unseen and unseen / syllables >= _SUSPECT_SHARE:
                start = units[at].start
                return _line_end(typed, start, -1) + 1, _line_end(typed, start, 1), at + 1
            unseen, syllables = 0, 0
    return 0, 0, len(units)


@functools.cache
def _detector() -> Any:
    import myanmartools

    return myanmartools.ZawgyiDetector()


def detector_says_zawgyi(line: str) -> bool:
    """The detector is slow, and the start of a Zawgyi line is nearly always enough for it."""
    return any(_detector().get_zawgyi_probability(text) > 0.5 for text in (line[:_GLANCE], line))


def _likelier_conversion(line: Prepared) -> Prepared | None:
    as_typed, unseen = _weigh(_syllable_table(), line.units)
    if unseen < _SUSPECT_SHARE or not detector_says_zawgyi(line.text):
        return None
    converted = as_unicode(line.text, convert(line.text))
    as_converted, unseen = _weigh(_syllable_table(), converted.units)
    margin = _MARGIN if _ILLEGAL.search(line.text) else _LEGAL_MARGIN
    return converted if as_converted - as_typed > margin and unseen <= _MOST_UNSEEN else None


def _settled_conversion(line: Prepared) -> Prepared | None:
    converted = _likelier_conversion(line)
    if converted and _likelier_conversion(as_unicode(ch.to_text(converted.norm))):
        return None
    return converted


def _converted(text: str) -> tuple[Array, Array] | None:
    """Convert a suspect line if it is Zawgyi, such that normalising the result changes nothing.

    So a conversion counts only if its result is not Zawgyi in turn, and a line that would pass
    for Zawgyi once repaired is converted now.
    """
    if len(text) > _LONG_LINE:
        sample = _SAMPLE.search(text)
        return convert(text) if sample and _converted(sample[0]) else None
    line = as_unicode(text)
    if converted := _settled_conversion(line):
        return converted.norm, converted.origin[:-1]
    repaired = ch.to_text(line.norm)
    if repaired != text and (converted := _settled_conversion(as_unicode(repaired))):
        return converted.norm, line.origin[converted.origin[:-1]]
    return None


def zawgyi_lines(prepared: Prepared) -> list[Conversion]:
    """Find and convert the Zawgyi lines of a text that was read as Unicode."""
    conversions, unit = [], 0
    while unit < len(prepared.units):
        start, end, unit = _next_suspect(_syllable_table(), prepared.typed, prepared.units, unit)
        if start < end and (converted := _converted(prepared.text[start:end])):
            conversions.append(Conversion(start, end, *converted))
    return conversions
