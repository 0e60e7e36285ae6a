from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grnray.combine.merge import merge, target_weights
from grnray.data.method_result import MethodResult
from grnray.data.study import Observations, Study
from grnray.settings import Settings

STUDY = Study(Observations.from_series([np.ones((3, 3))]), tuple("abc"), ("one",))
TREES = [(0, 1, 0.9, 1, 10.0, False), (1, 2, 0.2, 1, 10.0, True)]
MAPS = [(1, 2, 0.8, -1, 20.0, False), (0, 1, 0.7, -1, 30.0, False), (2, 0, 0.6, 1, 0.0, False)]


def result(rows, own_rule=False, **estimates):
    columns = ["regulator", "target", "confidence", "sign", "lag", "selected"]
    edges = pd.DataFrame(rows, columns=columns)
    edges = edges if own_rule else edges.drop(columns="selected")
    return MethodResult(edges, "made up", {}, np.empty(0), pd.DataFrame(), estimates=estimates)


def merged(**settings):
    return merge(STUDY, {"hscvfnt": result(TREES), "fcm": result(MAPS)}, Settings(**settings))


def test_confidences_are_averaged_and_the_surer_method_gives_sign_and_lag():
    assert merged(fdr=0.4).round(9).to_numpy().tolist() == [
        ["a", "b", 0.8, 1, 10, True, 0.9, 0.7],
        ["b", "c", 0.5, -1, 20, True, 0.2, 0.8],
        ["c", "a", 0.3, 1, 0, False, 0, 0.6],
        *([*pair, 0, 0, 0, False, 0, 0] for pair in ("ac", "ba", "cb")),
    ]


@pytest.mark.parametrize("limit", [1, 3, 4, 5, 100])
def test_max_edges_keeps_the_head_of_the_ranking(limit):
    pd.testing.assert_frame_equal(merged(max_edges=limit), merged().head(limit))


def test_methods_with_rules_of_their_own_select_what_either_selects():
    results = {"hscvfnt": result(TREES, own_rule=True), "fcm": result(MAPS, own_rule=True)}
    edges = merge(STUDY, results, Settings(preset="paper"))
    assert edges["selected"].tolist() == [False, True] + [False] * 4


def test_a_method_that_is_ruled_out_counts_only_if_it_is_alone():
    trees = {"hscvfnt": result(TREES, merge_weight=0.0)}
    both = merge(STUDY, trees | {"fcm": result(MAPS)}, Settings())
    assert both["confidence"].tolist() == both["confidence_fcm"].tolist()
    assert both["sign"].head(3).tolist() == [-1, -1, 1]
    assert merge(STUDY, trees, Settings())["confidence"].head(2).tolist() == [0.9, 0.2]


def test_each_target_follows_the_method_with_the_better_evidence():
    results = {
        "hscvfnt": replace(result(TREES), evidence=np.array([-5.0, 40.0, 0.0])),
        "fcm": replace(result(MAPS), evidence=np.array([-5.0, 0.0, 40.0])),
    }
    edges = merge(STUDY, results, Settings()).set_index(["regulator", "target"])["confidence"]
    assert edges[[("a", "b"), ("b", "c"), ("c", "a")]].tolist() == pytest.approx([0.9, 0.8, 0.3])


def test_a_target_that_cannot_tell_follows_the_others():
    ahead = replace(result(TREES), evidence=np.array([0.0, 40.0, 40.0]))
    behind = replace(result(MAPS), evidence=np.zeros(3))
    weights = target_weights(STUDY.observations, [ahead, behind])
    np.testing.assert_allclose(weights[0], [0.75, 1, 1], atol=1e-6)
