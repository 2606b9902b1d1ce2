"""A user's words, normalised as text is and made ready to match."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lmseg.compiled import Array
from lmseg.dictionary_file import Entry, checked_entry
from lmseg.errors import LmsegError
from lmseg.lattice.lexicon import ending_keys, word_table
from lmseg.lattice.tag_sets import ANY_TAG, masks_of, only
from lmseg.text import normalize
from lmseg.text.characters import to_text
from lmseg.text.detection import detector_says_zawgyi
from lmseg.text.prepared import batches, prepare, prepare_lines

WordLike = str | tuple[str, str | None] | tuple[str, str | None, bool | str]


def entries_from(words: Iterable[WordLike], tags: Sequence[str]) -> list[Entry]:
    """Accept "word", (word, tag) and (word, tag, force)."""
    entries = []
    for item in words:
        fields: Any = item if isinstance(item, tuple | list) else (item,)
        if not 1 <= len(fields) <= 3 or not isinstance(fields[0], str):
            raise LmsegError(f"expected a word, (word, tag) or (word, tag, force), not {item!r}")
        word, tag, force = Entry(*fields)
        entries.append(checked_entry(word.strip(), tag, bool(force), tags))
    return entries


def _normalised(words: list[str]) -> list[str]:
    """Where some words are Zawgyi, those too short to judge alone are judged together."""
    prepared = prepare("\n".join(words))
    norms = to_text(prepared.norm).split("\n")
    if prepared.zawgyi_lines:
        as_unicode = normalize(prepared.text, zawgyi="no").split("\n")
        undecided = [at for at, norm in enumerate(norms) if norm == as_unicode[at]]
        rest = " ".join(words[at] for at in undecided)
        if detector_says_zawgyi(rest):
            for at, norm in zip(undecided, normalize(rest, zawgyi="yes").split(" "), strict=True):
                norms[at] = norm
    return norms


def in_unicode(entries: list[Entry]) -> list[Entry]:
    """Normalise the entries' words, and drop those with nothing visible."""
    some_words = batches((entry.word for entry in entries), 1 << 20)
    norms = itertools.chain.from_iterable(map(_normalised, some_words))
    return [
        entry if norm == entry.word else Entry(norm, entry.tag, entry.force)
        for entry, norm in zip(entries, norms, strict=True)
        if norm
    ]


def compile_entries(entries: list[Entry], tags: Sequence[str], masks: Array) -> tuple[Array, Array]:
    """Return a table of normalised entries, and `masks` with the tag sets that it adds.

    A word listed with several tags may take any of them.
    """
    numbers = {tag: number for number, tag in enumerate(tags)}
    allowed: dict[str, tuple[int, ...]] = {}
    for word, tag, _ in entries:
        others = allowed.setdefault(word, ())
        if tag is not None:
            allowed[word] = tuple(sorted({*others, numbers[tag]})) if others else (numbers[tag],)
    added = sorted({tag_set for tag_set in allowed.values() if len(tag_set) > 1})
    sets: dict[tuple[int, ...], int] = {(number,): only(number) for number in numbers.values()}
    sets |= {(): ANY_TAG} | {tag_set: at for at, tag_set in enumerate(added, len(masks))}
    forced = {entry.word for entry in entries if entry.force}

    units = prepare_lines(allowed, "no")[1]
    firsts = np.flatnonzero(units["opens_line"])
    endings = ending_keys(units, np.append(firsts, len(units)))
    table = word_table(
        endings[firsts],
        endings,
        tag_set=np.array([sets[tag_set] for tag_set in allowed.values()]),
        forced=np.array([word in forced for word in allowed]),
    )
    return table, np.vstack([masks, masks_of(added, len(tags))])
