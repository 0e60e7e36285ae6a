"""The largest input that is read. All limits lie well above a whole genome."""

import psutil

from grnray.errors import InputError
from grnray.machine import granted_memory

MAX_GENES = 500_000
MAX_SAMPLES = 20_000
MAX_SINGLE_CELLS = 5_000_000
MAX_CELLS = 100_000_000
MAX_BYTES = 2**30
"""For a file as it is stored, and again once it is decompressed."""

IF_CELLS = (
    "If these are single cells, name their pseudotime with --pseudotime or, if they were sampled "
    "at known times, add --cells or head the sheet's column of names 'cell'."
)

_MEMORY_PER_CELL = 60
_MEMORY_PER_BYTE = 4
_FIX = "Keep only the genes and samples that you need"


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES / 2**30:g} GiB, counted without "
            f"compression. {_FIX}, or save it as Parquet."
        )
    _check_memory(name, size * _MEMORY_PER_BYTE)


def check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows and {columns:,} columns, more than the limit of "
            f"{MAX_CELLS:,} cells. {_FIX}, and delete unused rows and columns."
        )
    _check_memory(name, rows * columns * _MEMORY_PER_CELL)


def check_shape(name: str, genes: int, samples: int) -> None:
    if genes > MAX_GENES:
        raise InputError(
            f"{name} has {genes:,} genes, more than the limit of {MAX_GENES:,}. "
            "Sum transcripts or probes to genes, or remove those that are not expressed."
        )
    if samples > MAX_SAMPLES:
        raise InputError(
            f"{name} has {samples:,} samples, more than the limit of {MAX_SAMPLES:,}. "
            f"Keep fewer series. {IF_CELLS}"
        )
    check_cells(name, genes, samples)


def check_single_cells(name: str, genes: int, cells: int) -> None:
    check_shape(name, genes, 0)
    if genes < 2 or not 0 < cells <= MAX_SINGLE_CELLS:
        raise InputError(
            f"{name} has {genes:,} genes and {cells:,} cells. A network needs at least 2 genes, "
            f"and at most {MAX_SINGLE_CELLS:,} cells are read."
        )


def _check_memory(name: str, needed: int) -> None:
    granted = granted_memory() - psutil.Process().memory_info().rss
    if needed > (free := max(0, min(psutil.virtual_memory().available, granted))):
        raise InputError(
            f"Reading {name} takes about {needed / 2**30:.1f} GiB of memory, and "
            f"{free / 2**30:.1f} GiB are free. {_FIX}, or get more memory."
        )
