"""A model: its tags, its systems' weights, and its parts as flat arrays."""

import os
import zlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lmseg import model_file
from lmseg.compiled import Array
from lmseg.errors import ModelError
from lmseg.files import PathLike, bundled_file
from lmseg.lattice.compounds import Joiner
from lmseg.lattice.edges import Weights
from lmseg.lattice.lexicon import Lexicon
from lmseg.scorers.bilstm import Bilstm
from lmseg.scorers.ngram import Ngram
from lmseg.scorers.rnnlm import Rnnlm
from lmseg.scorers.spelling import Spelling
from lmseg.scorers.window import Window
from lmseg.systems import SYSTEMS

Part = TypeVar("Part", bound=NamedTuple)

_SCALES = ".scales"


class Hmm(NamedTuple):
    transitions: Array  # counts by tag and next tag; the last row is the start of a sentence
    emissions: Array  # counts by slot of the lexicon


class Crf(NamedTuple):
    crfsuite: Array  # the bytes of CRFsuite's own model
    template: int
    scheme: Array  # UTF-8


class Trigram(NamedTuple):
    """The baseline's scores for the n-grams of `kn`."""

    log_probs: Array  # by slot
    unigrams: Array
    backoff: float


class Word(NamedTuple):
    text: str
    tag: str
    occurrences: int


class Quantised(NamedTuple):
    """Weights as bytes, with a scale for each row."""

    values: Array
    scales: Array

    @classmethod
    def of(cls, weights: Array) -> "Quantised":
        scales = np.maximum(np.abs(weights).max(axis=-1, keepdims=True), 1e-12) / 127
        values = np.rint(weights / scales)
        return cls(np.ascontiguousarray(values, np.int8), np.ascontiguousarray(scales, np.float32))


def bundled_path() -> Path:
    return bundled_file("models", "mypos.lmseg")


@dataclass(eq=False, repr=False)
class Model:
    tags: list[str]
    systems: dict[str, Weights] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)  # provenance and licence
    arrays: dict[str, Array] = field(default_factory=dict)  # by "part.field"
    source: tuple[str, int] | None = None  # the file that it was read from, and its checksum

    lexicon = cached_property(lambda self: self.part("lexicon", Lexicon))
    spelling = cached_property(lambda self: self.part("spelling", Spelling))
    kn = cached_property(lambda self: self.part("kn", Ngram))
    rnnlm = cached_property(lambda self: self.part("rnnlm", Rnnlm))
    window = cached_property(lambda self: self.part("window", Window))
    bilstm = cached_property(lambda self: self.part("bilstm", Bilstm))
    joiner = cached_property(lambda self: self.part("joiner", Joiner))

    @property
    def syllables(self) -> Array:
        return self.arrays["syllables.table"]

    @cached_property
    def trigram(self) -> Ngram:
        scores = self.part("trigram", Trigram)
        table, unigrams = self.kn.table.copy(), self.kn.unigrams.copy()
        table["log_prob"], unigrams["log_prob"] = scores.log_probs, scores.unigrams
        table["backoff"] = unigrams["backoff"] = scores.backoff
        return Ngram(table, unigrams, self.kn.order, self.kn.bits)

    def words(self) -> list[Word]:
        """Return each word with each of its tags, those seen twice first, in token order."""
        text = zlib.decompress(self.arrays["words.rows"].tobytes()).decode()
        rows = (row.split("\t") for row in text.split("\n"))
        return [Word(word, tag, int(count)) for word, tag, count in rows]

    def set_words(self, words: list[Word]) -> None:
        rows = "\n".join("\t".join(map(str, word)) for word in words)
        self.arrays["words.rows"] = np.frombuffer(zlib.compress(rows.encode()), np.uint8)

    def has(self, part: str) -> bool:
        return any(name.startswith(f"{part}.") for name in self.arrays)

    def part(self, name: str, kind: type[Part]) -> Part:
        if not self.has(name):
            raise ModelError(f"this model has no {name}")
        return kind._make(self._array(f"{name}.{key}") for key in kind._fields)

    def add(self, name: str, part: NamedTuple) -> None:
        vars(self).pop(name, None)
        for key, value in part._asdict().items():
            if isinstance(value, Quantised):
                self.arrays[f"{name}.{key}"], self.arrays[f"{name}.{key}{_SCALES}"] = value
            else:
                self.arrays[f"{name}.{key}"] = np.asarray(value, order="C")

    def _array(self, name: str) -> Any:
        """Weights are stored with few bits, and computed on with 32."""
        array = self.arrays[name]
        if name + _SCALES in self.arrays:
            return array * self.arrays[name + _SCALES]
        if array.ndim == 0:
            return array.item()
        return array.astype(np.float32) if array.dtype == np.float16 else array

    def choose_system(self, name: str | None) -> str:
        if name is None:
            strongest = max(self.systems, key=list(SYSTEMS).index)
            return "default" if "default" in self.systems else strongest
        if name not in self.systems:
            raise ModelError(f"this model has no system {name!r}; it has {', '.join(self.systems)}")
        return name

    def save(self, path: PathLike) -> None:
        systems = {name: self.systems[name]._asdict() for name in SYSTEMS if name in self.systems}
        header = {"tags": self.tags, "systems": systems, "about": self.about}
        model_file.write(path, header, self.arrays)

    @classmethod
    def read(cls, path: PathLike | None = None) -> "Model":
        """Read a model, by default the bundled one."""
        name = os.fspath(bundled_path() if path is None else path)
        header, arrays, checksum = model_file.read(name)
        systems = {system: Weights(**weights) for system, weights in header["systems"].items()}
        source = (os.path.abspath(name), checksum)
        return cls(header["tags"], systems, header["about"], arrays, source)


@lru_cache(maxsize=4)
def _read_unchanged(path: str, stamp: tuple[int, ...]) -> Model:
    return Model.read(path)


def read_once(path: PathLike | None) -> Model:
    """Share one copy of a model for as long as its file stays the same."""
    name = os.path.abspath(bundled_path() if path is None else path)
    if not os.path.isfile(name):
        return Model.read(path)  # for its error
    status = os.stat(name)
    return _read_unchanged(name, (status.st_ino, status.st_ctime_ns, status.st_size))
