"""A pre-tokenizer for Hugging Face `tokenizers`."""

from typing import Any

from tokenizers.pre_tokenizers import PreTokenizer

from lmseg.analyzer import Analyzer, load


class _Splitter:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer

    def _split(self, _: int, text: Any) -> list[Any]:
        return [text[start:end] for start, end in self._analyzer.analyze(str(text)).spans]

    def pre_tokenize(self, pretokenized: Any) -> None:
        pretokenized.split(self._split)


def pre_tokenizer(analyzer: Analyzer | None = None) -> PreTokenizer:
    """Split at word boundaries, with offsets into the text as typed."""
    return PreTokenizer.custom(_Splitter(analyzer or load()))
