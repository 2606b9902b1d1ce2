"""A report as one page: for each corpus a chart, the table, and the commonest errors."""

from html import escape
from typing import Any

from lmseg.evaluation.report import corpus_heading, report_rows
from lmseg.pages import burmese, page, table

_COLOURS = {"word": "#0b6e4f", "word_tag": "#d99100"}
_LEFT, _PLOT, _ROW, _TOP = 110, 560, 30, 30


def _chart(systems: dict[str, Any]) -> str:
    """F1 as dots, with their intervals as lines."""
    points = [
        (row + (0.35 if layer == "word" else 0.65), colour, scores[layer])
        for row, scores in enumerate(systems.values())
        for layer, colour in _COLOURS.items()
        if layer in scores
    ]
    lowest = min(measures["f1_interval"][0] for _, _, measures in points)
    step = 2 if lowest > 84 else 5 if lowest > 55 else 10
    low, bottom = min(int(lowest // step) * step, 100 - step), _TOP + _ROW * len(systems)

    def x(percent: float) -> str:
        return f"{_LEFT + _PLOT * (percent - low) / (100 - low):.1f}"

    shapes = [
        f'<path d="M{x(tick)} {_TOP}V{bottom}" stroke="#e1e6eb"/><text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>'
        for tick in range(low, 101, step)
    ]
    shapes += [
        f'<text x="0" y="{_TOP + _ROW * row + 19}">{escape(name)}</text>'
        for row, name in enumerate(systems)
    ]
    shapes += [
        f'<text x="{_LEFT + 110 * at}" y="16" fill="{colour}">● {layer.replace("_", "+")} F1</text>'
        for at, (layer, colour) in enumerate(_COLOURS.items())
    ]
    for row, colour, measures in points:
        y, (start, end) = _TOP + _ROW * row, measures["f1_interval"]
        shapes.append(
            f'<path d="M{x(start)} {y}H{x(end)}" stroke="{colour}" stroke-width="2"/>'
            f'<circle cx="{x(measures["f1"])}" cy="{y}" r="4" fill="{colour}"><title>{measures["f1"]:.2f}</title></circle>'
        )
    width, height = _LEFT + _PLOT + 20, bottom + 24
    return f'<svg role="img" aria-label="F1 by system" width="{width}" viewBox="0 0 {width} {height}">{"".join(shapes)}</svg>'


def _section(name: str, corpus: dict[str, Any], strongest: str) -> str:
    header, *rows = report_rows(corpus)
    errors = [
        [burmese(error["gold"]), burmese(error["predicted"]), str(error["count"])]
        for error in corpus["errors"]
    ]
    return (
        f"<h2>{escape(corpus_heading(name, corpus))}</h2>{_chart(corpus['systems'])}"
        + table(header, ([escape(cell) for cell in row] for row in rows))
        + f'<p class="note">The commonest errors of {escape(strongest)}{"" if errors else ": none"}</p>'
        + (table(["gold", "predicted", "times"], errors, text_columns=2) if errors else "")
    )


def report_page(report: dict[str, Any]) -> str:
    warnings = "".join(
        f'<p class="warning">{escape(warning)}</p>' for warning in report["warnings"]
    )
    sections = "".join(
        _section(name, corpus, report["systems"][-1]) for name, corpus in report["corpora"].items()
    )
    note = '<p class="note">In percent, from unsegmented text. Lines are 95% bootstrap intervals over sentences.</p>'
    return page("lmseg report", f"<h1>Segmentation and tagging</h1>{note}{warnings}{sections}")
