from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from autograd_core import Value
from viz import draw
from viz.canvas.layout import Layout
from viz.canvas.routing import Routing, Shape


def overlap(a, b):
    return all(a[i] < b[i] + b[i + 2] - 0.5 and b[i] < a[i] + a[i + 2] - 0.5 for i in (0, 1))


@given(
    st.lists(st.lists(st.integers(0, 99), max_size=3), min_size=1, max_size=22),
    st.sampled_from(["LR", "RL", "TB", "BT"]),
)
def test_in_any_layout_nothing_overlaps_and_no_wire_crosses_a_box(inputs, direction):
    edges = [(pick % node, node, 0, None) for node, picks in enumerate(inputs, 1) for pick in picks]
    boxes = [Shape(60 + 17 * (node % 5), 70) for node in range(len(inputs) + 1)]
    routing = Routing(boxes, edges, [50] * len(edges), direction)
    routes, rects = routing.routes(0, 0), routing.rects()
    labels = [(x - 25, y - 8, 50, 16) for x, y in (route.label_at for route in routes)]
    assert not any(overlap(a, b) for a, b in combinations(rects + labels, 2))
    for x, y, width, height in rects + labels:
        assert min(x, y) >= 0 and x + width <= routing.size[0] and y + height <= routing.size[1]
    for route in routes:
        points = [route.start, *(segment[-1] for segment in route.segments)]
        for (x0, y0), (x1, y1) in pairwise(points):
            hull = min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)
            assert not any(overlap(hull, rect) for rect in rects)


def test_a_tree_is_laid_out_with_no_crossing():
    edges = [(node, 7 + (node * 3) % 4) for node in range(7)] + [
        (7, 12),
        (8, 11),
        (9, 12),
        (10, 11),
        (11, 13),
        (12, 13),
    ]
    spots = Layout([10] * 14, [1] * 14, [(*edge, 0, None) for edge in edges], 5).nodes
    lines = [(spots[a].column, spots[a].across, spots[b].across) for a, b in edges]
    assert all(
        (p[1] - q[1]) * (p[2] - q[2]) >= 0 for p, q in combinations(lines, 2) if p[0] == q[0]
    )


def test_a_long_sum_runs_level():
    x = Value(1)
    scene = draw(sum(x * Value(i) for i in range(3)) + sum([x] * 150)).scene
    assert scene.width * scene.height < 150 * 400 * 200
