import gzip
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from grnray.errors import InputError
from grnray.inputs.cells import levels, matrix
from grnray.inputs.readers import limits
from grnray.inputs.readers.read import read
from tests.inputs.cells.population import counted, population

TIME = "dpt_pseudotime"


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, tmp_path):
    monkeypatch.setattr(matrix, "PIECE", 1000)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cells():
    return counted(population(300))


@pytest.fixture
def snapshots():
    return counted(population(300, snapshots=True))


def assert_same(found, expected):
    assert found.genes == expected.genes
    assert [one.samples for one in found.series] == [one.samples for one in expected.series]
    np.testing.assert_allclose(found.series[0].times, expected.series[0].times)
    np.testing.assert_allclose(found.values, expected.values, rtol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_every_form_of_h5ad_reads_alike(cells, form, tmp_path):
    expected = read(cells, pseudotime=TIME)
    cells.X = form(cells.X)
    cells.layers["counts"] = cells.X.astype(np.int32)
    cells.raw = cells.copy()
    cells.write_h5ad("cells.h5ad")
    (tmp_path / "cells.gz").write_bytes(gzip.compress((tmp_path / "cells.h5ad").read_bytes()))
    backed = anndata.read_h5ad("cells.h5ad", backed="r")
    for given in (cells, "cells.h5ad", "cells.gz", backed):
        for layer in (None, "counts", "raw"):
            assert_same(read(given, pseudotime=TIME, layer=layer), expected)
    backed.file.close()


def test_tables_read_like_anndata(cells, tmp_path):
    (tmp_path / TIME).mkdir()  # a folder of that name does not hide the column
    expected, table = read(cells, pseudotime=TIME), cells.to_df()
    table.T.to_csv("wide.csv")
    table.to_csv("tall.csv")
    table.join(cells.obs).to_csv("joined.csv")
    cells.obs[::-1].to_csv("time.csv")
    cells.obs.rename_axis("cell").reset_index().assign(cluster=3).to_csv("numbered.csv")
    for data in ("wide.csv", "tall.csv"):
        assert_same(read(data, pseudotime="time.csv"), expected)
    assert_same(read("wide.csv", pseudotime="numbered.csv"), expected)
    assert_same(read("wide.csv", "time.csv", pseudotime=TIME), expected)
    assert_same(read("joined.csv", pseudotime=TIME), expected)
    assert_same(read(table, pseudotime=cells.obs[TIME]), expected)


def test_snapshots_are_declared_by_a_heading_or_an_option(snapshots):
    expected, table = read(snapshots, cells=True), snapshots.to_df()
    assert [one.times for one in expected.series] == [tuple(range(0, 99, 14))]
    assert_same(read(table.T, snapshots.obs.rename_axis("cell")), expected)
    assert_same(read(table.T, snapshots.obs.rename_axis("sample"), cells=True), expected)
    assert_same(read(snapshots.obs.join(table).rename_axis("cell")), expected)
    snapshots.obs["time"] = [f"{time} h" for time in snapshots.obs["time"]]
    snapshots.obs["group"] = snapshots.obs["time"].str[0]  # stages, not conditions
    snapshots.obs["cell_type"] = ["early", "late", "other"] * 100
    assert_same(found := read(snapshots, cells=True), expected)
    assert found.time_unit == "h"


def test_cells_with_times_of_their_own_are_binned(cells):
    expected = read(cells, pseudotime=TIME)
    cells.obs = cells.obs.rename(columns={TIME: "time"})
    assert_same(read(cells, cells=True), expected)


def test_knocked_out_cells_form_their_own_series(snapshots):
    snapshots.obs["knockout"] = ["", "G1"] * 150
    pooled = read(snapshots, cells=True)
    assert {one.name: pooled.knockouts[one.samples[0]] for one in pooled.series} == {
        "G1": ("G1",),
        "WT": (),
    }


def test_cells_without_a_pseudotime_are_set_aside(cells):
    cells.obs.loc[["c1", "c2"], TIME] = np.nan, np.inf
    found = read(cells, pseudotime=cells.obs[1:])
    assert (
        "Set aside 3 cells without a time, a lineage, a guide or counts: 'c0', 'c1', 'c2'."
        in found.notes
    )
    assert_same(found, read(cells[3:].copy(), pseudotime=TIME))


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix])
def test_repeated_genes_are_refused_or_added(cells, form):
    expected, half = read(cells, pseudotime=TIME), cells.X[:, :1] // 2
    values = np.c_[cells.X[:, :1] - half, cells.X[:, 1:], half]
    with pytest.warns(UserWarning, match="not unique"):
        var = pd.DataFrame(index=[*cells.var_names, "G0"])
        anndata.AnnData(form(values), cells.obs, var).write_h5ad("cells.h5ad")
    with pytest.raises(InputError, match="'G0' is repeated"):
        read("cells.h5ad", pseudotime=TIME)
    assert_same(read("cells.h5ad", pseudotime=TIME, repeated_genes="sum"), expected)


