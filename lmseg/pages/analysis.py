"""An analysis as a row of words with their tags."""

from collections.abc import Iterable
from html import escape

from lmseg.analysis import Token
from lmseg.pages import burmese, fragment


def analysis_html(tokens: Iterable[Token]) -> str:
    def word(token: Token) -> str:
        sure = "" if token.confidence is None else f" {token.confidence:.0%}"
        return f'<span class="word">{burmese(token.norm)}<small>{escape(token.tag)}{sure}</small></span>'

    return fragment("".join(map(word, tokens)))
