"""Places a small directed graph in columns from left to right, with arrows that pass between the boxes."""

from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

NODE_HEIGHT = 32
_LANE_HEIGHT, _ROW_GAP, _COLUMN_GAP, _PART_GAP, _MARGIN = 2, 16, 48, 36, 12
_LEAST_WIDTH = 900
_SWEEPS = 8
_DEPTH = 72
"""What a box takes up along the flow before a layout is turned. The greater, the shorter the arrows come out."""

Point = tuple[int, int]
Pair = tuple[int, int]


class Layout(NamedTuple):
    width: int
    height: int
    corners: list[Point]
    """The top left of each box."""
    routes: list[list[Point]]
    """For each arrow, from its start to its end."""


def lay_out(widths: list[int], arrows: list[Pair]) -> Layout:
    """Boxes are known by their place in `widths`. Separate parts go one under another, and lone boxes in rows last."""
    corners: dict[int, Point] = {}
    routes: dict[int, list[Point]] = {}
    top = right = _MARGIN
    for part in _parts(arrows):
        chains = _Columns(widths, [arrows[number] for number in part], top)
        corners |= chains.corners()
        routes |= zip(part, chains.routes(), strict=True)
        top, right = chains.bottom + _PART_GAP, max(right, chains.right)
    bottom, x, limit = top - _PART_GAP, _MARGIN, max(right, _LEAST_WIDTH)
    for box in (box for box in range(len(widths)) if box not in corners):
        if x + widths[box] > limit:
            x, top = _MARGIN, top + NODE_HEIGHT + _ROW_GAP
        corners[box] = x, top
        bottom, right = top + NODE_HEIGHT, max(right, x + widths[box])
        x += widths[box] + _ROW_GAP
    in_order = [corners[box] for box in range(len(widths))], [routes[number] for number in range(len(arrows))]
    return Layout(right + _MARGIN, max(bottom, 0) + _MARGIN, *in_order)


