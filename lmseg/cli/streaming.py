"""Run `segment` over its inputs: read ahead a little, work in threads, and write in order."""

import contextlib
import os
import queue
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from lmseg.cli.datasets import dataset_tasks
from lmseg.files import STANDARD_STREAM, display_name, read_chunks, write_whole
from lmseg.output.segmenter import Output, Segmenter, Task
from lmseg.progress import progress


class Source(NamedTuple):
    """How to read the inputs."""

    encoding: str | None
    field: str | None
    into: str


def _line_tasks(
    segmenter: Segmenter, chunks_by_name: Sequence[tuple[str, Iterator[str]]]
) -> Iterator[Task]:
    line = 1
    for name, chunks in chunks_by_name:
        before = line - 1
        for chunk in chunks:
            yield partial(segmenter.lines, chunk, line, name, line - before)
            line += chunk.count("\n")


def in_order(tasks: Iterator[Task], jobs: int) -> Iterator[Output]:
    """Yield each task's result as soon as it is ready, even while the next task is awaited."""
    if jobs == 1:
        yield from (task() for task in tasks)
        return
    results: queue.Queue[Future[Output] | BaseException | None] = queue.Queue(jobs + 1)
    pool = ThreadPoolExecutor(jobs)

    def submit_all() -> None:
        try:
            for task in tasks:
                results.put(pool.submit(task))
            results.put(None)
        except BaseException as error:
            results.put(error)

    threading.Thread(target=submit_all, daemon=True).start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            yield result.result()
    finally:
        pool.shutdown(cancel_futures=True)


def run(
    segmenter: Segmenter, routes: Mapping[str, Sequence[str]], source: Source, jobs: int
) -> int:
    """Write each output from its inputs. Return how many lines were Zawgyi."""
    files = [file for inputs in routes.values() for file in inputs]
    measurable = all(os.path.isfile(file) and not file.lower().endswith(".gz") for file in files)
    on_screen = STANDARD_STREAM in routes and os.isatty(1)
    bar = progress("segmenting", sum(map(os.path.getsize, files)) if measurable else None, "B")
    zawgyi_lines = 0
    with contextlib.nullcontext(lambda _: None) if on_screen else bar as advance:
        for output, inputs in routes.items():
            chunks = [
                (display_name(file), read_chunks(file, source.encoding, advance)) for file in inputs
            ]
            if source.field is None:
                tasks = _line_tasks(segmenter, chunks)
            else:
                tasks = dataset_tasks(segmenter, chunks, source.field, source.into)
            with write_whole(output) as stream:
                for result in in_order(tasks, jobs):
                    stream.writelines(result.pieces)
                    zawgyi_lines += result.zawgyi_lines
                    if output == STANDARD_STREAM or not os.path.isfile(output):
                        stream.flush()
    return zawgyi_lines
