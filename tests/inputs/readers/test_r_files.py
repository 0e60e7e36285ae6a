"""R's .rds and .rda files."""

import pandas as pd
import pytest
import rdata

from grnray.errors import InputError
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.read import read

TABLE = pd.DataFrame({"t0": [1.0, 5], "t5": [2.0, 4], "t9": [3.0, 7]}, ["a", "b"])


def test_a_data_frame_reads_as_its_table(tmp_path):
    rdata.write_rds(tmp_path / "x.rds", TABLE)
    found = read(tmp_path / "x.rds")
    assert found.genes == ("a", "b")
    assert found.values.tolist() == TABLE.to_numpy().tolist()


def test_rows_that_r_only_counts_have_no_names(tmp_path):
    edges = pd.DataFrame({"tf": ["a", "b"], "target": ["b", "c"], "mor": [1.0, -1]}, range(1, 3))
    rdata.write_rda(tmp_path / "x.rda", {"regulons": edges}, compression="xz")
    assert read_edges(tmp_path / "x.rda")["sign"].tolist() == [1, -1]


def test_one_of_several_tables_is_chosen(tmp_path):
    rdata.write_rda(tmp_path / "x.rda", {"raw": TABLE, "twice": 2 * TABLE})
    with pytest.raises(InputError, match="several tables: 'raw', 'twice'"):
        read(tmp_path / "x.rda")
    assert read(tmp_path / "x.rda", worksheet="twice").values[0].tolist() == [2, 4, 6]
