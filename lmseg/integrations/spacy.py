"""A spaCy tokenizer that also sets tags and sentences, registered as `lmseg.Tokenizer.v1`."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import NORM, POS, SENT_START, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from lmseg.analysis import Analysis
from lmseg.analyzer import Analyzer, load
from lmseg.tags import universal_tag
from lmseg.token_table import TokenTable

_SPACE_TAG = "_SP"
_ATTRIBUTES: list[Any] = [TAG, POS, NORM, SENT_START]


def _with_gaps(analysis: Analysis) -> tuple[list[str], list[bool], list[int]]:
    """Return spaCy's words and spaces, and where ours stand among them.

    spaCy holds one space after a token. Any other gap has to be a token of its own.
    """
    text, spans = analysis.text, analysis.spans
    starts = [*(start for start, _ in spans), len(text)]
    pieces, spaces, places = ([text[: starts[0]]], [False], []) if starts[0] else ([], [], [])
    for word, (_, end), next_start in zip(analysis.words, spans, starts[1:], strict=True):
        gap = text[end:next_start]
        places.append(len(pieces))
        pieces.append(word)
        spaces.append(gap[:1] == " ")
        if gap not in ("", " "):
            pieces.append(gap.removeprefix(" "))
            spaces.append(False)
    return pieces, spaces, places


class Tokenizer:
    def __init__(
        self,
        vocab: Vocab,
        model: str | None = None,
        system: str | None = None,
        user_dict: Any = None,
    ) -> None:
        self.vocab, self._model, self._system, self._words = vocab, model, system, user_dict

    @cached_property
    def analyzer(self) -> Analyzer:
        """Loaded on first use, since a saved pipeline brings its own model and words."""
        return load(self._model, self._system, self._words)

    @cached_property
    def _tag_rows(self) -> Any:
        names = [(tag, universal_tag(tag)) for tag in self.analyzer.tags] + [(_SPACE_TAG, "SPACE")]
        return np.array(
            [(self.vocab.strings.add(tag), IDS[upos]) for tag, upos in names], np.uint64
        )

    def __call__(self, text: str) -> Doc:
        decoded = self.analyzer.decode(self.analyzer.prepare(text))
        tokens = decoded.tokens
        analysis = Analysis(text, TokenTable(decoded), 0, len(tokens))
        pieces, spaces, places = _with_gaps(analysis)
        rows: Any = np.zeros((len(pieces), len(_ATTRIBUTES)), np.uint64)
        rows[:, :2] = self._tag_rows[-1]
        rows[places, :2] = self._tag_rows[tokens["tag"]]
        for place, word, norm in zip(places, analysis.words, analysis.norms, strict=True):
            if norm != word:
                rows[place, 2] = self.vocab.strings.add(norm)
        opens = np.full(len(pieces), -1, np.int64)
        opens[places[1:]] += 2 * decoded.prepared.units["opens_sentence"][tokens["first"][1:]]
        opens[:1] = 1
        rows[:, 3] = opens.view(np.uint64)
        return Doc(self.vocab, words=pieces, spaces=spaces).from_array(_ATTRIBUTES, rows)

    def pipe(self, texts: Iterable[str], **_: Any) -> Iterator[Doc]:
        return map(self, texts)

    def to_bytes(self, **_: Any) -> bytes:
        return json.dumps(self.analyzer.user_words).encode()

    def from_bytes(self, data: bytes, **_: Any) -> "Tokenizer":
        self._words = json.loads(data)
        for cached in ("analyzer", "_tag_rows"):
            vars(self).pop(cached, None)
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        folder = Path(path)
        folder.mkdir(exist_ok=True)
        (folder / "words.json").write_bytes(self.to_bytes())
        if self._model is None:
            (folder / "model.lmseg").unlink(missing_ok=True)
        elif Path(self._model).resolve() != (folder / "model.lmseg").resolve():
            shutil.copyfile(self._model, folder / "model.lmseg")

    def from_disk(self, path: str | Path, **_: Any) -> "Tokenizer":
        saved = Path(path, "model.lmseg")
        self._model = str(saved.resolve()) if saved.exists() else None
        return self.from_bytes(Path(path, "words.json").read_bytes())


def create_tokenizer(
    model: str | None = None, system: str | None = None, user_dict: str | None = None
) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab, model, system, user_dict)
