"""The analyzer: a model, one of its systems and a user's words, applied to text."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np

from lmseg.analysis import Analysis, Decoded, Token, TokenTable
from lmseg.compiled import Array
from lmseg.constraints import Constraints, constrain, keep_cuts
from lmseg.corpus.sentence import Sentence
from lmseg.decoder import Decoder
from lmseg.dictionary import WordLike, compile_entries, entries_from, in_unicode
from lmseg.dictionary_file import Entry, read_entries
from lmseg.errors import LmsegError, ModelError
from lmseg.files import PathLike
from lmseg.lattice import compounds
from lmseg.lattice.matching import pin_entries
from lmseg.lattice.paths import TOKEN
from lmseg.model import Model, bundled_path
from lmseg.ranking import Lattice, Path, ranked
from lmseg.scored_lattice import Edge, ScoredLattice, check_length
from lmseg.scorers.labels import PLACE_LETTERS, labels_of_words
from lmseg.text.prepared import Prepared, ZawgyiMode, batches, prepare

Units = Literal["small", "large", "syllable"]
Words = PathLike | Mapping[str, str | None] | Iterable[WordLike]

_BATCH_CHARACTERS = 1 << 14


class Analyzer:
    """Cuts text into words and tags them. It never changes, so threads can share one."""

    def __init__(
        self, model: Model, system: str | None = None, zawgyi: ZawgyiMode = "auto"
    ) -> None:
        self.model, self.system, self.zawgyi = model, model.choose_system(system), zawgyi
        self.tags: tuple[str, ...] = tuple(model.tags)
        self._decoder = Decoder(model, self.system)
        self.user_words: list[Entry] = []
        self._table: Array | None = None

    def with_words(self, words: Words) -> "Analyzer":
        """Return an analyzer that also has these words.

        Give the path of a user dictionary, a mapping from word to tag, or items that are each a
        word, (word, tag) or (word, tag, force). With a tag of None the model picks one.
        """
        if isinstance(words, str | os.PathLike):
            entries = read_entries(words, self.tags)
        else:
            entries = entries_from(
                words.items() if isinstance(words, Mapping) else words, self.tags
            )
        added = in_unicode(entries)
        replaced = {entry.word for entry in added} if self.user_words else set()
        return self._with_entries(
            [entry for entry in self.user_words if entry.word not in replaced] + added
        )

    def _with_entries(self, entries: list[Entry]) -> "Analyzer":
        analyzer = object.__new__(Analyzer)
        vars(analyzer).update(vars(self), user_words=entries)
        if entries:
            analyzer._decoder = decoder = Decoder(self.model, self.system)
            analyzer._table, decoder.masks = compile_entries(entries, self.tags, decoder.masks)
        return analyzer

    def analyze(
        self, text: str, *, units: Units = "small", confidence: bool = False,
        pretokenized: bool = False, constraints: Constraints | None = None,
    ) -> Analysis:  # fmt: skip
        """Return the tokens of `text`. With `pretokenized`, white space alone divides words."""
        decoded = self.decode(self.prepare(text, pretokenized, constraints), units, confidence)
        return Analysis(text, TokenTable(decoded), 0, len(decoded.tokens))

    def analyze_many(
        self,
        texts: Iterable[str],
        *,
        units: Units = "small",
        confidence: bool = False,
        pretokenized: bool = False,
    ) -> Iterator[Analysis]:
        """Yield what `analyze` returns for each text, working on a batch at a time."""
        if isinstance(texts, str):
            raise TypeError("analyze_many takes an iterable of texts; use analyze for one")
        for batch in batches(texts, _BATCH_CHARACTERS):
            decoded = self.decode(self.prepare("\n".join(batch), pretokenized), units, confidence)
            starts = text_starts(batch)
            bounds = decoded.first_tokens(starts).tolist()
            yield from map(
                Analysis, batch, itertools.repeat(TokenTable(decoded, starts)), bounds, bounds[1:]
            )

    def lattice(
        self, text: str, *, pretokenized: bool = False, constraints: Constraints | None = None
    ) -> Lattice:
        """Return the plausible words and tags over `text`."""
        check_length(text)
        return Lattice(text, self.propose(self.prepare(text, pretokenized, constraints)))

    def rank(self, lattice: Lattice, n: int = 5, *, confidence: bool = False) -> list[Path]:
        """Return a lattice's `n` best paths, or all of them if it has fewer."""
        return ranked(self._scored(lattice), n, confidence)

    def marginals(self, lattice: Lattice) -> dict[Edge, float]:
        """Return the probability of each edge that lies on a complete path."""
        return self._scored(lattice).marginals()

    def score(self, candidate: Iterable[tuple[str, str] | Token], text: str | None = None) -> Path:
        """Score your own analysis, given as (word, tag) pairs, of `text` or of its joined words."""
        pairs = [(item.text, item.tag) if isinstance(item, Token) else item for item in candidate]
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 and pair[0] for pair in pairs):
            raise LmsegError("a candidate is a sequence of (word, tag) pairs")
        text = Sentence([word for word, _ in pairs], []).text() if text is None else text
        edges, end = [], 0
        for word, tag in pairs:
            start = text.find(word, end)
            if start < 0:
                raise LmsegError(f"the word {word!r} is not in the text after character {end}")
            end = start + len(word)
            edges.append((start, end, tag))
        return self.rank(Lattice.from_edges(text, edges), 1)[0]

    def prepare(
        self, text: str, pretokenized: bool = False, constraints: Constraints | None = None
    ) -> Prepared:
        """The first stage of `analyze`: normalise, and fix what the caller and dictionary know."""
        prepared = prepare(text, self.zawgyi)
        if constraints is not None:
            prepared = constrain(prepared, constraints, self.tags)
        if pretokenized:
            keep_cuts(prepared.units)
        if self._table is not None:
            pin_entries(self._table, self.model.lexicon, prepared.units)
        return prepared

    def decode(
        self, prepared: Prepared, units: Units = "small", confidence: bool = False
    ) -> Decoded:
        """The second stage of `analyze`, which leaves tokens as an array."""
        if confidence:
            self._check_ranks("give confidences")
        decoded = Decoded(
            prepared,
            self._decoder.decode(prepared, confidence),
            self.tags,
            None,
            confidence,
        )
        return decoded if units == "small" else self.in_units(decoded, units)

    def in_units(self, small: Decoded, units: Units) -> Decoded:
        if units == "large":
            if not self.model.has("joiner"):
                raise ModelError(
                    "this model has no large units, because its corpus marks no compounds"
                )
            return small._replace(
                tokens=compounds.join(self.model.joiner, small.prepared.units, small.tokens),
                parts=small.tokens,
            )
        if units == "syllable":
            return small._replace(
                tokens=_syllable_tokens(small.tokens), tags=syllable_tags(self.tags)
            )
        if units != "small":
            raise LmsegError(f"units must be one of {', '.join(get_args(Units))}, not {units!r}")
        return small

    def propose(self, prepared: Prepared) -> ScoredLattice:
        self._check_ranks("rank")
        return ScoredLattice.propose(self._decoder, prepared)

    def _scored(self, lattice: Lattice) -> ScoredLattice:
        self._check_ranks("rank")
        if lattice.scored is not None and lattice.scored.decoder is self._decoder:
            return lattice.scored
        return ScoredLattice.given(self._decoder, prepare(lattice.text, self.zawgyi), lattice.edges)

    def _check_ranks(self, action: str) -> None:
        if not self._decoder.system.ranks:
            raise ModelError(f"the {self.system} system scores no lattice, so it cannot {action}")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the model's path rather than the model."""
        model: Any = self.model.source or self.model
        if self.model.source and self.model.source[0] == os.path.abspath(bundled_path()):
            model = (None, self.model.source[1])
        return _restore, (model, self.system, self.zawgyi, self.user_words)

    def __repr__(self) -> str:
        return (
            f"<Analyzer {self.system}, {len(self.tags)} tags, {len(self.user_words):,} user words>"
        )


