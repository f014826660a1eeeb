"""`convolve` and `max_pool` slide a window along a vector, or across a matrix."""

from __future__ import annotations

from functools import reduce
from itertools import product
from typing import Any, TypeAlias

from autograd_core import Array, ArrayOp, Op, affine, array_ops, as_operand, number_of, ops, shapes
from autograd_core import ArrayRule as Rule

from .checks import whole

Sizes: TypeAlias = int | tuple[int, ...]  # one number for every axis, or one for each
Shape: TypeAlias = tuple[int, ...]
_MOST_EMPTY = 10_000  # each window is a node, even one that holds only padding


def convolve(x: Any, kernel: Any, stride: Sizes = 1, padding: Sizes = 0) -> Any:
    """Give the weighted sum of each window of `x`. As in PyTorch, the kernel is not flipped.

    The window moves `stride` places at a time, and `padding` puts zeros around `x`.

    >>> convolve(Array([1, 2, 4, 8]), Array([-1, 1])).data
    [1.0, 2.0, 4.0]
    """
    x, kernel = as_operand(x), as_operand(kernel)
    if not isinstance(x, Array) or x.ndim != len(shapes.shape_of(kernel)):
        raise shapes.mismatch("convolve", x, kernel, "both must be vectors, or both matrices")
    stride, padding = _checked("stride", stride, x, 1), _checked("padding", padding, x, 0)
    grid = _grid(x, kernel.shape, stride, padding)
    if min(grid) < 1:
        raise shapes.mismatch("convolve", x, kernel, "the kernel must fit in the padded input")
    if shapes.size_of(shapes.checked(grid)) * kernel.size > shapes.MOST_PRODUCTS:
        reason = f"that takes more than {shapes.MOST_PRODUCTS:,} products"
        raise shapes.mismatch("convolve", x, kernel, reason)
    touching = _grid(x, kernel.shape, stride, tuple(size - 1 for size in kernel.shape))
    if shapes.size_of(grid) > shapes.size_of(touching) + _MOST_EMPTY:
        reason = f"over {_MOST_EMPTY:,} windows would hold only padding, so use less of it"
        raise shapes.mismatch("convolve", x, kernel, reason)
    return convolution(x, kernel, stride=stride, padding=padding)


def max_pool(x: Any, size: Sizes) -> Any:
    """Give the largest entry of each window. Windows do not overlap, and a rest is left out.

    >>> max_pool(Array([1, 5, 4, 2, 9]), 2).data
    [5.0, 4.0]
    """
    if not isinstance(x := as_operand(x), Array):
        raise TypeError("max_pool takes a vector or a matrix, and not a single number")
    size = _checked("size", size, x, 1)
    if min(_grid(x, _each(size, x), size, 0)) < 1:
        raise shapes.ShapeError(f"a window of size {size} does not fit in {shapes.described(x)}")
    return pooling(x, size=size)


def _weighted_windows(x: Array, kernel: Array, stride: Sizes, padding: Sizes) -> Any:
    sums = [
        affine(kernel.entries, [0.0 if place is None else x.entries[place] for place in window])
        for window in _windows(x, kernel.shape, stride, padding)
    ]
    return shapes.nested(sums, _grid(x, kernel.shape, stride, padding))


def _window_maxima(x: Array, size: Sizes) -> Any:
    maxima = [first_max(*(x.entries[place] for place in window)) for window in _tiles(x, size)]
    return shapes.nested(maxima, _grid(x, _each(size, x), size, 0))


# With G for upstream, each gradient of a convolution is a convolution too.


def _input_rule(G: Array, out: Array, x: Array, K: Array, stride: Sizes, padding: Sizes) -> Any:
    margins = tuple(k - 1 - p for k, p in zip(K.shape, _each(padding, x), strict=True))
    spread = _without_stride(G, x, K, stride, padding)
    return convolution(spread, flip(K), stride=1, padding=_shortest(margins))


def _kernel_rule(G: Array, out: Array, x: Array, K: Array, stride: Sizes, padding: Sizes) -> Any:
    return convolution(x, _without_stride(G, x, K, stride, padding), stride=1, padding=padding)


