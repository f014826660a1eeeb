"""A function's curve or contours, with the path that descent has taken over it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

from .. import palette
from ..canvas.scene import SIZE, Point, Rect, Scene, Text, disc, polyline
from ..text.notation import clean, number

Height = Callable[..., float | None]  # None where the function has no value
_LEFT, _TOP, _WIDTH, _TALL, _CELLS = 72, 12, 236, 180, 22


class _Chart:
    def __init__(self, names: Sequence[str], spans: Sequence[Point]) -> None:
        self.scene, self.spans = Scene(_LEFT + _WIDTH + 8, _TOP + _TALL + 30), spans
        (left, right), (bottom, top) = ([number(n, 2).text for n in span] for span in spans)
        under, beside = _TOP + _TALL + 16, _LEFT - 7
        self.scene.add(
            Rect(_LEFT, _TOP, _WIDTH, _TALL, 0, "", palette.LINE, 1),
            Text(_LEFT, under, left, SIZE, palette.MUTED, 0),
            Text(_LEFT + _WIDTH, under, right, SIZE, palette.MUTED, 1),
            Text(beside, _TOP + _TALL - 9, bottom, SIZE, palette.MUTED, 1),
            Text(beside, _TOP + 6, top, SIZE, palette.MUTED, 1),
            Text(_LEFT + _WIDTH / 2, under, clean(names[0], 8)),
            Text(beside, _TOP + _TALL / 2, clean(names[1], 5), anchor=1),
        )

    def at(self, *point: float) -> Point:
        across, up = (
            min(1, max(0, (n - low) / (high - low or 1)))
            for n, (low, high) in zip(point, self.spans, strict=True)
        )
        return _LEFT + across * _WIDTH, _TOP + (1 - up) * _TALL

    def with_path(self, path: Sequence[Sequence[float]]) -> Scene:
        places = [self.at(*point) for point in path]
        self.scene.add(*(polyline(ends, palette.GRADIENT, 2) for ends in pairwise(places)))
        self.scene.add(*(disc(*place, 3, palette.GRADIENT, "") for place in places))
        self.scene.add(disc(*places[-1], 6.5, palette.ORANGE, palette.INK))
        return self.scene


def _steps(span: Point, count: int) -> list[float]:
    return [span[0] + (span[1] - span[0]) * i / count for i in range(count + 1)]


def curve(
    height: Height, names: Sequence[str], span: Point, path: Sequence[Sequence[float]], slope: float
) -> Scene:
    """Draw the curve, with its tangent at the last point of the path."""
    points = [(x, height(x)) for x in _steps(span, 120)]
    visited = [(x, y) for (x,) in path if (y := height(x)) is not None]
    heights = sorted(y for _, y in points if y is not None)
    # The few greatest heights, as beside a pole, would flatten all the rest.
    kept = [*heights[2:-2], *(y for _, y in visited)]
    margin = 0.08 * (max(kept) - min(kept)) or 1
    low, high = min(kept) - margin, max(kept) + margin
    chart = _Chart(names, [span, (low, high)])
    for (x0, y0), (x1, y1) in pairwise(points):
        if y0 is not None and y1 is not None and low <= min(y0, y1) and max(y0, y1) <= high:
            chart.scene.add(polyline([chart.at(x0, y0), chart.at(x1, y1)], palette.BLUE, 2.5))
    x, y = visited[-1]
    reach = min(0.15 * (span[1] - span[0]), 0.25 * (high - low) / (abs(slope) or 1e-300))
    ends = ((x + d, y + d * slope) for d in _steps((-reach, reach), 20))
    inside = [chart.at(p, q) for p, q in ends if span[0] <= p <= span[1] and low <= q <= high]
    chart.scene.add(*(polyline(pair, palette.LOCAL, 2) for pair in pairwise(inside)))
    return chart.with_path(visited)


def contours(
    height: Height, names: Sequence[str], spans: Sequence[Point], path: Sequence[Sequence[float]]
) -> Scene:
    """Each level has about as much ground below it as the last had, and lower lines are darker."""
    chart, (xs, ys) = _Chart(names, spans), (_steps(span, _CELLS) for span in spans)
    heights = {point: h for point in product(xs, ys) if (h := height(*point)) is not None}
    least = min(heights.values(), default=0.0)
    # Round a minimum the root of the height is nearly straight, so its lines come out smooth.
    heights = {point: (h - least) ** 0.5 for point, h in heights.items()}
    ranked = sorted(heights.values()) or [0.0]
    shares = (0.07, 0.15, 0.25, 0.36, 0.47, 0.58, 0.69, 0.8, 0.91)  # any lower would break up
    for rank, level in enumerate(ranked[int(share * len(ranked))] for share in shares):
        colour = (palette.VALUE, palette.BLUE, palette.SKY)[rank // 3]
        for (x0, x1), (y0, y1) in product(pairwise(xs), pairwise(ys)):
            corners = (x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)
            cuts = [chart.at(*cut) for cut in _crossings(corners, heights, level)]
            for i in range(0, len(cuts) - 1, 2):
                chart.scene.add(polyline(cuts[i : i + 2], colour, 1.8 - 0.1 * rank))
    return chart.with_path(path)


def _crossings(
    corners: Sequence[Point], heights: dict[Point, float], level: float
) -> Iterator[Point]:
    """Yield the points where a cell's sides meet the level, as in marching squares."""
    for start, end in pairwise(corners):
        if start not in heights or end not in heights:
            continue
        if (heights[start] > level) != (heights[end] > level):
            t = (level - heights[start]) / (heights[end] - heights[start])
            yield start[0] + t * (end[0] - start[0]), start[1] + t * (end[1] - start[1])
