"""This is what a page needs to train a model as `fit` would: generated code, and plain data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from autograd_core import Value, ops

from ..backends import javascript
from ..backends.javascript import Script
from ..backends.nodes import Node
from ..backends.program import Program
from ..backends.recording import CompileError
from ..dropout import Dropout
from ..evolution import EvolutionStrategies
from ..layers import MLP, Layer, Neuron
from ..module import Module
from ..optimizers import SGD, Adam, Optimizer
from ..support.module_base import mode
from ..support.recording import LayerCall, watching_layers
from .fitting import prepare
from .job import Job
from .objective import Objective, flattened


def for_training(model: Module, *arguments: Any, **options: Any) -> tuple[dict[str, Any], Job]:
    """Return what `for_showing` does, and the means to train. It takes `prepare`'s arguments."""
    with _dropout_in_each_mlp(model):
        job = prepare(model, *arguments, **options)
        dropouts = job.objective.dropouts()
        page = for_showing(job.objective, job.parameters, job.training[0][0])
        page["code"] |= _losses(job, dropouts)
    return page | _descent(job, dropouts), job


def _losses(job: Job, dropouts: list[Dropout]) -> dict[str, str]:
    code = {"penalty": javascript.penalty(), "exploded": javascript.has_exploded()}
    for name in ("loss", "lossWithDropout")[: 1 + bool(dropouts)]:
        with mode(job.objective.model, training=name != "loss"):
            program = job.program([True] * len(job.parameters), open_rates=True)
        code[name] = Script(program).as_loss()
    return code


def _descent(job: Job, dropouts: list[Dropout]) -> dict[str, Any]:
    optimizer = job.optimizer
    if type(optimizer).step is not Optimizer.step or isinstance(optimizer, EvolutionStrategies):
        raise CompileError(f"{type(optimizer).__name__} is more than a rule for each parameter")
    choices: dict[str, Optimizer] = {kind.__name__: kind(job.parameters) for kind in (SGD, Adam)}
    choices[type(optimizer).__name__] = optimizer
    place = {parameter: i for i, parameter in enumerate(optimizer.parameters)}
    return {
        "optimizers": {
            name: {"update": javascript.update(own.rule), "settings": own.settings()}
            for name, own in choices.items()
        },
        "moving": [p in place and not p.frozen for p in job.parameters],
        "memory": [
            [kept[place[p]] if p in place else 0 for p in job.parameters]
            for kept in (optimizer.first, optimizer.second)
        ],
        "steps": optimizer.steps,
        "penalised": len(job.penalised),
        "shuffleCounter": job.shuffle_counter,
        "counters": [dropout.first_counter + dropout.drawn for dropout in dropouts],
        "controls": {
            "rate": job.rate(),
            "batch": job.batch_size,
            "optimizer": type(optimizer).__name__,
            "momentum": choices["SGD"].settings()[0],
            "l1": job.l1,
            "l2": job.l2,
            "dropout": max((dropout.rate for dropout in dropouts), default=0),
        },
    }


def for_showing(
    objective: Objective, parameters: Sequence[Value], x: list[float]
) -> dict[str, Any]:
    """Return code for the model's outputs and its columns of tiles, and how those are wired."""
    columns: list[Any] = []

    def everything(x: list[Value], _: object) -> list[Any]:
        with watching_layers() as calls:
            outputs = list(flattened(objective.output(x)))
        columns.extend(_first_calls(calls))
        inputs = columns[0][2] if columns else []
        return [*outputs, *inputs, *(a for *_, results in columns for a in results)]

    with mode(objective.model, training=False), objective.forgetting_tracers(x):
        dropouts = objective.dropouts()
        program = Program(everything, parameters, (), dropouts, (len(x), 0), open_rates=True)
    inputs = columns[0][2] if columns else []
    first_tile = len(program.results) - len(inputs) - sum(len(column[3]) for column in columns)
    tile_of = {node: i for i, node in reversed(list(enumerate(program.results[first_tile:])))}
    place, layers = {parameter: i for i, parameter in enumerate(parameters)}, []
    for part, neurons, given, _ in columns:
        sources = [_tile_behind(program.node_of(entry), tile_of) for entry in given]
        weights = [[place.get(p, -1) for p in (*neuron.w, neuron.b)] for neuron in neurons]
        layers.append({"part": part, "sources": sources, "weights": weights})
    return {
        "code": {"outputs": Script(program).as_outputs()},
        "weights": [parameter.data for parameter in parameters],
        "rates": [dropout.rate for dropout in dropouts],
        "outputs": first_tile,
        "layers": layers,
        "readsInputs": program.results[first_tile : first_tile + len(inputs)] == tuple(program.x),
    }


def _tile_behind(node: Node | float, tile_of: dict[Any, int]) -> int:
    """Dropout may have scaled it on the way. −1 is for an input that no tile shows."""
    if node not in tile_of and isinstance(node, Node) and node.op is ops.mul:
        node = node.operands[0]
    return tile_of.get(node, -1)


def _first_calls(
    calls: list[LayerCall],
) -> Iterator[tuple[Any, list[Neuron], list[Any], list[Any]]]:
    """Yield each part with its neurons, and the inputs and outputs of its first row."""
    for part in {id(call.owner): call.owner for call in calls}.values():
        call = next(call for call in calls if call.owner is part)
        neurons = part.neurons if isinstance(part, Layer) else [part]
        yield part, neurons, call.inputs[: len(neurons[0].w)], call.a[: len(neurons)]


@contextmanager
def _dropout_in_each_mlp(model: Module) -> Iterator[None]:
    """An MLP that has none gets one for now, so that the page can turn dropout on."""
    lacking = [m for m in model.modules() if type(m) is MLP and not m.dropout and m.layers[1:]]
    try:
        for net in lacking:
            net.dropout = Dropout(0.0, seed=0)
        yield
    finally:
        for net in lacking:
            net.dropout = None
