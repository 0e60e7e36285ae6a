import gzip
from types import SimpleNamespace

import pytest

from grnray.errors import InputError
from grnray.inputs.readers import limits
from grnray.inputs.readers.read import read
from tests.inputs.readers import experiment
from tests.inputs.readers.experiment import LAYOUTS, SAVED, write


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 1 GiB"):
        read(tmp_path / "huge.csv")


def test_the_limit_holds_after_decompression(tmp_path, monkeypatch):
    frame = experiment.genes_in_rows().assign(remark="x" * 20_000)
    write(tmp_path, gzip.compress(SAVED["csv"](frame)), "a.csv.gz")
    frame.to_excel(tmp_path / "a.xlsx")
    frame.to_parquet(tmp_path / "a.parquet", write_statistics=False)
    monkeypatch.setattr(limits, "MAX_BYTES", 30_000)
    for path in tmp_path.iterdir():
        assert path.stat().st_size < limits.MAX_BYTES
        with pytest.raises(InputError, match="without compression"):
            read(path)


def test_a_stray_cell_in_a_far_corner_is_refused(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "gene", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("what", ["genes", "samples", "cells"])
def test_limits_on_the_shape(monkeypatch, layout, what):
    monkeypatch.setattr(limits, f"MAX_{what.upper()}", 5)
    with pytest.raises(InputError, match=f"{what}, more than the limit of 5|limit of 5 {what}"):
        read(layout())


def test_a_table_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(
        limits.psutil, "virtual_memory", lambda: SimpleNamespace(available=100, total=2**40)
    )
    with pytest.raises(InputError, match="of memory"):
        read(experiment.genes_in_rows())


@pytest.mark.parametrize("variable", ["SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"])
def test_only_the_memory_that_slurm_grants_counts(monkeypatch, variable):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv(variable, "1")
    with pytest.raises(InputError, match="of memory"):
        read(experiment.genes_in_rows())
