"""Tell Zawgyi from Unicode by its syllables, and convert it without losing the way back."""

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np

from lmseg.compiled import Array, inline, kernel
from lmseg.compiled.tables import NO_KEY, build_table, extend_key, find
from lmseg.text import characters as ch
from lmseg.text.units import SYLLABLE

SYLLABLE_COUNTS = Path(__file__).with_name("syllable_counts.tsv")

_UNSEEN_LOG_PROB = -15.0
SUSPECT_SHARE = 1 / 10  # of a line's syllables that are unseen: in Zawgyi it is near a half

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
_CLUSTER = re.compile(
    f"({_BEFORE_RUN}(?:[{_BASE}၀၇](?:{_AFTER_RUN})?)?"
    f"|[၎၄]င\u1039\u1038|၎|[၀၇](?!\u1038){_AFTER_RUN}"
    f"|[{_BASE}]?{_AFTER_RUN}|[\u106a-\u1097])"
)
# Only a digit that carries a mark is in a cluster, and such a digit was typed for a letter.
_AS_LETTERS = re.compile(f"[၎၄]င\u1039\u1038|[၀၇{_GAP}]")
_LETTERS = {"၀": "ဝ", "၇": "ရ", "၎": "၎", "၄": "၎"}
_CLUSTERS_PER_CALL = 64
_GLANCE = 64  # characters


@kernel
def _line_keys(codes: Array, keys: Array) -> None:
    line, key = 0, NO_KEY
    for code in codes:
        keys[line] = key
        line += code == ch.NEWLINE
        key = NO_KEY if code == ch.NEWLINE else extend_key(key, code)


@functools.cache
def syllable_table() -> Array:
    fields = SYLLABLE_COUNTS.read_text("utf-8").split()
    counts = np.array(fields[1::2], np.float32)
    keys = np.empty(len(counts), np.uint64)
    _line_keys(ch.to_codes("\n".join(fields[::2]) + "\n"), keys)
    return build_table(keys, 0.5, log_prob=np.log(counts / counts.sum()))


@kernel
def weigh_syllables(table: Array, units: Array) -> tuple[float, float]:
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
def next_suspect(table: Array, typed: Array, units: Array, first: int) -> tuple[int, int, int]:
    """Find the next line from unit `first` on that has too many unseen syllables for Unicode.

    Return its span and the unit after it. The span is empty if there is none.
    """
    unseen, syllables = 0, 0
    for at in range(first, len(units)):
        if units[at].kind == SYLLABLE:
            unseen += find(table, units[at].key) < 0
            syllables += 1
        if at + 1 == len(units) or units[at + 1].opens_line:
            if unseen and unseen / syllables >= SUSPECT_SHARE:
                start = units[at].start
                return _line_end(typed, start, -1) + 1, _line_end(typed, start, 1), at + 1
            unseen, syllables = 0, 0
    return 0, 0, len(units)


@functools.cache
def _transliterator() -> Any:
    import icu

    return icu.Transliterator.createInstance("Zawgyi-my")


@functools.cache
def _detector() -> Any:
    import myanmartools

    return myanmartools.ZawgyiDetector()


def detector_says_zawgyi(line: str) -> bool:
    """The detector is slow, and the start of a Zawgyi line is nearly always enough for it."""
    return any(_detector().get_zawgyi_probability(text) > 0.5 for text in (line[:_GLANCE], line))


def convert(text: str) -> tuple[Array, Array]:
    """Return Zawgyi text as Unicode code points, and the place in `text` of each.

    ICU gives no alignment, moves spaces and turns digits into letters, so it is handed one
    cluster of a consonant and its marks at a time, and nothing else.
    """
    pieces = _CLUSTER.split(text)
    typed_lengths = np.fromiter(map(len, pieces), np.int32, len(pieces))
    for first in range(1, len(pieces), 2 * _CLUSTERS_PER_CALL):
        some = slice(first, first + 2 * _CLUSTERS_PER_CALL, 2)
        clusters = _AS_LETTERS.sub(
            lambda typed: _LETTERS.get(typed[0][0], ""), "\n".join(pieces[some])
        )
        pieces[some] = _transliterator().transliterate(clusters).replace(" ", "").split("\n")
    lengths = np.fromiter(map(len, pieces), np.int32, len(pieces))
    codes = ch.to_codes("".join(pieces))
    origin = np.empty(len(codes), np.int32)
    _place_pieces(typed_lengths, lengths, origin)
    return codes, origin


@kernel
def _place_pieces(typed_lengths: Array, lengths: Array, origin: Array) -> None:
    """Odd pieces are clusters, whose characters all come from the cluster's start."""
    typed, at = 0, 0
    for piece in range(len(lengths)):
        for offset in range(lengths[piece]):
            origin[at + offset] = typed if piece % 2 else typed + offset
        typed, at = typed + typed_lengths[piece], at + lengths[piece]
