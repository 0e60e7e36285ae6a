"""Fused products and vectorised sums for kernels, in an order that the compiler cannot change."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 16

_intrinsic: Any = intrinsic  # callers omit the first parameter, which numba's types don't say
_INDEX = ir.IntType(32)


def call(builder: Any, name: str, *arguments: Any) -> Any:
    """Call one of LLVM's functions on floats or vectors of them, all of one type."""
    kind, module = arguments[0].type, builder.module
    if isinstance(kind, ir.VectorType):
        name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    else:
        name = f"llvm.{name}.{kind.intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(arguments))
    return builder.call(module.globals.get(name) or ir.Function(module, signature, name), arguments)


@_intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` in one step where the processor can, in float32 if all three are."""
    kind = types.float32 if a == b == c == types.float32 else types.float64
    return kind(kind, kind, kind), lambda _, builder, __, values: call(builder, "fmuladd", *values)


@_intrinsic
def sum_in_lanes(_: Any, arrays: Any, stop: Any) -> Any:
    """The sum of a tuple's one contiguous array, or of the products of its two, before `stop`.

    That is a positive multiple of `LANES`. Each lane sums its share, and then they add in halves.
    """
    number = arrays[0].dtype

    def generate(context: Any, builder: Any, _: Any, values: list[Any]) -> Any:
        vector = ir.VectorType(context.get_value_type(number), LANES)
        data = [
            context.make_array(kind)(context, builder, builder.extract_value(values[0], i)).data
            for i, kind in enumerate(arrays)
        ]
        before, loop, after = (builder.block, *map(builder.append_basic_block, ("sum", "summed")))
        builder.branch(loop)
        builder.position_at_end(loop)
        at, earlier = builder.phi(values[1].type), builder.phi(vector)
        starts = [builder.bitcast(builder.gep(one, [at]), vector.as_pointer()) for one in data]
        terms = [*(builder.load(start, align=1) for start in starts), earlier]
        sums = builder.fadd(*terms) if len(data) == 1 else call(builder, "fmuladd", *terms)
        onward = builder.add(at, at.type(LANES))
        for variable, first, later in ((at, at.type(0), onward), (earlier, vector(None), sums)):
            variable.add_incoming(first, before)
            variable.add_incoming(later, loop)
        builder.cbranch(builder.icmp_signed("<", onward, values[1]), loop, after)
        builder.position_at_end(after)
        while half := sums.type.count // 2:
            halves = (ir.VectorType(_INDEX, half)([*range(i, i + half)]) for i in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, one) for one in halves))
        return builder.extract_element(sums, _INDEX(0))

    suitable = all(kind.layout == "C" and kind.dtype == number for kind in arrays)
    return (number(arrays, types.intp), generate) if suitable else None
