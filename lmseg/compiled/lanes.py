"""Sixty-four numbers that a kernel computes on at once.

numba vectorises a loop, but does not keep its sums in registers from one loop to the next,
which is most of the work of a small network. `Lanes` is LLVM's portable vector type, so that
`total += load(weights, row) * spread(x)` compiles to a few instructions on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from lmseg.compiled import INLINED, inline

WIDTH = 64

# Kernels call an intrinsic without its first argument, which its own type does not say.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, element: types.Number) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


_FLOATS, _SHORTS = Lanes(types.float32), Lanes(types.int16)
_FLOAT_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def padded(count: int) -> int:
    """Round up to whole lanes."""
    return -(-count // WIDTH) * WIDTH


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point to matrix[row, column : column + WIDTH], the first three arguments."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    row, column = (
        context.cast(builder, arguments[at], signature.args[at], types.intp) for at in (1, 2)
    )
    last = [row, builder.add(column, column.type(WIDTH - 1))]
    checked = context.enable_boundscheck
    cgutils.get_item_pointer(context, builder, kind, matrix, last, boundscheck=checked)
    first = cgutils.get_item_pointer(context, builder, kind, matrix, [row, column])
    vector = ir.VectorType(context.get_value_type(kind.dtype), WIDTH)
    return builder.bitcast(first, vector.as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read matrix[row, column : column + WIDTH]. Bytes widen to int16, to leave room for sums."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.load(_address(context, builder, signature, arguments), align=1)
        widened = context.get_value_type(signature.return_type)
        return builder.sext(vector, widened) if matrix.dtype == types.int8 else vector

    return (_FLOATS if matrix.dtype == types.float32 else _SHORTS)(matrix, row, column), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write matrix[row, column : column + WIDTH]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=1)

    return types.void(matrix, row, column, lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any, offset: Any) -> Any:
    """Start fetching the memory that lies `offset` bytes past the start of array[row]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0])
        at, more = (
            context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 2)
        )
        distance = builder.add(builder.mul(at, builder.extract_value(data.strides, 0)), more)
        address = cgutils.pointer_add(builder, data.data, distance, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, soon, data

    return types.void(array, row, offset), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], number, types.float32)
        first = builder.insert_element(_FLOAT_VECTOR(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _FLOATS(number), generate


@intrinsic
def to_floats(_: Any, shorts: Any) -> Any:
    return _FLOATS(shorts), lambda _, builder, __, args: builder.sitofp(args[0], _FLOAT_VECTOR)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _sum(builder: Any, left: Any, right: Any) -> Any:
    if left.type.element == ir.FloatType():
        return builder.fadd(left, right, flags=["contract"])
    return builder.add(left, right)


def _with_sign_of(builder: Any, size: Any, signed: Any) -> Any:
    negative = builder.fcmp_ordered("<", signed, _FLOAT_VECTOR(None))
    return builder.select(negative, builder.fneg(size), size)


def _lane_by_lane(operation: Callable[..., Any], *operators: Any) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return left(left, right), lambda _, builder, __, args: operation(builder, *args)

    def choose(left: Any, right: Any) -> Any:
        if isinstance(left, Lanes) and left == right:
            return lambda left, right: apply(left, right)
        return None

    for python_operator in operators:
        overload(python_operator, jit_options=INLINED, strict=False)(choose)
    return apply


def _across_lanes(operation: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while (half := vector.type.count // 2) > 0:
            indices = ir.VectorType(ir.IntType(32), half)
            low, high = (
                builder.shuffle_vector(vector, vector, indices(list(range(at, at + half))))
                for at in (0, half)
            )
            vector = operation(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    @intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        return types.float32(lanes), generate

    return reduce


_lane_by_lane(_sum, operator.add, operator.iadd)
_lane_by_lane(lambda builder, a, b: builder.fsub(a, b), operator.sub)
_lane_by_lane(lambda builder, a, b: builder.fmul(a, b, flags=["contract"]), operator.mul)
_lane_by_lane(lambda builder, a, b: builder.fdiv(a, b), operator.truediv)
maximum = _lane_by_lane(_larger)
with_sign_of = _lane_by_lane(_with_sign_of)
largest = _across_lanes(_larger)
total = _across_lanes(_sum)


@intrinsic
def above(_: Any, lanes: Any, floor: Any) -> Any:
    """Return a 64-bit mask of the lanes that exceed those of `floor`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(WIDTH))

    return types.int64(lanes, floor), generate


@intrinsic
def lowest_lane(_: Any, mask: Any) -> Any:
    """Return the first lane of a mask that is not empty."""
    return mask(mask), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(1))


@inline
def exp_below_zero(lanes: Any) -> Any:
    """e^x for x <= 0, to five digits: a Taylor series at x / 32, squared five times."""
    x = maximum(lanes, spread(-24)) * spread(1 / 32)
    power = spread(1 / 5040)
    for factorial in (720, 120, 24, 6, 2, 1, 1):
        power = power * x + spread(np.float32(1) / np.float32(factorial))
    for _ in range(5):
        power = power * power
    return power


@inline
def tanh(lanes: Any) -> Any:
    """tanh |x| = (1 - e^-2|x|) / (1 + e^-2|x|)."""
    zero, one = spread(0), spread(1)
    decay = exp_below_zero(maximum(lanes, zero - lanes) * spread(-2))
    return with_sign_of((one - decay) / (one + decay), lanes)


@inline
def sigmoid(lanes: Any) -> Any:
    half = spread(0.5)
    return tanh(lanes * half) * half + half
