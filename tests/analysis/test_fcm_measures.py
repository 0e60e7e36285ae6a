from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from grnray.analysis import fcm_measures
from grnray.data.study import Study
from grnray.run.network import Network
from tests.methods.fcm.twins import infer, planted, slow_data_error, weight_matrix


def test_measures_of_weights_worked_by_hand():
    true = np.array([[0.5, 0.0], [-1.0, 0.2]])
    learned = np.array([[0.5, 0.04], [0.3, 0.0]])
    assert fcm_measures.density(true) == 0.75
    assert fcm_measures.model_error(true, learned) == pytest.approx(1.54 / 4)
    assert fcm_measures.ss_mean(true, learned) == pytest.approx(0.8)  # of 2/3 and 1
    assert fcm_measures.ss_mean(true, np.ones((2, 2))) == 0
    assert fcm_measures.ss_mean(true, true == 0) == 0
    assert fcm_measures.ss_mean(0 * true, 0 * true) == 1


def test_out_of_sample_error_is_the_mean_gap_between_free_runs():
    true, flat = np.ones((1, 1)), np.zeros((1, 1))
    assert fcm_measures.out_of_sample_error(true, true, 10) == 0
    settled = expit(5 * expit(5 * expit(5.0)))
    gap = fcm_measures.out_of_sample_error(true, flat, 1000)
    assert gap == pytest.approx(settled - 0.5, abs=1e-3)


@pytest.fixture(scope="module")
def run():
    true, observations = planted(6)
    genes = np.array(list("fedcba"))
    rows, columns = np.nonzero(true)
    truth = pd.DataFrame(
        {
            "regulator": genes[rows],
            "target": genes[columns],
            "present": True,
            "weight": true[rows, columns],
        }
    )
    study = Study(observations, tuple(genes), runs=tuple("12345"))
    methods = {"fcm": infer(observations, evaluations=10_000)}
    return Network(pd.DataFrame(), study, methods, {}), truth, true


def test_a_run_is_scored_by_gene_name(run):
    network, truth, true = run
    learned = weight_matrix(network.methods["fcm"], 6)
    scores = fcm_measures.measures(network, truth[::-1], true_map=True)
    assert scores == pytest.approx(
        {
            "data_error": slow_data_error(learned, network.study.observations),
            "density": fcm_measures.density(learned),
            "map_ss_mean": fcm_measures.ss_mean(true, learned),
            "model_error": np.abs(true - learned).mean(),
            "out_of_sample_error": fcm_measures.out_of_sample_error(true, learned, 10),
        },
        rel=1e-3,
    )
    edges_only = fcm_measures.measures(network, truth.drop(columns="weight"), true_map=False)
    assert edges_only == {name: scores[name] for name in ("data_error", "density", "map_ss_mean")}
    assert fcm_measures.measures(replace(network, methods={}), truth, true_map=True) == {}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("best", {"ensemble": "best"}),
        ("weighted 30%", {"ensemble": "weighted"}),
        ("average 30%", {}),
        ("average 80%", {"share": 0.8}),
    ],
)
def test_a_combination_scores_as_a_run_with_those_settings_would(run, name, settings):
    network, truth, _ = run
    table = fcm_measures.combinations(network, truth, True).set_index("combination")
    again = infer(network.study.observations, evaluations=10_000, **settings)
    expected = fcm_measures.measures(replace(network, methods={"fcm": again}), truth, True)
    assert table.loc[name].to_dict() == pytest.approx(expected)
    assert table.loc["members min", "data_error"] == table.loc["best", "data_error"]
