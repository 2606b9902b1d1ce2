"""A sentence of a gold corpus."""

import itertools
from typing import NamedTuple

import regex

from lmseg.text import joined
from lmseg.text.characters import CLASS_PATTERNS, INVISIBLE, SPACE

NO_TAG = "_"  # the one tag of a corpus that has only words

_UNSEEN = regex.compile(f"{CLASS_PATTERNS[SPACE]}|{CLASS_PATTERNS[INVISIBLE]}")


def visible(text: str) -> str:
    """Drop white space and invisibles, which no comparison of analyses counts."""
    return _UNSEEN.sub("", text)


class Compound(NamedTuple):
    first: int  # word
    stop: int
    tag: str | None = None  # myPOS gives none


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]
    compounds: tuple[Compound, ...] = ()
    path: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def text(self) -> str:
        return joined(self.words)

    def spans(self) -> list[tuple[int, int]]:
        """Where each word lies among the sentence's visible characters."""
        words = map(visible, self.words) if _UNSEEN.search("".join(self.words)) else self.words
        return list(itertools.pairwise(itertools.accumulate(map(len, words), initial=0)))

    def tagged(self) -> str:
        """The sentence in myPOS's format."""
        inside = {at for first, stop, _ in self.compounds for at in range(first + 1, stop)}
        items = (f"{word}/{tag}" for word, tag in zip(self.words, self.tags, strict=True))
        return "".join(("|" if at in inside else " ") + item for at, item in enumerate(items))[1:]

    def large(self) -> "Sentence":
        """The sentence with each compound as one word. One that has no tag gets NO_TAG."""
        words, tags = list(self.words), list(self.tags)
        for first, stop, tag in reversed(self.compounds):
            words[first:stop] = [joined(words[first:stop])]
            tags[first:stop] = [tag or NO_TAG]
        return self._replace(words=words, tags=tags, compounds=())
