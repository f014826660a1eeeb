"""The signs of a net that cannot learn. Each test yields its findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import hypot, inf, sqrt, tanh
from statistics import fmean, pstdev
from typing import NamedTuple

from nn.activations import name_of

from ..text.notation import clean
from .measurements import Measurements

_RANGES = {"tanh": (-1, 1), "sigmoid": (0, 1), "softmax": (0, 1), "relu": (0, inf)}
# The slope at z, as a share of the steepest.
_SLOPES = {"tanh": lambda z: 1 - tanh(z) ** 2, "sigmoid": lambda z: 1 - tanh(z / 2) ** 2}


class Finding(NamedTuple):
    kind: str
    evidence: str
    remedy: str
    neurons: tuple[tuple[int, int], ...] = ()  # (layer, neuron) from 0; layer −1 is the inputs

    def __str__(self) -> str:
        return f"{self.kind[0].upper()}{self.kind[1:]}: {self.evidence} {self.remedy}"


def _places(layer: int, positions: Iterable[int]) -> tuple[tuple[int, int], ...]:
    return tuple((layer, position) for position in positions)


def _some(names: Sequence[object]) -> str:
    shown = ", ".join(map(clean, names[:6]))
    return shown + (f" and {len(names) - 6} more" if len(names) > 6 else "")


def _which(layer: int, positions: Sequence[int], size: int) -> str:
    numbers = _some([position + 1 for position in positions])
    return f"in layer {layer + 1}, {len(positions)} of {size} neurons (number {numbers})"


def dead_relus(seen: Measurements) -> Iterator[Finding]:
    for index, layer in enumerate(seen.layers):
        dead = [
            j
            for j, n in enumerate(layer)
            if name_of(n.activation) == "relu" and max(seen.z[n], default=1) <= 0
        ]
        # A few shut by chance in any ReLU net. It matters if most are, or one is far from opening.
        far = [j for j in dead if max(seen.z[layer[j]]) < -3 * max(1, pstdev(seen.z[layer[j]]))]
        if far or (len(dead) > 0.7 * len(layer) and not seen.has_learnt):
            highest = max(max(seen.z[layer[j]]) for j in dead)
            yield Finding(
                "dead ReLUs",
                f"{_which(index, dead, len(layer))} never opened: z was at most {highest:.3g} on "
                f"all {len(seen.rows)} rows examined, so no gradient gets through.",
                'Start again with a lower learning rate, or use "leaky_relu".',
                _places(index, dead),
            )


def saturated_units(seen: Measurements) -> Iterator[Finding]:
    for index, layer in enumerate(seen.layers if not seen.has_learnt else []):
        if layer is seen.layers[-1] and seen.objective.loss_name == "bce":
            continue  # cross-entropy cancels the output's slope
        flatness = {
            j: sorted(map(_SLOPES[name_of(n.activation)], seen.z[n]))
            for j, n in enumerate(layer)
            if name_of(n.activation) in _SLOPES and seen.z[n]
        }
        flat = [j for j, slopes in flatness.items() if slopes[int(0.7 * len(slopes))] < 0.02]
        if len(flat) >= len(layer) / 2 or any(flatness[j][-1] < 1e-3 for j in flat):
            size = fmean(abs(z) for j in flat for z in seen.z[layer[j]])
            yield Finding(
                "saturated units",
                f"{_which(index, flat, len(layer))} had under 2% of their full slope on most "
                f"rows, with a mean |z| of {size:.3g}.",
                "Use smaller weights or a lower learning rate, and standardise the inputs.",
                _places(index, flat),
            )


def fading_gradients(seen: Measurements) -> Iterator[Finding]:
    sizes = [
        hypot(*(d for n in layer for d in seen.delta[n])) / sqrt(len(seen.rows))
        for layer in seen.layers
    ]
    live = [index for index, size in enumerate(sizes) if size]
    if len(live) < 3 or seen.has_learnt:
        return
    first, ratio = live[0], sizes[live[0]] / sizes[live[-1]]
    trail = ", ".join(f"{sizes[index]:.2g}" for index in live)
    evidence = (
        f"δ at layer {first + 1} is {ratio:.2g} times its size at layer {live[-1] + 1} (by layer: "
        f"{trail})."
    )
    places = _places(first, range(len(seen.layers[first])))
    if ratio < 3e-3:
        remedy = 'Use "relu" or "tanh" with the default initial weights, or fewer layers.'
        yield Finding("vanishing gradients", evidence, remedy, places)
    elif ratio > 100:
        yield Finding(
            "exploding gradients", evidence, "Use smaller weights, or set clip_norm.", places
        )


def identical_neurons(seen: Measurements) -> Iterator[Finding]:
    for index, layer in enumerate(seen.layers[:-1]):
        by_weights = defaultdict(list)
        for j, neuron in enumerate(layer):
            if seen.z[neuron]:
                numbers = [*(p.data for p in neuron.parameters()), *seen.delta[neuron]]
                by_weights[tuple(f"{n + 0.0:.9g}" for n in numbers)].append(j)
        if alike := [j for group in by_weights.values() if len(group) > 1 for j in group]:
            yield Finding(
                "identical neurons",
                f"{_which(index, alike, len(layer))} have the same weights and gradients as "
                "another, so by symmetry they can never differ.",
                "Start from random weights.",
                _places(index, alike),
            )


def unreached_parameters(seen: Measurements) -> Iterator[Finding]:
    lost = set(seen.unreached)
    if names := [p.label or f"number {i}" for i, p in enumerate(seen.parameters) if p in lost]:
        neurons = ((i, j, n) for i, layer in enumerate(seen.layers) for j, n in enumerate(layer))
        yield Finding(
            "unreached parameters",
            f"the loss does not depend on {len(names)} of {len(seen.parameters)} parameters "
            f"({_some(names)}).",
            "Look in forward for a part that is never used, or for .data or detach() cutting the "
            "graph.",
            tuple((i, j) for i, j, neuron in neurons if lost.issuperset(neuron.w)),
        )


def _badly_scaled(rows: Sequence[Sequence[float]]) -> list[int]:
    columns = list(zip(*rows, strict=False))
    spreads = list(map(pstdev, columns))
    all_tiny = 0 < max(spreads) < 0.02
    return [
        i
        for i, (column, spread) in enumerate(zip(columns, spreads, strict=True))
        if hypot(fmean(column), spread) > 15
        or (0 < spread < 0.02 and all_tiny)
        or (0 < spread < 0.002 and len(set(column)) > len(column) / 2)
    ]


def badly_scaled_inputs(seen: Measurements) -> Iterator[Finding]:
    bad = _badly_scaled(seen.inputs)
    if bad and _badly_scaled(seen.fed) and not seen.has_learnt:  # `forward` may scale them itself
        first, column = bad[0], [row[bad[0]] for row in seen.inputs]
        yield Finding(
            "badly scaled inputs",
            f"column {first} of X has mean {fmean(column):.3g} and standard deviation "
            f"{pstdev(column):.3g}, where about 0 and 1 suit a net"
            + (f"; so too for column {_some(bad[1:])}." if bad[1:] else "."),
            "Subtract each column's mean, and divide by its standard deviation.",
            _places(-1, bad),
        )


def frozen_model(seen: Measurements) -> Iterator[Finding]:
    if all(parameter.frozen for parameter in seen.parameters):
        evidence = f"none of the {len(seen.parameters)} parameters can change."
        yield Finding("frozen parameters", evidence, "Call model.freeze(False).")


def linear_hidden_layers(seen: Measurements) -> Iterator[Finding]:
    hidden = [neuron for layer in seen.layers[:-1] for neuron in layer]
    linear = hidden and all(neuron.activation == "linear" for neuron in hidden)
    if linear and seen.net and not seen.has_learnt:
        evidence = "with no activation between them, the layers can do no more than one layer can."
        yield Finding("linear hidden layers", evidence, 'Use activation="tanh" or "relu".')


def targets_out_of_range(seen: Measurements) -> Iterator[Finding]:
    least, most = min(seen.y.cells), max(seen.y.cells)
    if seen.objective.is_squared_error and seen.net:
        output = seen.net.layers[-1].activation_name
        low, high = _RANGES.get(output, (-inf, inf))
        if least < low - 0.25 or most > high + 0.25:  # noise may carry a target a little past
            yield Finding(
                "targets out of range",
                f"y runs from {least:.3g} to {most:.3g}, but {output} gives only {low:g} to "
                f"{high:g}.",
                'Use output="linear", or rescale y.',
            )


def badly_scaled_targets(seen: Measurements) -> Iterator[Finding]:
    if not seen.objective.is_squared_error:
        return
    y = [entry for row in seen.targets for entry in row]
    size = max(hypot(*column) for column in zip(*seen.targets, strict=True)) / sqrt(len(seen.rows))
    is_missed = seen.unexplained(seen.outputs) > 0.5
    if is_missed and (size > 50 or 0 < size < 0.002):
        yield Finding(
            "badly scaled targets",
            f"y has mean {fmean(y):.3g} and standard deviation {pstdev(y):.3g}, where about 0 and "
            "1 suit a net.",
            "Scale the targets: subtract their mean, divide by their standard deviation, and undo "
            "that on the predictions.",
        )


def collapsed_weights(seen: Measurements) -> Iterator[Finding]:
    if seen.has_learnt or seen.is_new or any(identical_neurons(seen)):  # as from a start at zero
        return
    for index, layer in enumerate(seen.layers):
        size = max(hypot(*(w.data for w in neuron.w)) for neuron in layer)
        if size < 0.05 and all(pstdev(seen.z[neuron] or [0]) < 0.05 for neuron in layer):
            largest = max(abs(w.data) for neuron in layer for w in neuron.w)
            yield Finding(
                "collapsed weights",
                f"no weight of layer {index + 1} is over {largest:.2g} in size, so the net gives "
                "nearly the same answer for every row.",
                "A penalty does this when it is too strong: start again with a lower l1 or l2.",
                _places(index, range(len(layer))),
            )
            return


def no_hidden_layer(seen: Measurements) -> Iterator[Finding]:
    if len(seen.layers) == 1 and seen.net and seen.objective.loss_name:
        missed = seen.unexplained(seen.best_line())
        if missed > max(0.8, 2 * seen.noise + 0.2) and not seen.has_learnt:
            yield Finding(
                "no hidden layer",
                f"one layer can only draw straight lines, and the best of those explains "
                f"{max(0, 1 - missed):.0%} of these targets.",
                "Add a hidden layer, as in MLP(2, [6, 1]).",
            )


def stuck(seen: Measurements) -> Iterator[Finding]:
    if len(seen.layers) < 2 or not seen.objective.loss_name or seen.is_new:
        return
    biases = [abs(n.b.data) for layer in seen.layers for n in layer if n.b is not None]
    if max(biases, default=1) < 0.05:  # it has hardly begun, and the start is often flat
        return
    missed = seen.unexplained(seen.outputs)
    if missed < max(0.25, 2 * seen.noise + 0.15) or not seen.has_settled:
        return
    share = f"{min(missed, 1):.0%} of the targets' variance"
    evidence = f"descent has all but stopped, with {share} unexplained."
    for index, layer in enumerate(seen.layers[:-1]):
        gates = {j: seen.z[n] for j, n in enumerate(layer) if "relu" in name_of(n.activation)}
        if idle := [j for j, z in gates.items() if z and not min(z) < -0.02 < 0.02 < max(z)]:
            yield Finding(
                "stuck ReLUs",
                f"{evidence} A ReLU helps only if it is open for some rows and shut for others, "
                f"and {_which(index, idle, len(layer))} are dead or always open.",
                'Start again with more neurons, another seed, or "tanh".',
                _places(index, idle),
            )
            return
    remedy = "Start again with more neurons or another seed. On a plateau, more epochs may do."
    yield Finding("stuck in a local minimum", evidence, remedy)


_FAULTS = (frozen_model, linear_hidden_layers, targets_out_of_range, unreached_parameters)
_ROOT_CAUSES = (badly_scaled_targets, no_hidden_layer, collapsed_weights)
_SYMPTOMS = (identical_neurons, dead_relus, saturated_units)


def examine(seen: Measurements) -> list[Finding]:
    """A root cause speaks for the symptoms that it brings, and `stuck` when nothing else does."""

    def found(*tests: Callable[[Measurements], Iterator[Finding]]) -> list[Finding]:
        return [finding for test in tests for finding in test(seen)]

    at_rest = found(stuck)
    # Shut ReLUs make δ fade too, but other weights or fewer layers would not help.
    fading = [] if any(f.kind == "stuck ReLUs" for f in at_rest) else found(fading_gradients)
    cause = next(filter(None, map(found, _ROOT_CAUSES)), None) or found(*_SYMPTOMS) + fading
    return found(*_FAULTS, badly_scaled_inputs) + cause or at_rest
