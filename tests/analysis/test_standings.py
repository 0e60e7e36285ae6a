import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grnray.analysis.standings import standings


def make_runs(values, metric="aupr"):
    """From [setup, data set, seed]."""
    return pd.DataFrame(
        {"group": "g", "setup": f"m{setup}", "dataset": f"d{dataset}", "seed": seed, metric: value}
        | {"status": "failed" if np.isnan(value) else "finished", "cpu_seconds": 1 + setup}
        for (setup, dataset, seed), value in np.ndenumerate(values)
    )


def test_the_intervals_are_those_of_paired_t_tests():
    values = np.random.default_rng(0).random((2, 5, 4))
    row = standings(make_runs(values), "aupr").iloc[1]
    for column, axis in (("by_seeds", 1), ("by_datasets", 2)):
        expected = stats.ttest_rel(*values.mean(axis)[::-1]).confidence_interval()
        assert row["difference"] + row[column] * np.array([-1, 1]) == pytest.approx(expected)
    assert row["wins"] == (values[1].mean(1) > values[0].mean(1)).sum()


def test_ranks_follow_the_measure_and_a_failure_comes_last():
    values = np.array([[0.5, 0.5], [0.9, np.nan], [0.5, 0.1]])[..., None]
    table = standings(make_runs(values), "aupr")
    assert list(table["rank"]) == [1.75, 2, 2.25]
    assert list(table.loc[1, ["datasets", "difference", "compared"]]) == [1, 0.4, 1]
    assert table[["by_seeds"]].isna().all(axis=None)
    assert list(standings(make_runs(values, "fdr"), "fdr")["rank"]) == [1.75, 3, 1.25]
