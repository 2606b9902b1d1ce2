"""An analysis as a row of words with their tags."""

from collections.abc import Iterable

from lmseg.pages import fragment, word_box
from lmseg.token_table import Token


def analysis_html(tokens: Iterable[Token]) -> str:
    return fragment("".join(word_box(token.norm, token.tag, token.confidence) for token in tokens))
