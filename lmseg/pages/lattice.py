"""A lattice as a grid: a column for each stretch between boundaries, and a box for each edge."""

from collections.abc import Mapping, Sequence
from html import escape

from lmseg.pages import burmese, fragment, page, table
from lmseg.ranking import Path
from lmseg.scored_lattice import Edge
from lmseg.text import normalize
from lmseg.text.prepared import prepare

_LEAST_SHOWN = 1e-3


def _path_edges(path: Path) -> list[Edge]:
    return [Edge(token.start, token.end, token.tag) for token in path.tokens]


def _tip(edge: Edge, probability: float | None, rank: int | None, paths: Sequence[Path]) -> str:
    lines = [f"characters {edge.start} to {edge.end}"]
    if probability is not None:
        lines.append(f"probability {probability:.4f}")
    if rank is not None:
        lines.append(f"on path {rank + 1}, score {paths[rank].score:.2f}")
    return f'<span class="tip">{"<br>".join(lines)}</span>'


def _grid(
    text: str, edges: Sequence[Edge], paths: Sequence[Path], probabilities: Mapping[Edge, float]
) -> str:
    ranks = {
        edge: rank for rank, path in reversed(list(enumerate(paths))) for edge in _path_edges(path)
    }
    shown = [edge for edge in edges if edge in ranks or probabilities.get(edge, 1) >= _LEAST_SHOWN]
    shown.sort(key=lambda edge: -2 if ranks.get(edge) == 0 else -probabilities.get(edge, 0))
    columns = {
        place: at
        for at, place in enumerate(sorted({place for edge in shown for place in edge[:2]}), 1)
    }
    is_zawgyi = prepare(text).zawgyi_lines > 0
    boxes = []
    for edge in shown:
        kind = {0: " best", None: ""}.get(ranks.get(edge), " rival") + " late" * (
            2 * edge.start > len(text)
        )
        sure = f" {probabilities[edge]:.1%}" if edge in probabilities else ""
        word = text[edge.start : edge.end]
        boxes.append(
            f'<span class="word{kind}" style="grid-column: {columns[edge.start]} / {columns[edge.end]}">'
            f"{burmese(normalize(word, zawgyi='yes') if is_zawgyi else word)}<small>{escape(edge.tag)}{sure}</small>"
            f"{_tip(edge, probabilities.get(edge), ranks.get(edge), paths)}</span>"
        )
    return f'<div class="scroll"><div class="lattice">{"".join(boxes)}</div></div>'


def _paths_table(paths: Sequence[Path]) -> str:
    best = set(_path_edges(paths[0]))

    def words(path: Path) -> str:
        items = (
            (burmese(f"{token.norm}/{token.tag}"), edge in best)
            for token, edge in zip(path.tokens, _path_edges(path), strict=True)
        )
        return " ".join(item if shared else f"<mark>{item}</mark>" for item, shared in items)

    rows = (
        [str(rank), words(path), *(f"{score:.2f}" for score in (path.score, *path.scores.values()))]
        for rank, path in enumerate(paths, 1)
    )
    return table(["", "analysis", "score", *paths[0].scores], rows, text_columns=2)


def lattice_html(
    text: str,
    edges: Sequence[Edge],
    paths: Sequence[Path] = (),
    probabilities: Mapping[Edge, float] | None = None,
) -> str:
    return fragment(_grid(text, edges, paths, probabilities or {}))


def lattice_page(
    text: str, edges: Sequence[Edge], paths: Sequence[Path], probabilities: Mapping[Edge, float]
) -> str:
    return page(
        "lmseg explain",
        f"<h1>{burmese(normalize(text))}</h1>"
        '<p class="note">Green is the winning path, and amber its rivals below. Other edges are grey, '
        f"or left out if under {_LEAST_SHOWN:.1%} likely. Hover over a word for its scores.</p>"
        f"{_grid(text, edges, paths, probabilities)}<h2>Best paths</h2>{_paths_table(paths)}",
    )
