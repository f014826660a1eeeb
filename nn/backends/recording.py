"""The ops that a model applies to one sample are recorded by running it on tracers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, count, repeat
from threading import RLock, get_ident
from typing import Any, ClassVar

from autograd_core import (
    ArrayOp,
    FloatOnlyError,
    Op,
    StandIn,
    Value,
    array_ops,
    ops,
    shapes,
    to_float,
    topological_order,
)

from ..datum import Datum
from ..support.logits import shares, softmax_entry
from ..support.updates import assign
from .nodes import NO_BIAS, Leaf, Node, Product, carry, detach

_one_at_a_time = RLock()  # a recording borrows the model's own parameters


class CompileError(RuntimeError):
    """The work cannot be compiled. The message says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(f'cannot compile: {reason}. Use engine="eager" or "auto".')


def _is_being_recorded(tracer: Value) -> bool:
    """Say whether this thread records it. To any other, it may be a Value again at any moment."""
    return getattr(getattr(tracer, "recording", None), "thread", None) == get_ident()


def _trap(what: str, usual: Any) -> Any:
    """Return a method that refuses. To any other thread, a borrowed parameter acts as `usual`."""

    def refuse(tracer: Tracer, *arguments: object) -> Any:
        if not _is_being_recorded(tracer):
            return usual(tracer, *arguments)
        tracer.recording.refusal = CompileError(
            f"the model or the loss {what}, so one recording would not hold for every sample"
        )
        raise tracer.recording.refusal

    return refuse


def _trapped_field(name: str, reading: str) -> Any:
    slot = vars(Value)[name]
    return property(_trap(reading, slot.__get__), _trap(f"sets .{name}", slot.__set__))


_BRANCHES = "branches on a value, or compares one"
_INDEXES = "uses a value as an index (nn.one_hot does compile)"


class Tracer(StandIn):
    """A Tracer stands in for a Value during a recording, and refuses to tell its number."""

    __slots__ = ()
    recording: ClassVar[Recording]
    # A borrowed parameter has none of these.
    _node: Any
    operation: Any = property(lambda self: vars(self).get("_made_by"))
    operands: Any = property(lambda self: vars(self).get("_made_from", ()))
    numbers = operands

    data: Any = _trapped_field("data", "reads .data")
    grad: Any = _trapped_field("grad", "reads .grad")
    left: Any = _trapped_field("left", "walks the graph, or uses a Value computed before the call")
    __lt__, __le__ = _trap(_BRANCHES, Value.__lt__), _trap(_BRANCHES, Value.__le__)
    __gt__, __ge__ = _trap(_BRANCHES, Value.__gt__), _trap(_BRANCHES, Value.__ge__)
    __bool__ = _trap(_BRANCHES, Value.__bool__)
    __eq__ = _trap("compares a Value with == or !=", Value.__eq__)
    __int__ = __index__ = _trap(_INDEXES, Value.__int__)
    __hash__ = _trap("hashes a Value", Value.__hash__)

    is_standing_in = property(_is_being_recorded)

    def take_over(self, op: Op, operands: Sequence[Any]) -> Any:
        return self.recording.record(op, operands)

    def take_over_array(self, op: ArrayOp, operands: Sequence[Any], settings: Any) -> Any:
        found = op is array_ops.linear and self.recording.record_layer(*operands)
        return found or super().take_over_array(op, operands, settings)

    def detach(self) -> Any:
        return detach(self)


