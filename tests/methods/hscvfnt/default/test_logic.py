"""Regulators that act together are found and named, and only by the search."""

from functools import cache

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr

import grnray
from grnray.storage.result import save
from tests.dynamics.fit.experiments import confidences, expression, infer, usual

GENES = (*"ABCDEF", "and", "or", "blocked")
LOGIC = {"and": "A AND B", "or": "C OR D", "blocked": "F AND NOT E"}


@cache
def experiment():
    """The regulators have a memory. Without one, no fit could tell their courses from noise."""
    rng = np.random.default_rng(0)
    courses = lfilter([0.8], [1, -0.6], rng.normal(size=(6, 35, 6)), axis=1)[:, 10:]
    regulators = 0.05 + 0.95 * ndtr(courses)
    a, b, c, d, e, f = np.moveaxis(regulators**3 / (regulators**3 + 0.55**3), 2, 0)
    drives = np.dstack([a * b, c + d - c * d, f * (1 - e)])
    targets = 0.3 + np.roll(drives, 1, axis=1) + rng.normal(0, 0.03, drives.shape)
    return expression(100 * np.dstack([regulators, targets])[:, 1:], genes=GENES)


def named(network):
    return dict(zip(network.logic["target"], network.logic["logic"], strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_each_kind_of_gate_is_named_and_its_edges_have_their_signs(seed, tmp_path):
    network = infer(experiment(), seed=seed)
    assert named(network) == LOGIC
    signs = confidences(network, "sign")
    assert [signs[pair] for pair in (("A", "and"), ("D", "or"), ("E", "blocked"))] == [1, 1, -1]
    save(network, tmp_path)
    assert named(grnray.load(tmp_path)) == LOGIC
    network.report(tmp_path / "report.html")
    assert "F AND NOT E" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("off", [{"gates": False}, {"population": 2, "generations": 1}])
def test_without_the_search_the_logic_is_missed(off):
    found, without = (infer(experiment(), {"hscvfnt": one}, method="hscvfnt") for one in ({}, off))
    assert named(without) != LOGIC
    gain = found.methods["hscvfnt"].evidence - without.methods["hscvfnt"].evidence
    assert gain[-3:].min() > 0 and gain[-3:].mean() > np.log(100)


def test_a_gate_predicts_that_one_knockout_silences_its_target_or_not():
    network = infer(experiment(), method="hscvfnt")
    levels = {
        gene: network.predict(knockout=gene).set_index("gene").eval("baseline + change")
        for gene in "AC"
    }
    assert levels["A"]["and"] < 38 and levels["C"]["or"] > 45


def test_regulators_that_act_alone_have_no_logic():
    assert usual().logic.empty and list(usual().logic) == ["target", "logic", "support"]
