"""Text as typed, normalised, and cut into units that point into both."""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array
from lmseg.text.characters import to_codes
from lmseg.text.repair import repair
from lmseg.text.units import units_of


class Prepared(NamedTuple):
    text: str
    typed: Array  # the code points of `text`
    norm: Array  # the normalised code points
    origin: Array  # the place in `typed` of each of those, and then its length
    units: Array
    zawgyi_lines: int = 0


def as_unicode(text: str, conversion: tuple[Array, Array] | None = None) -> Prepared:
    """Repair the text, or else its conversion: code points, and their origins."""
    typed = to_codes(text)
    source = typed if conversion is None else conversion[0]
    norm, origin = np.empty(len(source), np.uint32), np.empty(len(source) + 1, np.int32)
    length = repair(source, norm, origin)
    norm, origin = norm[:length], origin[: length + 1]
    if conversion is not None:
        origin = np.append(conversion[1], np.int32(len(text)))[origin]
    return Prepared(text, typed, norm, origin, units_of(typed, norm, origin))
