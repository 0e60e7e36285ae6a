import numpy as np
import pytest

from grnray.evidence.margin import q_values
from tests.dynamics.fit.experiments import estimates, expression, infer

NAMES = [f"g{number}" for number in range(240)]
REGULATORS = NAMES[:20]
FOLLOWERS = {(NAMES[number % 10], NAMES[20 + number]) for number in range(30)}


def snapshots(times):
    """Samples too far apart for any order. Genes share trends, and most have a close neighbour."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4, times, 3)) @ rng.normal(size=(3, 240)) / 2
    values += rng.normal(size=values.shape)
    values[..., 20:50] = np.tile(values[..., :10], 3)
    values[..., 50:] = np.repeat(values[..., 50:69], 10, axis=-1)
    return values + rng.normal(0, 0.1, values.shape)


def run(values):
    network = infer(expression(values, genes=NAMES), regulators=REGULATORS, method="hscvfnt")
    return network, set(map(tuple, network.cut()[["regulator", "target"]].to_numpy()))


def test_genes_that_follow_one_regulator_alone_are_selected_where_decoys_win_as_often():
    network, selected = run(snapshots(20))
    assert estimates(network)["calibration"]["ceiling"] == 0.5
    assert selected <= FOLLOWERS and len(selected) >= 25
    assert (network.cut()["sign"] == 1).all()
    assert any("far more like one regulator" in note for note in network.run["notes"])


def test_a_second_probe_and_two_shared_outliers_are_no_edges():
    values = snapshots(20)
    values[..., 238] = 2 * values[..., 15]
    values[:2, 5, [16, 239]] += 40
    _, selected = run(values)
    assert selected and not selected & {("g15", "g238"), ("g16", "g239")}


@pytest.mark.parametrize("seed", range(3))
def test_q_values_are_the_least_rate_of_any_threshold_that_passes(seed):
    rng = np.random.default_rng(seed)
    found, null = rng.exponential(3, 40).round(), rng.exponential(1, 40).round()
    rate = {one: (np.sum(null >= one) + 1) / np.sum(found >= one) for one in found}
    slow = [min(1, *(rate[lower] for lower in found if lower <= one)) for one in found]
    np.testing.assert_allclose(q_values(found, null), slow)
