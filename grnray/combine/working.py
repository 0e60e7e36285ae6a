"""The share of each regulator's listed edges that work, pooled towards the other regulators'.

An idle edge lies in the top share q of its regulator's unlisted pairs with the chance q. If all
working edges do, a share ρ of them gives q + (1 − q) ρ, which errs on the low side (Storey 2002).
The log odds of ρ are normal across regulators, and rise with an edge's weight in the prior.
"""

import numpy as np

from grnray.combine.constants import GRADE_SLOPE_PRIOR, SHARE_PRIOR, TOP
from grnray.data.arrays import Array
from grnray.dynamics.hubs import logistic, logit, normalised

_LOG_ODDS = np.linspace(-7, 4, 34)


def in_top(support: Array, listed: Array, weights: Array) -> Array:
    """[gene, regulon]: whether a pair has as much support as the `TOP` of its regulon's unlisted.

    Those count by the `weights` [gene] with which genes are listed idly.
    """
    order = np.argsort(support, axis=0, kind="stable")
    mass = np.cumsum(np.take_along_axis(~listed * weights[:, None], order, axis=0), axis=0)
    bound = np.take_along_axis(order, (mass < (1 - TOP) * mass[-1]).sum(axis=0)[None], axis=0)
    return support > np.take_along_axis(support, bound, axis=0)


def working_shares(
    regulon: Array, exceeds: Array, grades: Array, regulons: int
) -> tuple[Array, float]:
    """From [listed edge]: each regulon's log odds that one works, and their slope on the grade."""
    levels, level = np.unique(grades.round(1), return_inverse=True)
    counts = np.zeros((regulons, 2, len(levels)))
    np.add.at(counts, (regulon, exceeds.astype(int), level), 1)
    middle, spread = (one.reshape(-1, 1) for one in np.meshgrid(_LOG_ODDS, [0.5, 1, 1.5, 2.2]))
    priors = normalised(-(((_LOG_ODDS - middle) / spread) ** 2) / 2) + 1e-9
    surprise = ((middle[:, 0] - SHARE_PRIOR[0]) / SHARE_PRIOR[1]) ** 2 / 2
    fits = []
    for slope in np.linspace(0, 2, 11) if len(levels) > 1 else [0.0]:
        above = TOP + (1 - TOP) * logistic(_LOG_ODDS + slope * levels[:, None])
        table = counts[:, 0] @ np.log(1 - above) + counts[:, 1] @ np.log(above)
        scores = np.log(normalised(table) @ priors.T).sum(axis=0) - surprise
        total = np.logaddexp.reduce(scores) + np.logaddexp.reduce(table, axis=1).sum()
        total -= ((slope - GRADE_SLOPE_PRIOR[0]) / GRADE_SLOPE_PRIOR[1]) ** 2 / 2
        fits.append((total, slope, normalised(table + np.log(normalised(scores) @ priors))))
    _, slope, posterior = max(fits, key=lambda fit: fit[0])
    return logit(posterior @ logistic(_LOG_ODDS)), float(slope)
