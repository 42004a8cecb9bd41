"""Sixteen float32 values that Numba keeps in SIMD registers.

LLVM will not hold an array of running sums in registers across a loop that gathers its operands,
and that is the inner loop of both the match and the table scorers. These intrinsics say so
explicitly, in LLVM's portable vector type. Nothing is bounds-checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_end_type: Any) -> None:
        super().__init__(manager, front_end_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _load(_: Any, array: Any, offset: Any) -> Any:
    """The 16 values of a contiguous float32 array from flat position `offset` on."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp), build


def _store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write 16 values into a contiguous float32 array from flat position `offset` on."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _lanes), build


def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the cache line at flat position `offset`, without waiting for it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, soon; data

    return types.void(array, types.intp), build


def _splat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)([0] * WIDTH))

    return _lanes(types.float32), build


def _add(_: Any, a: Any, b: Any) -> Any:
    """a + b."""
    return _lanes(a, b), lambda context, builder, signature, arguments: builder.fadd(*arguments)


def _minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller of a and b in each lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return _lanes(a, b), build


def _multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        name = f"llvm.fmuladd.v{WIDTH}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return _lanes(a, b, c), build


def _positive_bits(_: Any, array: Any, offset: Any) -> Any:
    """A bit for each of the 16 values from flat position `offset` on: set if it is above 0."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, signature, arguments), align=4)
        above = builder.fcmp_ordered(">", values, _VECTOR([0.0] * WIDTH))
        return builder.zext(builder.bitcast(above, ir.IntType(WIDTH)), ir.IntType(64))

    return types.uint64(array, types.intp), build


def _lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.uint64(types.uint64), build


load: Callable[..., Any] = intrinsic(_load)
store: Callable[..., Any] = intrinsic(_store)
prefetch: Callable[..., Any] = intrinsic(_prefetch)
splat: Callable[..., Any] = intrinsic(_splat)
add: Callable[..., Any] = intrinsic(_add)
minimum: Callable[..., Any] = intrinsic(_minimum)
multiply_add: Callable[..., Any] = intrinsic(_multiply_add)
positive_bits: Callable[..., Any] = intrinsic(_positive_bits)
lowest_bit: Callable[..., Any] = intrinsic(_lowest_bit)
