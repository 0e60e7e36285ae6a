"""Weighing the dynamics against the regulons, and judging the prior's own edges."""

from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtri

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import constants
from grnray.dynamics.hubs import expected_chance, logistic, logit
from grnray.dynamics.pair_prior import ListedEdges, PairPrior, Stack
from grnray.evidence.logistic import Examples, Weighed, weigh, weigh_sizes
from grnray.evidence.regulons.learn import Regulons
from grnray.evidence.regulons.neighbours import KINDS
from grnray.evidence.regulons.reliability import examples_of, reliability, true_share
from grnray.settings import Settings


def before_screen(observations: Observations, regulons: Regulons | None) -> PairPrior | None:
    """What the rounds of estimation and the screen may see."""
    if not len(observations.prior):
        return None
    regulator, target, _ = observations.prior[_by_target(observations)].T
    signs = (
        0 * target
        if observations.prior_sign is None
        else observations.prior_sign[_by_target(observations)]
    )
    listed = ListedEdges(
        np.searchsorted(observations.regulators, regulator), target, np.zeros(len(target)), signs
    )
    sizes = np.full(
        len(observations.regulators), logit(expected_chance(len(observations.regulators)))
    )
    if regulons is None:
        return PairPrior(
            np.empty(0, np.int64),
            sizes,
            None,
            np.zeros(len(observations.targets)),
            listed,
            1.0,
            None,
        )
    known = regulons.known
    sizes = np.minimum(sizes, np.log(constants.REGULON_PRIOR_GENES / len(known.genes)))
    sizes[known.sources] = logit(known.chance(np.zeros(1)))
    return PairPrior(known.sources, sizes, regulons.log_odds, regulons.log_reach, listed, 1.0, None)


def after_screen(
    observations: Observations,
    settings: Settings,
    regulons: Regulons | None,
    prior: PairPrior,
    hub_odds: Array,
    log_factors: Array,
) -> tuple[PairPrior, dict[str, Any]]:
    """Complete and describe the prior, from the screen's `log_factors` [tested gene, regulator]."""
    believed, factor = (
        observations.prior[_by_target(observations), 2] == 1,
        settings.dynamics.prior_odds,
    )
    shift = np.full(len(believed), np.log(constants.LISTED_ODDS if factor == "auto" else factor))
    weights, sound, estimates = constants.STACK_MEAN, 1.0, {}
    if regulons:
        rows = np.searchsorted(observations.targets, regulons.tested)
        evidence = prior.evidence(hub_odds, rows, log_factors)[:, prior.sources]
        others = logit(regulons.known.chance(regulons.known.rows(regulons.tested)))
        evidence[..., 2] += others - prior.size_odds[prior.sources]  # each gene is left out
        if prior.regulon_odds is not None:
            evidence[..., 1] -= others - prior.size_odds[prior.sources]
        examples = examples_of(
            observations, regulons.known, regulons.tested, evidence, settings.seed
        )
        coverage, stray, weighed = _with_errors(
            examples, float(logit(expected_chance(len(hub_odds))))
        )
        gain = _gain(examples, regulons)
        weights, sound = (
            weighed.weights,
            reliability(gain, regulons.shuffled_gains, examples.listed.sum()),
        )
        grades = _grades(observations)[_by_target(observations)]
        at_work = _at_work(examples, weighed, prior, regulons, grades, believed)
        if factor == "auto":
            sizes = prior.size_odds[prior.listed.source[believed]]
            shift[believed] = np.maximum(at_work - sizes, 0)
        estimates = {
            "reliability": sound,
            "gain": gain,
            "shuffled_gain": float(regulons.shuffled_gains.mean()),
            "tested_edges": int(examples.listed.sum()),
            "at_work": float(logistic(at_work).mean()),
            "coverage": coverage,
            "stray": stray,
            "dynamics_weight": float(weights[1]),
            "regulon_weights": {}
            if regulons.weights is None
            else dict(zip(KINDS, regulons.weights.tolist(), strict=True)),
        }
    stack = Stack(weights, hub_odds) if regulons and sound >= constants.RELIABLE else None
    sound = sound if factor == "auto" else 1.0
    typical = np.median(shift[believed] if believed.any() else shift)
    listed = prior.listed._replace(shift=np.where(believed, shift, -shift))
    prior = prior._replace(listed=listed, reliability=sound, stack=stack)
    return prior, {"prior_odds": float(1 + sound * np.expm1(typical)), "prior": estimates}


