"""The output formats, as templates for the writer."""

import json
import string
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lmseg.analysis import Decoded
from lmseg.compiled import Array
from lmseg.output.writer import FIELDS, NOTHING, RECORD, STEP, Templates
from lmseg.tags import universal_tag


class Layout(NamedTuple):
    """Format strings over the writer's FIELDS, `tag` and `upos`."""

    opening: str
    token: str
    part: str
    closing: str
    separator: str = ""


def _layout(name: str, normalize: bool, confidence: bool, parts: bool) -> Layout:
    word, sure = "{norm}" if normalize else "{word}", "{confidence}" if confidence else ""
    if name == "jsonl":
        fields = (
            '{{"text": "{word}", "norm": "{norm}", "tag": "{tag}", "start": {start}, "end": {end}'
        )
        fields += sure and f', "confidence": {sure}'
        token = fields + (', "parts": [{parts}]' if parts else "")
        return Layout('{{"text": "{text}", "tokens": [', token + "}}", fields + "}}", "]}}\n", ", ")
    if name == "conllu":
        opening = "# sent_id = {line}-{ordinal}\n# text = " + (
            "{normalised_text}\n" if normalize else "{text}\n"
        )
        misc = (sure and f"Confidence={sure}|") + "{space_after}TokenRange={start}:{end}"
        return Layout(
            opening,
            "\t".join(["{number}", word, "_", "{upos}", "{tag}", "_", "_", "_", "_", misc]) + "\n",
            "",
            "\n",
        )
    if name == "mecab":
        return Layout("", "\t".join(filter(None, [word, "{tag}", sure])) + "\n", "", "EOS\n")
    return Layout(
        "", "/".join(filter(None, [word, "{tag}" * (name == "tagged"), sure])), "", "\n", " "
    )


def _steps(template: str, tag: str, upos: str) -> list[tuple[int, bytes]]:
    steps = [(NOTHING, b"")]
    for literal, field, _, _ in string.Formatter().parse(template):
        fixed = {"tag": tag, "upos": upos, None: ""}.get(field)
        steps[-1] = (steps[-1][0], steps[-1][1] + (literal + (fixed or "")).encode())
        if fixed is None:
            steps.append((FIELDS.index(field), b""))
    return [step for step in steps if step != (NOTHING, b"")]


class Format:
    def __init__(
        self,
        name: str,
        tags: Sequence[str],
        normalize: bool = False,
        confidence: bool = False,
        parts: bool = False,
    ) -> None:
        self.name = name
        self.by_sentence = name == "conllu"
        layout = _layout(name, normalize, confidence, parts)
        templates = (
            layout.opening,
            layout.token + layout.separator,
            layout.part + layout.separator,
            layout.closing,
        )
        steps, literals = [], bytearray()
        for tag in tags:
            spelled = json.dumps(tag, ensure_ascii=False)[1:-1] if name == "jsonl" else tag
            compiled = [_steps(template, spelled, universal_tag(tag)) for template in templates]
            for field, literal in (step for template in compiled for step in template):
                steps.append((field, len(literals), len(literals) + len(literal)))
                literals += literal
        firsts = np.cumsum([0, *map(len, compiled)])
        self.templates = Templates(
            np.array(steps, STEP).reshape(len(tags), -1),
            firsts,
            np.frombuffer(literals, np.uint8),
            len(layout.separator),
            name == "jsonl",
        )

    def annotate(self, written: str, notes: Mapping[str, Any]) -> str:
        """Add further fields to one written record, if the format has a place for them."""
        if self.name == "jsonl" and notes:
            return f"{written[:-2]}, {json.dumps(notes, ensure_ascii=False)[1:]}\n"
        if self.name == "conllu":
            comments = (
                f"# {key} = {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
                for key, value in notes.items()
            )
            return "".join(" ".join(comment.splitlines()) + "\n" for comment in comments) + written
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
