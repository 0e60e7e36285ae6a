"""Records as the bytes that travel between processes, and back as the types that work expects."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias, get_args, get_origin

import numpy as np
import pyarrow as pa

from grnray.data.arrays import Array, Arrays, frozen
from grnray.data.records import from_table, to_table

Packed: TypeAlias = Array
"""The bytes of an Arrow stream. Ray's object store lends them to a worker without a copy."""


def pack(record: Any) -> Packed:
    """It is measured first: a buffer that grew would leave its earlier sizes behind."""
    table, measure = to_table(record), pa.MockOutputStream()
    _write(table, measure)
    packed = pa.allocate_buffer(measure.size(), pa.system_memory_pool())
    _write(table, pa.FixedSizeBufferWriter(packed))
    return frozen(np.frombuffer(packed, np.uint8))


def _write(table: pa.Table, sink: pa.NativeFile) -> None:
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)


def unpack(packed: Packed | memoryview, kind: Any = Arrays) -> Any:
    """A record of read-only views into `packed`."""
    return from_table(kind, pa.ipc.open_stream(pa.py_buffer(packed)).read_all())


def leading_arguments(function: Callable[..., Any], packed: Sequence[Packed]) -> list[Any]:
    """Unpack a function's first arguments as it annotates them."""
    kinds = _annotations(function).values()
    return [unpack(one, kind) for one, kind in zip(packed, kinds, strict=False)]


def annotated(function: Callable[..., Any], name: str) -> Any:
    """The record that a parameter, or `return`, takes: alone or as the items of a sequence."""
    kind = _annotations(getattr(function, "__func__", function))[name]
    return get_args(kind)[0] if get_origin(kind) is Sequence else kind


@cache
def _annotations(function: Callable[..., Any]) -> dict[str, Any]:
    """In the order of the parameters. One without an annotation is a plain mapping of arrays."""
    signature = inspect.signature(function, eval_str=True)
    kinds = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    kinds["return"] = signature.return_annotation
    return {name: Arrays if kind is signature.empty else kind for name, kind in kinds.items()}
