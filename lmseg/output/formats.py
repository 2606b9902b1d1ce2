"""The output formats, as templates for the writer."""

import itertools
import json
import string
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lmseg.compiled import Array
from lmseg.output.writer import FIELDS, NOTHING, RECORD, STEP, Templates
from lmseg.tags import universal_tag
from lmseg.token_table import Decoded


class Layout(NamedTuple):
    """The writer's templates, as format strings over its FIELDS, `tag` and `upos`."""

    opening: str
    token: str
    closing: str
    part: str = ""
    after_parts: str = ""


_SEPARATORS = {"tagged": " ", "wakati": " ", "jsonl": ", "}
_LONGEST_FIGURE = 24  # bytes


def _json_layout(confidence: bool, parts: bool) -> Layout:
    opening, closing = '{{"text": "{text}", "tokens": [', "]}}\n"
    token = '{{"text": "{word}", "norm": "{norm}", "tag": "{tag}", "start": {start}, "end": {end}'
    token += ', "confidence": {confidence}' * confidence
    if parts:
        return Layout(opening, token + ', "parts": [', closing, token + "}}, ", "]}}, ")
    return Layout(opening, token + "}}, ", closing)


def _conllu_layout(word: str, text: str, confidence: bool) -> Layout:
    misc = "Confidence={confidence}|" * confidence + "{space_after}TokenRange={start}:{end}"
    columns = ["{number}", word, "_", "{upos}", "{tag}", "_", "_", "_", "_", misc]
    opening = "# sent_id = {line}-{ordinal}\n" + f"# text = {text}\n"
    return Layout(opening, "\t".join(columns) + "\n", "\n")


def _layout(name: str, normalize: bool, confidence: bool, parts: bool) -> Layout:
    word, text = ("{norm}", "{normalised_text}") if normalize else ("{word}", "{text}")
    if name == "jsonl":
        return _json_layout(confidence, parts)
    if name == "conllu":
        return _conllu_layout(word, text, confidence)
    fields = [word, *["{tag}"] * (name != "wakati"), *["{confidence}"] * confidence]
    if name == "mecab":
        return Layout("", "\t".join(fields) + "\n", "EOS\n")
    return Layout("", "/".join(fields) + " ", "\n")


def _steps(template: str, tag: str, upos: str) -> list[tuple[int, bytes]]:
    steps = [(NOTHING, b"")]
    for literal, field, _, _ in string.Formatter().parse(template):
        fixed = {"tag": tag, "upos": upos, None: ""}.get(field)
        steps[-1] = (steps[-1][0], steps[-1][1] + (literal + (fixed or "")).encode())
        if fixed is None:
            steps.append((FIELDS.index(field), b""))
    return [step for step in steps if step != (NOTHING, b"")]


def _templates(name: str, layout: Layout, tags: Sequence[str]) -> Templates:
    steps, literals, overhead = [], bytearray(), 0
    for tag in tags:
        spelled = json.dumps(tag, ensure_ascii=False)[1:-1] if name == "jsonl" else tag
        compiled = [_steps(template, spelled, universal_tag(tag)) for template in layout]
        for field, literal in itertools.chain(*compiled):
            steps.append((field, len(literals), len(literals) + len(literal)))
            literals += literal
            overhead = max(overhead, len(literal) + _LONGEST_FIGURE)
    return Templates(
        steps=np.array(steps, STEP).reshape(len(tags), -1),
        firsts=np.cumsum([0, *map(len, compiled)]),
        literals=np.frombuffer(literals, np.uint8),
        overhead=overhead,
        separator=len(_SEPARATORS.get(name, "")),
        json=name == "jsonl",
    )


def _comment(key: str, value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join(f"# {key} = {text}".splitlines()) + "\n"


class Format:
    def __init__(
        self, name: str, tags: Sequence[str], normalize: bool, confidence: bool, parts: bool
    ) -> None:
        self.name, self.by_sentence = name, name == "conllu"
        self.templates = _templates(name, _layout(name, normalize, confidence, parts), tags)

    def annotate(self, written: str, notes: Mapping[str, Any]) -> str:
        """Add further fields to one written record, if the format has a place for them."""
        if self.name == "jsonl" and notes:
            return f"{written[:-2]}, {json.dumps(notes, ensure_ascii=False)[1:]}\n"
        if self.name == "conllu":
            return "".join(itertools.starmap(_comment, notes.items())) + written
        return written


def text_records(decoded: Decoded, starts: Array, first_line: int) -> Array:
    """One record for each text. `starts` ends with where another text would start."""
    rows, bounds = np.zeros(len(starts) - 1, RECORD), decoded.first_tokens(starts)
    rows["start"], rows["end"], rows["origin"] = starts[:-1], starts[1:] - 1, starts[:-1]
    rows["first"], rows["stop"], rows["line"] = (
        bounds[:-1],
        bounds[1:],
        first_line + np.arange(len(rows)),
    )
    return rows


def sentence_records(decoded: Decoded, starts: Array, first_line: int, own_offsets: bool) -> Array:
    """One record for each sentence. Offsets count from its own start, or else from its text's."""
    units, tokens = decoded.prepared.units, decoded.tokens
    bounds = np.append(np.flatnonzero(units["opens_sentence"][tokens["first"]]), len(tokens))
    rows = np.zeros(len(bounds) - 1, RECORD)
    rows["first"], rows["stop"] = bounds[:-1], bounds[1:]
    rows["start"], rows["end"] = (
        units["start"][tokens["first"][bounds[:-1]]],
        units["end"][tokens["stop"][bounds[1:] - 1] - 1],
    )
    texts = np.searchsorted(starts, rows["start"], side="right") - 1
    rows["origin"] = rows["start"] if own_offsets else starts[texts]
    rows["line"], rows["ordinal"] = (
        first_line + texts,
        np.arange(len(rows)) - np.searchsorted(texts, texts) + 1,
    )
    return rows