def test_a_sparse_file_is_never_dense_and_may_pass_the_limits_of_a_table(monkeypatch):
    rng = np.random.default_rng(0)
    counts = sparse.random_array((4000, 8000), density=0.01, rng=rng, format="csr").ceil()
    obs = pd.DataFrame({TIME: rng.random(4000)}, index=[f"c{n}" for n in range(4000)])
    anndata.AnnData(counts, obs).write_h5ad("cells.h5ad")
    for module, name, value in (
        (matrix, "PIECE", 100_000),
        (levels, "STATE_GENES", 100),
        (limits, "MAX_BYTES", 10**6),
        (limits, "MAX_SAMPLES", 1000),
    ):
        monkeypatch.setattr(module, name, value)
    tracemalloc.start()
    try:
        assert len(read("cells.h5ad", pseudotime=TIME).genes) == 8000
        assert tracemalloc.get_traced_memory()[1] < 4000 * 8000  # a quarter of it, as float32
    finally:
        tracemalloc.stop()


def test_undeclared_cells_get_a_message(cells, snapshots):
    table, sheet = snapshots.to_df().T, snapshots.obs.rename_axis("sample")
    wells = sheet.groupby("time").cumcount()
    named = table.set_axis(
        [f"{t}h_r{n}" for t, n in zip(sheet["time"], wells, strict=True)], axis=1
    )
    unnamed = cells.to_df().T.rename(columns=lambda name: f"AAC{name}G")
    simulated = [f"E{7 * n}_{round(100 * time)}" for n, time in enumerate(cells.obs[TIME])]
    thin = anndata.AnnData(sparse.csr_matrix(cells.X), pd.DataFrame(index=cells.obs_names))
    with pytest.raises(InputError, match="300 rows, and is sparse"):
        read(thin)
    for data, samples, options in (
        (table, sheet, {}),
        (snapshots, None, {}),
        (named, None, {}),
        (named.rename(columns=lambda name: "ESC_" + name.replace("_r", "_A")), None, {}),
        (cells.to_df().T.set_axis(simulated, axis=1), None, {}),
        (cells, None, {}),
        (unnamed, None, {}),
        (cells.to_df().T, cells.obs, {}),
        (cells.to_df().T, cells.obs, {"time_column": TIME}),
    ):
        with pytest.raises(InputError, match="--pseudotime"):
            read(data, samples, **options)
    assert len(read(table, sheet, cells=False).series) > 25


def test_many_individuals_that_are_followed_over_time_are_no_cells():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(5, 40, 1)) + 0.5 * rng.normal(size=(5, 40, 4))
    names = [f"{time}h_r{number}" for number in range(40) for time in range(4)]
    assert len(read(pd.DataFrame(values.reshape(5, -1), list("abcde"), names)).series) == 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pseudotime": "PseudoTme.csv"}, f"no file or column 'PseudoTme.csv'.*'{TIME}'"),
        ({"pseudotime": TIME, "lineage": "fate"}, "no column 'fate' for --lineage"),
        ({"lineage": TIME}, "--lineage goes with --pseudotime"),
        ({"pseudotime": pd.Series([0.0, 1.0], ["x", "y"])}, "names .* differ"),
        ({"pseudotime": pd.Series([0.0, 1.0, 2.0], ["c0", "c1", "c0"])}, "'c0' is repeated"),
        ({"pseudotime": pd.Series([0.0, 1.0], ["c0", "c1"])}, "No lineage has 3"),
        ({"pseudotime": pd.Series(["a", "b"], ["c0", "c1"], name="x")}, "has no pseudotime"),
        ({"cells": True}, "Found no times"),
        ({"pseudotime": TIME, "layer": "spliced"}, "no layer 'spliced'"),
    ],
)
def test_mistakes_are_named(cells, options, message):
    with pytest.raises(InputError, match=message):
        read(cells, **options)
