"""Small simulated organisms whose regulators act without changing their mRNA."""

from functools import cache

import numpy as np

import grnray
from grnray.run.plan import make_plan
from grnray.settings import Settings

PAIR = ["regulator", "target"]


@cache
def organism():
    return grnray.simulate(
        genes=120, regulators=6, series=4, times=12, hidden=0.5, known=0.5, seed=2
    )


def hidden_regulators():
    made = organism()
    spread = np.log(made.values[..., :6]).std(axis=(0, 1))
    return [made.genes[gene] for gene in np.flatnonzero(spread < 0.07)]


def shuffled(prior, seed=0):
    """Each known gene gets the regulators of another."""
    genes = prior["target"].unique()
    other = dict(zip(genes, np.random.default_rng(seed).permutation(genes), strict=True))
    return prior.assign(target=prior["target"].map(other))


def observations(prior):
    made = organism()
    plan = make_plan(made.expression, Settings(), regulators=made.regulators, prior=prior)
    return plan.study.observations
