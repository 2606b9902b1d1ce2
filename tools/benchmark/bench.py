"""The inputs of a benchmark run, made on first use."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from lmseg.corpus.reader import read_corpora, read_corpus
from lmseg.corpus.sentence import Sentence
from lmseg.files import read_lines
from lmseg.training import train

from . import peers

_NATURAL = ("myxnli.txt", "tico19.txt", "voa-2025.txt", "wikipedia.txt")


class Bench:
    def __init__(self, data: Path, folder: Path, megabytes: int, crf_model: Path | None) -> None:
        self.data, self.folder, self.megabytes, self._crf_model = data, folder, megabytes, crf_model

    @cached_property
    def lines(self) -> list[str]:
        """Natural text, each line once."""
        lines = (line for name in _NATURAL for line in read_lines(self.data / "raw" / name))
        return list(dict.fromkeys(line for line in lines if line and not line.startswith("http")))

    @cached_property
    def gold(self) -> list[Sentence]:
        return read_corpora(self.data / "mypos" / name for name in ("train.txt", "train-flat.txt"))

    @cached_property
    def test(self) -> list[Sentence]:
        return read_corpus(self.data / "mypos/test.txt")

    @cached_property
    def dictionary(self) -> Path:
        peers.build_dictionary(self.gold, self.folder / "mecab")
        return self.folder / "mecab"

    @cached_property
    def crf_model(self) -> Path:
        path = self._crf_model or self.folder / "crf.lmseg"
        if not path.exists():
            train(self.gold, dev=read_corpus(self.data / "mypos/dev.txt"), systems=["crf"]).save(
                path
            )
        return path

    def write(self, name: str, lines: Sequence[str], megabytes: float = 0) -> tuple[Path, int]:
        """Write lines, repeated to about a size. Return the file and its number of characters."""
        text, path = "".join(f"{line}\n" for line in lines), self.folder / name
        copies = max(1, round(megabytes * 1e6 / len(text.encode())))
        with path.open("wb") as file:
            file.writelines([text.encode()] * copies)
        return path, len(text) * copies
