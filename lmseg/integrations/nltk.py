"""lmseg behind NLTK's tokenizer and tagger interfaces."""

from collections.abc import Iterable, Iterator, Sequence

from nltk.tag.api import TaggerI
from nltk.tokenize.api import TokenizerI

from lmseg.analyzer import Analyzer, load
from lmseg.corpus.sentence import NO_TAG, visible


class Tokenizer(TokenizerI):
    def __init__(self, analyzer: Analyzer | None = None) -> None:
        self.analyzer = analyzer or load()

    def tokenize(self, s: str) -> list[str]:
        return self.analyzer.analyze(s).words

    def span_tokenize(self, s: str) -> Iterator[tuple[int, int]]:
        return iter(self.analyzer.analyze(s).spans)

    def tokenize_sents(self, strings: Iterable[str]) -> list[list[str]]:
        return [analysis.words for analysis in self.analyzer.analyze_many(strings)]


class Tagger(TaggerI):
    def __init__(self, analyzer: Analyzer | None = None) -> None:
        self.analyzer = analyzer or load()

    def tag(self, tokens: Sequence[str]) -> list[tuple[str, str]]:
        """A token with nothing visible in it gets the tag `_`."""
        tags = self.analyzer.analyze(" ".join(tokens), pretokenized=True).tags
        if len(tags) != len(tokens) or not "".join(tokens).isprintable() or " " in "".join(tokens):
            words = list(map(visible, tokens))
            found = iter(self.analyzer.analyze(" ".join(words), pretokenized=True).tags)
            tags = [next(found) if word else NO_TAG for word in words]
        return list(zip(tokens, tags, strict=True))
