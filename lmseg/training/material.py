"""The data that a model is trained from, and the counted parts that every system needs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lmseg.corpus.encoded import Encoded, encode
from lmseg.corpus.sentence import NO_TAG, Sentence
from lmseg.errors import LmsegError
from lmseg.limits import MAX_TAGS
from lmseg.model import Model
from lmseg.scorers.vocabulary import FIRST_SYLLABLE, context_of
from lmseg.text.characters import to_text
from lmseg.text.prepared import prepare_lines
from lmseg.training import words
from lmseg.training.kneser_ney import Level, count_ngrams, kneser_ney
from lmseg.training.tuning import starting_weights

_LONGEST_MEAN_WORD = 3  # syllables. Words average 1.6, and the phrases between spaces over 4


@dataclass
class Material:
    model: Model
    gold: Encoded
    dev: Encoded | None
    raw: Sequence[str]
    syllabary: words.Syllabary
    levels: list[Level]


def tag_set(sentences: Sequence[Sentence]) -> list[str]:
    """Tags that differ in letter case alone are one, spelled in the commonest way."""
    counts = Counter(tag for sentence in sentences for tag in sentence.tags)
    counts.update(tag for sentence in sentences for _, _, tag in sentence.compounds if tag)
    tags = {tag.casefold(): tag for tag, _ in reversed(counts.most_common())}.values()
    if NO_TAG in tags and len(tags) > 1:
        untagged = next(sentence for sentence in sentences if NO_TAG in sentence.tags)
        raise LmsegError(
            f"{untagged.place}: words without tags cannot be trained on together with tagged ones"
        )
    if len(tags) > MAX_TAGS:
        raise LmsegError(
            f"{sentences[0].path}: {len(tags):,} tags are over the limit of {MAX_TAGS:,}"
        )
    return sorted(tags)


def add_lexicon(model: Model, corpus: Encoded, extra: Encoded) -> int:
    """Return the number of language-model tokens, to which `extra` words add none."""
    lexicon, rows, token_count = words.build_lexicon(corpus, extra, model.tags)
    model.add("lexicon", lexicon)
    model.set_words(rows)
    return token_count


def count_material(
    gold: Sequence[Sentence],
    dev: Sequence[Sentence],
    raw: Sequence[str],
    extra: Iterable[Sentence],
    tags: list[str],
    order: int,
) -> Material:
    """Start a model with its lexicon, spelling model and Kneser-Ney n-grams."""
    corpus, model = encode(gold, tags), Model(tags)
    if not len(corpus.tags):
        raise LmsegError(f"{gold[0].path}: the corpus is empty")
    if tags == [NO_TAG] and np.mean(corpus.lengths) > _LONGEST_MEAN_WORD:
        raise LmsegError(f"{gold[0].path}: this is not cut into words; give plain text with --raw")
    raw_norm, raw_units = prepare_lines(raw)
    syllabary = words.build_syllabary(corpus, to_text(raw_norm), raw_units)
    token_count = add_lexicon(model, corpus, encode(list(extra), tags))
    syllables = context_of(syllabary.table, corpus.units).syllables
    model.arrays["syllables.table"] = syllabary.table
    model.add(
        "spelling",
        words.estimate_spelling(
            corpus, syllables, FIRST_SYLLABLE + len(syllabary.spellings), len(tags)
        ),
    )
    levels = count_ngrams(corpus.language_model_tokens(model.lexicon), token_count, order)
    model.add("kn", kneser_ney(levels))
    return Material(model, corpus, encode(dev, tags) if dev else None, raw, syllabary, levels)


def counted_model(gold: Sequence[Sentence], tags: list[str]) -> Model:
    """A `kn` trigram with untuned weights."""
    model = count_material(gold, [], [], [], tags, order=3).model
    model.systems["kn"] = starting_weights("kn")
    return model
