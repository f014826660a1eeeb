"""Matrix products in vector registers. Numba vectorises simple loops by itself, but it cannot keep
a tile of sums in registers, so that one piece is written out as LLVM instructions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 8  # LLVM splits such a vector in two or four on a processor with shorter registers
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)

# No exceptions (a bad number becomes NaN or infinity) and no reference counts in inner loops.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inner(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that only other compiled code calls."""
    return njit(no_cpython_wrapper=True, **OPTIONS, **options)(function)


inlined = partial(inner, forceinline=True)


class _Memory:
    """Loads and stores in a float64 array, at an offset worked out from strides."""

    def __init__(self, context: Any, builder: Any, kind: Any, array: Any) -> None:
        self.builder = builder
        self.start = context.make_array(kind)(context, builder, array).data

    def at(self, row: Any, stride: Any, column: Any) -> Any:
        row, column = (stride.type(n) if isinstance(n, int) else n for n in (row, column))
        return self.builder.gep(
            self.start, [self.builder.add(self.builder.mul(row, stride), column)]
        )

    def load(self, *where: Any) -> Any:
        pointer = self.builder.bitcast(self.at(*where), _VECTOR.as_pointer())
        return self.builder.load(pointer, align=8)

    def store(self, vector: Any, *where: Any) -> None:
        pointer = self.builder.bitcast(self.at(*where), _VECTOR.as_pointer())
        self.builder.store(vector, pointer, align=8)


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, WIDTH)(picks))


def _tile(rows: int, vectors: int) -> Any:
    """C += A·B for a tile of C that is `rows` high and `vectors` wide."""

    @intrinsic  # type: ignore[untyped-decorator]
    def tile(_: Any, c: Any, a: Any, b: Any, strides: Any, depth: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            C, A, B = (_Memory(context, builder, signature.args[i], arguments[i]) for i in range(3))
            stride, a_row, a_column = cgutils.unpack_tuple(builder, arguments[3])
            cells = [(row, WIDTH * v) for row in range(rows) for v in range(vectors)]
            sums = [cgutils.alloca_once_value(builder, C.load(r, stride, v)) for r, v in cells]
            with cgutils.for_range(builder, arguments[4]) as loop:
                for total, (row, column) in zip(sums, cells, strict=True):
                    entry = builder.load(A.at(row, a_row, builder.mul(loop.index, a_column)))
                    spread = builder.insert_element(_VECTOR(ir.Undefined), entry, _INDEX(0))
                    spread = _shuffle(builder, spread, spread, [0] * WIDTH)
                    term = builder.fmul(
                        spread, B.load(loop.index, stride, column), flags=["contract"]
                    )
                    builder.store(
                        builder.fadd(builder.load(total), term, flags=["contract"]), total
                    )
            for total, (row, column) in zip(sums, cells, strict=True):
                C.store(builder.load(total), row, stride, column)

        return types.none(c, a, b, strides, depth), write

    return tile


_tile_4_by_2, _tile_4_by_1, _tile_1_by_2, _tile_1_by_1 = (
    _tile(rows, vectors) for rows in (4, 1) for vectors in (2, 1)
)


@inner
def multiply_add(c: Any, a: Any, b: Any, strides: Any, shape: Any) -> None:
    """C += A·B. `strides` are those of a row of C and B, and of a row and a column of A."""
    height, depth, width = shape
    row = 0
    while row < height:
        tall, column = row + 4 <= height, 0
        while column < width:
            wide = column + WIDTH < width
            corner, left, top = c[row * strides[0] + column :], a[row * strides[1] :], b[column:]
            if tall and wide:
                _tile_4_by_2(corner, left, top, strides, depth)
            elif tall:
                _tile_4_by_1(corner, left, top, strides, depth)
            elif wide:
                _tile_1_by_2(corner, left, top, strides, depth)
            else:
                _tile_1_by_1(corner, left, top, strides, depth)
            column += 2 * WIDTH
        row += 4 if tall else 1


@intrinsic  # type: ignore[untyped-decorator]
def transpose_square(_: Any, to: Any, to_stride: Any, source: Any, source_stride: Any) -> Any:
    """Transpose WIDTH × WIDTH numbers. Interleaving the two halves three times does it."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, origin = (
            _Memory(context, builder, signature.args[i], arguments[i]) for i in (0, 2)
        )
        rows = [origin.load(row, arguments[3], 0) for row in range(WIDTH)]
        half = WIDTH // 2
        halves = [[start + i // 2 + i % 2 * WIDTH for i in range(WIDTH)] for start in (0, half)]
        for _ in range(WIDTH.bit_length() - 1):
            rows = [
                _shuffle(builder, rows[i], rows[i + half], h) for i in range(half) for h in halves
            ]
        for row, vector in enumerate(rows):
            target.store(vector, row, arguments[1], 0)

    return types.none(to, to_stride, source, source_stride), write
