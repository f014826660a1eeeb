"""`save` and `load`: a model as versioned JSON.

The file lists each parameter once, and its neurons refer to them by position, so weights that
are shared stay shared.
"""

from __future__ import annotations

import json
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from autograd_core import Value
from autograd_core.errors import to_float

from .checks import whole
from .dropout import Dropout
from .files import FilePath, write_whole
from .layers import MLP, Layer, Neuron
from .module import Module, parts_of

FORMAT, VERSION = "gradwalk-model", 1


def save(model: Module, path: FilePath) -> None:
    """Write `model` to `path`. Whatever goes wrong, a file that is already there stays whole."""
    if not isinstance(model, Module):
        raise TypeError("the model comes first: save(model, path)")
    document = {
        "format": FORMAT,
        "version": VERSION,
        "model": _describe(model, _positions(model)),
        "parameters": [
            {"label": p.label, "data": to_float(p.data), "frozen": bool(p.frozen)}
            for p in model.parameters()
        ],
    }
    write_whole(path, json.dumps(document, indent=1).encode() + b"\n")


def load(path: FilePath, into: Module | None = None) -> Any:
    """The model in a file that `save` wrote.

    A file holds no code. For your own Module or activation, build the model and pass it as `into`.
    """
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is not JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'{path} is not a gradwalk model: it lacks "format": "{FORMAT}"')
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, which is newer than this gradwalk reads "
            f"({VERSION}): upgrade gradwalk"
        )
    try:
        whole("version", version)
        parameters = [_parameter(entry) for entry in _field(document, "parameters", list)]
        described = _field(document, "model", dict)
        model = into or _build(described, parameters, Module)
        if not into and len(model.parameters()) != len(parameters):
            raise ValueError("some parameters belong to no neuron")
    except _OwnCode as error:
        raise ValueError(f"{path} holds {error}: build it, then load(path, into=model)") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if into:
        _fill(into, described, parameters, path)
    return model


class _OwnCode(Exception):
    """The file describes a model that only the user's code can build."""


def _positions(model: Module) -> dict[Value, int]:
    return {parameter: position for position, parameter in enumerate(model.parameters())}


def _places(thing: Any, path: str, seen: dict[int, Any], known: Container[Value]) -> Iterator[str]:
    """Where each parameter is, as in "/heads/0/w/3", so that a load cannot put it elsewhere."""
    if id(thing) in seen:
        return
    seen[id(thing)] = thing  # kept, so that its id is not used again
    if isinstance(thing, Value) and thing in known:
        yield path
    for key, part in parts_of(thing).items():
        yield from _places(part, f"{path}/{key}", seen, known)


def _describe(module: Any, positions: dict[Value, int]) -> dict[str, Any]:
    kind = type(module)
    fields: dict[str, Any]
    if kind is Neuron and all(p in positions for p in [*module.w, module.b]):
        activation = module.activation if isinstance(module.activation, str) else None
        fields = {"activation": activation, "suffix": module.z_name[1:]}
        fields |= {"w": [positions[w] for w in module.w], "b": positions[module.b]}
    elif kind is Layer:
        fields = {"softmax": module.softmax}
        fields["neurons"] = [_describe(neuron, positions) for neuron in module.neurons]
    elif kind is MLP:
        fields = {"layers": [_describe(layer, positions) for layer in module.layers]}
        fields["dropout"] = module.dropout and _describe(module.dropout, positions)
    elif kind is Dropout:
        fields = {"rate": module.rate, "inverted": bool(module.inverted)}
        fields |= {"first_ticket": module.first_ticket, "drawn": module.drawn}
    else:
        places = list(_places(module, "", {}, positions))
        return {"kind": "custom", "class": kind.__name__, "places": places}
    return {"kind": kind.__name__, "training": bool(module.training), **fields}


def _field(record: Any, name: str, kind: Any) -> Any:
    if not isinstance(record, dict) or name not in record:
        raise ValueError(f'"{name}" is missing')
    found = record[name]
    if not isinstance(found, kind) or (isinstance(found, bool) and kind is not bool):
        raise ValueError(f'"{name}" cannot be {found!r:.40}')
    return found


def _parameter(record: Any) -> Value:
    parameter = Value(_field(record, "data", float | int), _field(record, "label", str))
    parameter.parameter, parameter.frozen = True, _field(record, "frozen", bool)
    return parameter


def _build(record: Any, parameters: list[Value], expected: type[Module]) -> Any:
    def parts(name: str, of: type[Module]) -> list[Any]:
        if built := [_build(part, parameters, of) for part in _field(record, name, list)]:
            return built
        raise ValueError(f'"{name}" is empty')

    kind = _field(record, "kind", str)
    module: Any
    if kind == "custom":
        raise _OwnCode(f"a model of your own class, {record.get('class')}")
    if kind == "Neuron" and issubclass(Neuron, expected):
        activation = _field(record, "activation", str | None)
        if activation is None:
            raise _OwnCode("a model with an activation function of your own")
        places = [*_field(record, "w", list), _field(record, "b", int)]
        if not all(type(place) is int and 0 <= place < len(parameters) for place in places):
            raise ValueError("a neuron refers to a parameter that is not in the file")
        module = Neuron(1, activation, seed=0)
        *module.w, module.b = (parameters[place] for place in places)
        module.z_name, module.a_name = (letter + _field(record, "suffix", str) for letter in "za")
        whole("a neuron's number of weights", len(module.w))
    elif kind == "Layer" and issubclass(Layer, expected):
        module = Layer(1, 1, seed=0)
        module.softmax, module.neurons = _field(record, "softmax", bool), parts("neurons", Neuron)
        if len({len(neuron.w) for neuron in module.neurons}) > 1:
            raise ValueError("the neurons of one layer have different numbers of weights")
    elif kind == "MLP" and issubclass(MLP, expected):
        module = MLP(1, [1], seed=0)
        module.layers = parts("layers", Layer)
        if dropout := _field(record, "dropout", dict | None):
            module.dropout = _build(dropout, parameters, Dropout)
        for before, after in zip(module.layers, module.layers[1:], strict=False):
            if len(before.neurons) != len(after.neurons[0].w):
                raise ValueError(f"{after} cannot follow {before}")
    elif kind == "Dropout" and issubclass(Dropout, expected):
        module = Dropout(_field(record, "rate", float | int), _field(record, "inverted", bool))
        module.first_ticket = _field(record, "first_ticket", int)
        module.drawn = _field(record, "drawn", int)
        if not (0 <= module.first_ticket < 2**52 and 0 <= module.drawn < 2**52):
            raise ValueError("the state of the dropout is out of range")
    else:
        raise ValueError(f"expected a {expected.__name__}, not a {kind!r:.40}")
    module.training = _field(record, "training", bool)
    return module


def _fill(model: Module, described: Any, parameters: list[Value], path: FilePath) -> None:
    own = model.parameters()
    if len(own) != len(parameters):
        raise ValueError(f"{path} has {len(parameters)} parameters, but the model has {len(own)}")
    if _shape(_describe(model, _positions(model))) != _shape(described):
        raise ValueError(
            f"{path} holds a model with other layers, activations or attributes, or in another "
            "order"
        )
    for parameter, stored in zip(own, parameters, strict=True):
        parameter.data, parameter.frozen = stored.data, stored.frozen


def _shape(described: Any) -> Any:
    """The part of a description that decides what each weight means."""
    if isinstance(described, dict):
        keys = ("layers", "neurons", "w", "activation", "softmax", "places")
        return [_shape(described.get(key)) for key in keys]
    return list(map(_shape, described)) if isinstance(described, list) else described
