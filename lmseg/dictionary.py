"""A user's words, normalised as text is and made ready to match."""

from collections.abc import Iterable, Sequence

import numpy as np

from lmseg.compiled import Array
from lmseg.compiled.tables import by_slot
from lmseg.constraints import tag_number
from lmseg.dictionary_file import FORCE, Entry, checked
from lmseg.errors import LmsegError
from lmseg.lattice.lexicon import ending_keys, word_table
from lmseg.lattice.matching import Entries
from lmseg.lattice.propose import plain_tag_sets, tag_masks
from lmseg.text import normalize
from lmseg.text.characters import to_text
from lmseg.text.prepared import batches, prepare, prepare_lines
from lmseg.text.zawgyi import detector_says_zawgyi

WordLike = str | tuple[str, str | None] | tuple[str, str | None, bool | str]


def entries_from(words: Iterable[WordLike], tags: Sequence[str]) -> list[Entry]:
    """Accept "word", (word, tag) and (word, tag, force)."""
    entries = []
    for item in words:
        fields = (item,) if isinstance(item, str) else tuple(item)
        if not 1 <= len(fields) <= 3 or not isinstance(fields[0], str):
            raise LmsegError(f"expected a word, (word, tag) or (word, tag, {FORCE}), not {item!r}")
        entry = Entry(*fields)  # type: ignore[arg-type]
        entries.append(
            checked(entry._replace(word=entry.word.strip(), force=bool(entry.force)), tags)
        )
    return entries


def in_unicode(entries: list[Entry]) -> list[Entry]:
    """Convert Zawgyi entries. Those too short to judge alone are judged together."""
    converted: list[Entry] = []
    for words in batches((entry.word for entry in entries), 1 << 20):
        batch = entries[len(converted) : len(converted) + len(words)]
        prepared = prepare("\n".join(words))
        norms = to_text(prepared.norm).split("\n")
        if prepared.zawgyi_lines:
            undecided = [
                at
                for at, norm in enumerate(normalize("\n".join(words), zawgyi="no").split("\n"))
                if norm == norms[at]
            ]
            rest = " ".join(words[at] for at in undecided)
            together = normalize(rest, zawgyi="yes" if detector_says_zawgyi(rest) else "no")
            for at, norm in zip(undecided, together.split(" "), strict=False):
                norms[at] = norm
        converted += [
            Entry(norm, entry.tag, entry.force) for entry, norm in zip(batch, norms, strict=True)
        ]
    return [entry for entry in converted if entry.word]


def compile_entries(
    entries: list[Entry], tags: Sequence[str], longest_known: int
) -> tuple[Entries, Array]:
    """Return normalised entries as a table, and the masks of the tag sets that it names.

    A word listed with several tags may take any of them.
    """
    numbers = {
        tag: tag_number(tags, tag) for tag in {entry.tag for entry in entries} if tag is not None
    }
    allowed: dict[str, tuple[int, ...]] = {}
    for word, tag, _ in entries:
        others = allowed.setdefault(word, ())
        if tag is not None:
            allowed[word] = tuple(sorted({*others, numbers[tag]})) if others else (numbers[tag],)
    sets = {tag_set: at for at, tag_set in enumerate(plain_tag_sets(len(tags)))}
    set_numbers = np.array([sets.setdefault(tag_set, len(sets)) for tag_set in allowed.values()])
    forced = {entry.word for entry in entries if entry.force}

    units = prepare_lines(allowed, "no")[1]
    firsts = np.flatnonzero(units["opens_line"])
    endings = ending_keys(units, np.append(firsts, len(units)))
    table, tag_sets, slots = word_table(endings[firsts], endings, set_numbers)
    compiled = Entries(
        table,
        tag_sets,
        by_slot(table, slots, np.array([word in forced for word in allowed])),
        longest_known,
    )
    return compiled, tag_masks(list(sets), len(tags))
