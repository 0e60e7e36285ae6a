from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grnray.data.study import Observations
from grnray.methods.hscvfnt.paper import task as paper
from grnray.methods.hscvfnt.paper.method import PublishedTrees
from grnray.runtime.serial import SerialRunner
from grnray.settings import Settings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STEP = 5.0
PLANTED = {(0, 3): (1, 2), (1, 4): (-1, 4), (0, 5): (1, 1), (2, 5): (-1, 3)}
"""(regulator, target): (sign, lag in steps)"""
QUICK = {"generations": 2, "population": 10, "iterations": 5}


def planted(lengths=(40, 40, 40), seed=0):
    rng = np.random.default_rng(seed)
    series = []
    for length in lengths:
        values = rng.random((length + 4, 6))
        values[:, 3:] = 2 + 0.03 * values[:, 3:]
        for (regulator, target), (sign, lag) in PLANTED.items():
            values[lag:, target] += sign * values[:-lag, regulator]
        series.append(values[4:])
    observations = Observations.from_series(series, STEP)
    return replace(observations, regulators=np.arange(3), targets=np.arange(3, 6))


def infer(observations, seed=0, max_lag=6, **given):
    settings = Settings(preset="paper", seed=seed, max_lag=max_lag, hscvfnt=given)
    return PublishedTrees().infer(observations, settings, SerialRunner(settings))


def chosen(result):
    edges = result.edges[result.edges.selected]
    return {(e.regulator, e.target): (e.sign, e.lag / STEP) for e in edges.itertuples()}


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"activation": "gaussian"},
        {"activation": "sigmoid"},
        {"optimiser": "pso"},
        {"optimiser": "de"},
        {"optimiser": "ga"},
        {"rescale": "gene", "min_lag": 0, "candidates": 3},
    ],
    ids=str,
)
def test_recovers_planted_edges_signs_and_lags(given):
    assert chosen(infer(planted(), **given)) == PLANTED


def test_gaps_cost_no_edge():
    observations = planted()
    observations.values[np.random.default_rng(1).random((6, 120)) < 0.1] = np.nan
    assert chosen(infer(observations)) == PLANTED


def test_fits_the_courses_on_their_own_scale_and_converges():
    observations = planted()
    result = infer(observations)
    measured = observations.values[3:]
    assert (np.nanstd(result.fitted - measured, axis=1) < 0.4 * measured.std(axis=1)).all()
    assert np.isnan(result.fitted[:, observations.starts[:-1]]).all()
    assert (np.diff(result.convergence.error) <= 1e-6).all()
    assert result.convergence.error.iloc[-1] < 0.9 * result.convergence.error.iloc[0]


def test_ranks_selected_edges_then_candidates_then_the_rest():
    edges = infer(planted()).edges
    assert len(edges) == 9
    assert (edges.selected == (edges.confidence > 2 / 3)).all()
    assert (edges.confidence > 1 / 3).groupby(edges.target).sum().tolist() == [2, 2, 2]


def test_a_held_regulator_moves_its_targets_by_their_signs():
    models = infer(planted()).models
    rest = PublishedTrees().respond(models, {}).levels[0]
    low, high = (PublishedTrees().respond(models, {1: level}).levels[0] for level in (-5.0, 0.9))
    assert low[1] == -5
    assert low[4] - 0.2 > rest[4] > high[4] + 0.2
    assert low[[0, 2, 3, 5]] == pytest.approx(rest[[0, 2, 3, 5]])


def test_delays_can_be_turned_off():
    assert set(infer(planted(), max_lag=0, **QUICK).edges.lag) == {0}


def test_a_target_depends_on_the_seed_but_not_on_its_batch():
    def parameters(seed, batch):
        settings = Settings(preset="paper", seed=seed, hscvfnt=QUICK)
        fit = paper.fit_targets(planted(), settings, np.array(batch))
        return fit.parameters[-1]

    assert np.array_equal(parameters(0, [5]), parameters(0, [3, 4, 5]))
    assert not np.array_equal(parameters(0, [5]), parameters(1, [5]))


def test_a_genes_own_knockout_is_no_evidence_about_its_regulators():
    observations = replace(planted((40, 1, 1)), altered=np.array([[1, 3, -1]]))
    assert np.isnan(infer(observations, **QUICK).fitted[0, -2:]).tolist() == [True, False]


def awkward():
    everyone = {"regulators": np.arange(6), "targets": np.arange(6)}
    yield "three points", replace(planted((3,)), **everyone)
    ragged = replace(planted((3, 9, 4, 1, 1)), **everyone)
    yield "ragged, with steady states", ragged
    yield "uneven", replace(ragged, times=ragged.times**2)
    yield "its own only regulator", replace(ragged, regulators=np.array([0]))
    gappy = np.where(np.random.default_rng(0).random((6, 18)) < 0.6, np.nan, ragged.values)
    gappy[0], gappy[1] = np.nan, 7
    yield "mostly gaps, a flat gene and an absent one", replace(ragged, values=gappy)


@pytest.mark.parametrize("observations", [pytest.param(o, id=name) for name, o in awkward()])
def test_awkward_data_give_a_full_ranking_without_nan(observations):
    result = infer(observations, candidates=4, **QUICK)
    edges = result.edges
    pairs = {(r, t) for r in observations.regulators for t in observations.targets if r != t}
    assert sorted(zip(edges.regulator, edges.target, strict=True)) == sorted(pairs)
    assert edges.confidence.between(0, 1).all()
    assert not edges.isna().any(axis=None)
    assert np.isfinite(result.convergence.error).all()
    assert np.isfinite(PublishedTrees().respond(result.models, {2: 0.0}).levels).all()


def test_sos_reaches_the_published_network(data):
    genes = ["uvrD", "lexA", "umuDC", "recA", "uvrA", "polB"]
    table = pd.read_csv(data / "sos" / "sos_timeseries.tsv", sep="\t")[genes].to_numpy()
    found = set(chosen(infer(Observations.from_series(np.split(table, 4)))))
    true = {(1, target) for target in range(6)} | {(3, 1)}
    assert 2 * len(found & true) / (len(found) + len(true)) >= 0.83
