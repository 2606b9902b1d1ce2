"""`segment --field`: each record goes out with its analysis added."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lmseg.datasets import Dataset, Record
from lmseg.errors import LmsegError
from lmseg.output.segmenter import Output, Segmenter, Task

_FORMULA_STARTS = ("=", "+", "-", "@")
_RESERVED_COMMENTS = {"text": "field_text", "sent_id": "field_sent_id"}

_as_json = partial(json.dumps, ensure_ascii=False)


def _cell(text: str, delimiter: str) -> str:
    """A leading space keeps a spreadsheet from running the text as a formula."""
    text = f" {text}" if text.startswith(_FORMULA_STARTS) else text
    quoted = '"{}"'.format(text.replace('"', '""'))
    return delimiter + (quoted if any(mark in text for mark in f'"\n{delimiter}') else text)


class _Annotator(NamedTuple):
    segmenter: Segmenter
    dataset: Dataset
    into: str

    def _with_analysis(self, record: Record, written: list[str]) -> str:
        format, delimiter, result = self.segmenter.format, self.dataset.delimiter, "".join(written)
        if format.name == "conllu":
            others = {key: value for key, value in record.fields.items() if key != record.name}
            notes = {_RESERVED_COMMENTS.get(key, key): value for key, value in others.items()}
            return "".join(format.annotate(sentence, notes) for sentence in written)
        if self.into in record.fields:
            taken = f"{self.dataset.name}: there already is a field {self.into!r}"
            raise LmsegError(f"{taken}; name the new one with --into")
        if format.name == "jsonl":
            value = result.partition(', "tokens": ')[2].removesuffix("}\n")
        elif delimiter:
            return f"{record.typed}{_cell(result[:-1], delimiter)}\n"
        else:
            value = _as_json(result[:-1])
        typed = _as_json(record.fields) if delimiter else record.typed
        return f"{typed[:-1]}, {_as_json(self.into)}: {value}}}\n"

    def annotate(self, records: list[Record], first: int) -> Output:
        written, zawgyi_lines = self.segmenter.texts([record.text for record in records], first)
        text = "".join(map(self._with_analysis, records, written))
        return Output([text.encode(errors="backslashreplace")], zawgyi_lines)


def dataset_tasks(
    segmenter: Segmenter, chunks_by_name: Sequence[tuple[str, Iterator[str]]], field: str, into: str
) -> Iterator[Task]:
    number, first = 1, None
    for name, chunks in chunks_by_name:
        dataset = Dataset(name, chunks, field)
        if segmenter.format.name not in ("conllu", "jsonl"):  # the output has the input's layout
            if first is None and dataset.delimiter:
                header = "\n".join(dataset.heading) + _cell(into, dataset.delimiter) + "\n"
                yield partial(Output, [header.encode()], 0)
            first = first or dataset
            if (dataset.columns, dataset.delimiter) != (first.columns, first.delimiter):
                raise LmsegError(f"{name} and {first.name} have other columns; use -o DIR/")
        for records in dataset.batches():
            yield partial(_Annotator(segmenter, dataset, into).annotate, records, number)
            number += len(records)
