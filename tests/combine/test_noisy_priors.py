"""Priors of which only a part is true, as those from motifs and binding are."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import grnray
from grnray.data.expected import expected_false
from grnray.errors import InputError
from tests.dynamics.fit.experiments import infer

DESIGN = {"genes": 200, "regulators": 16, "series": 6, "times": 12, "hidden": 0.25, "seed": 11}
PRIORS = {
    "a tenth true": {"prior_precision": 0.1},
    "60% true": {"prior_precision": 0.6},
    "a common motif": {"prior_precision": 0.6, "common_motifs": 1},
}


@cache
def run(kind=None):
    options = {"known": 0.5, "prior_signs": False} | PRIORS[kind] if kind else {}
    made = grnray.simulate(**DESIGN, **options)
    given = {"regulators": made.regulators, "prior": made.prior, "method": "hscvfnt"}
    return made, grnray.infer(made.expression, serial=True, quiet=True, **given)


@pytest.mark.parametrize("kind", PRIORS)
def test_a_noisy_prior_keeps_the_promised_rate_and_costs_no_accuracy(kind):
    made, network = run(kind)
    selected = network.cut().merge(made.truth, on=["regulator", "target"], how="left")
    for _, edges in selected.groupby("in_prior"):
        assert len(edges) > 40 and edges["weight"].isna().mean() <= 0.25
    assert (selected["sign"] == -np.sign(selected["weight"])).mean() <= 0.01
    assert (selected["sign"] != 0).mean() > 0.6
    without, informed = (grnray.evaluate(one, made.truth)["aupr"] for one in (run()[1], network))
    assert informed >= without


def test_new_only_scores_the_pairs_that_the_prior_leaves_out():
    made, network = run("60% true")
    every, new = (grnray.evaluate(network, made.truth, new_only=one) for one in (False, True))
    listed = network.edges.query("in_prior").merge(made.truth, on=["regulator", "target"])
    assert every["pairs"] - new["pairs"] == len(made.prior) and new["unlisted_pairs"] == 0
    assert every["true_edges"] - new["true_edges"] == len(listed) > 0
    with pytest.raises(InputError, match="needs a result folder"):
        grnray.evaluate(network.edges, made.truth, new_only=True)


def test_known_and_new_edges_each_have_their_own_rate():
    edges = pd.DataFrame({"confidence": [1.0] * 6 + [0.5] * 4, "in_prior": np.arange(10) < 6})
    assert expected_false(edges) == (
        "Of the 6 known, less than one is expected to be false. "
        "Of the 4 new, about 2 (50%) are expected to be false."
    )
    assert expected_false(edges[:6]).endswith("None is new.")
    assert "new, about" in repr(run("60% true")[1])


@pytest.mark.parametrize("seed", range(4))
def test_a_prior_of_middling_worth_does_not_cost_the_edges_found_without_it(data, seed):
    case = data / "cases" / "noisy-prior"
    given = {"regulators": case / "regulators.txt", "seed": seed}
    without, informed = (
        grnray.evaluate(
            infer(case / "timeseries.tsv", prior=prior, **given), case / "goldstandard.tsv"
        )
        for prior in (None, case / "prior.tsv")
    )
    assert informed["aupr"] >= without["aupr"] and informed["fdr"] <= 0.25
    assert informed["true_positives"] >= 50
