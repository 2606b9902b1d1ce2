"""Parsers for one sentence of each corpus format. Each raises Malformed with the reason."""

import json
import re

from lmseg.corpus.sentence import NO_TAG, Compound, Sentence


class Malformed(ValueError):
    pass


# A word may hold slashes. The nova scheme has one tag that does too: a contraction's `/o-`.
_TAGGED = re.compile(r"(.+?)/([^/|]+(?:/o-)?)")
_COMPOUND_JOINT = re.compile(r"(?<=[^/|])\|(?=.+/)")
_TWICE_TAGGED = re.compile(r"[\u1000-\u109f][\u200b-\u200d]*/[A-Za-z]+$")
SYLLABLE_ITEM = re.compile(r"(.+)/([biesBIES])-([^/]+)")
GLOSSED_ITEM = re.compile(r"\s*(\S+?)\s*(?:<[^<>]+>)?\s*/\s*([^\s/#]+)\s*(?:#|$)")
_TREE_PIECE = re.compile(r"\((\S+)\s+(\S+?)\)(?=[\s)\"]|$)|\((\S+)|(\))")
_NOVA_TAG = re.compile(r"(?:([^\[\]]+)\[)?([^\[\]]+)(\][^\[\]]+)?")
SENTENCE_ID = re.compile(r"^SNT\.\S+\t")


def _word_and_tag(item: str) -> tuple[str, str]:
    match = _TAGGED.fullmatch(item)
    if not match or (match[1].count("/") and _TWICE_TAGGED.search(match[1])):
        raise Malformed(f"{item[:60]!r} is not word/tag")
    return match[1], match[2]


def tagged(line: str) -> Sentence:
    """myPOS: `word/tag word/tag|word/tag`, where `|` joins the parts of a compound."""
    items, compounds = list[str](), []
    for item in line.split():
        parts = _COMPOUND_JOINT.split(item) if "|" in item else [item]
        if len(parts) > 1 and all("/" in part for part in parts):
            compounds.append(Compound(len(items), len(items) + len(parts)))
            items += parts
        else:
            items.append(item)
    words, tags = zip(*map(_word_and_tag, items), strict=True)
    return Sentence(list(words), list(tags), tuple(compounds))


def untagged(line: str) -> Sentence:
    words = line.split()
    return Sentence(words, [NO_TAG] * len(words))


def syllable_tagged(line: str) -> Sentence:
    """CICLING: `syllable/b-tag syllable/e-tag syllable/s-tag`."""
    words, tags, is_open = [], [], False
    for item in line.split():
        match = SYLLABLE_ITEM.fullmatch(item)
        if not match:
            raise Malformed(f"{item[:60]!r} is not syllable/b-tag")
        syllable, place, tag = match[1], match[2].lower(), match[3]
        if place in "bs" and not is_open:
            words.append(syllable)
            tags.append(tag)
        elif place in "ie" and is_open and tag == tags[-1]:
            words[-1] += syllable
        else:
            raise Malformed(f"{item[:60]!r} cannot follow the syllable before it")
        is_open = place in "bi"
    if is_open:
        raise Malformed("the last word has no e- syllable")
    return Sentence(words, tags)


def glossed(line: str) -> Sentence:
    """The Htwe paper: `word<gloss>/TAG.Sub#`."""
    words, tags, at = [], [], 0
    while at < len(line):
        match = GLOSSED_ITEM.match(line, at)
        if not match:
            raise Malformed(f"{line[at : at + 60].strip()!r} is not word<gloss>/TAG#")
        words.append(match[1])
        tags.append(match[2])
        at = match.end()
    return Sentence(words, tags)


def tree(line: str) -> Sentence:
    """ALT: `(ROOT (NOUN (noun (noun word) (noun word) ) ...`. Lower-case brackets are compounds."""
    words: list[str] = []
    tags, compounds, opened = [], [], []
    for tag, word, label, _ in _TREE_PIECE.findall(SENTENCE_ID.sub("", line)):
        if word:
            words.append({"-LRB-": "(", "-RRB-": ")"}.get(word, word))
            tags.append(tag)
        elif label:
            opened.append((label, len(words)))
        elif not opened:
            raise Malformed("a bracket closes that was never opened")
        else:
            label, first = opened.pop()
            outermost = not (opened and opened[-1][0].islower())
            if label.islower() and outermost and len(words) > first + 1:
                compounds.append(Compound(first, len(words), label))
    if opened or not words:
        raise Malformed("the brackets do not make a tree")
    return Sentence(words, tags, tuple(compounds))


def nova(lines: str) -> Sentence:
    """ALT: a line of tokens, and below it a line of tags in which `n[v n]n` is a compound."""
    words, items = (SENTENCE_ID.sub("", line).split() for line in lines.split("\n"))
    if len(words) != len(items):
        raise Malformed(f"{len(words)} tokens have {len(items)} tags")
    tags, compounds, opened = [], [], None
    for at, item in enumerate(items):
        match = _NOVA_TAG.fullmatch(item)
        if not match or (match[1] and opened) or (match[3] and not (opened or match[1])):
            raise Malformed(f"{item[:60]!r} is not a nova tag that can stand here")
        tags.append(match[2])
        opened = (at, match[1]) if match[1] else opened
        if match[3] and opened:
            compounds.append(Compound(opened[0], at + 1, opened[1]))
            opened = None
    if opened:
        raise Malformed("a bracket is left open")
    return Sentence(words, tags, tuple(compounds))


def conllu(block: str) -> Sentence:
    """CoNLL-U. The tag is XPOS, or UPOS where there is none."""
    words, tags = [], []
    for row in block.split("\n"):
        columns = row.split("\t")
        if row.startswith("#"):
            continue
        if len(columns) != 10 or not columns[1].strip():
            raise Malformed(f"{row[:60]!r} does not have the ten columns of CoNLL-U")
        if columns[0].isdecimal():
            words.append(columns[1].strip())
            tags.append(columns[3] if columns[4] == "_" else columns[4])
    return Sentence(words, tags)


def columns(block: str) -> Sentence:
    """A word, a tab and a tag on each line, as `segment -O mecab` writes."""
    rows = [row.split() for row in block.split("\n")]
    for row in rows:
        if len(row) != 2:
            raise Malformed(f"{' '.join(row)[:60]!r} is not a word and a tag")
    return Sentence([word for word, _ in rows], [tag for _, tag in rows])


def json_line(line: str) -> Sentence:
    """What `segment -O jsonl` writes."""
    try:
        tokens = json.loads(line)["tokens"]
        return Sentence([token["text"] for token in tokens], [token["tag"] for token in tokens])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Malformed('the line is not JSON with "tokens" that have "text" and "tag"') from None
