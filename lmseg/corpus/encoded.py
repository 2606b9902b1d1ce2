"""Gold sentences as arrays, normalised and cut into units by the code that does so for text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmseg.compiled import Array
from lmseg.corpus.sentence import Sentence
from lmseg.lattice.lexicon import Lexicon, ending_keys, find_slots
from lmseg.lattice.paths import TOKEN
from lmseg.scorers.labels import labels_of_words
from lmseg.scorers.ngram import SENTENCE_END
from lmseg.text import slices
from lmseg.text.characters import to_text
from lmseg.text.prepared import prepare_lines


@dataclass
class Encoded:
    """Words that hold no visible character are left out."""

    norm: str
    units: Array
    bounds: Array  # the first unit of each word, and then the number of units
    tags: Array  # by word
    numbers: Array  # by word: its place among all the words of the given sentences
    sentences: Array  # by word: which of those it is in

    @cached_property
    def endings(self) -> Array:
        return ending_keys(self.units, self.bounds)

    @cached_property
    def keys(self) -> Array:
        return self.endings[self.bounds[:-1]]

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    @cached_property
    def labels(self) -> Array:
        return labels_of_words(self.lengths, self.tags)

    @cached_property
    def opens_sentence(self) -> Array:
        return self.units["opens_sentence"][self.bounds[:-1]]

    def spellings(self, words: Array | slice = slice(None)) -> list[str]:
        starts, ends = (
            self.units["norm_start"][self.bounds[:-1][words]],
            self.units["norm_end"][self.bounds[1:][words] - 1],
        )
        return ["".join(word.split()) for word in slices(self.norm, starts, ends)]

    def tokens(self) -> Array:
        tokens = np.zeros(len(self.tags), TOKEN)
        tokens["first"], tokens["stop"], tokens["tag"] = (
            self.bounds[:-1],
            self.bounds[1:],
            self.tags,
        )
        return tokens

    def word_tokens(self, lexicon: Lexicon) -> Array:
        slots = find_slots(lexicon, self.keys, self.tags)[1]
        return np.where(slots < 0, lexicon.class_tokens[self.tags], lexicon.table["token"][slots])

    def language_model_tokens(self, lexicon: Lexicon) -> Array:
        """Return each word's token, with SENTENCE_END after each sentence."""
        ends = np.append(np.flatnonzero(self.opens_sentence)[1:], len(self.tags))
        return np.insert(self.word_tokens(lexicon), ends, SENTENCE_END)


def encode(sentences: Sequence[Sentence], tags: Sequence[str]) -> Encoded:
    """A tag that is not among `tags` gets the number -1."""
    norm, units = prepare_lines([" ".join(sentence.words) for sentence in sentences])
    widths = np.array(
        [len(word) + 1 for sentence in sentences for word in sentence.words], np.int64
    )
    owners = np.searchsorted(np.cumsum(widths), units["start"], side="right")
    opens_word = np.diff(owners, prepend=-1) > 0
    units["opens_sentence"] &= opens_word
    numbers = owners[opens_word]
    tag_numbers = {tag.casefold(): at for at, tag in enumerate(tags)} | {
        tag: at for at, tag in enumerate(tags)
    }
    all_tags = [
        tag_numbers.get(tag, tag_numbers.get(tag.casefold(), -1))
        for sentence in sentences
        for tag in sentence.tags
    ]
    bounds = np.append(np.flatnonzero(opens_word), len(units))
    holders = np.repeat(
        np.arange(len(sentences)), [len(sentence.words) for sentence in sentences] or 0
    )
    return Encoded(
        to_text(norm),
        units,
        bounds,
        np.array(all_tags, np.int32)[numbers],
        numbers,
        holders[numbers],
    )


def fingerprints(sentences: Sequence[Sentence]) -> Array:
    """Hash each sentence's normalised text, however it was cut into words."""
    norm = to_text(prepare_lines(" ".join(sentence.words) for sentence in sentences)[0])
    lines = norm.replace(" ", "").encode(errors="replace").split(b"\n")[:-1]
    digests = (hashlib.blake2b(line, digest_size=8).digest() for line in lines)
    return np.frombuffer(b"".join(digests), np.uint64)
