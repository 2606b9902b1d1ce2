"""What is counted from the words of a corpus: the lexicon, the syllables and the spelling model."""

from typing import NamedTuple

import numpy as np

from lmseg.compiled import Array
from lmseg.corpus.encoded import Encoded
from lmseg.lattice.lexicon import Lexicon, word_table
from lmseg.model import Word
from lmseg.scorers.labels import PLACES
from lmseg.scorers.ngram import SPECIAL_TOKENS, UNKNOWN
from lmseg.scorers.spelling import Spelling
from lmseg.scorers.vocabulary import FIRST_SYLLABLE, numbering
from lmseg.text import slices
from lmseg.text import units as kinds

RARE = 5  # words seen this often at most stand in for the unknown ones
_LENGTHS = 12
_KIND_SHARE = 0.2  # of a kind's words that a tag needs, to be offered for its new ones
# Where a corpus has no unit of a kind, the nearest kind that it does have decides.
_STAND_INS = {
    kinds.NUMBER: (kinds.OTHER_NUMBER,),
    kinds.OTHER_NUMBER: (kinds.NUMBER,),
    kinds.WORD: (kinds.LINK,),
    kinds.LINK: (kinds.WORD,),
    kinds.PUNCTUATION: (kinds.SYMBOL,),
    kinds.SYMBOL: (kinds.PUNCTUATION,),
    kinds.EMOJI: (kinds.SYMBOL, kinds.PUNCTUATION),
}


class Types(NamedTuple):
    """The distinct pairs of word and tag, commonest first."""

    examples: Array  # the first word of the corpus that is each type
    counts: Array
    of_words: Array  # the type of each word of the corpus


def word_types(corpus: Encoded) -> Types:
    keys = corpus.keys + corpus.tags.astype(np.uint64)
    _, examples, of_words, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((examples, -counts))
    return Types(examples[order], counts[order], np.argsort(order)[of_words])


def build_lexicon(
    corpus: Encoded, extra: Encoded, tags: list[str]
) -> tuple[Lexicon, list[Word], int]:
    """Return the lexicon, its words and the number of tokens. `extra` words count as seen once.

    A word seen once shares its tag's class token, so that the language models learn where new
    words go.
    """
    types = word_types(corpus)
    others = word_types(extra).examples
    seen = corpus.keys[types.examples] + corpus.tags[types.examples].astype(np.uint64)
    others = others[~np.isin(extra.keys[others] + extra.tags[others].astype(np.uint64), seen)]
    keys = np.concatenate([corpus.keys[types.examples], extra.keys[others]])
    word_tags = np.concatenate([corpus.tags[types.examples], extra.tags[others]])
    counts = np.concatenate([types.counts, np.zeros(len(others), np.int64)])

    repeated = int((counts > 1).sum())
    has_class = np.bincount(word_tags[counts == 1], minlength=len(tags)) > 0
    class_tokens = np.where(
        has_class, len(SPECIAL_TOKENS) + repeated + np.cumsum(has_class) - 1, UNKNOWN
    )
    tokens = np.where(
        counts > 1, len(SPECIAL_TOKENS) + np.arange(len(counts)), class_tokens[word_tags]
    )
    table = word_table(keys, np.append(corpus.endings, extra.endings), tag=word_tags, token=tokens)
    longest = int(np.append(corpus.lengths, extra.lengths).max())
    lexicon = Lexicon(table, class_tokens.astype(np.int32), longest)
    spellings = corpus.spellings(types.examples) + extra.spellings(others)
    words = [
        Word(text, tags[tag], count)
        for text, tag, count in zip(spellings, word_tags.tolist(), counts.tolist(), strict=True)
    ]
    return lexicon, words, len(SPECIAL_TOKENS) + repeated + int(has_class.sum())


class Syllabary(NamedTuple):
    table: Array
    spellings: list[str]  # from FIRST_SYLLABLE on
    kinds: Array


def build_syllabary(corpus: Encoded, raw_norm: str, raw_units: Array) -> Syllabary:
    """Number the gold syllables, the other gold units seen twice, and raw syllables seen thrice."""
    keys, spellings, unit_kinds = np.empty(0, np.uint64), [], []
    for norm, units, least in (
        (corpus.norm, corpus.units, (1, 2)),
        (raw_norm, raw_units, (3, np.inf)),
    ):
        distinct, first, counts = np.unique(units["key"], return_index=True, return_counts=True)
        enough = counts >= np.where(units["kind"][first] == kinds.SYLLABLE, *least)
        chosen = units[first[enough & ~np.isin(distinct, keys)]]
        keys = np.concatenate([keys, chosen["key"]])
        spellings += slices(norm, chosen["norm_start"], chosen["norm_end"])
        unit_kinds.append(chosen["kind"])
    return Syllabary(numbering(keys, FIRST_SYLLABLE), spellings, np.concatenate(unit_kinds))


def _witten_bell(counts: Array, lower: Array) -> Array:
    """Smooth distributions over the first axis, by how many distinct outcomes each has had."""
    distinct = (counts > 0).sum(axis=0) * 2 + 1
    return (counts + distinct * lower) / (counts.sum(axis=0) + distinct)


def estimate_spelling(
    corpus: Encoded, syllables: Array, syllable_count: int, tag_count: int
) -> Spelling:
    """`syllables` has the number of each unit of the corpus."""
    types = word_types(corpus)
    rare = np.zeros(len(corpus.tags), np.bool_)
    rare[types.examples[types.counts <= RARE]] = True
    in_rare = np.repeat(rare, corpus.lengths)

    counts = np.zeros((syllable_count, tag_count, PLACES))
    np.add.at(counts.reshape(syllable_count, -1), (syllables[in_rare], corpus.labels[in_rare]), 1)
    anywhere = counts.sum(axis=(1, 2), keepdims=True) + 0.5
    by_tag = _witten_bell(counts.sum(axis=2, keepdims=True), anywhere / anywhere.sum())

    lengths = np.zeros((_LENGTHS + 1, tag_count))
    np.add.at(lengths, (np.minimum(corpus.lengths[rare], _LENGTHS), corpus.tags[rare]), 1)
    any_length = lengths.sum(axis=1, keepdims=True) + 0.1

    once_seen = np.bincount(corpus.tags[types.examples[types.counts == 1]], minlength=tag_count)
    return Spelling(
        syllables=np.log(_witten_bell(counts, by_tag))
        .reshape(syllable_count, -1)
        .astype(np.float16),
        lengths=np.log(_witten_bell(lengths, any_length / any_length.sum())).T.astype(np.float32),
        once_seen=-np.log(once_seen + 1).astype(np.float32),
        kind_tags=_kind_tags(corpus, types, tag_count),
    )


def _kind_tags(corpus: Encoded, types: Types, tag_count: int) -> Array:
    single = types.examples[corpus.lengths[types.examples] == 1]
    counts = np.zeros((kinds.KIND_COUNT, tag_count))
    np.add.at(counts, (corpus.units["kind"][corpus.bounds[single]], corpus.tags[single]), 1)
    allowed = np.ones(counts.shape, np.bool_)
    for kind, stand_ins in _STAND_INS.items():
        seen = next(
            (counts[other] for other in (kind, *stand_ins) if counts[other].any()), counts[kind]
        )
        allowed[kind] = seen >= min(_KIND_SHARE * seen.sum(), seen.max())
    return allowed
