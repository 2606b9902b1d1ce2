"""Make text ready for analysis, converting the lines that are Zawgyi."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, get_args

import numpy as np

from lmseg.compiled import Array
from lmseg.errors import LmsegError
from lmseg.limits import MAX_CHARACTERS
from lmseg.text.characters import to_codes
from lmseg.text.detection import Conversion, zawgyi_lines
from lmseg.text.unicode import Prepared, as_unicode
from lmseg.text.units import UNIT
from lmseg.text.zawgyi import convert

ZawgyiMode = Literal["auto", "yes", "no"]

_LINE = re.compile("[^\n\r]+")


def _spliced(text: str, conversions: list[Conversion]) -> tuple[Array, Array]:
    codes, origins, done = [], [], 0
    for start, end, converted, origin in conversions:
        codes += [to_codes(text[done:start]), converted]
        origins += [np.arange(done, start, dtype=np.int32), origin + np.int32(start)]
        done = end
    codes.append(to_codes(text[done:]))
    origins.append(np.arange(done, len(text), dtype=np.int32))
    return np.concatenate(codes), np.concatenate(origins)


def prepare(text: str, mode: ZawgyiMode = "auto") -> Prepared:
    """Normalise `text` and cut it into units."""
    if len(text) > MAX_CHARACTERS:
        raise LmsegError(
            f"text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}"
        )
    if mode == "yes":
        return as_unicode(text, convert(text))._replace(zawgyi_lines=len(_LINE.findall(text)))
    if mode not in ("auto", "no"):
        raise LmsegError(f"zawgyi must be one of {', '.join(get_args(ZawgyiMode))}, not {mode!r}")
    prepared = as_unicode(text)
    if mode == "no" or not (conversions := zawgyi_lines(prepared)):
        return prepared
    del prepared  # a long line should not be held twice
    return as_unicode(text, _spliced(text, conversions))._replace(zawgyi_lines=len(conversions))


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
