"""Convert Zawgyi to Unicode without losing the way back.

ICU gives no alignment, moves spaces and turns digits into letters, so it is handed one cluster
of a consonant and its marks at a time, and nothing else.
"""

import functools
import re
from typing import Any

import numpy as np

from lmseg.compiled import Array, kernel
from lmseg.text.characters import to_codes

# Zawgyi types E and medial ra before their consonant, and has ligatures that are consonants.
_BEFORE = "\u1031\u103b\u107e-\u1084"
_BASE = "\u1000-\u102a\u103f\u106a\u106b\u106e\u106f\u1086\u108f-\u1092\u1097"
_AFTER = (
    "\u102b-\u1030\u1032-\u103a\u103c-\u103e\u105a\u1060-\u1069\u106c\u106d\u1070-\u107d"
    "\u1085\u1087-\u108e\u1093-\u1096"
)
_GAP = "\u200b-\u200d\u2060\ufeff\ufe00"
_LONGEST_RUN = 12  # of marks in one cluster, because ICU's time is quadratic in it
_BEFORE_RUN = f"[{_BEFORE}][{_BEFORE}{_GAP}]{{0,{_LONGEST_RUN}}}"
_AFTER_RUN = f"(?:[{_GAP}]{{0,4}}[{_AFTER}]){{1,{_LONGEST_RUN}}}"
# These marks, in this order, are the same in both encodings and need no conversion.
_AS_IN_UNICODE = "[\u102d\u102e\u1032]?[\u102f\u1030]?[\u102b\u102c]?\u1036?\u1037?\u1038?"
_NOT_AS_IN_UNICODE = f"(?!{_AS_IN_UNICODE}(?![{_AFTER}{_GAP}]))"
_CLUSTER = re.compile(
    f"({_BEFORE_RUN}(?:[{_BASE}၀၇](?:{_AFTER_RUN})?)?"
    f"|[၎၄]င\u1039\u1038|၎|[၀၇](?!\u1038){_AFTER_RUN}"
    f"|[{_BASE}]?{_NOT_AS_IN_UNICODE}{_AFTER_RUN}|[\u106a-\u1097])"
)
# Only a digit that carries a mark is in a cluster, and such a digit was typed for a letter.
_AS_LETTERS = re.compile(f"[၎၄]င\u1039\u1038|[၀၇{_GAP}]")
_LETTERS = {"၀": "ဝ", "၇": "ရ", "၎": "၎", "၄": "၎"}
_CLUSTERS_PER_CALL = 64
_STRETCH = 1 << 16  # characters converted at a time, which bounds memory
_BETWEEN_CLUSTERS = re.compile(f"(?<![{_BEFORE}{_GAP}၎၄])[^{_AFTER}{_GAP}]")


@functools.cache
def _transliterator() -> Any:
    import icu

    return icu.Transliterator.createInstance("Zawgyi-my")


def _as_letters(typed: re.Match[str]) -> str:
    return _LETTERS.get(typed[0][0], "")


def _convert_stretch(text: str, start: int) -> tuple[Array, Array]:
    pieces = _CLUSTER.split(text)
    typed_lengths = np.fromiter(map(len, pieces), np.int32, len(pieces))
    for first in range(1, len(pieces), 2 * _CLUSTERS_PER_CALL):
        some = slice(first, first + 2 * _CLUSTERS_PER_CALL, 2)
        clusters = _AS_LETTERS.sub(_as_letters, "\n".join(pieces[some]))
        pieces[some] = _transliterator().transliterate(clusters).replace(" ", "").split("\n")
    codes = to_codes("".join(pieces))
    origin = np.empty(len(codes), np.int32)
    _place_pieces(
        start, typed_lengths, np.fromiter(map(len, pieces), np.int32, len(pieces)), origin
    )
    return codes, origin


def convert(text: str) -> tuple[Array, Array]:
    """Return Zawgyi text as Unicode code points, and the place in `text` of each."""
    stretches: list[tuple[Array, Array]] = []
    start = 0
    while not stretches or start < len(text):
        cut = _BETWEEN_CLUSTERS.search(text, start + _STRETCH)
        end = cut.start() if cut else len(text)
        stretches.append(_convert_stretch(text[start:end], start))
        start = end
    codes, origin = map(np.concatenate, zip(*stretches, strict=True))
    return codes, origin


@kernel
def _place_pieces(typed: int, typed_lengths: Array, lengths: Array, origin: Array) -> None:
    """Odd pieces are clusters, whose characters all come from the cluster's start."""
    at = 0
    for piece in range(len(lengths)):
        for offset in range(lengths[piece]):
            origin[at + offset] = typed if piece % 2 else typed + offset
        typed, at = typed + typed_lengths[piece], at + lengths[piece]