def text_starts(texts: Sequence[str]) -> Array:
    """Where each text starts once all are joined by line feeds, and where another would."""
    return np.fromiter(
        itertools.accumulate((len(text) + 1 for text in texts), initial=0), np.int32, len(texts) + 1
    )


def syllable_tags(tags: Sequence[str]) -> list[str]:
    return [f"{place}-{tag}" for tag in tags for place in PLACE_LETTERS]


def _syllable_tokens(words: Array) -> Array:
    lengths = words["stop"] - words["first"]
    tokens = np.empty(lengths.sum(), TOKEN)
    tokens["first"] = np.arange(len(tokens)) + words["first"][:1].sum()
    tokens["stop"], tokens["tag"] = tokens["first"] + 1, labels_of_words(lengths, words["tag"])
    tokens["confidence"] = np.repeat(words["confidence"], lengths)
    return tokens


@functools.lru_cache(maxsize=4)
def _read_unchanged(path: str, stamp: tuple[int, ...]) -> Model:
    return Model.read(path)


def read_model(path: PathLike | None) -> Model:
    """Read a model once for as long as its file stays the same."""
    name = os.path.abspath(bundled_path() if path is None else path)
    if not os.path.isfile(name):
        return Model.read(path)  # for its error
    status = os.stat(name)
    return _read_unchanged(
        name, (status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size)
    )


def _restore(
    source: Model | tuple[str | None, int], system: str, zawgyi: ZawgyiMode, entries: list[Entry]
) -> Analyzer:
    model = source if isinstance(source, Model) else read_model(source[0])
    if isinstance(source, tuple) and model.source and model.source[1] != source[1]:
        raise ModelError(f"{model.source[0]}: the model has changed since the analyzer was pickled")
    return Analyzer(model, system, zawgyi)._with_entries(entries)


def load(
    path: PathLike | None = None,
    system: str | None = None,
    user_dict: Words | None = None,
    *,
    zawgyi: ZawgyiMode = "auto",
) -> Analyzer:
    """Return an analyzer for a model file, by default the bundled one."""
    analyzer = Analyzer(read_model(path), system, zawgyi)
    return analyzer if user_dict is None else analyzer.with_words(user_dict)


_bundled = functools.cache(load)


def segment(text: str) -> list[str]:
    """Return the words of `text`, as typed, by the bundled model."""
    return _bundled().analyze(text).words


def tag(text: str) -> list[tuple[str, str]]:
    """Return the words of `text`, as typed, each with its tag, by the bundled model."""
    analysis = _bundled().analyze(text)
    return list(zip(analysis.words, analysis.tags, strict=True))
