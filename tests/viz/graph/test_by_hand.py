"""Habits of rounding share their work, which must change none of their results."""

from hypothesis import given
from hypothesis import strategies as st

from autograd_core import Value
from viz.graph.by_hand import HABITS, Working, rounded_derivatives
from viz.graph.record import Record

NUMBERS = st.sampled_from([0.5, -1, 0.25, 1.5, 0.125, 0.3337, -0.77, 2.345])
OPS = [lambda a, b: a * b, lambda a, b: a + b, lambda a, b: (a - b).tanh(), lambda a, b: a * a + b]


def worked_alone(record, habit):
    working = Working(record, habit)
    for node in record.nodes:
        working.values[node] = working.value(node)
    working.locals = {flow.edge: working.local(flow) for flow in record.flows}
    for node in reversed(record.nodes):
        working.derivatives[node] = working.derivative(node)
    return working.derivatives


@given(
    st.lists(NUMBERS, min_size=1, max_size=3),
    st.lists(st.tuples(st.sampled_from(OPS), st.integers(0, 9)), min_size=1, max_size=5),
)
def test_together_they_find_what_each_finds_alone(numbers, program):
    nodes = list(map(Value, numbers))
    for op, other in program:
        nodes.append(op(nodes[-1], nodes[other % len(nodes)]))
    record = Record(nodes[-1])
    alone = [worked_alone(record, habit) for habit in HABITS]
    assert rounded_derivatives(record, HABITS) == {
        node: {derivatives[node] for derivatives in alone} for node in record.nodes
    }
