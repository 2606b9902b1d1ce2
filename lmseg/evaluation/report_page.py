"""A report as one page: for each corpus a chart, the table, and the commonest errors."""

from collections.abc import Iterator
from html import escape

from lmseg.evaluation.report import corpus_heading, report_rows
from lmseg.evaluation.scores import Scores
from lmseg.pages import burmese, page, table

_COLOURS = {"word": "#0b6e4f", "word_tag": "#d99100"}
_LEFT, _PLOT, _ROW, _TOP = 110, 560, 30, 30
_KEY = """<p class="note">In percent, from unsegmented text.
Lines are 95% bootstrap intervals over sentences.</p>"""


def _shapes(systems: Scores, bottom: int) -> Iterator[str]:
    """F1 as dots, with their intervals as lines."""
    layers = [layer for layer in _COLOURS if all(layer in each for each in systems.values())]
    lowest = min(each[layers[-1]]["f1_interval"][0] for each in systems.values())
    step = 2 if lowest > 84 else 5 if lowest > 55 else 10
    low = min(int(lowest // step) * step, 100 - step)

    def x(percent: float) -> str:
        return f"{_LEFT + _PLOT * (percent - low) / (100 - low):.1f}"

    for tick in range(low, 101, step):
        yield f'<path d="M{x(tick)} {_TOP}V{bottom}" stroke="#e1e6eb"/>'
        yield f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>'
    for row, name in enumerate(systems):
        yield f'<text x="0" y="{_TOP + _ROW * row + 19}">{escape(name)}</text>'
    for at, layer in enumerate(layers):
        colour, label = _COLOURS[layer], layer.replace("_", "+")
        yield f'<text x="{_LEFT + 110 * at}" y="16" fill="{colour}">● {label} F1</text>'
        for row, scores in enumerate(systems.values()):
            y, f1 = _TOP + _ROW * row + 10 * (at + 1), scores[layer]["f1"]
            start, end = map(x, scores[layer]["f1_interval"])
            yield f'<path d="M{start} {y}H{end}" stroke="{colour}" stroke-width="2"/>'
            yield f'<circle cx="{x(f1)}" cy="{y}" r="4" fill="{colour}"/>'


def _chart(systems: Scores) -> str:
    width, bottom = _LEFT + _PLOT + 20, _TOP + _ROW * len(systems)
    size = f'width="{width}" viewBox="0 0 {width} {bottom + 24}"'
    shapes = "".join(_shapes(systems, bottom))
    return f'<svg role="img" aria-label="F1 by system" {size}>{shapes}</svg>'


def _section(name: str, corpus: Scores, strongest: str) -> Iterator[str]:
    header, *rows = report_rows(corpus)
    yield f"<h2>{escape(corpus_heading(name, corpus))}</h2>{_chart(corpus['systems'])}"
    yield table(header, ([escape(cell) for cell in row] for row in rows))
    if corpus["errors"]:
        errors = (
            [burmese(error["gold"]), burmese(error["predicted"]), str(error["count"])]
            for error in corpus["errors"]
        )
        yield f'<p class="note">The commonest errors of {escape(strongest)}</p>'
        yield table(["gold", "predicted", "times"], errors, text_columns=2)


def report_page(report: Scores) -> str:
    parts = ["<h1>Segmentation and tagging</h1>", _KEY]
    parts += [f'<p class="warning">{escape(warning)}</p>' for warning in report["warnings"]]
    for name, corpus in report["corpora"].items():
        parts += _section(name, corpus, report["systems"][-1])
    return page("lmseg report", "".join(parts))
