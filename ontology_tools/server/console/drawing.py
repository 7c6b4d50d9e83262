"""Boxes that fit their labels, laid out in the form that `picture.js` draws."""

import unicodedata
from typing import Any

from ontology_tools.server.console.layout import NODE_HEIGHT, Pair, lay_out, lay_out_downwards

Json = dict[str, Any]
_LABEL_CELLS, _CELL_WIDTH, _PADDING = 28, 7.3, 26


def drawing(nodes: list[Json], arrows: list[Json], room: int | None = None) -> Json:
    """A node has a `label`, of one line or two. An arrow's `start` and `end` are places in `nodes`.

    If the picture is wider than `room`, it runs from top to bottom instead.
    """
    widths = [_width(node["label"]) for node in nodes]
    pairs: list[Pair] = [(arrow["start"], arrow["end"]) for arrow in arrows]
    layout = lay_out(widths, pairs)
    runs_down = room is not None and layout.width > room
    if runs_down:
        widths = [max(widths)] * len(nodes)
        layout = lay_out_downwards(widths[0], len(nodes), pairs)
    return {
        "width": layout.width,
        "height": layout.height,
        "runs_down": runs_down,
        "nodes": [
            node | {"x": x, "y": y, "width": width, "height": NODE_HEIGHT}
            for node, (x, y), width in zip(nodes, layout.corners, widths, strict=True)
        ],
        "arrows": [arrow | {"points": points} for arrow, points in zip(arrows, layout.routes, strict=True)],
    }


def shortened(name: str) -> str:
    """Cut in the middle, since generated names tend to differ at their ends."""
    half, name = _LABEL_CELLS // 2, name.replace("\n", " ")
    return name if len(name) <= _LABEL_CELLS else f"{name[:half]}…{name[1 - half :]}"


def _width(label: str) -> int:
    return round(max(map(_cells, label.split("\n"))) * _CELL_WIDTH) + _PADDING


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)
