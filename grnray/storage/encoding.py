"""Tables as the bytes of files, in parts that threads or a cluster's workers can share out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeAlias

import pyarrow as pa
from pyarrow import csv

from grnray.machine import thread_count

_LINES = 50_000
"""So many rows are turned into text at a time."""


class Encoding(NamedTuple):
    """A part of a file that has yet to be made."""

    encode: Callable[[pa.Table], pa.Buffer]
    table: pa.Table


Parts: TypeAlias = Sequence[bytes | Encoding]
Encoder: TypeAlias = Callable[[Sequence[Encoding]], Iterator[memoryview]]
"""Carries out the encodings, and yields their bytes in order."""


def as_arrow(table: pa.Table) -> Parts:
    return [Encoding(_arrow_file, table)]


def as_text(table: pa.Table, quoted: bool) -> Parts:
    """With tabs. Numbers get the fewest digits that read back exactly."""
    starts = range(0, len(table), _LINES)
    heading = ("\t".join(table.column_names) + "\n").encode()
    return [heading, *(Encoding(partial(_lines, start, quoted), table) for start in starts)]


def here(encodings: Sequence[Encoding]) -> Iterator[memoryview]:
    """The `Encoder` that uses this process's threads."""
    with ThreadPoolExecutor(thread_count()) as threads:
        yield from threads.map(lambda one: memoryview(one.encode(one.table)), encodings)


def joined(files: Iterable[Parts], encoder: Encoder = here) -> Iterator[bytes]:
    """The content of each file."""
    files = list(files)
    made = encoder([part for parts in files for part in parts if isinstance(part, Encoding)])
    for parts in files:
        yield b"".join([next(made) if isinstance(part, Encoding) else part for part in parts])


def _lines(start: int, quoted: bool, table: pa.Table) -> pa.Buffer:
    options = csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="needed" if quoted else "none"
    )
    csv.write_csv(table.slice(start, _LINES), sink := pa.BufferOutputStream(), options)
    return sink.getvalue()


def _arrow_file(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()
