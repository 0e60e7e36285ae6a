import numpy as np
import pytest
from scipy import sparse

import grnray
from grnray.inputs.cells import levels, matrix
from grnray.inputs.cells.matrix import CellMatrix
from grnray.inputs.prepare import prepare
from grnray.settings.data import DataSettings
from tests.inputs.cells.population import counted, population

TIME = "dpt_pseudotime"


def test_pieces_give_what_the_whole_matrix_gives(monkeypatch):
    monkeypatch.setattr(matrix, "PIECE", 50)
    rng = np.random.default_rng(0)
    values, group = rng.poisson(0.7, (40, 9)).astype(float), rng.integers(-1, 3, 40)
    whole = CellMatrix.of(sparse.csr_array(values))
    assert len(list(whole.pieces())) > 2
    np.testing.assert_array_equal(whole.take(np.array([7, 2])).toarray(), values[:, [7, 2]])
    np.testing.assert_array_equal(whole.totals(np.arange(9) > 0), values[:, 1:].sum(axis=1))
    for number, (mean, variance) in enumerate(zip(*whole.moments(group), strict=True)):
        np.testing.assert_allclose(mean, values[group == number].mean(axis=0))
        np.testing.assert_allclose(variance, values[group == number].var(axis=0))


def test_a_bin_is_the_mean_of_its_cells_and_more_cells_allow_more_bins():
    data = population()
    pooled = grnray.read(data, pseudotime=TIME)
    (series,) = pooled.series
    for sample, time in zip(series.samples, series.times, strict=True):
        cells = pooled.cells.members[pooled.samples[sample]]
        np.testing.assert_allclose(pooled.values[:, sample], data.X[cells].mean(axis=0), rtol=1e-5)
        assert time == pytest.approx(data.obs[TIME].to_numpy()[cells].mean())
    few, many = (grnray.read(population(cells), pseudotime=TIME) for cells in (100, 4000))
    assert len(few.samples) < len(many.samples)


def test_a_sparse_snapshot_has_a_larger_variance():
    data = population(snapshots=True)
    data = data[(data.obs["time"] != 42) | (np.arange(600) % 8 == 0)].copy()
    observations = prepare(grnray.read(data, cells=True), DataSettings()).observations
    assert (observations.times[observations.variance.argmax(axis=1)] == 42).all()


def forked(how):
    """Two lineages that part at 0.5, in each of the ways that tools write them."""
    data = population(1200)
    time, second = data.obs[TIME].to_numpy(), np.arange(1200) % 2 == 1
    late = time >= 0.5
    data.X[late & second, 4] += 2
    on = np.c_[~(late & second), ~(late & ~second)]
    if how == "columns":
        data.obs[["one", "two"]] = np.where(on, time[:, None], np.nan)
        return grnray.read(data, pseudotime="one,two")
    if how == "labels":
        data.obs["lineage"] = np.where(late, np.where(second, "two", "one"), "trunk")
        return grnray.read(data, pseudotime=TIME)
    weights = np.where(late[:, None], 0.02 + 0.96 * on, [0.7, 0.3])
    if how == "weights":
        data.obs[["one", "two"]] = weights
        return grnray.read(data, pseudotime=TIME, lineage="one,two")
    data.obsm["fates"] = weights
    return grnray.read(data, pseudotime=TIME, lineage="fates")


@pytest.mark.parametrize("how", ["columns", "labels", "weights", "obsm"])
def test_branches_share_their_trunk_and_count_it_once(how):
    pooled = forked(how)
    assert sorted(np.concatenate(list(pooled.cells.members.values()))) == list(range(1200))
    ends = [one for one in pooled.series if one.times[-1] > 0.9]
    assert [pooled.values[4, one.samples[-1]].round() for one in ends] == [1, 3]
    assert sum(one.times[0] < 0.3 for one in pooled.series) == 1
    elsewhere = {n for one in pooled.series if one is not ends[1] for n in one.samples}
    assert [n in elsewhere for n in ends[1].samples[:3]] == [True, False, False]


def test_a_branch_that_repeats_another_adds_nothing():
    data = population()
    data.obs["again"] = data.obs[TIME]
    once, twice = (grnray.read(data, pseudotime=given) for given in (TIME, f"{TIME},again"))
    assert twice.series == once.series
    np.testing.assert_array_equal(twice.values, once.values)


@pytest.mark.parametrize("genes", [40, 250])
def test_depth_is_estimated(genes):
    depth = np.random.default_rng(0).lognormal(0, 0.6, (600, 1))
    data = counted(population(genes=genes), 3 * depth)
    found = levels.depths(CellMatrix.of(data.X), np.ones(genes, bool), np.zeros(600, int))
    assert np.corrcoef(np.log(found), np.log(depth[:, 0]))[0, 1] > 0.95


def test_the_total_of_a_few_genes_is_not_taken_for_depth():
    data = counted(population(snapshots=True))
    found = levels.depths(
        CellMatrix.of(data.X), np.ones(6, bool), data.obs["time"].to_numpy() // 14
    )
    assert np.ptp(found) < 0.05


def test_a_deeper_time_point_is_no_change_in_expression():
    data = population(genes=250, snapshots=True)
    data = counted(data, np.where(data.obs[["time"]] == 42, 60, 20))
    flat = grnray.read(data, cells=True).values[4:].mean(axis=0)
    assert np.ptp(flat) < 0.03


@pytest.mark.parametrize("lost", [0, np.nan])
def test_lost_values_do_not_lower_the_course(lost):
    data = population(1200)
    data.X[:, :4] **= 2  # levels that run down to nothing
    whole = data.X.mean(axis=0)
    data.X[np.random.default_rng(0).random(data.shape) < 0.4] = lost
    pooled = grnray.read(data, pseudotime=TIME)
    np.testing.assert_allclose(pooled.cells.levels(pooled.genes).values.mean(0), whole, rtol=0.05)


def test_zeros_among_normalised_counts_are_readings():
    data = counted(population(), 2)
    data.X = np.log1p(data.X)
    pooled = grnray.read(data, pseudotime=TIME)
    np.testing.assert_array_equal(pooled.cells.levels(pooled.genes).values.toarray(), data.X)


def test_branches_that_differ_do_not_make_a_shuffled_order_informative():
    data, rng = population(), np.random.default_rng(0)
    data.obs["lineage"] = ["one", "two"] * 300
    data.X[::2, 4] += 2
    assert grnray.read(data, pseudotime=TIME).cells.ordered
    for _ in range(5):
        data.obs[TIME] = rng.permutation(data.obs[TIME].to_numpy())
        assert not grnray.read(data, pseudotime=TIME).cells.ordered
