"""Compressed Arrow files, of a whole table or of parts that were compressed elsewhere."""

import math
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from grnray.data.arrays import Array, to_arrow
from grnray.storage.frames import Frames, compressed

_BLOCK = np.dtype([("offset", "<i8"), ("metadata", "<i4"), ("body", "<i8")], align=True)
"""Where a batch lies in a file: `Block` in Arrow's File.fbs."""
_PAIR = np.dtype(("<i8", 2))
"""In Message.fbs, a `FieldNode`'s length and nulls, and a `Buffer`'s offset and length."""
_BATCHES, _HEADER, _BODY_LENGTH, _NODES, _BUFFERS = 3, 2, 3, 1, 2
"""The places of fields: one of the `Footer`, two of a `Message` and two of a `RecordBatch`."""


def as_part(table: pa.Table) -> Array:
    """Some rows as a stream of uint8, for `joined_file`."""
    return np.frombuffer(_written(pa.ipc.new_stream, table.schema, table.to_batches()), np.uint8)


def joined_file(parts: Iterable[Array]) -> bytes:
    """One file of all their rows, without decompressing any. Parts may come concatenated.

    A file is a schema, batches, and a footer that lists the batches' places. pyarrow cannot write
    a batch that is encoded already. So it writes as many empty ones, which ours then replace.
    """
    batches, encoded = [], []
    for part in parts:
        source = pa.BufferReader(pa.py_buffer(part))
        while source.tell() < source.size():
            messages = pa.ipc.MessageReader.open_stream(source)
            schema, start = pa.ipc.read_schema(messages.read_next_message()), source.tell()
            for batch in messages:
                batches.append(batch)
                encoded.append(part[start : source.tell()].data)
                start = source.tell()
    empty = pa.RecordBatch.from_pylist([], schema)
    file = bytearray(_written(pa.ipc.new_file, schema, [empty] * len(batches)))
    if not batches:
        return bytes(file)
    blocks = _blocks(file)
    start, end = blocks[0]["offset"], sum(blocks[-1].tolist())
    sizes = np.array([len(one) for one in encoded])
    blocks["offset"] = start + sizes.cumsum() - sizes
    blocks["body"] = [len(one.body) for one in batches]
    blocks["metadata"] = sizes - blocks["body"]
    return b"".join([file[:start], *encoded, file[end:]])


def named_file(
    arrays: Mapping[str, Array | Frames], metadata: dict[str, str] | None = None
) -> bytes:
    """The file of `to_arrow`'s table, in which some arrays are compressed already.

    pyarrow writes the batch for arrays of one value, and then its lengths and buffers are replaced.
    """
    like = {name: one.empty if isinstance(one, Frames) else one for name, one in arrays.items()}
    whole = to_arrow({name: np.empty(arrays[name].shape, one.dtype) for name, one in like.items()})
    small = to_arrow({name: np.zeros(1, one.dtype) for name, one in like.items()})
    schema = whole.schema.with_metadata(metadata) if metadata else whole.schema
    _, batch = pa.ipc.MessageReader.open_stream(pa.py_buffer(as_part(small)))
    sizes, buffers = [len(column.chunk(0).values) for column in whole.columns], []
    for (name, one), size in zip(arrays.items(), sizes, strict=True):
        frames = one.joined() if isinstance(one, Frames) else compressed(one)
        offsets, raw = np.array([0, size], np.int64), math.prod(one.shape) * like[name].itemsize
        # A list and its values each have a buffer for nulls first. Others begin with their size.
        buffers += [b"", struct.pack("<q", offsets.nbytes) + compressed(offsets)]
        buffers += [b"", struct.pack("<q", raw) + frames if raw else b""]
    padded = [one + bytes(-len(one) % 8) for one in buffers]
    ends = np.cumsum([0, *map(len, padded)])

    head = bytearray(batch.serialize()[: -len(batch.body)])
    message = _follow(head, 8)
    header = _follow(head, _field(head, message, _HEADER))
    struct.pack_into("<q", head, _field(head, message, _BODY_LENGTH), ends[-1])
    _vector(head, _field(head, header, _NODES), _PAIR)[1::2, 0] = sizes
    _vector(head, _field(head, header, _BUFFERS), _PAIR).T[:] = ends[:-1], [*map(len, buffers)]
    stream = b"".join([schema.serialize(), head, *padded])
    return joined_file([np.frombuffer(stream, np.uint8)])


def _blocks(file: bytearray) -> Array:
    """A view of the footer's list of batches."""
    end = len(file) - len(b"ARROW1") - 4
    footer = _follow(file, end - _number(file, end))
    return _vector(file, _field(file, footer, _BATCHES), _BLOCK)


def _number(flat: bytearray, at: int, kind: str = "<i") -> int:
    return int(struct.unpack_from(kind, flat, at)[0])


def _follow(flat: bytearray, link: int) -> int:
    """Arrow's metadata are FlatBuffers, whose links are relative."""
    return link + _number(flat, link)


def _field(flat: bytearray, table: int, place: int) -> int:
    return table + _number(flat, table - _number(flat, table) + 4 + 2 * place, "<H")


def _vector(flat: bytearray, link: int, item: np.dtype[Any]) -> Array:
    """A view."""
    start = _follow(flat, link)
    return np.frombuffer(flat, item, _number(flat, start), start + 4)


def _written(
    writer_of: Callable[..., Any], schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with writer_of(sink, schema, options=options) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return sink.getvalue()
