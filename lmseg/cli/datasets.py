"""`segment --field`: each record goes out with its analysis added."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from lmseg.cli.streaming import Task
from lmseg.datasets import Dataset, Record
from lmseg.errors import LmsegError
from lmseg.output.formats import Format
from lmseg.output.segmenter import Output, Segmenter

_TOKENS = ', "tokens": ['
_FORMULA_STARTS = ("=", "+", "-", "@")


def _cell(text: str, delimiter: str) -> str:
    """A leading space keeps a spreadsheet from running the text as a formula."""
    text = f" {text}" if text.startswith(_FORMULA_STARTS) else text
    return (
        '"{}"'.format(text.replace('"', '""'))
        if any(mark in text for mark in f'"\n{delimiter}')
        else text
    )


def _with_analysis(
    record: Record, written: list[str], format: Format, dataset: Dataset, into: str
) -> str:
    if format.name == "conllu":
        notes = {
            f"field_{key}" if key in ("text", "sent_id") else key: value
            for key, value in record.fields.items()
            if key != record.name
        }
        # A text with no words has no sentence to carry its fields, so it is left out.
        return "".join(format.annotate(sentence, notes) for sentence in written)
    if into in record.fields:
        raise LmsegError(
            f"{dataset.name}: there already is a field {into!r}; name the new one with --into"
        )
    result = "".join(written)[:-1]
    if dataset.delimiter and format.name != "jsonl":
        return f"{record.typed}{dataset.delimiter}{_cell(result, dataset.delimiter)}\n"
    typed = json.dumps(record.fields, ensure_ascii=False) if dataset.delimiter else record.typed
    value = (
        result[result.index(_TOKENS) + len(_TOKENS) - 1 : -1]
        if format.name == "jsonl"
        else json.dumps(result, ensure_ascii=False)
    )
    return f"{typed[:-1]}, {json.dumps(into, ensure_ascii=False)}: {value}}}\n"


def _analyse(
    segmenter: Segmenter, dataset: Dataset, into: str, records: list[Record], first: int
) -> Output:
    written, zawgyi_lines = segmenter.texts([record.text for record in records], first)
    lines = (
        _with_analysis(*pair, segmenter.format, dataset, into)
        for pair in zip(records, written, strict=True)
    )
    return Output(["".join(lines).encode(errors="backslashreplace")], zawgyi_lines)


def dataset_tasks(
    segmenter: Segmenter, chunks_by_name: Sequence[tuple[str, Iterator[str]]], field: str, into: str
) -> Iterator[Task]:
    number, first = 1, None
    for name, chunks in chunks_by_name:
        dataset = Dataset(name, chunks, field)
        if segmenter.format.name not in ("conllu", "jsonl"):
            if first is None and dataset.delimiter:
                header = (
                    "\n".join(dataset.heading)
                    + f"{dataset.delimiter}{_cell(into, dataset.delimiter)}\n"
                )
                yield partial(Output, [header.encode()], 0)
            first = first or dataset
            if (dataset.columns, dataset.delimiter) != (first.columns, first.delimiter):
                raise LmsegError(
                    f"{name}: the columns differ from those of {first.name}; write to a folder with -o DIR/"
                )
        for records in dataset.batches():
            yield partial(_analyse, segmenter, dataset, into, records, number)
            number += len(records)
