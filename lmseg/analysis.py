"""The result of analysing a text: its tokens, made into Python objects only when they are read."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

from lmseg.pages.analysis import analysis_html
from lmseg.token_table import STRETCH, Token, TokenTable


class _ListedTokens(NamedTuple):
    """An unpickled analysis holds its own tokens alone, not those of its batch."""

    tokens: list[Token]

    def column(self, name: str, first: int, stop: int) -> list[Any]:
        tokens = self.tokens[first:stop]
        return tokens if name == "token" else [getattr(token, name) for token in tokens]


class Analysis(Sequence[Token]):
    """The tokens of `text`. Its `words`, `norms`, `tags` and `spans` are the quickest to read."""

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
        starts = self._table.column("start", self._first, self._stop)
        return list(zip(starts, self._table.column("end", self._first, self._stop), strict=True))

    def __len__(self) -> int:
        return self._stop - self._first

    def __iter__(self) -> Iterator[Token]:
        if self._stop - self._first <= STRETCH:
            return iter(self._table.column("token", self._first, self._stop))
        stretches = (self[at : at + STRETCH] for at in range(0, len(self), STRETCH))
        return itertools.chain.from_iterable(stretches)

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
        return analysis_html(self)
