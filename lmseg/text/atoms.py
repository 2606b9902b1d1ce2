"""Stretches of text that are one token whatever the model thinks: numbers, words, links, emoji.

Each function takes the start of such a stretch and returns its end.
"""

from lmseg.compiled import Array, inline
from lmseg.text import characters as ch
from lmseg.text.characters import code_at, codes_of, has_class, one_of, skip_class

_DOT, _COLON, _SLASH, _AT, _OPEN, _CLOSE = codes_of(".:/@()")
_IN_NUMBER = codes_of(".,:/\u1038")
_IN_WORD = codes_of(".-'’_&")
_IN_MAILBOX = codes_of(".-_+%'")
_NOT_IN_LINK = codes_of('"<>\\^`{|}')
_NOT_ENDING_LINK = codes_of(".,:;!?'([]*")
_LONGEST_MAILBOX = 64


@inline
def number_end(codes: Array, start: int, digits: int) -> int:
    """Digits of one class, with the separators of amounts, dates and clock times between them."""
    end = skip_class(codes, start, digits)
    while one_of(code_at(codes, end), _IN_NUMBER) and has_class(codes, end + 1, digits):
        end = skip_class(codes, end + 1, digits)
    return end


@inline
def word_end(codes: Array, start: int) -> int:
    """Letters and digits, with the joints of `COVID-19`, `O'Hare` and `example.com`."""
    end = skip_class(codes, start, ch.ALPHANUMERIC | ch.COMBINING)
    while one_of(code_at(codes, end), _IN_WORD) and has_class(codes, end + 1, ch.ALPHANUMERIC):
        end = skip_class(codes, end + 1, ch.ALPHANUMERIC | ch.COMBINING)
    return end


@inline
def email_end(codes: Array, start: int) -> int:
    """Return `start` if there is no address."""
    at = start
    while at - start < _LONGEST_MAILBOX and (
        has_class(codes, at, ch.ALPHANUMERIC) or one_of(code_at(codes, at), _IN_MAILBOX)
    ):
        at += 1
    if code_at(codes, at) == _AT and has_class(codes, at + 1, ch.ALPHANUMERIC):
        return word_end(codes, at + 1)
    return start


@inline
def _opens_link(codes: Array, start: int, end: int) -> bool:
    """Whether the word is a scheme before `://`, or a host name before its port or path."""
    after, second = code_at(codes, end), code_at(codes, end + 1)
    if after == _COLON and second == _SLASH and code_at(codes, end + 2) == _SLASH:
        return True
    last_label = end
    while last_label > start and has_class(codes, last_label - 1, ch.LETTER):
        last_label -= 1
    is_host = start < last_label <= end - 2 and codes[last_label - 1] == _DOT
    has_port = after == _COLON and has_class(codes, end + 1, ch.OTHER_DIGIT)
    has_query = after == ord("?") and has_class(codes, end + 1, ch.LETTER)
    return is_host and (after == _SLASH or has_port or has_query)


@inline
def link_end(codes: Array, start: int, end: int) -> int:
    """Extend the word at start:end over the link that it opens, if it opens one."""
    if not _opens_link(codes, start, end):
        return end
    at, depth = end, 0
    while True:
        code = code_at(codes, at)
        depth += (code == _OPEN) - (code == _CLOSE)
        printable = ord(" ") < code <= ord("~") or has_class(codes, at, ch.LETTER)
        if not printable or one_of(code, _NOT_IN_LINK) or depth < 0:
            return end
        at += 1
        if not one_of(code, _NOT_ENDING_LINK):
            end = at


@inline
def emoji_end(codes: Array, start: int) -> int:
    """A flag, or pictographs with their modifiers and the joiners between them."""
    if has_class(codes, start, ch.FLAG):
        return start + 1 + has_class(codes, start + 1, ch.FLAG)
    end = skip_class(codes, start + 1, ch.EMOJI_TAIL)
    while code_at(codes, end) == ch.JOINER and has_class(codes, end + 1, ch.EMOJI):
        end = skip_class(codes, end + 2, ch.EMOJI_TAIL)
    return end


@inline
def is_keycap(codes: Array, start: int) -> bool:
    return code_at(codes, start + 1 + (code_at(codes, start + 1) == ch.EMOJI_STYLE)) == ch.KEYCAP


@inline
def sign_end(codes: Array, start: int) -> int:
    """One sign, or an ellipsis typed as dots."""
    end = start + 1
    while codes[start] == _DOT and code_at(codes, end) == _DOT:
        end += 1
    return end
