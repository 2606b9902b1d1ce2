"""The Htwe paper's test corpora A, B and C, with 0%, 15% and 30% of their words unknown.

Real text has far fewer. So B and C take the sentences richest in rare words, and every other
sentence that holds one of those words leaves the training set.
"""

import itertools
import random
from collections import Counter
from collections.abc import Iterable, Sequence

from lmseg.corpus.encoded import encode, fingerprints
from lmseg.corpus.sentence import Sentence
from lmseg.errors import LmsegError

RATES = {"C": 0.30, "B": 0.15}
_TOLERANCE = 0.01
_RARE = 8
_FEWEST_WORDS = 6
_ROUNDS = 12
_ADVICE = "give a larger corpus or a smaller --size"


class _Pool:
    """The distinct sentences of a corpus, with words as the keys of their normalised spelling."""

    def __init__(self, sentences: Sequence[Sentence], seed: int) -> None:
        corpus = encode(sentences, [])
        self.words: list[list[int]] = [[] for _ in sentences]
        for number, key in zip(corpus.sentences.tolist(), corpus.keys.tolist(), strict=True):
            self.words[number].append(key)
        self.fingerprints = fingerprints(sentences).tolist()
        self.distinct = list(
            {fingerprint: at for at, fingerprint in enumerate(self.fingerprints)}.values()
        )
        random.Random(seed).shuffle(self.distinct)

    def counts(self, sentences: Iterable[int]) -> Counter[int]:
        return Counter(itertools.chain.from_iterable(self.words[at] for at in sentences))

    def unknown_rate(self, sentences: Iterable[int], known: Counter[int]) -> float:
        counts = self.counts(sentences)
        return sum(count for word, count in counts.items() if not known[word]) / counts.total()


def _nearest(
    pool: _Pool, candidates: list[int], rare: set[int], rate: float, size: int
) -> list[int]:
    """Take sentences from just above and just below the rate, keeping their total on it."""
    excess = {
        at: sum(word in rare for word in pool.words[at]) - rate * len(pool.words[at])
        for at in candidates
    }
    by_distance = sorted(candidates, key=lambda at: -abs(excess[at]) / len(pool.words[at]))
    above, below = (
        [at for at in by_distance if (excess[at] >= 0) == side] for side in (True, False)
    )
    taken, balance = list[int](), 0.0
    while len(taken) < size:
        taken.append((below if (balance > 0 and below) or not above else above).pop())
        balance += excess[taken[-1]]
    return taken


def _hard_sets(
    pool: _Pool, available: list[int], size: int
) -> tuple[dict[str, list[int]], list[int]]:
    """Return B and C, and what is left for training."""
    rare = {word for word, count in pool.counts(available).items() if count <= _RARE}
    aims, rates = dict(RATES), {}
    for _ in range(_ROUNDS):
        sets, left = {}, available
        for name, aim in aims.items():
            sets[name] = _nearest(
                pool, [at for at in left if len(pool.words[at]) >= _FEWEST_WORDS], rare, aim, size
            )
            left = _without(left, sets[name])
        hidden = rare & pool.counts(itertools.chain(*sets.values())).keys()
        left = [at for at in left if hidden.isdisjoint(pool.words[at])]
        # Commoner words can vanish along with those sentences, so aim again by what came out.
        known = pool.counts(left)
        rates = {name: pool.unknown_rate(sets[name], known) for name in sets}
        if all(abs(rates[name] - rate) < _TOLERANCE / 2 for name, rate in RATES.items()):
            break
        aims = {name: aims[name] + (rate - rates[name]) / 2 for name, rate in RATES.items()}
    if any(abs(rates[name] - rate) > _TOLERANCE for name, rate in RATES.items()):
        raise LmsegError(
            f"this corpus cannot reach 15% and 30% unknown words in sets of {size} sentences:"
            f" the nearest are {rates['B']:.1%} and {rates['C']:.1%}; {_ADVICE}"
        )
    return sets, left


def _without(sentences: list[int], taken: Iterable[int]) -> list[int]:
    gone = set(taken)
    return [at for at in sentences if at not in gone]


def split_abc(
    sentences: Sequence[Sentence], seed: int = 0, size: int = 500
) -> dict[str, list[Sentence]]:
    """Return "train", "dev", "A", "B" and "C". No sentence is in two of them, or twice in one."""
    pool = _Pool(sentences, seed)
    dev, available = pool.distinct[: 2 * size], pool.distinct[2 * size :]
    too_small = LmsegError(f"this corpus is too small for sets of {size} sentences; {_ADVICE}")
    if sum(len(pool.words[at]) >= _FEWEST_WORDS for at in available) < 4 * size:
        raise too_small
    sets, training = _hard_sets(pool, available, size)
    known, easy = pool.counts(training), list[int]()
    for at in training:
        counts = Counter(pool.words[at])
        if (
            len(easy) < size
            and counts.total() >= _FEWEST_WORDS
            and all(known[word] > count for word, count in counts.items())
        ):
            known.subtract(counts)
            easy.append(at)
    if len(easy) < size:
        raise too_small
    chosen = {
        "train": _without(training, easy),
        "dev": dev,
        "A": easy,
        "B": sets["B"],
        "C": sets["C"],
    }
    return {name: [sentences[at] for at in sorted(numbers)] for name, numbers in chosen.items()}
