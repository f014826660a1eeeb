"""Records the ops that a model applies to one sample, by running it on probes with no numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from threading import RLock, get_ident
from typing import Any, ClassVar

from autograd_core import (
    FloatOnlyError,
    NoNumberError,
    Op,
    StandIn,
    Value,
    ops,
    to_float,
    topological_order,
)

from ..datum import Datum
from ..optimizers import assign
from ..probability import shares, softmax_entry

_one_at_a_time = RLock()  # a recording borrows the model's own parameters


class CompileError(RuntimeError):
    """The work cannot be compiled. The message says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(f'cannot compile: {reason}. Use engine="eager" or "auto".')


class Node:
    """One recorded op. `flows` says which of its operands a gradient may pass back to."""

    __slots__ = ("flows", "op", "operands")

    def __init__(self, op: Op | None, operands: Sequence[Any], flows: Sequence[bool]) -> None:
        self.op, self.operands, self.flows = op, operands, flows


def _refusal(what: str) -> CompileError:
    return CompileError(
        f"the model or the loss {what}, so one recording would not hold for every sample"
    )


def _is_being_recorded(probe: Value) -> bool:
    """By this thread. To any other, the probe may turn back into a Value at any moment."""
    return getattr(getattr(probe, "recording", None), "thread", None) == get_ident()


def _trap(what: str, usual: Any) -> Any:
    """A method that refuses. To any other thread, a borrowed parameter acts as `usual`."""

    def refuse(probe: Probe, *arguments: object) -> Any:
        if not _is_being_recorded(probe):
            return usual(probe, *arguments)
        probe.recording.refusal = _refusal(what)
        raise probe.recording.refusal

    return refuse


def _trapped_field(name: str, reading: str) -> Any:
    slot = vars(Value)[name]
    return property(_trap(reading, slot.__get__), _trap(f"sets .{name}", slot.__set__))


_BRANCHES = "branches on a value, or compares one"
_INDEXES = "uses a value as an index (nn.one_hot does compile)"


class Probe(StandIn):
    """Stands in for a Value during a recording, and refuses to tell its number."""

    __slots__ = ()
    recording: ClassVar[Recording]

    grad: Any = _trapped_field("grad", "reads .grad")
    left: Any = _trapped_field("left", "walks the graph, or uses a Value computed before the call")
    __lt__, __le__ = _trap(_BRANCHES, Value.__lt__), _trap(_BRANCHES, Value.__le__)
    __gt__, __ge__ = _trap(_BRANCHES, Value.__gt__), _trap(_BRANCHES, Value.__ge__)
    __bool__ = _trap(_BRANCHES, Value.__bool__)
    __eq__ = _trap("compares a Value with == or !=", Value.__eq__)
    __int__ = __index__ = _trap(_INDEXES, Value.__int__)
    __hash__ = _trap("hashes a Value", Value.__hash__)

    def _read_data(self) -> Any:
        if not _is_being_recorded(self):
            return vars(Value)["data"].__get__(self)
        self.recording.peeks += 1
        raise NoNumberError(self)

    data: Any = property(_read_data, _trapped_field("data", "").fset)

    def take_over(self, op: Op, operands: Sequence[Any]) -> Any:
        self.recording.peeks -= 1  # it was only the engine that asked
        return self.recording.emit(op, operands)

    @property
    def operation(self) -> Op | None:  # type: ignore[override]
        op: Op | None = self.recording.node_of(self).op if _is_being_recorded(self) else None
        return op

    @property
    def operands(self) -> tuple[Any, ...]:
        return tuple(map(self.recording.probe_of, self.recording.node_of(self).operands))

    numbers = operands

    def detach(self) -> Any:
        return self.recording.emit(ops.identity, [self], flows=(False,))


class Recording:
    """The nodes in the order they were made, even unused ones: they can fail all the same."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.refusal: CompileError | None = None
        self.peeks = 0  # how often the user's code has asked for a number
        self.thread = get_ident()
        self._through_wide_ops = False
        self._kind = type("Probe", (Probe,), {"__slots__": (), "recording": self})
        self._source_kind = type("Probe", (self._kind, Datum), {"__slots__": ()})  # no parameter
        self._nodes: dict[int, Node] = {}
        self._probes: dict[Node, Value] = {}
        self._known: dict[tuple[Any, ...], Any] = {}

    def source(self) -> Any:
        """A probe for a number that differs from row to row."""
        probe = self._register(Node(None, (), ()), Value(0.0))
        probe.__class__ = self._source_kind
        return probe

    def _register(self, node: Node, probe: Value) -> Value:
        self._nodes[id(probe)], self._probes[node] = node, probe
        probe.__class__ = self._kind
        return probe

    def start_lowering(self) -> list[Node]:
        """Hand over the nodes so far. From now on, a wide op is recorded as its own arithmetic."""
        written, self.nodes, self._through_wide_ops = self.nodes, [], True
        self._known.clear()  # a new node must not use an old one that comes later in the order
        return written

    def node_of(self, operand: Any) -> Any:
        """The node behind a probe. Anything else is a constant, and comes back as a float."""
        if isinstance(operand, self._kind):
            return self._nodes[id(operand)]
        if isinstance(operand, Value):
            topological_order(operand)  # refuses if it was computed from a parameter earlier
            operand = operand.data
        return to_float(operand)

    def probe_of(self, operand: Node | float) -> Any:
        return self._probes[operand] if isinstance(operand, Node) else operand

    def emit(self, op: Op, operands: Sequence[Any], flows: Sequence[bool] = ()) -> Any:
        """Record one op. The same op on the same operands is recorded only once."""
        nodes: tuple[Any, ...] = tuple(map(self._nodes.get, map(id, operands)))
        if not all(nodes):
            nodes = tuple(map(self.node_of, operands))
        if op is ops.power and nodes[1] == 2:  # a product is far quicker than pow
            op, nodes = ops.mul, (nodes[0], nodes[0])
        key = (op, nodes, tuple(flows))
        if op.all_partials and self._through_wide_ops:
            return self.opened(op, nodes)
        if key not in self._known:
            self.nodes.append(Node(op, nodes, flows or (True,) * len(nodes)))
            self._known[key] = self._register(self.nodes[-1], Value(0.0))
        return self._known[key]

    def opened(self, op: Op, nodes: Sequence[Any]) -> Any:
        """Record a wide op as its own arithmetic. The entries of a softmax all share theirs."""
        is_entry = op is softmax_entry
        rule, given = (shares, nodes[1:]) if is_entry else (op.forward, nodes)
        if (key := (op, *given)) not in self._known:
            self._known[key] = rule(list(map(self.probe_of, given)))
        return self._known[key][int(nodes[0])] if is_entry else self._known[key]

    @contextmanager
    def disguising(self, parameters: Sequence[Value]) -> Iterator[list[Node]]:
        """Turn the parameters into probes inside the block, and yield their nodes."""
        with _one_at_a_time:
            if set(map(type, parameters)) - {Value}:
                raise CompileError("a parameter is of a subclass of Value")
            leaves = [Node(None, (), ()) for _ in parameters]
            self._nodes.update(zip(map(id, parameters), leaves, strict=True))
            self._probes.update(zip(leaves, parameters, strict=True))
            try:
                assign(parameters, repeat(self._kind), "__class__")
                yield leaves
            except NoNumberError as error:
                raise _refusal("reads .data") from error
            except FloatOnlyError as error:
                raise CompileError(str(error)) from error
            finally:
                assign(parameters, repeat(Value), "__class__")
        if self.refusal or self.peeks:  # the user's code caught the error
            raise self.refusal or _refusal("reads .data")
