"""Genes that are only noise get a quick fit."""

from dataclasses import replace

import numpy as np

import grnray
from grnray.dynamics.constants import SAMPLED_GENES
from grnray.dynamics.features import SOURCE_SHIFT
from grnray.inputs.readers.settings import load_settings
from grnray.run.inference import prepared
from grnray.run.plan import make_plan
from grnray.runtime.serial import SerialRunner

REGULATORS, GENES = 8, 420


def screened(regulated):
    """The fit, and the targets without candidates, if all but the first so many genes are noise."""
    made = grnray.simulate(genes=GENES, regulators=REGULATORS, series=3, times=15, seed=1)
    values = np.random.default_rng(0).lognormal(4, 0.2, made.expression.values.shape)
    values[:regulated] = made.expression.values[:regulated]
    settings = load_settings({"dynamics.rounds": 1, "dynamics.hidden": False})
    plan = make_plan(replace(made.expression, values=values), settings, regulators=made.regulators)
    fitted = prepared(plan, SerialRunner(plan.settings))[0].fitted
    return fitted, ~np.isin(fitted.lists.codes >> SOURCE_SHIFT, range(REGULATORS)).any(axis=1)


def test_most_noise_is_neither_screened_nor_searched():
    fitted, quick = screened(REGULATORS)
    assert quick.sum() > (GENES - SAMPLED_GENES) / 2
    assert not fitted.lists.searched[quick].any()


def test_regulated_genes_are_not_taken_for_noise():
    assert screened(GENES // 2)[1][: GENES // 2].mean() < 0.05
