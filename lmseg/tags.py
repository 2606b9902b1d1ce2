"""The table of myPOS's tags, and the way from any tag to a Universal Dependencies one."""

import csv
import functools
import re

from lmseg.files import bundled_file

_UNIVERSAL = [
    "ADJ",
    "ADP",
    "ADV",
    "AUX",
    "CCONJ",
    "DET",
    "INTJ",
    "NOUN",
    "NUM",
    "PART",
    "PRON",
    "PROPN",
    "PUNCT",
    "SCONJ",
    "SYM",
    "VERB",
    "X",
]


@functools.cache
def tag_table() -> dict[str, dict[str, str]]:
    with bundled_file("lexicon", "tags.tsv").open(encoding="utf-8", newline="") as file:
        return {row["tag"]: row for row in csv.DictReader(file, delimiter="\t")}


def universal_tag(tag: str) -> str:
    """A tag that is neither in the table nor universal itself becomes X."""
    name = re.sub("^[bies]-", "", tag)
    if name.lower() in tag_table():
        return tag_table()[name.lower()]["upos"]
    return name.upper() if name.upper() in _UNIVERSAL else "X"
