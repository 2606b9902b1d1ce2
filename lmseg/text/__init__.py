"""Burmese text without a model: normalising, syllables and sentences."""

import functools
import itertools
import unicodedata
from collections.abc import Sequence

import numpy as np

from lmseg.compiled import Array
from lmseg.text.characters import to_text
from lmseg.text.prepared import ZawgyiMode, prepare


def normalize(text: str, *, zawgyi: ZawgyiMode = "auto") -> str:
    """Return `text` repaired, with its Zawgyi lines converted to Unicode."""
    return to_text(prepare(text, zawgyi).norm)


def syllables(text: str, *, zawgyi: ZawgyiMode = "auto") -> list[str]:
    """Return the syllables of `text`, as typed. A number, foreign word or sign is one piece."""
    units = prepare(text, zawgyi).units
    return slices(text, units["start"], units["end"])


def sentences(text: str, *, zawgyi: ZawgyiMode = "auto") -> list[str]:
    """Return the sentences of `text`, as typed, without the white space between them."""
    units = prepare(text, zawgyi).units
    bounds = sentence_bounds(units)
    return slices(text, units["start"][bounds[:-1]], units["end"][bounds[1:] - 1])


def joined(words: Sequence[str]) -> str:
    """Return words as they would be typed: with a space only between two Latin letters."""
    pieces = list(words[:1])
    for left, right in itertools.pairwise(words):
        pieces.append(f" {right}" if _is_latin(left[-1]) and _is_latin(right[0]) else right)
    return "".join(pieces)


@functools.cache
def _is_latin(character: str) -> bool:
    return character.isalpha() and unicodedata.name(character, "").startswith("LATIN")


def sentence_bounds(units: Array) -> Array:
    """Return the unit that opens each sentence, and then the number of units."""
    return np.append(np.flatnonzero(units["opens_sentence"]), len(units))


def slices(text: str, starts: Array, ends: Array) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
