"""Segment a folder of shards on Dask: python examples/dask_shards.py IN OUT [SCHEDULER]"""

import sys
from pathlib import Path

from dask.distributed import Client

import lmseg


def segment_shard(analyzer: lmseg.Analyzer, shard: Path, folder: Path) -> None:
    draft = folder / f"{shard.name}.part"
    with (
        shard.open(encoding="utf-8-sig") as lines,
        draft.open("w", encoding="utf-8", newline="") as out,
    ):
        out.writelines(f"{analysis}\n" for analysis in analyzer.analyze_many(lines))
    draft.replace(folder / shard.name)


def segment_folder(client: Client, analyzer: lmseg.Analyzer, source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    shards = sorted(source.resolve().glob("*.txt"))
    client.gather(
        [
            client.submit(segment_shard, analyzer, shard, target.resolve(), pure=False)
            for shard in shards
        ]
    )


if __name__ == "__main__":
    with Client(*sys.argv[3:]) as cluster:
        segment_folder(cluster, lmseg.load(), Path(sys.argv[1]), Path(sys.argv[2]))
