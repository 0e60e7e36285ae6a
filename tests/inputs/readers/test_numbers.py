import anndata
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from grnray.errors import InputError
from grnray.inputs.readers import numbers
from grnray.inputs.readers.read import read

NAN = np.nan


def parse(cells, decimal="auto"):
    return numbers.parse(pa.array(cells, pa.large_string()), decimal)


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        (["1.234", "+2", "1E-3", ".5"], "auto", [1.234, 2, 0.001, 0.5]),
        (["1,234", "0,5", "1,5e2"], "auto", [1.234, 0.5, 150]),
        (["1,234", "1,234.5", "2.500"], "auto", [1234, 1234.5, 2.5]),
        (["1.234", "1.234.567", "2,500"], "auto", [1234, 1234567, 2.5]),
        (["1 234,5", "1'234", "−2", "１２"], "auto", [1234.5, 1234, -2, 12]),
        (["7.5", "0,25"], "auto", [7.5, 0.25]),
        (["1,234", "17"], "auto", [NAN, 17]),
        (["1.234", "0,5"], "auto", [NAN, 0.5]),
        (["1,234", "1.234"], "point", [1234, 1.234]),
        (["1,234", "1.234"], "comma", [1.234, 1234]),
    ],
)
def test_marks_are_read_as_the_other_numbers_suggest(cells, decimal, values):
    kinds, found = parse(cells, decimal)
    assert (kinds == numbers.NUMBER).all()
    np.testing.assert_array_equal(found, values)


def test_kinds_of_cell():
    kinds, _ = parse(["", "NA", "#N/A", "-", "1_000", "1.2.3", "0x10", "12 mg", "2-3"])
    assert kinds.tolist() == [numbers.EMPTY, *[numbers.MISSING] * 3, *[numbers.TEXT] * 5]


def test_every_float_comes_back_to_the_last_bit():
    random = np.random.default_rng(0)
    values = random.random(5000) * 10.0 ** random.integers(-30, 30, 5000)
    written = [repr(value) for value in values.tolist()]
    np.testing.assert_array_equal(parse(written)[1], values)
    np.testing.assert_array_equal(parse([one.replace(".", ",") for one in written])[1], values)


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "Int32", "Float64", "object"])
def test_numbers_in_memory_and_in_parquet_never_become_text(tmp_path, monkeypatch, dtype):
    values = np.random.default_rng(0).lognormal(10, 1, (3, 4))
    values = values.round() if "int" in dtype.lower() else values
    frame = pd.DataFrame(values, ["a", "b", "c"], ["0h", "1h", "2h", "4h"]).astype(dtype)
    frame.to_parquet(tmp_path / "a.parquet")
    parsed, original = set(), numbers.parse

    def spy(text, decimal):
        parsed.update(text.to_pylist())
        return original(text, decimal)

    monkeypatch.setattr(numbers, "parse", spy)
    for table in (frame, frame.T, tmp_path / "a.parquet", anndata.AnnData(frame.T.astype(float))):
        np.testing.assert_array_equal(read(table).values, frame.to_numpy(float))
    assert parsed <= {"", "sample", *frame.index, *frame.columns}


def test_the_decimal_mark_applies_only_to_text(tmp_path):
    frame = pd.DataFrame({"time": [0, 1, 2], "a": [1.234, 2.5, None], "b": ["1,234", 2.125, "3"]})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    for table in (frame, tmp_path / "a.xlsx"):
        found = read(table, decimal="comma").values
        np.testing.assert_array_equal(found, [[1.234, 2.5, NAN], [1.234, 2.125, 3]])


@pytest.mark.parametrize("names", [[7157, 12345678901], [2**53 + 1, 2**53 + 2]])
def test_integers_that_name_genes_keep_their_digits(names):
    frame = pd.DataFrame({"gene": names, "0h": [1.5, 2], "1h": [3, 4], "2h": [5, 6]})
    for table in (frame, frame.set_index("gene")):
        assert read(table).genes == tuple(map(str, names))


def test_an_infinite_number_is_refused_with_its_place():
    frame = pd.DataFrame({"time": [0, 1, 2], "a": [1, np.inf, 3], "b": [1, 2, 3]})
    with pytest.raises(InputError, match="row 3, column 2: 'inf' is not a finite number"):
        read(frame)
