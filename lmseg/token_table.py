"""From arrays of tokens to Python objects, a field of many tokens at a time."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array, driver, kernel
from lmseg.text.characters import NEWLINE, to_text
from lmseg.text.prepared import Prepared

STRETCH = 1 << 16  # tokens. A longer table is made this many at a time, and not kept


class _Fields(NamedTuple):
    text: str
    norm: str
    tag: str
    start: int
    end: int


class Token(_Fields):
    """A word as typed and normalised, its tag, and its place: `text[start:end] == token.text`."""

    __slots__ = ()
    confidence: float | None = None  # with `confidence=True`
    parts: tuple["Token", ...] = ()  # with `units="large"`

    def __repr__(self) -> str:
        return f"Token{tuple(self)!r}"


class _DetailedToken(Token):
    """Has room for `confidence` and `parts`, which would make every plain token slower."""


class Decoded(NamedTuple):
    """The tokens of one or more texts that were joined by line feeds."""

    prepared: Prepared
    tokens: Array
    tags: Sequence[str]
    parts: Array | None = None  # the small tokens, if `tokens` are large
    has_confidence: bool = False

    def first_tokens(self, places: Array) -> Array:
        """Return the first token at or after each of these rising places in the text."""
        firsts = np.empty(len(places), np.int32)
        _find_first_tokens(self.prepared.units, self.tokens, places, firsts)
        return firsts


@kernel
def _find_first_tokens(units: Array, tokens: Array, places: Array, firsts: Array) -> None:
    token = 0
    for at, place in enumerate(places):
        while token < len(tokens) and units[tokens[token].first].start < place:
            token += 1
        firsts[at] = token


@driver
def _list_words(codes: Array, units: Array, tokens: Array, normalised: bool) -> Array:
    """Put a line feed between words. Splitting there is far quicker than slicing each."""
    listed = np.empty(0, np.uint32)
    for writing in (False, True):  # measure, and then write
        length = 0
        for token in tokens:
            first, last = units[token.first], units[token.stop - 1]
            start, end = (
                (first.norm_start, last.norm_end) if normalised else (first.start, last.end)
            )
            if writing:
                for at in range(end - start):
                    listed[length + at] = codes[start + at]
            length += end - start + 1
        listed = listed if writing else np.full(length, NEWLINE, np.uint32)
    return listed[:-1]


class TokenTable:
    __slots__ = ("_columns", "_decoded", "_starts")

    def __init__(self, decoded: Decoded, starts: Array | None = None) -> None:
        """`starts` has the place of each text, if there are several."""
        self._decoded, self._starts = decoded, starts
        self._columns: dict[str, list[Any]] = {}

    def column(self, name: str, first: int, stop: int) -> list[Any]:
        """Return a field of `Token` for some tokens, or with "token" the tokens themselves."""
        if name not in self._columns:
            tokens = self._decoded.tokens
            if len(tokens) > STRETCH:
                some = self._decoded._replace(tokens=tokens[first:stop])
                return TokenTable(some, self._starts)._build(name)
            self._columns[name] = self._build(name)
        return self._columns[name][first:stop]

    def _build(self, name: str) -> list[Any]:
        prepared, tokens, tags, _, _ = self._decoded
        if not len(tokens):
            return []
        if name in ("text", "norm"):
            codes = prepared.norm if name == "norm" else prepared.typed
            return to_text(_list_words(codes, prepared.units, tokens, name == "norm")).split("\n")
        if name == "tag":
            return [tags[tag] for tag in tokens["tag"].tolist()]
        if name == "token":
            return self._build_tokens()
        places = prepared.units[name][tokens["first"] if name == "start" else tokens["stop"] - 1]
        if self._starts is not None:
            places -= self._starts[np.searchsorted(self._starts, places, side="right") - 1]
        return places.tolist()

    def _build_tokens(self) -> list[Token]:
        _, rows, _, parts, has_confidence = self._decoded
        kind = _DetailedToken if has_confidence or parts is not None else Token
        fields = zip(*[self.column(name, 0, len(rows)) for name in Token._fields], strict=True)
        tokens: list[Any] = list(map(tuple.__new__, itertools.repeat(kind), fields))
        if has_confidence:
            for token, confidence in zip(tokens, rows["confidence"].tolist(), strict=True):
                token.confidence = confidence
        if parts is not None:
            bounds = np.searchsorted(parts["first"], np.append(rows["first"], rows["stop"][-1]))
            small = self._decoded._replace(tokens=parts[bounds[0] : bounds[-1]], parts=None)
            listed = TokenTable(small, self._starts)._build("token")
            spans = itertools.pairwise((bounds - bounds[0]).tolist())
            for token, (first, stop) in zip(tokens, spans, strict=True):
                token.parts = tuple(listed[first:stop])
        return tokens
