"""What a caller knows about a text, written onto its units before the search."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lmseg.compiled import Array
from lmseg.errors import LmsegError
from lmseg.lattice.tag_sets import only
from lmseg.text.cutting import cut_units
from lmseg.text.prepared import Prepared
from lmseg.text.units import ALWAYS, NEVER


@dataclass(frozen=True)
class Constraints:
    """Places are in characters of the text."""

    boundaries: Collection[int] = ()  # one word ends and the next starts here
    no_boundaries: Collection[int] = ()
    tags: Mapping[tuple[int, int], str] = field(
        default_factory=dict
    )  # this span is one word, so tagged


def tag_number(tags: Sequence[str], tag: str) -> int:
    """Find a tag, in any letter case."""
    if tag in tags:
        return tags.index(tag)
    for number, known in enumerate(tags):
        if known.casefold() == str(tag).casefold():
            return number
    raise LmsegError(f"unknown tag {tag!r}; the model's tags are {', '.join(tags)}")


def unit_spans(prepared: Prepared, spans: Sequence[tuple[int, int]]) -> tuple[Array, Array]:
    """Return the first unit and the end of each span of characters, which must be one word."""
    units = prepared.units
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    firsts, stops = np.searchsorted(units["start"], starts), np.searchsorted(units["start"], ends)
    spaces = np.append(0, np.cumsum(after_space(units)))
    for faulty, reason in (
        (
            (starts < 0) | (ends > len(prepared.text)),
            f"lies outside the text of {len(prepared.text)} characters",
        ),
        (stops <= firsts, "holds no visible character"),
        (
            spaces[stops] > spaces[np.minimum(firsts + 1, stops)],
            "holds a space, and a space always ends a word",
        ),
    ):
        if faulty.any():
            raise LmsegError(f"the span {tuple(spans[int(faulty.argmax())])} {reason}")
    return firsts, stops


def after_space(units: Array) -> Array:
    spaced = np.ones(len(units), np.bool_)
    spaced[1:] = units["norm_start"][1:] > units["norm_end"][:-1]
    return spaced


def _fix(units: Array, positions: Iterable[int] | Array, boundary: int) -> None:
    """Fix the boundary before each of these units."""
    at = np.asarray(positions, np.int64)
    at = at[at < len(units)]
    clashes = units["is_fixed"][at] & (units["boundary"][at] != boundary)
    if boundary == NEVER:
        clashes |= after_space(units)[at]
        units["opens_sentence"][at] = False
    if clashes.any():
        place = units["start"][at[clashes.argmax()]]
        raise LmsegError(f"a word boundary at {place} is both needed and forbidden")
    units["boundary"][at], units["is_fixed"][at] = boundary, True


def keep_cuts(units: Array) -> None:
    """Make white space the only boundary, for text that is already cut into words."""
    _fix(units, np.flatnonzero(~after_space(units)), NEVER)


def constrain(prepared: Prepared, constraints: Constraints, tags: Sequence[str]) -> Prepared:
    cuts = [*constraints.boundaries, *(place for span in constraints.tags for place in span)]
    for place in (*cuts, *constraints.no_boundaries):
        if not 0 <= place <= len(prepared.text):
            raise LmsegError(
                f"the place {place} lies outside the text of {len(prepared.text)} characters"
            )
    prepared = cut_units(prepared, cuts)
    units = prepared.units
    _fix(units, np.searchsorted(units["start"], cuts), ALWAYS)
    forbidden = np.array(list(constraints.no_boundaries), np.int64)
    between = np.searchsorted(units["start"], forbidden)
    _fix(units, between[between == np.searchsorted(units["end"], forbidden, side="right")], NEVER)
    for first, stop, tag in zip(
        *unit_spans(prepared, list(constraints.tags)), constraints.tags.values(), strict=True
    ):
        _fix(units, range(first + 1, stop), NEVER)
        units["tag_set"][first:stop] = only(tag_number(tags, tag))
    return prepared
