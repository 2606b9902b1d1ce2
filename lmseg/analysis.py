"""The result of analysing a text: its tokens, made into Python objects only when they are read."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, overload

import numpy as np

from lmseg.compiled import FULL, Array, kernel, with_room
from lmseg.text.characters import NEWLINE, to_text
from lmseg.text.prepared import Prepared

_CACHED = 1 << 16  # tokens. A longer table is made a stretch at a time, and not kept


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

    def first_tokens(self, starts: Array) -> Array:
        """Return the first token at or after each place in the text."""
        return np.searchsorted(
            self.tokens["first"], np.searchsorted(self.prepared.units["start"], starts)
        )


@kernel
def _list_words(codes: Array, units: Array, tokens: Array, normalised: bool, listed: Array) -> int:
    length = 0
    for token in tokens:
        first, last = units[token.first], units[token.stop - 1]
        start, end = (first.norm_start, last.norm_end) if normalised else (first.start, last.end)
        if length + end - start >= len(listed):
            return FULL
        for at in range(start, end):
            listed[length] = codes[at]
            length += 1
        listed[length] = NEWLINE
        length += 1
    return length


def _words(prepared: Prepared, tokens: Array, normalised: bool) -> list[str]:
    """One string, split, is far quicker than a slice for each word."""
    codes = prepared.norm if normalised else prepared.typed

    def attempt(room: int) -> str | None:
        listed = np.empty(room, np.uint32)
        length = _list_words(codes, prepared.units, tokens, normalised, listed)
        return None if length == FULL else to_text(listed[:length])

    return with_room(attempt, 8 * len(tokens) + 64).split("\n")[:-1]


class TokenTable:
    """Builds one field of many tokens at once, which is several times faster than one by one."""

    __slots__ = ("_columns", "_decoded", "_starts")

    def __init__(self, decoded: Decoded, starts: Array | None = None) -> None:
        """`starts` has the place of each text, if there are several."""
        self._decoded, self._starts = decoded, starts
        self._columns: dict[str, list[Any]] = {}

    def column(self, name: str, first: int, stop: int) -> list[Any]:
        if name not in self._columns:
            if len(self._decoded.tokens) > _CACHED:
                return self._build(name, first, stop)
            self._columns[name] = self._build(name, 0, len(self._decoded.tokens))
        return self._columns[name][first:stop]

    def _build(self, name: str, first: int, stop: int) -> list[Any]:
        prepared, tokens = self._decoded.prepared, self._decoded.tokens[first:stop]
        if name in ("text", "norm"):
            return _words(prepared, tokens, name == "norm")
        if name == "tag":
            return list(map(self._decoded.tags.__getitem__, tokens["tag"].tolist()))
        if name in ("start", "end"):
            places = prepared.units[name][
                tokens["first"] if name == "start" else tokens["stop"] - 1
            ]
            if self._starts is not None:
                places = (
                    places - self._starts[np.searchsorted(self._starts, places, side="right") - 1]
                )
            return list(places.tolist())
        return self._build_tokens(first, stop)

    def _build_tokens(self, first: int, stop: int) -> list[Token]:
        decoded, rows = self._decoded, self._decoded.tokens[first:stop]
        detailed = decoded.has_confidence or decoded.parts is not None
        fields = zip(*[self.column(name, first, stop) for name in Token._fields], strict=True)
        tokens: list[Any] = list(
            map(partial(tuple.__new__, _DetailedToken if detailed else Token), fields)
        )
        if decoded.has_confidence:
            for token, confidence in zip(tokens, rows["confidence"].tolist(), strict=True):
                token.confidence = confidence
        if decoded.parts is not None and tokens:
            bounds = np.searchsorted(
                decoded.parts["first"], np.append(rows["first"], rows["stop"][-1])
            )
            small = decoded._replace(tokens=decoded.parts[bounds[0] : bounds[-1]], parts=None)
            parts = TokenTable(small, self._starts)._build_tokens(0, len(small.tokens))
            for token, (start, end) in zip(
                tokens, itertools.pairwise((bounds - bounds[0]).tolist()), strict=True
            ):
                token.parts = tuple(parts[start:end])
        return tokens


class _ListedTokens(NamedTuple):
    """An unpickled analysis holds its own tokens alone, not those of its batch."""

    tokens: list[Token]

    def column(self, name: str, first: int, stop: int) -> list[Any]:
        return [
            token if name == "token" else getattr(token, name) for token in self.tokens[first:stop]
        ]


class Analysis(Sequence[Token]):
    """The tokens of `text`, in order. `words`, `norms`, `tags` and `spans` are the quickest to read."""

    __slots__ = ("_first", "_stop", "_table", "text")

    def __init__(self, text: str, table: TokenTable | _ListedTokens, first: int, stop: int) -> None:
        self.text, self._table, self._first, self._stop = text, table, first, stop

    @property
    def words(self) -> list[str]:
        return self._table.column("text", self._first, self._stop)

    @property
    def norms(self) -> list[str]:
        return self._table.column("norm", self._first, self._stop)

    @property
    def tags(self) -> list[str]:
        return self._table.column("tag", self._first, self._stop)

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(
            zip(
                *(self._table.column(name, self._first, self._stop) for name in ("start", "end")),
                strict=True,
            )
        )

    def __len__(self) -> int:
        return self._stop - self._first

    def __iter__(self) -> Iterator[Token]:
        if self._stop - self._first <= _CACHED:
            return iter(self._table.column("token", self._first, self._stop))
        stretches = range(self._first, self._stop, _CACHED)
        return itertools.chain.from_iterable(
            self._table.column("token", at, min(at + _CACHED, self._stop)) for at in stretches
        )

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...
    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        places = range(self._first, self._stop)[index]
        if isinstance(places, int):
            return self._table.column("token", places, places + 1)[0]
        if not places:
            return []
        low, high = sorted((places[0], places[-1]))
        return self._table.column("token", low, high + 1)[:: places.step]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analysis | list | tuple) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return Analysis, (self.text, _ListedTokens(list(self)), 0, len(self))

    def __str__(self) -> str:
        return " ".join(map("/".join, zip(self.words, self.tags, strict=True)))

    def __repr__(self) -> str:
        return f"<Analysis {self}>"

    def _repr_html_(self) -> str:
        from lmseg.pages.analysis import analysis_html

        return analysis_html(self)
