"""Records the ops that a model applies to one sample, by running it on probes with no numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NoReturn

from autograd_core import Value, ops
from autograd_core.backward import topological_order
from autograd_core.custom import FloatOnlyError
from autograd_core.errors import to_float
from autograd_core.op import Op


class CompileError(RuntimeError):
    """The work cannot be compiled. The message says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(f'cannot compile: {reason}. Use engine="eager" or "auto".')


class Node:
    """One recorded op. `flows` says which of its operands a gradient may pass back to."""

    __slots__ = ("flows", "op", "operands")

    def __init__(self, op: Op | None, operands: Sequence[Any], flows: Sequence[bool]) -> None:
        self.op, self.operands, self.flows = op, operands, flows


def _trap(what: str) -> Any:
    def refuse(probe: Probe, *arguments: object) -> NoReturn:
        probe.recording.refusal = CompileError(
            f"the model or the loss {what}, so one recording would not hold for every sample"
        )
        raise probe.recording.refusal

    return refuse


class Probe(Value):
    """Stands in for a Value during a recording, and refuses to tell its number."""

    __slots__ = ()
    recording: ClassVar[Recording]

    data: Any = property(_trap("reads .data"), _trap("sets .data"))
    grad: Any = property(_trap("reads .grad"), _trap("sets .grad"))
    _a: Any = property(_trap("walks the graph, or uses a Value computed before the call"))
    __lt__ = __le__ = __gt__ = __ge__ = __bool__ = _trap("branches on a value, or compares one")
    __eq__ = __ne__ = _trap("compares a Value with == or !=")
    __int__ = __index__ = _trap("uses a value as an index (nn.one_hot does compile)")
    __hash__ = _trap("hashes a Value")

    @property
    def _op(self) -> Op | None:  # type: ignore[override]
        node: Node = self.recording.node_of(self)
        return node.op

    @property
    def operands(self) -> tuple[Any, ...]:
        return tuple(map(self.recording.probe_of, self.recording.node_of(self).operands))

    numbers = operands

    def detach(self) -> Any:
        return self.recording.emit(ops.identity, [self], flows=(False,))

    def _apply(self, op: Op, operands: Sequence[Any]) -> Any:
        return self.recording.emit(op, operands)


class Recording:
    """The nodes in the order they were made, even unused ones: they can fail all the same."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.refusal: CompileError | None = None
        self.through_wide_ops = False
        self._kind = type("Probe", (Probe,), {"__slots__": (), "recording": self})
        self._nodes: dict[int, Node] = {}
        self._probes: dict[Node, Value] = {}
        self._known: dict[tuple[Any, ...], Value] = {}

    def source(self) -> Any:
        """A probe for a number that differs from row to row."""
        return self._register(Node(None, (), ()), Value(0.0))

    def _register(self, node: Node, probe: Value) -> Value:
        probe.__class__ = self._kind
        self._nodes[id(probe)], self._probes[node] = node, probe
        return probe

    def node_of(self, operand: Any) -> Any:
        """The node behind a probe. Anything else is a constant, and comes back as a float."""
        if type(operand) is self._kind:
            return self._nodes[id(operand)]
        if isinstance(operand, Value):
            topological_order(operand)  # refuses if it was computed from a parameter earlier
            operand = operand.data
        return to_float(operand)

    def probe_of(self, operand: Node | float) -> Any:
        return self._probes[operand] if isinstance(operand, Node) else operand

    def emit(self, op: Op, operands: Sequence[Any], flows: Sequence[bool] = ()) -> Any:
        """Record one op. The same op on the same operands is recorded only once."""
        nodes = tuple(map(self.node_of, operands))
        if op is ops.power and nodes[1] == 2:  # a product is far quicker than pow
            op, nodes = ops.mul, (nodes[0], nodes[0])
        opened = bool(op.all_partials) and self.through_wide_ops
        key = (op, nodes, tuple(flows), opened)
        if opened and key not in self._known:
            self._known[key] = op.forward(list(map(self.probe_of, nodes)))
        elif key not in self._known:
            self.nodes.append(Node(op, nodes, flows or (True,) * len(nodes)))
            self._known[key] = self._register(self.nodes[-1], Value(0.0))
        return self._known[key]

    @contextmanager
    def disguising(self, parameters: Sequence[Value]) -> Iterator[list[Node]]:
        """Turn the parameters into probes inside the block, and yield their nodes."""
        kinds = list(map(type, parameters))
        try:
            if any(kind is not Value for kind in kinds):
                raise CompileError("a parameter is of a subclass of Value")
            yield [self.node_of(self._register(Node(None, (), ()), p)) for p in parameters]
        except FloatOnlyError as error:
            raise CompileError(str(error)) from error
        finally:
            for parameter, kind in zip(parameters, kinds, strict=True):
                parameter.__class__ = kind
        if self.refusal:  # the user's code caught it
            raise self.refusal
