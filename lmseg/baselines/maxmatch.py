"""The Htwe paper's baseline: longest match, then NLTK's HMM over each word's lexicon tags."""

import numpy as np
from nltk.probability import DictionaryProbDist, ProbDistI
from nltk.tag.hmm import HiddenMarkovModelTagger

from lmseg.baselines import chosen, sentence_spans
from lmseg.compiled import Array, kernel
from lmseg.compiled.tables import find, occupied
from lmseg.corpus.encoded import Encoded
from lmseg.lattice.lexicon import Lexicon, find_slots, is_word, word_key
from lmseg.model import Hmm
from lmseg.scorers.labels import labels_of_words
from lmseg.scorers.vocabulary import Context
from lmseg.text.prepared import Prepared
from lmseg.text.units import ALWAYS, NEVER, boundary_at

_UNKNOWN = -1


def train_hmm(corpus: Encoded, lexicon: Lexicon) -> Hmm:
    tag_count = len(lexicon.class_tokens)
    transitions = np.zeros((tag_count + 1, tag_count), np.int32)
    np.add.at(
        transitions,
        (np.where(corpus.opens_sentence, tag_count, np.roll(corpus.tags, 1)), corpus.tags),
        1,
    )
    slots = find_slots(lexicon, corpus.keys, corpus.tags)[1]
    return Hmm(transitions, np.bincount(slots, minlength=len(lexicon.table)).astype(np.int32))


@kernel
def _longest_matches(lexicon: Lexicon, units: Array, ends: Array, slots: Array) -> int:
    """Where no word matches, one syllable is an unknown word."""
    start, count = 0, 0
    while start < len(units):
        ends[count], slots[count] = 0, _UNKNOWN
        for end in range(start + 1, len(units) + 1):
            if boundary_at(units, end) != NEVER:
                slot = find(lexicon.table, word_key(units, start, end))
                if is_word(lexicon, slot):
                    ends[count], slots[count] = end, slot
                elif not ends[count]:
                    ends[count] = end
                if boundary_at(units, end) == ALWAYS or end - start >= lexicon.longest:
                    break
        start, count = ends[count], count + 1
    return count


class _Emissions(ProbDistI):
    """P(word | one tag), where a word goes by its first slot. An unknown word suits every tag."""

    def __init__(self, counts: dict[int, int]) -> None:
        self._counts, self._total = counts, sum(counts.values()) or 1

    def prob(self, sample: int) -> float:
        return 1.0 if sample == _UNKNOWN else self._counts.get(sample, 1e-20) / self._total

    def max(self) -> int:
        return max(self._counts, key=self._counts.__getitem__)

    def samples(self) -> list[int]:
        return list(self._counts)


class MaxmatchLabeller:
    def __init__(self, hmm: Hmm, lexicon: Lexicon) -> None:
        self._lexicon, self._tags = lexicon, list(range(len(lexicon.class_tokens)))
        self._transitions = [
            DictionaryProbDist(dict(enumerate((row + 0.1).tolist())), normalize=True)
            for row in hmm.transitions
        ]
        opens_word = np.append(True, np.diff(lexicon.table["key"]) != 0)
        first_slots = np.maximum.accumulate(np.where(opens_word, np.arange(len(opens_word)), 0))
        self._emissions = [
            _Emissions(
                dict(
                    zip(
                        first_slots[slots].tolist(),
                        np.maximum(hmm.emissions[slots], 1).tolist(),
                        strict=True,
                    )
                )
            )
            for slots in (
                (lexicon.table["tag"] == tag) & occupied(lexicon.table) for tag in self._tags
            )
        ]

    def __call__(self, _: Prepared, units: Array, __: Context) -> Array:
        ends, slots = np.empty((2, len(units)), np.int64)
        count = _longest_matches(self._lexicon, units, ends, slots)
        bounds, words = np.append(0, ends[:count]), slots[:count].tolist()
        # NLTK's tagger grows a cache as it meets words, so threads cannot share one.
        tagger = HiddenMarkovModelTagger(
            set(words), self._tags, self._transitions, self._emissions, self._transitions[-1]
        )
        tags = [
            tag
            for start, end in sentence_spans(units[bounds[:-1]])
            for tag in tagger.best_path(words[start:end])
        ]
        return chosen(labels_of_words(np.diff(bounds), np.array(tags)), len(self._tags))
