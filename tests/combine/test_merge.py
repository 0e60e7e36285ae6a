import numpy as np
import pandas as pd
import pytest

from grnray.combine.merge import merge
from grnray.data.method_result import MethodResult
from grnray.data.study import Observations

TREES = [(0, 1, 0.9, 1, 10.0, False), (1, 2, 0.2, 1, 10.0, True)]
MAPS = [(1, 2, 0.8, -1, 20.0, False), (0, 1, 0.7, -1, 30.0, False), (2, 0, 0.6, 1, 0.0, False)]


def merged(most=100):
    columns = ["regulator", "target", "confidence", "sign", "lag", "selected"]
    results = {
        name: MethodResult(pd.DataFrame(rows, columns=columns), "", {}, np.empty(0), pd.DataFrame())
        for name, rows in (("hscvfnt", TREES), ("fcm", MAPS))
    }
    return merge(Observations.from_series([np.ones((3, 3))]), results, most)


def test_scores_are_averaged_the_higher_gives_sign_and_lag_and_either_method_selects():
    assert merged().round(9).to_numpy().tolist() == [
        [0, 1, 0.8, 1, 10, False, 0.9, 0.7],
        [1, 2, 0.5, -1, 20, True, 0.2, 0.8],
        [2, 0, 0.3, 1, 0, False, 0, 0.6],
        *([*pair, 0, 0, 0, False, 0, 0] for pair in ((0, 2), (1, 0), (2, 1))),
    ]


@pytest.mark.parametrize("limit", [1, 3, 4, 5, 100])
def test_max_edges_keeps_the_head_of_the_ranking(limit):
    pd.testing.assert_frame_equal(merged(limit), merged().head(limit))