def lay_out_downwards(width: int, boxes: int, arrows: list[Pair]) -> Layout:
    """For a chain too long to fit from left to right: the same layout on its side, with boxes of one width."""
    along, across = NODE_HEIGHT / _DEPTH, (width + _ROW_GAP) / (NODE_HEIGHT + _ROW_GAP)
    flat = lay_out([_DEPTH] * boxes, arrows)

    def turned(x: float, y: float) -> Point:
        return round(_MARGIN + width / 2 + (y - _MARGIN - NODE_HEIGHT / 2) * across), round(x * along)

    middles = [turned(x, y + NODE_HEIGHT / 2) for x, y in flat.corners]
    corners = [(x - width // 2, y) for x, y in middles]
    routes = [[turned(x, y) for x, y in route] for route in flat.routes]
    right = max([x + width for x, _ in corners] + [x for route in routes for x, _ in route])
    return Layout(right + _MARGIN, round(flat.width * along), corners, routes)


def _reach(starts: list[int], onward: dict[int, list[int]]) -> list[int]:
    """Breadth first."""
    found = list(starts)
    for box in found:
        found += [each for each in dict.fromkeys(onward.get(box, ())) if each not in found]
    return found


def _onward(arrows: list[Pair]) -> dict[int, list[int]]:
    onward = defaultdict(list)
    for start, end in arrows:
        onward[start].append(end)
    return onward


def _parts(arrows: list[Pair]) -> list[list[int]]:
    """The numbers of the arrows in each connected part, the largest part first."""
    both_ways = _onward([*arrows, *((end, start) for start, end in arrows)])
    parts, seen = [], set[int]()
    for box in both_ways:
        if box not in seen:
            boxes = set(_reach([box], both_ways))
            seen |= boxes
            parts.append([number for number, (start, _) in enumerate(arrows) if start in boxes])
    return sorted(parts, key=len, reverse=True)


def _without_cycles(arrows: list[Pair]) -> list[Pair]:
    """With each arrow that would close a cycle turned around. Those furthest from a source are turned first."""
    onward = _onward(arrows)
    sources = sorted(onward.keys() - {end for _, end in arrows}) or [min(onward)]
    distance = {box: place for place, box in enumerate(_reach(sources, onward))}
    kept: dict[int, list[int]] = defaultdict(list)
    turned = {}
    for start, end in sorted(arrows, key=lambda arrow: distance.get(arrow[0], len(distance))):
        first, second = turned[start, end] = (end, start) if start in _reach([end], kept) else (start, end)
        kept[first].append(second)
    return [turned[arrow] for arrow in arrows]


def _column_of(arrows: list[Pair]) -> dict[int, int]:
    onward, backward = _onward(arrows), _onward([(end, start) for start, end in arrows])
    order = list(TopologicalSorter(backward).static_order())
    column: dict[int, int] = {}
    for box in order:
        column[box] = max((column[each] + 1 for each in backward[box]), default=0)
    for box in reversed(order):  # right up to what it leads to, where that shortens more arrows than it stretches
        if len(onward[box]) > len(backward[box]):
            column[box] = min(column[each] for each in onward[box]) - 1
    return column


class _Columns:
    """One connected part. An arrow gets a lane, which is a box of no size, in each column that it crosses."""

    def __init__(self, widths: list[int], arrows: list[Pair], top: int) -> None:
        self._widths, self._arrows = widths, arrows
        forward = _without_cycles(arrows)
        self._column = column = _column_of(forward)
        self._chains = []
        for start, end in forward:
            lanes = {-len(column) - n: each for n, each in enumerate(range(column[start] + 1, column[end]))}
            column |= lanes
            self._chains.append([start, *lanes, end])
        steps = [step for chain in self._chains for step in pairwise(chain)]
        columns = [[box for box in column if column[box] == each] for each in range(max(column.values()) + 1)]

        self._middle = self._spread(columns, _onward([(end, start) for start, end in steps]), _onward(steps))
        shift = top - min(middle - _height(box) / 2 for box, middle in self._middle.items())
        self._middle = {box: middle + shift for box, middle in self._middle.items()}
        self.bottom = round(max(middle + _height(box) / 2 for box, middle in self._middle.items()))
        self._spans, left = [], _MARGIN
        for boxes in columns:
            self.right = left + max((widths[box] for box in boxes if box >= 0), default=0)
            self._spans.append((left, self.right))
            left = self.right + _COLUMN_GAP

    @staticmethod
    def _spread(
        columns: list[list[int]], before: dict[int, list[int]], after: dict[int, list[int]]
    ) -> dict[int, float]:
        """Sweeps to and fro, and moves each box to the mean height of its neighbours, which also untangles arrows."""
        middle: dict[int, float] = {}
        for boxes in columns:
            middle |= _stacked(dict.fromkeys(boxes, 0.0))
        for sweep in range(_SWEEPS + 1):
            side = after if sweep % 2 else before
            for boxes in columns[:: -1 if sweep % 2 else 1]:
                near = {box: before[box] + after[box] if sweep == _SWEEPS else side[box] or [box] for box in boxes}
                middle |= _stacked({box: fmean(middle[each] for each in near[box]) for box in boxes})
        return middle

    def corners(self) -> dict[int, Point]:
        boxes = (box for box in self._column if box >= 0)
        return {box: (self._sides(box)[0], round(self._middle[box] - NODE_HEIGHT / 2)) for box in boxes}

    def routes(self) -> list[list[Point]]:
        leaving, entering = self._ports(0, 1), self._ports(-1, -2)
        routes = []
        for number, (chain, (start, _)) in enumerate(zip(self._chains, self._arrows, strict=True)):
            first, *lanes, last = chain
            points = [(x, leaving[number]) for x in (self._sides(first)[1], self._spans[self._column[first]][1])]
            points += [(x, round(self._middle[lane])) for lane in lanes for x in self._spans[self._column[lane]]]
            points += [(x, entering[number]) for x in (self._spans[self._column[last]][0], self._sides(last)[0])]
            routes.append(list(dict.fromkeys(points if first == start else reversed(points))))
        return routes

    def _sides(self, box: int) -> Pair:
        left = (sum(self._spans[self._column[box]]) - self._widths[box]) // 2
        return left, left + self._widths[box]

    def _ports(self, end: int, next_to_it: int) -> dict[int, int]:
        """The height at which each arrow meets a box. They fan out, so that two between the same boxes both show."""
        at_box = _onward([(chain[end], number) for number, chain in enumerate(self._chains)])
        ports = {}
        for box, numbers in at_box.items():
            numbers.sort(key=lambda number: self._middle[self._chains[number][next_to_it]])
            step = min(8, NODE_HEIGHT / 2 / len(numbers))
            for place, number in enumerate(numbers):
                ports[number] = round(self._middle[box] + (place - (len(numbers) - 1) / 2) * step)
        return ports


def _height(box: int) -> int:
    return NODE_HEIGHT if box >= 0 else _LANE_HEIGHT


def _stacked(wanted: dict[int, float]) -> dict[int, float]:
    """The middles nearest to those wanted at which no boxes overlap: boxes that collide move together."""
    boxes = sorted(wanted, key=wanted.__getitem__)
    offsets = [0.0]
    for above, below in pairwise(boxes):
        gap = _ROW_GAP if min(above, below) >= 0 else _ROW_GAP / 2
        offsets.append(offsets[-1] + (_height(above) + _height(below)) / 2 + gap)
    groups: list[list[float]] = []
    for box, offset in zip(boxes, offsets, strict=True):
        groups.append([wanted[box] - offset])
        while len(groups) > 1 and fmean(groups[-2]) > fmean(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    bases = [base for group in groups for base in [fmean(group)] * len(group)]
    return {box: base + offset for box, base, offset in zip(boxes, bases, offsets, strict=True)}
