"""The analyzer: a model, one of its systems and a user's words, applied to text."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lmseg.analysis import Analysis
from lmseg.compiled import Array
from lmseg.constraints import Constraints, constrain, keep_cuts
from lmseg.decoder import Decoder
from lmseg.dictionary import WordLike, compile_entries, entries_from, in_unicode
from lmseg.dictionary_file import Entry, read_entries
from lmseg.errors import ModelError
from lmseg.files import PathLike
from lmseg.lattice.matching import pin_entries
from lmseg.lattice.tag_sets import model_masks
from lmseg.layers import Units, in_units
from lmseg.model import Model, bundled_path, read_once
from lmseg.ranking import Candidate, Lattice, Path, candidate_lattice, ranked
from lmseg.scored_lattice import Edge, ScoredLattice, check_length
from lmseg.text.prepared import Prepared, ZawgyiMode, batches, prepare, text_starts
from lmseg.token_table import Decoded, TokenTable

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
            items = words.items() if isinstance(words, Mapping) else words
            entries = entries_from(items, self.tags)
        added = in_unicode(entries)
        replaced = {entry.word for entry in added} if self.user_words else set()
        kept = [entry for entry in self.user_words if entry.word not in replaced]
        return self._with_entries(kept + added)

    def _with_entries(self, entries: list[Entry]) -> "Analyzer":
        analyzer = object.__new__(Analyzer)
        vars(analyzer).update(vars(self), user_words=entries)
        if entries:
            masks = model_masks(self.model.spelling.kind_tags)
            analyzer._table, masks = compile_entries(entries, self.tags, masks)
            analyzer._decoder = Decoder(self.model, self.system, masks=masks)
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
            table, bounds = TokenTable(decoded, starts), decoded.first_tokens(starts).tolist()
            yield from map(Analysis, batch, itertools.repeat(table), bounds, bounds[1:])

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

    def score(self, candidate: Candidate, text: str | None = None) -> Path:
        """Score your own analysis, given as (word, tag) pairs, of `text` or of its joined words."""
        return self.rank(candidate_lattice(candidate, text), 1)[0]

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
        tokens = self._decoder.decode(prepared, confidence)
        return in_units(self.model, Decoded(prepared, tokens, self.tags, None, confidence), units)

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
        return f"<Analyzer {self.system}, {len(self.user_words):,} user words>"


def _restore(source: Any, system: str, zawgyi: ZawgyiMode, entries: list[Entry]) -> Analyzer:
    model = source
    if not isinstance(source, Model):
        path, checksum = source
        model = read_once(path)
        if model.source and model.source[1] != checksum:
            raise ModelError(f"{model.source[0]}: the model has changed since it was pickled")
    return Analyzer(model, system, zawgyi)._with_entries(entries)


def load(
    path: PathLike | None = None,
    system: str | None = None,
    user_dict: Words | None = None,
    *,
    zawgyi: ZawgyiMode = "auto",
) -> Analyzer:
    """Return an analyzer for a model file, by default the bundled one."""
    analyzer = Analyzer(read_once(path), system, zawgyi)
    return analyzer if user_dict is None else analyzer.with_words(user_dict)


_bundled = functools.cache(load)


def segment(text: str) -> list[str]:
    """Return the words of `text`, as typed, by the bundled model."""
    return _bundled().analyze(text).words


def tag(text: str) -> list[tuple[str, str]]:
    """Return the words of `text`, as typed, each with its tag, by the bundled model."""
    analysis = _bundled().analyze(text)
    return list(zip(analysis.words, analysis.tags, strict=True))
