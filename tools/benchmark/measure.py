"""Timing a call or a whole process."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

REPEATS = 3  # the quickest counts

# A child inherits its parent's peak memory, so a small process stands between.
_WATCH = """
import json, os, resource, subprocess, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
started = time.perf_counter()
subprocess.run(sys.argv[2:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
seconds = time.perf_counter() - started
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024]))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def process(
    command: Iterable[object],
    cores: int = 1,
    repeats: int = REPEATS,
    environment: Mapping[str, str] | None = None,
) -> Run:
    watch = [sys.executable, "-c", _WATCH, str(cores), *map(str, command)]
    settings = {**os.environ, **(environment or {})}
    return min(
        Run(*json.loads(subprocess.check_output(watch, env=settings))) for _ in range(repeats)
    )


def lmseg(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "lmseg", *arguments]


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def each(function: Callable[[str], object], lines: Iterable[str], repeats: int = REPEATS) -> float:
    """Time a call on every line, keeping no result."""

    def work() -> None:
        for line in lines:
            function(line)

    return seconds(work, repeats)
