"""A weight is trained or refused, wherever it is kept and however it was made."""

import logging
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from autograd_core import Value
from nn import MLP, SGD, Layer, Module, fit


@dataclass
class Record:
    w: Value


class Plain:
    def __init__(self, w):
        self.w = w


class Slotted:
    __slots__ = ("w",)
    __init__ = Plain.__init__


class Line(Module):
    def __init__(self, holder):
        self.holder, self.b, self.log = holder, Value(0), logging.getLogger("line")

    def forward(self, x):
        return self.holder.w * x[0] + self.b


def train(model):
    fit(model, [0, 1], [1, 3], optimizer=SGD(model.parameters(), 0.3), epochs=300)
    return model.predict([2])


@pytest.mark.parametrize("holder", [Record, Plain, Slotted, lambda w: SimpleNamespace(w=w)])
def test_a_weight_in_an_object_of_your_own_is_trained(holder):
    assert train(Line(holder(Value(0.1)))) == pytest.approx([5])


def test_a_class_attribute_is_trained():
    class Shared(Line):
        holder = Record(Value(0.1))

        def __init__(self):
            self.b = Value(0)

    assert train(Shared()) == pytest.approx([5])


@pytest.mark.parametrize("called_first", [False, True])
def test_a_computed_weight_is_refused(called_first):
    model = Line(Record(Value(1.0) * 0.1))
    if called_first:
        assert model([2]).data == 0.2
    for use in (model.parameters, model.zero_grad, lambda: fit(model, [0], [1])):
        with pytest.raises(ValueError, match=r"not a leaf.*mul"):
            use()
    with pytest.raises(ValueError, match="not a leaf"):
        SGD([model.holder.w])


def test_a_weight_that_a_step_replaced_is_refused():
    for model, holder in [(line := Line(Record(Value(1))), vars(line)), (net := MLP(1, [1]), None)]:
        model([1])
        weights, key = (holder, "b") if holder else (net.layers[0].neurons[0].w, 0)
        weights[key] -= 0.1
        with pytest.raises(ValueError, match=r"w\.data -= step"):
            train(model)


def test_a_weight_computed_once_from_a_parameter_is_refused():
    model = Line(Record(None))
    model.holder.w = 2 * model.b
    with pytest.raises(ValueError, match="in forward"):
        train(model)


def test_what_forward_leaves_behind_is_no_weight():
    class Keeping(Module):
        def __init__(self):
            self.layer = Layer(1, 1, "linear")

        def forward(self, x):
            self.scaled = x[0] * 2
            [self.last] = self.layer([self.scaled])
            return self.last

    model = Keeping()
    model([Value(1)])
    assert len(model.parameters()) == 2 and train(model) == pytest.approx([5])


def test_weights_that_cannot_be_listed_are_refused():
    stray = Value(1, "stray", parameter=True)
    model = MLP(1, [2, 1], lambda z: stray * z)
    with pytest.raises(ValueError, match="stray"):
        train(model)
    fit(model, [1], [5], optimizer=SGD([*model.parameters(), stray]), epochs=2)
    assert stray.data != 1
    with pytest.raises(TypeError, match="set"):
        Line({stray}).parameters()
