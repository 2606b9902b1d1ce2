"""Split units where a caller wants a word to end inside one, as in a clock time."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from lmseg.compiled import Array
from lmseg.errors import LmsegError
from lmseg.text.unicode import Prepared
from lmseg.text.units import UNIT, units_of


def _pieces(prepared: Prepared, whole: np.void, places: Array) -> Iterator[Array]:
    text, typed, norm, origin, _, _ = prepared
    cuts = np.searchsorted(origin, places)
    if (cuts >= whole["norm_end"]).any() or (origin[cuts] != places).any():
        raise LmsegError(f"no word can end inside {text[whole['start'] : whole['end']]!r}")
    for start, end in itertools.pairwise([whole["norm_start"], *cuts, whole["norm_end"]]):
        units = units_of(typed, norm[start:end], origin[start : end + 1])
        for field in ("norm_start", "norm_end"):
            units[field] += start
        for field in ("opens_sentence", "opens_line"):
            units[field] = whole[field] & (units["start"] == whole["start"])
        yield units


def cut_units(prepared: Prepared, places: Iterable[int]) -> Prepared:
    """Return the text with a unit ending at each of these places that lies inside one."""
    units, wanted = prepared.units, np.unique(np.fromiter(places, np.int64))
    holders = np.searchsorted(units["end"], wanted, side="right")
    inside = holders < np.searchsorted(units["start"], wanted)
    if not inside.any():
        return prepared
    pieces, done = [], 0
    for holder in np.unique(holders[inside]).tolist():
        cuts = wanted[inside & (holders == holder)]
        pieces += [units[done:holder], *_pieces(prepared, units[holder], cuts)]
        done = holder + 1
    return prepared._replace(units=np.concatenate([*pieces, units[done:]]).astype(UNIT))
