"""A lattice as a grid: a column for each stretch between boundaries, and a box for each edge."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmseg.pages import burmese, fragment, page, table, word_box
from lmseg.text import normalize
from lmseg.text.prepared import prepare

Edge = tuple[int, int, str]
Path = Any  # with `tokens`, `score` and `scores`
Probabilities = Mapping[Any, float]  # by edge

_LEAST_SHOWN = 1e-3
_KEY = f"""<p class="note">Green is the winning path, and amber its rivals below. Other edges are
grey, or left out if under {_LEAST_SHOWN:.1%} likely. Hover over a word for its scores.</p>"""


def _edges_of(path: Path) -> list[Edge]:
    return [(token.start, token.end, token.tag) for token in path.tokens]


def _tip(edge: Edge, probability: float | None, rank: int | None, paths: Sequence[Path]) -> str:
    lines = [f"characters {edge[0]} to {edge[1]}"]
    if probability is not None:
        lines.append(f"probability {probability:.4f}")
    if rank is not None:
        lines.append(f"on path {rank + 1}, score {paths[rank].score:.2f}")
    return f'<span class="tip">{"<br>".join(lines)}</span>'


def _grid(text: str, edges: Sequence[Edge], paths: Sequence[Path], chances: Probabilities) -> str:
    ranks = {edge: at for at, path in reversed(list(enumerate(paths))) for edge in _edges_of(path)}
    shown = [edge for edge in edges if edge in ranks or chances.get(edge, 1) >= _LEAST_SHOWN]
    shown.sort(key=lambda edge: -2 if ranks.get(edge) == 0 else -chances.get(edge, 0))
    places = sorted({place for edge in shown for place in edge[:2]})
    columns = {place: column for column, place in enumerate(places, 1)}
    is_zawgyi, boxes = prepare(text).zawgyi_lines > 0, []
    for edge in shown:
        (start, end, tag), rank = edge, ranks.get(edge)
        word = normalize(text[start:end], zawgyi="yes") if is_zawgyi else text[start:end]
        kinds = {0: "best", None: ""}.get(rank, "rival") + " late" * (2 * start > len(text))
        style = f"grid-column: {columns[start]} / {columns[end]}"
        tip = _tip(edge, chances.get(edge), rank, paths)
        boxes.append(word_box(word, tag, chances.get(edge), kinds, style, tip))
    return f'<div class="scroll"><div class="lattice">{"".join(boxes)}</div></div>'


def _paths_table(paths: Sequence[Path]) -> str:
    best, rows = set(_edges_of(paths[0])), []
    for rank, path in enumerate(paths, 1):
        words = [
            ("{}" if edge in best else "<mark>{}</mark>").format(
                burmese(f"{token.norm}/{token.tag}")
            )
            for token, edge in zip(path.tokens, _edges_of(path), strict=True)
        ]
        scores = (f"{score:.2f}" for score in (path.score, *path.scores.values()))
        rows.append([str(rank), " ".join(words), *scores])
    return table(["", "analysis", "score", *paths[0].scores], rows, text_columns=2)


def lattice_html(
    text: str, edges: Sequence[Edge], paths: Sequence[Path], chances: Probabilities
) -> str:
    return fragment(_grid(text, edges, paths, chances))


def lattice_page(
    text: str, edges: Sequence[Edge], paths: Sequence[Path], chances: Probabilities
) -> str:
    body = f"<h1>{burmese(normalize(text))}</h1>{_KEY}{_grid(text, edges, paths, chances)}"
    return page("lmseg explain", f"{body}<h2>Best paths</h2>{_paths_table(paths)}")
