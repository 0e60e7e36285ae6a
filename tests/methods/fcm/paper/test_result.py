from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.special import expit

from grnray.data.study import Observations
from grnray.errors import InputError
from grnray.methods.fcm.paper.islands import Front
from grnray.methods.fcm.paper.method import PublishedMaps
from grnray.methods.fcm.paper.result import describe
from tests.methods.fcm.twins import awkward, infer, paper, planted, weight_matrix


@pytest.mark.parametrize("islands", [1, 3])
def test_planted_edges_are_recovered_with_their_signs(islands):
    true, observations = planted(5, series=15, points=4)
    result = infer(observations, evaluations=100_000, islands=islands)
    assert np.abs(weight_matrix(result, 5) - true).mean() < np.abs(true).mean() / 2
    edges = result.edges.sort_values("confidence", ascending=False)
    real = np.count_nonzero(true) - np.count_nonzero(np.diag(true))
    top = edges.head(real // 2)
    np.testing.assert_array_equal(top["sign"], np.sign(true[top["regulator"], top["target"]]))
    assert (edges["regulator"] != edges["target"]).all()
    assert (edges["lag"] == 10).all()
    assert (edges["selected"] == (edges["confidence"] >= 0.05)).all()


def test_the_seed_decides_the_result():
    observations = planted(5)[1]
    a, b, c = (infer(observations, seed, evaluations=2000, islands=2).edges for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(a, b, check_exact=True)
    assert not a.equals(c)


@pytest.mark.parametrize("objective", ["similarity", "density"])
@pytest.mark.parametrize("scale", [1, -300])
def test_awkward_data_give_a_whole_result(objective, scale):
    observations = awkward(9, seed=0)
    values = observations.values * scale
    values[1], values[4], values[5] = np.nan, np.nan, 0.25 * scale
    observations = replace(observations, values=values)
    result = infer(observations, evaluations=4000, objective=objective)
    for table in (result.edges, result.weights, result.fronts, result.convergence):
        assert len(table)
        assert np.isfinite(table.to_numpy(float)).all()
    assert result.edges["confidence"].between(0, 1).all()
    assert result.edges["regulator"].isin(observations.regulators).all()
    assert result.edges["target"].isin(observations.targets).all()
    assert list(result.fronts) == ["target", "error", objective]
    assert result.estimates["rescaled"] == (scale != 1)
    assert np.isfinite(PublishedMaps().respond(result.models, {0: 0.0}).levels).all()


def test_respond_finds_the_steady_state_on_the_scale_of_the_data():
    chain = np.array([[0, 1, 0], [0, 0, -0.5], [0, 0, 0]], np.float32)
    observations = Observations.from_series([np.array([[10.0, 10, 10], [30, 30, 30]])])
    one = np.ones(1)
    front = Front(chain[None], errors=one, second=one, evaluations=one, lowest=one)
    models = describe(front, observations, paper().fcm).models
    for held, first in (({}, 0.5), ({0: 10.0}, 0.0), ({0: 25.0}, 0.75)):
        second = expit(5 * first)
        expected = 10 + 20 * np.array([[first, second, expit(-2.5 * second)]])
        np.testing.assert_allclose(PublishedMaps().respond(models, held).levels, expected)


def test_a_genome_of_dense_maps_is_refused_before_any_work():
    observations = Observations.from_series([np.zeros((3, 20_000))])
    with pytest.raises(InputError, match=r"20,000 regulators.*--top-genes"):
        PublishedMaps().infer(observations, paper(), runner=None)


@pytest.mark.parametrize(
    "bad", [{"evaluations": 199}, {"migrants": 100, "islands": 2}, {"population": 51}]
)
def test_settings_that_cannot_work_are_named(bad):
    with pytest.raises(ValidationError, match=next(iter(bad))):
        paper(**bad)
