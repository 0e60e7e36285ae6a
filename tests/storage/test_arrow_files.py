import numpy as np
import pyarrow as pa
import pytest
from pyarrow import feather

from grnray.data.arrays import from_arrow, opened, to_arrow
from grnray.data.records import gathered
from grnray.storage.arrow_files import as_part, joined_file, named_file
from grnray.storage.frames import Frames


def as_arrow(table):
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(sink := pa.BufferOutputStream(), table.schema, options=options) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def random_table(rng, rows):
    columns = {
        "target": rng.integers(0, 1000, rows),
        "confidence": rng.random(rows),
        "sign": rng.integers(-1, 2, rows, np.int8),
        "name": pa.array([f"gene {number}" for number in range(rows)], pa.string()),
    }
    return pa.table(columns)


@pytest.mark.parametrize("seed", range(10))
def test_joined_parts_are_the_file_that_pyarrow_writes(seed):
    rng = np.random.default_rng(seed)
    tables = [random_table(rng, rows) for rows in rng.integers(1, 500, rng.integers(1, 9))]
    parts, whole = [*map(as_part, tables)], pa.concat_tables(tables)
    assert joined_file(parts) == joined_file([np.concatenate(parts)]) == as_arrow(whole)
    assert feather.read_table(pa.BufferReader(joined_file(parts))).equals(whole)


@pytest.mark.parametrize("sizes", [[0], [0, 0], [0, 3, 0, 2]])
def test_parts_may_be_empty(sizes):
    tables = [random_table(np.random.default_rng(rows), rows) for rows in sizes]
    file = joined_file(map(as_part, tables))
    assert pa.ipc.open_file(file).read_all().equals(pa.concat_tables(tables))


def random_arrays(rng, rows):
    return {
        "weights": rng.normal(size=(rows, 3, rng.integers(1, 5))).astype(np.float32),
        "codes": rng.integers(-1, 3, (rows, 7), np.int32),
        "on": rng.random(rows) < 0.5,
        "phase": np.exp(1j * rng.random((2, rows))).T,
        "no.columns": np.empty((rows, 0)),
        "no.rows": np.empty((0, 4), np.int8),
        "number": np.array(1.5),
    }


@pytest.mark.parametrize("seed", range(10))
def test_rows_that_shards_compressed_in_any_order_read_as_the_whole_arrays(seed):
    rng = np.random.default_rng(seed)
    arrays = random_arrays(rng, rows := rng.integers(1, 300))
    owner = rng.integers(0, 4, rows).repeat(1 + seed)[:rows]
    shards = [np.flatnonzero(owner == one) for one in np.unique(owner)]
    frames = {
        name: gathered(Frames.of(arrays[name][shard], shard) for shard in shards)
        for name in list(arrays)[:5]
    }
    table = opened(named_file(arrays | frames, {"kind": "toys"}))
    wanted = to_arrow(arrays).replace_schema_metadata({"kind": "toys"})
    assert table.equals(wanted, check_metadata=True)
    for name, array in from_arrow(table).items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