def listed_only(
    observations: Observations, settings: Settings, regulators: int
) -> PairPrior | None:
    """A prior that is not learned from, and only shifts the odds of the pairs that it lists."""
    if prior := before_screen(observations, None):
        return after_screen(observations, settings, None, prior, np.zeros(regulators), np.empty(0))[
            0
        ]
    return None


def _by_target(observations: Observations) -> Array:
    return np.lexsort(observations.prior[:, :2].T)


def _with_errors(examples: Examples, usual: float) -> tuple[float, float, Weighed]:
    """Also return the prior's coverage and its share of stray edges.

    Both explain away listings that disagree with the evidence, and so raise the confidences. They
    are taken no further from a perfect prior than the data clearly demand. Stray edges may fall
    on regulons by their size, or on all alike.
    """
    by_size, fits = logistic(examples.evidence[:, 2] + usual), {}
    spreads = by_size, np.average(by_size, weights=examples.multiplicity) if len(by_size) else 0
    for stray, coverage in product(constants.STRAY_SHARES, constants.COVERAGES):
        chances = (
            np.minimum(stray * spread, coverage / 2) for spread in spreads[: 1 + (stray > 0)]
        )
        fits[coverage, stray] = max(
            (
                weigh(examples, constants.STACK_MEAN, constants.STACK_SPREAD, coverage, c)
                for c in chances
            ),
            key=lambda fit: fit.log_posterior,
        )
    best = max(fit.log_posterior for fit in fits.values())
    plausible = [
        errors for errors, fit in fits.items() if fit.log_posterior > best - constants.CLEAR
    ]
    coverage, stray = max(plausible, key=lambda errors: errors[0] * (1 - errors[1]))
    return coverage, stray, fits[coverage, stray]


def _gain(examples: Examples, regulons: Regulons) -> float:
    """What similar genes and the dynamics together add to the sizes, in nats.

    The dynamics never saw the prior's edges, so they add next to nothing to a shuffled copy.
    """
    dynamics, similar, size, hub = examples.evidence.T
    ordered = examples._replace(evidence=np.column_stack([size, hub, similar, dynamics]))
    without, full = (weigh_sizes(ordered, kinds).log_posterior for kinds in (3, 4))
    return regulons.gain + full - without


def _grades(observations: Observations) -> Array:
    """[edge]: the normal score of its rank among the believed edges. 0 if all are alike."""
    grades, believed = np.zeros(len(observations.prior)), observations.prior[:, 2] == 1
    if observations.prior_score is not None:
        from scipy.stats import rankdata  # slow to import, and seldom needed

        grades[believed] = ndtri(
            rankdata(observations.prior_score[believed]) / (believed.sum() + 1)
        )
    return grades


def _at_work(
    examples: Examples,
    weighed: Weighed,
    prior: PairPrior,
    regulons: Regulons,
    grades: Array,
    believed: Array,
) -> Array:
    """[believed edge]: the log odds that it is at work here, before its own evidence.

    Regulons whose genes move together are judged apart from the others.
    """
    support = (
        examples.evidence[:, :2] @ weighed.weights[1:3]
        - weighed.weights[1] * examples.evidence[:, 3]
    )
    # A shuffled copy lists each unlisted pair in proportion to its regulon's size.
    unlisted, order = ~examples.listed, np.argsort(support)
    mass = np.cumsum((unlisted * examples.multiplicity * np.exp(examples.evidence[:, 2]))[order])
    median = support[order[np.searchsorted(mass, mass[-1] / 2)]] if len(mass) else 0
    source = prior.listed.source[believed]
    tested = (np.bincount(source)[source] > 1) & np.isin(
        prior.listed.target[believed], regulons.tested
    )
    exceeds, coherent = np.zeros((2, len(source)), bool)
    exceeds[tested] = support[examples.listed] > median  # both go by target, and then by source
    if regulons.coherence is not None:
        coherent = np.isin(source, prior.sources[regulons.coherence < constants.COHERENT])
    log_odds, grades = np.empty(len(source)), grades[believed]
    for group in (coherent, ~coherent):
        intercept, slope = true_share(exceeds[group & tested], grades[group & tested])
        log_odds[group] = intercept + slope * grades[group]
    return log_odds
