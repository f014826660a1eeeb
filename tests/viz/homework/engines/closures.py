"""A right engine in the usual style. The tests plant one bug at a time in this text."""

import math


class Value:
    def __init__(self, data, children=(), op="", label=""):
        self.data, self.label, self._op = data, label, op
        self.grad = 0.0
        self._prev = set(children)
        self._backward = lambda: None

    def __add__(self, other):
        other = other if isinstance(other, Value) else Value(other)  # add
        out = Value(self.data + other.data, (self, other), "+")

        def add_rule():
            self.grad += out.grad
            other.grad += out.grad

        out._backward = add_rule
        return out

    def __mul__(self, other):
        other = other if isinstance(other, Value) else Value(other)  # mul
        out = Value(self.data * other.data, (self, other), "*")

        def mul_rule():
            self.grad += other.data * out.grad
            other.grad += self.data * out.grad

        out._backward = mul_rule
        return out

    def __pow__(self, n):
        out = Value(self.data**n, (self,), f"**{n}")

        def pow_rule():
            self.grad += n * self.data ** (n - 1) * out.grad

        out._backward = pow_rule
        return out

    def tanh(self):
        out = Value(math.tanh(self.data), (self,), "tanh")

        def tanh_rule():
            self.grad += (1 - out.data**2) * out.grad

        out._backward = tanh_rule
        return out

    def exp(self):
        out = Value(math.exp(self.data), (self,), "exp")

        def exp_rule():
            self.grad += out.data * out.grad

        out._backward = exp_rule
        return out

    def relu(self):
        out = Value(max(0, self.data), (self,), "ReLU")

        def relu_rule():
            self.grad += (self.data > 0) * out.grad

        out._backward = relu_rule
        return out

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __truediv__(self, other):
        return self * other**-1

    def __radd__(self, other):
        return self + other

    def __rmul__(self, other):
        return self * other

    def __rsub__(self, other):
        return -self + other

    def __rtruediv__(self, other):
        return self**-1 * other

    def backward(self):
        order, seen = [], set()

        def visit(node):
            if node not in seen:
                seen.add(node)
                for child in node._prev:
                    visit(child)
                order.append(node)

        visit(self)
        self.grad = 1.0
        for node in reversed(order):
            node._backward()
