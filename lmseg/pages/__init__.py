"""HTML that needs no script, font or style from anywhere else. All text goes through `escape`."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """<style>
.lmseg { font: 15px/1.5 system-ui, "Noto Sans Myanmar", Padauk, "Myanmar Text", sans-serif;
  color: #1d2733; background: #fff; padding: 4px }
.lmseg :lang(my) { line-height: 2 }
.lmseg h2 { font-size: 1.1em; margin: 1.6em 0 .4em }
.lmseg .note { color: #5b6875 }
.lmseg .warning { background: #fff3d6; border-left: 4px solid #d99100; padding: 6px 12px }
.lmseg table { border-collapse: collapse; margin: .6em 0 }
.lmseg th, .lmseg td { padding: 3px 12px; border-bottom: 1px solid #e1e6eb; text-align: right;
  font-variant-numeric: tabular-nums }
.lmseg .words { text-align: left }
.lmseg .word { display: inline-block; position: relative; margin: 2px; padding: 0 8px;
  text-align: center; white-space: nowrap; border: 1px solid #b9c4cf; border-radius: 6px;
  background: #f4f6f8 }
.lmseg .word small { display: block; color: #5b6875; line-height: 1.4 }
.lmseg .best { border-color: #0b6e4f; background: #0b6e4f; color: #fff }
.lmseg .best small { color: #cdeee0 }
.lmseg .rival { border-color: #d99100; background: #fff3d6 }
.lmseg mark { background: #fff3d6; border-radius: 4px }
.lmseg .scroll { overflow-x: auto; padding-bottom: 84px; margin-bottom: -84px }
.lmseg .lattice { display: inline-grid; grid-auto-flow: dense; row-gap: 4px }
.lmseg .lattice .word:hover { outline: 2px solid #1d2733; z-index: 1 }
.lmseg .tip { display: none; position: absolute; top: 100%; left: 0; padding: 4px 8px;
  border-radius: 6px; background: #1d2733; color: #fff; font-size: 13px; text-align: left }
.lmseg .late .tip { left: auto; right: 0 }
.lmseg .word:hover .tip { display: block }
.lmseg svg { max-width: 100%; height: auto; font-size: 13px }
</style>"""


def fragment(body: str) -> str:
    return f'{_STYLE}<div class="lmseg">{body}</div>'


def page(title: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title></head>"
        f'<body style="margin: 24px">{fragment(body)}</body></html>\n'
    )


def burmese(text: str) -> str:
    return f'<span lang="my">{escape(text)}</span>'


def word_box(
    word: str, tag: str, chance: float | None, kinds: str = "", style: str = "", tip: str = ""
) -> str:
    caption = escape(tag) if chance is None else f"{escape(tag)} {chance:.1%}"
    content = f"{burmese(word)}<small>{caption}</small>{tip}"
    return f'<span class="word {kinds}" style="{style}">{content}</span>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """The cells of `rows` are HTML. The first columns hold text, and the others numbers."""

    def row(cells: Iterable[str], name: str = "td") -> str:
        kinds = ["words"] * text_columns + [""] * len(header)
        pairs = zip(kinds, cells, strict=False)
        return "".join(
            ["<tr>", *(f'<{name} class="{kind}">{cell}</{name}>' for kind, cell in pairs), "</tr>"]
        )

    return f"<table>{row(map(escape, header), 'th')}{''.join(map(row, rows))}</table>"