def _without_stride(G: Array, x: Array, K: Array, stride: Sizes, padding: Sizes) -> Any:
    """A stride skips windows, which is as if their results had been given a gradient of 0."""
    return G if stride == 1 else dilate(G, stride=stride, shape=_grid(x, K.shape, 1, padding))


def _dilated(G: Array, stride: Sizes, shape: Shape) -> Any:
    spread = Array.of(shape, [0.0] * shapes.size_of(shape))
    for [place], entry in zip(_windows(spread, _each(1, G), stride, 0), G.entries, strict=True):
        spread.entries[place] = entry
    return spread


def _upsampled(G: Array, size: Sizes, shape: Shape) -> Any:
    copies = Array.of(shape, [0.0] * shapes.size_of(shape))
    for window, entry in zip(_tiles(copies, size), G.entries, strict=True):
        for place in window:
            copies.entries[place] = entry
    return copies


def _winners(x: Array, size: Sizes) -> Any:
    mask = [0.0] * x.size
    for window in _tiles(x, size):
        mask[max(window, key=lambda place: number_of(x.entries[place]))] = 1.0
    return shapes.nested(mask, x.shape)


def _all_to_the_first(out: Any, terms: list[Any]) -> list[Any]:
    """This has no `if`, so that a compiled model can run it too."""
    slopes, unclaimed = [], 1.0
    for term in terms:
        slopes.append(unclaimed * array_ops.equals(term, out))
        unclaimed = unclaimed - slopes[-1]
    return slopes


# fmt: off
convolution: ArrayOp = ArrayOp(
    "convolve", _weighted_windows,
    Rule(_input_rule, "Each input gathers from every window that covered it, so the kernel is "
                      "flipped: it is read from its last entry to its first."),
    Rule(_kernel_rule, "Every window uses the same kernel, so each weight adds up their shares."),
    symbol="conv")
pooling = ArrayOp(
    "max_pool", _window_maxima,
    Rule(lambda upstream, out, x, size:
         upsample(upstream, size=size, shape=x.shape) * is_max(x, size=size),
         "Each window's gradient is copied over that window (upsample), and only the entry that "
         "won keeps it (mask)."),
    symbol="maxpool")
first_max = Op("first_max", "The largest of the terms. In a tie, the first gets the gradient.",
               lambda terms: reduce(ops.maximum, terms),
               all_partials=_all_to_the_first, symbol="max")

flip = ArrayOp("flip", lambda K: shapes.nested(K.entries[::-1], K.shape), is_view=True)
dilate = ArrayOp("dilate", _dilated, is_view=True)
upsample: ArrayOp = ArrayOp("upsample", _upsampled, is_view=True)
is_max: ArrayOp = ArrayOp("is_max", _winners, symbol="mask")
# fmt: on


# The rest works out where the windows lie.


def _grid(x: Array, window: Shape, stride: Sizes, padding: Sizes) -> Shape:
    """Return how many windows fit along each axis."""
    axes = zip(x.shape, window, _each(stride, x), _each(padding, x), strict=True)
    return tuple((n + 2 * p - k) // s + 1 for n, k, s, p in axes)


def _windows(x: Array, window: Shape, stride: Sizes, padding: Sizes) -> list[list[Any]]:
    """Return each window as its places among the entries of `x`, with None for padding."""
    places = {index: place for place, index in enumerate(product(*map(range, x.shape)))}
    counts = _grid(x, window, stride, padding)
    axes = zip(counts, window, _each(stride, x), _each(padding, x), strict=True)
    spans = [[range(i * s - p, i * s - p + k) for i in range(count)] for count, k, s, p in axes]
    return [list(map(places.get, product(*span))) for span in product(*spans)]


def _tiles(x: Array, size: Sizes) -> list[list[int]]:
    return _windows(x, _each(size, x), size, 0)


def _each(sizes: Sizes, x: Array) -> Shape:
    return (sizes,) * x.ndim if isinstance(sizes, int) else sizes


def _shortest(sizes: Shape) -> Sizes:
    return sizes[0] if len(set(sizes)) == 1 else sizes


def _checked(name: str, sizes: Any, x: Array, least: int) -> Sizes:
    is_one_each = isinstance(sizes, tuple | list) and len(sizes) == x.ndim
    return _shortest(
        tuple(whole(name, size, least) for size in (sizes if is_one_each else [sizes]))
    )
