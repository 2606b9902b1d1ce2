"""Find the words of a new domain, safe to use as a user dictionary."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from lmseg.analyzer import Analyzer
from lmseg.text import syllables

_CONTEXT = 4  # words on either side of an example
_AGREEMENT = 0.8


class NewWord(NamedTuple):
    word: str
    tag: str
    occurrences: int
    example: str


def find_new_words(
    analyzer: Analyzer,
    lines: Callable[[], Iterable[str]],
    least_count: int,
    least_confidence: float,
) -> list[NewWord]:
    """Return unknown Burmese words, commonest first. `lines` is read twice.

    An entry takes every match, so a word is kept only if the model already finds it, with its
    tag, in most of the places where it would match.
    """
    known = {word.text for word in analyzer.model.words()} | {
        entry.word for entry in analyzer.user_words
    }
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    confidences: defaultdict[str, float] = defaultdict(float)
    examples: dict[str, str] = {}
    for analysis in analyzer.analyze_many(lines(), confidence=True):
        for at, word in enumerate(analysis.norms):
            if word not in known and "က" <= word[0] <= "ဪ":
                token = analysis[at]
                tags[word][token.tag] += 1
                confidences[word] += token.confidence or 0
                if word not in examples:
                    around = analysis[max(at - _CONTEXT, 0) : at + _CONTEXT + 1]
                    examples[word] = " ".join(neighbour.norm for neighbour in around)
    candidates = [
        NewWord(word, *counts.most_common(1)[0], examples[word])
        for word, counts in tags.items()
        if counts.total() >= least_count
        and confidences[word] >= least_confidence * counts.total()
        and len(syllables(word)) > 1
    ]
    matches: Counter[str] = Counter()
    wanted = {candidate.word: candidate.tag for candidate in candidates}
    for analysis in analyzer.with_words(wanted).analyze_many(lines() if wanted else ()):
        matches.update(filter(wanted.__contains__, analysis.norms))
    kept = [
        found
        for found in candidates
        if found.occurrences >= max(least_count, _AGREEMENT * matches[found.word])
    ]
    return sorted(kept, key=lambda found: (-found.occurrences, found.word))
