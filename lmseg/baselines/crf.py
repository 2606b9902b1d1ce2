"""Ding et al.'s syllable CRF, on CRFsuite."""

import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lmseg.baselines import DECISIVE, sentence_spans, spellings
from lmseg.compiled import Array
from lmseg.corpus.encoded import Encoded
from lmseg.errors import LmsegError
from lmseg.model import Crf
from lmseg.scorers.labels import PLACES, label_columns
from lmseg.scorers.vocabulary import Context
from lmseg.text import slices
from lmseg.text.prepared import Prepared

# What each scheme calls a syllable that begins, is inside, ends or is the whole of a word.
SCHEMES = {"IBES": "BIES", "IE": "IIEE", "IB": "BIIB"}
_PARAMETERS = {"c1": 0.0, "c2": 0.05, "max_iterations": 100, "feature.possible_transitions": True}


def _crfsuite() -> Any:
    try:
        import pycrfsuite
    except ImportError:
        raise LmsegError(
            "the crf system needs python-crfsuite: pip install python-crfsuite"
        ) from None
    return pycrfsuite


def features(syllables: Sequence[str], template: int) -> list[list[str]]:
    """Table IV of the paper: each nearby syllable, and each n-gram that holds the current one."""
    reach = template - 1
    spans = [(offset, 1) for offset in range(-reach, reach + 1)]
    spans += [(offset, size) for size in range(2, template + 1) for offset in range(1 - size, 1)]
    padded = ["<s>"] * reach + list(syllables) + ["</s>"] * reach
    grams = {
        size: [" ".join(padded[at : at + size]) for at in range(len(padded))]
        for size in range(1, template + 1)
    }
    columns = [
        [prefix + gram for gram in grams[size][reach + offset : reach + offset + len(syllables)]]
        for offset, size in spans
        for prefix in [f"{offset},{size}="]
    ]
    return list(map(list, zip(*columns, strict=True)))


def _safe(syllables: list[str]) -> list[str]:
    """CRFsuite takes only text that UTF-8 can encode."""
    return "\n".join(syllables).encode(errors="replace").decode().split("\n")


def train_crf(corpus: Encoded, scheme: str, template: int, with_tags: bool) -> Crf:
    trainer = _crfsuite().Trainer(params=_PARAMETERS, verbose=False)
    syllables = _safe(slices(corpus.norm, corpus.units["norm_start"], corpus.units["norm_end"]))
    names = [
        SCHEMES[scheme][label % PLACES] + str(label // PLACES) * with_tags
        for label in corpus.labels.tolist()
    ]
    for start, end in sentence_spans(corpus.units):
        trainer.append(features(syllables[start:end], template), names[start:end])
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/crf")
        saved = np.fromfile(Path(folder) / "crf", np.uint8)
    return Crf(saved, template, np.frombuffer(scheme.encode(), np.uint8))


class CrfLabeller:
    """Where the CRF was trained without tags, it allows them all, and the trigram picks one."""

    def __init__(self, crf: Crf, tag_count: int) -> None:
        self._saved, self._template, self._local = (
            crf.crfsuite.tobytes(),
            crf.template,
            threading.local(),
        )
        names = self._tagger().labels()
        letters = np.array(list(SCHEMES[crf.scheme.tobytes().decode()]))
        self._rows = {name: row for row, name in enumerate(names)}
        self._scores = np.zeros((len(names), label_columns(tag_count)), np.float32)
        for name, scores in zip(names, self._scores, strict=True):
            tags = int(name[1:]) if name[1:] else slice(tag_count)
            scores.reshape(-1, PLACES)[tags] = DECISIVE * (letters == name[0])

    def _tagger(self) -> Any:
        if not hasattr(self._local, "tagger"):
            self._local.tagger = _crfsuite().Tagger()
            self._local.tagger.open_inmemory(self._saved)
        return self._local.tagger

    def __call__(self, prepared: Prepared, units: Array, _: Context) -> Array:
        syllables, tagger = _safe(spellings(prepared, units)), self._tagger()
        names = [
            name
            for start, end in sentence_spans(units)
            for name in tagger.tag(features(syllables[start:end], self._template))
        ]
        return self._scores[[self._rows[name] for name in names]]
