"""A model: its parts as flat arrays, and the one safetensors file that holds them."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import safetensors
import safetensors.numpy

from lmseg.compiled import Array
from lmseg.errors import ModelError
from lmseg.files import PathLike, bundled_file, write_whole
from lmseg.lattice.compounds import Joiner
from lmseg.lattice.edges import Weights
from lmseg.lattice.lexicon import Lexicon
from lmseg.scorers.bilstm import Bilstm
from lmseg.scorers.ngram import Ngram
from lmseg.scorers.rnnlm import Rnnlm
from lmseg.scorers.spelling import Spelling
from lmseg.scorers.vocabulary import Numbering
from lmseg.scorers.window import Window
from lmseg.systems import SYSTEMS

FORMAT_VERSION = 1
Part = TypeVar("Part", bound=tuple[Any, ...])

_SCALES = ".scales"


class Hmm(NamedTuple):
    transitions: Array  # counts by tag and next tag; the last row is the start of a sentence
    emissions: Array  # counts by slot of the lexicon


class Crf(NamedTuple):
    crfsuite: Array  # the bytes of CRFsuite's own model
    template: int
    scheme: Array  # UTF-8


class Word(NamedTuple):
    text: str
    tag: str
    occurrences: int


def bundled_path() -> Path:
    return bundled_file("models", "mypos.lmseg")


@dataclass
class Model:
    tags: list[str]
    systems: dict[str, Weights] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)  # provenance and licence
    arrays: dict[str, Array] = field(default_factory=dict)  # by "part.field"
    source: tuple[str, int] | None = None  # the file that it was read from, and its checksum

    syllables = cached_property(lambda self: self.part("syllables", Numbering))
    lexicon = cached_property(lambda self: self.part("lexicon", Lexicon))
    spelling = cached_property(lambda self: self.part("spelling", Spelling))
    rnnlm = cached_property(lambda self: self.part("rnnlm", Rnnlm))
    window = cached_property(lambda self: self.part("window", Window))
    bilstm = cached_property(lambda self: self.part("bilstm", Bilstm))
    joiner = cached_property(lambda self: self.part("joiner", Joiner))
    hmm = cached_property(lambda self: self.part("hmm", Hmm))
    crf = cached_property(lambda self: self.part("crf", Crf))

    def ngram(self, name: str = "kn") -> Ngram:
        """The baseline `trigram` stores only the arrays in which it differs from `kn`."""
        return Ngram(
            *(
                self._array(f"{name if f'{name}.{key}' in self.arrays else 'kn'}.{key}")
                for key in Ngram._fields
            )
        )

    def words(self) -> list[Word]:
        """Return each word with each of its tags, those seen twice first, in token order."""
        rows = zlib.decompress(self.arrays["words.rows"].tobytes()).decode().split("\n")
        return [
            Word(text, tag, int(count)) for text, tag, count in (row.split("\t") for row in rows)
        ]

    def set_words(self, words: list[Word]) -> None:
        rows = "\n".join("\t".join(map(str, word)) for word in words)
        self.arrays["words.rows"] = np.frombuffer(zlib.compress(rows.encode()), np.uint8)

    def has(self, part: str) -> bool:
        return any(name.startswith(f"{part}.") for name in self.arrays)

    def part(self, name: str, kind: type[Part]) -> Part:
        if not self.has(name):
            raise ModelError(f"this model has no {name}")
        keys = (f"{name}.{key}" for key in kind._fields)  # type: ignore[attr-defined]
        return kind(
            *(self._array(key) if key in self.arrays else self.part(key, Numbering) for key in keys)
        )

    def add(self, name: str, part: Any) -> None:
        """Store a named tuple of arrays, numbers and further named tuples. None is left out."""
        self.__dict__.pop(name, None)
        for key, value in part._asdict().items():
            if isinstance(value, Quantised):
                self.arrays[f"{name}.{key}"], self.arrays[f"{name}.{key}{_SCALES}"] = value
            elif isinstance(value, tuple):
                self.add(f"{name}.{key}", value)
            elif value is not None:
                self.arrays[f"{name}.{key}"] = np.array(value, order="C")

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
            return (
                "default"
                if "default" in self.systems
                else max(self.systems, key=list(SYSTEMS).index)
            )
        if name not in self.systems:
            raise ModelError(f"this model has no system {name!r}; it has {', '.join(self.systems)}")
        return name

    def save(self, path: PathLike) -> None:
        systems = {name: self.systems[name]._asdict() for name in SYSTEMS if name in self.systems}
        header = json.dumps({"tags": self.tags, "systems": systems, "about": self.about})
        metadata = {
            "lmseg_format": str(FORMAT_VERSION),
            "header": header,
            "checksum": str(_checksum(header, self.arrays)),
        }
        with write_whole(path) as stream:
            stream.write(safetensors.numpy.save(self.arrays, metadata))

    @classmethod
    def read(cls, path: PathLike | None = None) -> "Model":
        """Read a model, by default the bundled one. Kernels trust it, so it is checked whole."""
        name = os.fspath(bundled_path() if path is None else path)
        if not os.path.isfile(name):
            raise ModelError(f"{name}: no such model file")
        try:
            with safetensors.safe_open(name, "numpy") as file:
                metadata = file.metadata() or {}
                _check_version(name, metadata)
                arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except (safetensors.SafetensorError, OSError, TypeError) as error:
            raise ModelError(f"{name}: not an lmseg model, or a truncated one ({error})") from None
        checksum = _checksum(metadata.get("header", ""), arrays)
        if metadata.get("checksum") != str(checksum):
            raise ModelError(f"{name}: the model is damaged: its checksum does not match")
        header = json.loads(metadata["header"])
        systems = {system: Weights(**weights) for system, weights in header["systems"].items()}
        return cls(
            header["tags"], systems, header["about"], arrays, (os.path.abspath(name), checksum)
        )


class Quantised(NamedTuple):
    """Weights as bytes, with a scale for each row."""

    values: Array
    scales: Array

    @classmethod
    def of(cls, weights: Array) -> "Quantised":
        scales = np.maximum(np.abs(weights).max(axis=-1, keepdims=True), 1e-12) / 127
        return cls(
            np.ascontiguousarray(np.rint(weights / scales), np.int8),
            np.ascontiguousarray(scales, np.float32),
        )


def _check_version(name: str, metadata: Mapping[str, str]) -> None:
    version = metadata.get("lmseg_format", "")
    if not version.isdecimal():
        raise ModelError(f"{name}: not an lmseg model")
    if int(version) != FORMAT_VERSION:
        raise ModelError(
            f"{name}: the model has format {version}, and this lmseg reads format {FORMAT_VERSION}; a newer lmseg may open it"
        )


def _checksum(header: str, arrays: Mapping[str, Array]) -> int:
    checksum = zlib.crc32(header.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).data, checksum)
    return checksum
