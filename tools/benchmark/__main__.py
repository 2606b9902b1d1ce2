"""Time lmseg beside MeCab, Vibrato, ICU and ricelang, and print Markdown tables.

    python -m tools.benchmark ../shared/data --chart docs/speed.png

Runs on Linux, on a quiet machine. docs/speed.md says what to install.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import corners, throughput
from .bench import Bench


def _print_table(rows: Iterable[tuple[str, ...]]) -> None:
    for at, row in enumerate(rows):
        print(f"| {' | '.join(row)} |" + f"\n{'|---' * len(row)}|" * (at == 0), flush=True)
    print()


def main() -> None:
    sections = ["throughput", *corners.SECTIONS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--megabytes", type=int, default=200, help="of the largest input")
    parser.add_argument("--chart", type=Path, help="draw accuracy against speed")
    parser.add_argument("--crf-model", type=Path, help="keep the CRF here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.data, Path(folder), options.megabytes, options.crf_model)
        if "throughput" in options.only:
            _print_table(throughput.rows(bench, options.chart))
        chosen = [section for name, section in corners.SECTIONS.items() if name in options.only]
        rows = (row for section in chosen for row in section(bench))
        _print_table(row for group in ([("what", "result")], rows) for row in group)


main()
