"""Text made ready for analysis: as typed, normalised, and cut into units that point into both."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

import numpy as np

from lmseg.compiled import Array
from lmseg.errors import LmsegError
from lmseg.limits import MAX_CHARACTERS
from lmseg.text import zawgyi
from lmseg.text.characters import to_codes, to_text
from lmseg.text.repair import repair
from lmseg.text.units import UNIT, units_of

ZawgyiMode = Literal["auto", "yes", "no"]

# A conversion must make a line this many nats likelier, and leave it reading as Burmese.
# Text that is legal Unicode as it stands has to gain more.
_MARGIN, _LEGAL_MARGIN = 6.0, 14.0
_MOST_UNSEEN = 1 / 3
_ILLEGAL = re.compile(
    "(?<![\u1000-\u1021\u103b-\u103f])[\u1031\u103b-\u103e]|\u1039(?![\u1000-\u1021])|[\u1033-\u1035\u105a-\u109f]"
)
_LINE = re.compile("[^\n\r]+")


class Prepared(NamedTuple):
    text: str
    typed: Array  # the code points of `text`
    norm: Array  # the normalised code points
    origin: Array  # the place in `typed` of each of those
    units: Array
    zawgyi_lines: int = 0


class _Conversion(NamedTuple):
    start: int
    end: int
    codes: Array
    origin: Array  # counted from `start`


def prepare(text: str, mode: ZawgyiMode = "auto") -> Prepared:
    """Normalise `text`, converting the lines that are Zawgyi, and cut it into units."""
    if len(text) > MAX_CHARACTERS:
        raise LmsegError(
            f"text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}"
        )
    if mode == "yes":
        conversion = _Conversion(0, len(text), *zawgyi.convert(text))
        return _splice(text, [conversion])._replace(zawgyi_lines=len(_LINE.findall(text)))
    prepared = _as_unicode(text)
    if mode == "auto":
        conversions = _find_zawgyi(prepared)
        if conversions:
            del prepared  # a long line should not be held twice
            return _splice(text, conversions)
    elif mode != "no":
        raise LmsegError(f"zawgyi must be one of {', '.join(get_args(ZawgyiMode))}, not {mode!r}")
    return prepared


def batches(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    """Group texts by about `size` characters. A longer text comes alone."""
    batch: list[str] = []
    length = 0
    for text in texts:
        if batch and length + len(text) > size:
            yield batch
            batch, length = [], 0
        batch.append(text)
        length += len(text) + 1
    if batch:
        yield batch


def text_starts(texts: Iterable[str]) -> Array:
    """Where each text starts once all are joined by line feeds, and where another would."""
    return np.cumsum([0, *(len(text) + 1 for text in texts)], dtype=np.int32)


def prepare_lines(lines: Iterable[str], mode: ZawgyiMode = "auto") -> tuple[Array, Array]:
    """Return the normalised code points and the units of any number of lines, as one text."""
    norms, units, typed_length, norm_length = [np.empty(0, np.uint32)], [np.empty(0, UNIT)], 0, 0
    for batch in batches(lines, 1 << 20):
        prepared = prepare("\n".join(batch) + "\n", mode)
        for field in ("start", "end"):
            prepared.units[field] += typed_length
            prepared.units[f"norm_{field}"] += norm_length
        norms.append(prepared.norm)
        units.append(prepared.units)
        typed_length += len(prepared.typed)
        norm_length += len(prepared.norm)
    return np.concatenate(norms), np.concatenate(units).astype(UNIT, copy=False)


def _as_unicode(text: str) -> Prepared:
    typed = to_codes(text)
    return _repair_and_scan(text, typed, typed, None)


def _repair_and_scan(text: str, typed: Array, source: Array, places: Array | None) -> Prepared:
    """`source` is `typed`, or a conversion of it whose characters come from `places`."""
    norm, origin = np.empty(len(source), np.uint32), np.empty(len(source) + 1, np.int32)
    length = repair(source, norm, origin)
    norm, origin = norm[:length], origin[: length + 1]
    if places is not None:
        origin = places[origin]
    return Prepared(text, typed, norm, origin, units_of(typed, norm, origin))


def _splice(text: str, conversions: list[_Conversion]) -> Prepared:
    typed = to_codes(text)
    codes, places, done = [], [], 0
    for start, end, converted, origin in conversions:
        codes += [typed[done:start], converted]
        places += [np.arange(done, start, dtype=np.int32), origin + np.int32(start)]
        done = end
    codes.append(typed[done:])
    places.append(np.arange(done, len(typed) + 1, dtype=np.int32))
    prepared = _repair_and_scan(text, typed, np.concatenate(codes), np.concatenate(places))
    return prepared._replace(zawgyi_lines=len(conversions))


def _suspects(prepared: Prepared, first: int = 0) -> tuple[int, int, int]:
    return zawgyi.next_suspect(zawgyi.syllable_table(), prepared.typed, prepared.units, first)


def _find_zawgyi(prepared: Prepared) -> list[_Conversion]:
    conversions = []
    start, end, unit = _suspects(prepared)
    while start < end:
        if converted := _convert_line(_as_unicode(prepared.text[start:end])):
            conversions.append(_Conversion(start, end, converted.norm, converted.origin[:-1]))
        start, end, unit = _suspects(prepared, unit)
    return conversions


def _convert_line(line: Prepared) -> Prepared | None:
    """Convert a suspect line if it is Zawgyi, such that normalising the result changes nothing.

    So a conversion counts only if its result is not Zawgyi in turn, and a line that would pass
    for Zawgyi once repaired is converted now.
    """
    if converted := _settled_conversion(line):
        return converted
    repaired = to_text(line.norm)
    if repaired != line.text and (converted := _settled_conversion(_as_unicode(repaired))):
        return converted._replace(origin=line.origin[converted.origin])
    return None


def _settled_conversion(line: Prepared) -> Prepared | None:
    converted = _likelier_conversion(line)
    if converted and _is_suspect(converted):
        return None if _likelier_conversion(_as_unicode(to_text(converted.norm))) else converted
    return converted


def _is_suspect(line: Prepared) -> bool:
    return zawgyi.weigh_syllables(zawgyi.syllable_table(), line.units)[1] >= zawgyi.SUSPECT_SHARE


def _likelier_conversion(line: Prepared) -> Prepared | None:
    table = zawgyi.syllable_table()
    as_typed, unseen = zawgyi.weigh_syllables(table, line.units)
    if unseen < zawgyi.SUSPECT_SHARE or not zawgyi.detector_says_zawgyi(line.text):
        return None
    codes, places = zawgyi.convert(line.text)
    converted = _repair_and_scan(
        line.text, line.typed, codes, np.append(places, np.int32(len(line.text)))
    )
    as_converted, unseen = zawgyi.weigh_syllables(table, converted.units)
    margin = _MARGIN if _ILLEGAL.search(line.text) else _LEGAL_MARGIN
    return converted if as_converted - as_typed > margin and unseen <= _MOST_UNSEEN else None
