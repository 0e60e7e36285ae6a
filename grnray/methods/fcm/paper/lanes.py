"""Sixteen float32 values as one value in compiled code, and a population count.

The compiler won't keep a tile of a matrix product in registers, nor turn comparisons into bits,
unless it is told to. These are plain LLVM vectors, so they map onto whichever vector instructions
the machine has. An index counts from the start of a C-contiguous array and is not checked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from grnray.data.arrays import Array
from grnray.runtime.jit.arithmetic import call

WIDTH = 16

_intrinsic: Any = intrinsic  # callers omit the first parameter, which numba's types don't say
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_FLAGS = ir.VectorType(ir.IntType(1), WIDTH)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def aligned_zeros(*shape: int) -> Array:
    """A float32 array that starts on a cache line, so that no load of lanes straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + WIDTH, np.float32)
    return room[-room.ctypes.data % (4 * WIDTH) // 4 :][:size].reshape(shape)


def _typed(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """What numba expects of an intrinsic. `emit` gets the builder, then the arguments."""

    def generate(context: Any, builder: Any, _: Any, values: list[Any]) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        result = emit(builder, *arguments)
        return context.get_dummy_value() if signature.return_type == types.void else result

    return signature, generate


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


@_intrinsic
def zeros(_: Any) -> Any:
    """Lanes that hold 0."""
    return _typed(_LANES(), lambda b: _VECTOR(None))


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at `index`."""
    return _typed(
        _LANES(array, types.intp), lambda b, data, i: b.load(_address(b, data, i), align=4)
    )


@_intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes, starting at `index`."""
    return _typed(
        types.void(array, types.intp, _LANES),
        lambda b, data, i, x: b.store(x, _address(b, data, i), align=4),
    )


@_intrinsic
def add_scaled(_: Any, total: Any, lanes: Any, array: Any, index: Any) -> Any:
    """`total + lanes * array.flat[index]`."""
    return _typed(
        _LANES(_LANES, _LANES, array, types.intp),
        lambda b, t, x, data, i: call(b, "fmuladd", x, _repeat(b, b.load(b.gep(data, [i]))), t),
    )


@_intrinsic
def choose(_: Any, bits: Any, where_set: Any, elsewhere: Any) -> Any:
    """Take each lane from one or the other, by its bit."""
    return _typed(
        _LANES(types.uint16, _LANES, _LANES),
        lambda b, mask, x, y: b.select(b.bitcast(mask, _FLAGS), x, y),
    )


@_intrinsic
def reaching(_: Any, lanes: Any, limit: Any) -> Any:
    """A bit for each lane: whether its magnitude is at least `limit`."""
    return _typed(
        types.uint16(_LANES, types.float32),
        lambda b, x, least: b.bitcast(
            b.fcmp_ordered(">=", call(b, "fabs", x), _repeat(b, least)), ir.IntType(WIDTH)
        ),
    )


@_intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """How many bits of a 64-bit word are set."""
    return _typed(types.int64(types.uint64), lambda b, x: b.ctpop(x))