class Recording:
    """This lists the nodes in order. A wide op is broken up, unless it is a matrix product."""

    def __init__(self, parameters: Sequence[Value], wanted: Sequence[bool]) -> None:
        """`wanted` says of each parameter whether its gradient is needed."""
        self._parameters, self._wanted = parameters, set(compress(count(), wanted))
        self._positions = dict(zip(map(id, parameters), count()))
        self.refusal: CompileError | None = None
        self.thread = get_ident()
        self._kind = type("Tracer", (Tracer,), {"__slots__": (), "recording": self})
        # A module that keeps a tracer of this kind does not take it for a parameter.
        self._result_kind: Any = type("Tracer", (self._kind, Datum), {"__slots__": ()})
        self.nodes: list[Node] = []
        self._products: dict[Any, Product] = {}  # all the neurons on one x make one product
        self.asked_for: list[Any] = []  # by the model and the loss, and not by an op's own rules
        self.varying: set[Any] = set()  # the values that depend on a wanted parameter
        self._known: dict[Any, Any] = {}  # so that nothing is recorded twice

    @contextmanager
    def borrowing_parameters(self) -> Iterator[None]:
        """Turn the parameters into tracers inside the block."""
        with _one_at_a_time:
            if set(map(type, self._parameters)) - {Value}:
                raise CompileError("a parameter is of a subclass of Value")
            try:
                assign(self._parameters, repeat(self._kind), "__class__")
                yield
            except FloatOnlyError as error:
                raise CompileError(str(error)) from error
            finally:
                assign(self._parameters, repeat(Value), "__class__")
        if self.refusal:  # the user's code caught the error
            raise self.refusal

    def tracer_of(self, node: Any, op: Op | None = None, operands: Sequence[Any] = ()) -> Any:
        """Return a new tracer for a node. A loss may ask it which op and operands made it."""
        tracer = Value(0.0)
        tracer.__class__ = self._result_kind
        vars(tracer).update(_node=node, _made_by=op, _made_from=operands)
        return tracer

    def node_of(self, operand: Any) -> Any:
        """Return the node behind a tracer. Anything else is a constant, and becomes a float."""
        if isinstance(operand, self._result_kind):
            return operand._node
        if (position := self._positions.get(id(operand))) is not None:
            if (key := ("parameter", position)) not in self._known:
                self._known[key] = self._neuron((), (), operand)  # a bias with no inputs
            return self._known[key]
        if isinstance(operand, Value):
            topological_order(operand)  # refuses if it was computed from a parameter earlier
            operand = operand.data
        return to_float(operand)

    def nodes_of(self, operands: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(map(self.node_of, operands))

    def record(self, op: Op, operands: Sequence[Any]) -> Any:
        """Record one op, and return the tracer for its result."""
        earlier = len(self.asked_for)
        operands = [o if isinstance(o, self._kind) else self.node_of(o) for o in operands]
        node = self._broken_up(op, operands) if op.is_wide else self._add(op, *operands)
        self.asked_for[earlier:] = [node]
        return self.tracer_of(node, op, operands)

    def _add(self, op: Op, *given: Any) -> Any:
        operands = self.nodes_of(given)
        if op is ops.add and 0 in operands:
            return operands[operands[0] == 0]
        if op is ops.power and operands[1] == 2:  # a product is far quicker than pow
            op, operands = ops.mul, (operands[0], operands[0])
        if (op, operands) not in self._known:
            self._known[op, operands] = node = Node(op, operands)
            self.nodes.append(node)
            if not self.varying.isdisjoint(compress(operands, node.flows)):
                self.varying.add(node)
        return self._known[op, operands]

    def _broken_up(self, op: Op, operands: Sequence[Any]) -> Any:
        """Record a wide op as its own arithmetic, and return the last node of that."""
        if op is ops.affine:
            half = len(operands) // 2
            left, right, bias = operands[:half], operands[half:-1], operands[-1]
            for w, x in (left, right), (right, left):
                if weights := self._positions_of(w):
                    return self._neuron(weights, self.nodes_of(x), bias)
        if op in (ops.affine, ops.total):
            return self.node_of(op.forward(operands))
        if op is softmax_entry:  # the entries of a softmax all share their arithmetic
            index, *logits = operands
            if (key := (op, self.nodes_of(logits))) not in self._known:
                self._known[key] = self.nodes_of(shares(logits))
            return self._known[key][int(index)]
        # Any other op's slopes are those that it states, and not those of its arithmetic.
        nodes = self.nodes_of(operands)
        out = self.tracer_of(self._add(detach, op.forward(operands)))
        if self.varying.isdisjoint(nodes):
            return out._node
        assert op.all_partials
        edges = zip(nodes, operands, op.all_partials(out, operands), strict=True)
        carried = [carry(operand, slope) for node, operand, slope in edges if node in self.varying]
        return self.node_of(sum(carried, out))

    def record_layer(self, W: Any, x: Any, b: Any) -> list[Any]:
        """Record W x + b and return its tracers, or return none unless W is all parameters."""
        if not all(rows := list(map(self._positions_of, W.rows()))):
            return []
        biases = shapes.broadcast(b, (len(rows),))
        entries = list(map(self._neuron, rows, repeat(self.nodes_of(x.entries)), biases))
        self.asked_for += entries
        return [self.tracer_of(entry, ops.affine) for entry in entries]

    def _positions_of(self, weights: Sequence[Any]) -> tuple[int, ...]:
        """Return the position of each, or none at all unless they are all parameters."""
        try:
            return tuple(map(self._positions.__getitem__, map(id, weights)))
        except KeyError:
            return ()

    def _neuron(self, weights: tuple[int, ...], x: tuple[Any, ...], bias: Any) -> Any:
        """Add a row to the product on x. A bias that is no parameter is added afterwards."""
        if (product := self._products.get(x)) is None:
            product = self._products[x] = Product(x)
            self.nodes.append(product)
        product.rows.append(row := (*weights, self._positions.get(id(bias), NO_BIAS)))
        product.outputs.append(entry := Leaf())
        if not (self._wanted.isdisjoint(row) and self.varying.isdisjoint(x)):
            self.varying.add(entry)
        return self._add(ops.add, self.tracer_of(entry), bias) if row[-1] == NO_BIAS else entry
