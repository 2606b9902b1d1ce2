"""A pre-tokenizer for Hugging Face `tokenizers`."""

from typing import Any

from tokenizers.pre_tokenizers import PreTokenizer

from lmseg.analyzer import Analyzer, load
from lmseg.errors import LmsegError


class _Splitter:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer

    def _split(self, _: int, text: Any) -> list[Any]:
        return [text[start:end] for start, end in self._analyzer.analyze(str(text)).spans]

    def pre_tokenize(self, pretokenized: Any) -> None:
        pretokenized.split(self._split)


def pre_tokenizer(analyzer: Analyzer | None = None) -> Any:
    """Split at word boundaries, with offsets into the text as typed."""
    if not hasattr(PreTokenizer, "custom"):
        raise LmsegError('tokenizers 1 takes no custom pre-tokenizer: install "tokenizers<1"')
    return PreTokenizer.custom(_Splitter(analyzer or load()))
