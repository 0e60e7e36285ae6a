"""The marginal likelihood of one gene's draw under other values of each hyperparameter."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import GRID, MOST_OFFSETS, PUSH_CHANCES
from grnray.dynamics.features import LAG_SHIFT, Features, columns, decode
from grnray.dynamics.fit import gibbs
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.treatments import Treatments, open_treatments, treatment_evidence
from grnray.dynamics.kalman import Filter, kalman, with_latent_factors
from grnray.dynamics.regression import Model, Starts, Target
from grnray.dynamics.scales import Scale
from grnray.settings import Settings

_EFFECTS = {
    "start_slack": Hyperparameters.initial_variance,
    "steady_slack": Hyperparameters.initial_variance,
    "history_slack": Hyperparameters.initial_variance,
    "protein_time": Hyperparameters.delays,
    "lag_offset": Hyperparameters.delays,
}
"""The arrays that a hyperparameter acts through, where its value is not enough."""


class Grid(NamedTuple):
    """The other values that a round compares."""

    genes: Array
    """Those that compare them. Other genes take part only to be smoothed."""
    values: dict[str, Array]
    """By hyperparameter: each of its `GRID`, or the array that it acts through."""
    treatments: Treatments | None


class GridEvidence(NamedTuple):
    """Log marginal likelihoods, each with the gene as its first axis."""

    values: dict[str, Array]
    """By hyperparameter: [gene, value]."""
    treatments: Array | None
    """[gene, end, push chance], against no treatment."""


def open_grid(
    observations: Observations, hyper: Hyperparameters, settings: Settings, genes: Array
) -> Grid:
    """The hyperparameters that the user has left to the data, and that the data can speak to."""
    moot = {
        "transform": bool(observations.log_scale),
        "steady_slack": not timeline.has_steady_states(observations),
        "history_slack": not timeline.starts_are_scattered(observations),
        "protein_time": len(hyper.lag_shares) == 1,
        "background": not hyper.lag_shares[0],
        "offsets": not 1 < len(observations.series()) <= MOST_OFFSETS,
        "lag_offset": len(hyper.lag_shares) == 1,
    }
    values = {}
    for name, tried in GRID.items():
        if getattr(settings.dynamics, name) == "auto" and not moot.get(name):
            others = [replace(hyper, **{name: value}) for value in tried]  # type: ignore[arg-type]
            effect = _EFFECTS.get(name)
            values[name] = np.array([effect(o, observations) for o in others] if effect else tried)
    return Grid(genes, values, open_treatments(observations, hyper.treatment_start, settings))


class Judge:
    """Compares the values on one gene after another. What they all share is worked out once."""

    def __init__(self, model: Model, compared: Grid) -> None:
        self._model, self._compared = model, compared
        self._others = {
            name: [self._prepared(name, other) for other in others]
            for name, others in compared.values.items()
        }

    def evidence(self, target: Target, draw: gibbs.Draw) -> GridEvidence:
        """One gene's row, which is zero unless it is among `compared.genes`."""
        compared, treatments = self._compared, None
        values = {name: np.zeros((1, len(others))) for name, others in self._others.items()}
        if compared.treatments:
            treatments = np.zeros((1, len(compared.treatments.ends), len(PUSH_CHANCES)))
        if target.gene in compared.genes:
            regression, model = gibbs.untempered(draw.regression, target), self._model
            usual = self._filter(target, draw, model.starts, model.factors)
            drawn = draw._replace(regression=regression._replace(noise=usual))
            for name, others in self._others.items():
                values[name][0] = [self._under(name, other, target, drawn) for other in others]
            if compared.treatments:
                treatments = treatment_evidence(draw.regression, compared.treatments)[1][None]
        return GridEvidence(values, treatments)

    def _prepared(self, name: str, other: Array) -> Any:
        model, dynamics = self._model, self._model.dynamics
        if name.endswith("slack"):
            return model.starts_with(other), model.factors
        if name == "background":
            return model.starts, model.latent_factors(float(other), dynamics.offset_variance)
        if name == "offsets":
            return model.starts, model.latent_factors(dynamics.factor_variance, float(other))
        return other if other.ndim else float(other)

    def _under(self, name: str, other: Any, target: Target, draw: gibbs.Draw) -> float:
        model, regression, jacobian = self._model, draw.regression, 0.0
        noise = regression.noise
        if name == "transform":
            scale = Scale.fit(target.values, other)
            bent = target._replace(y=scale.forward(target.values))
            noise = self._filter(bent, draw, model.starts, model.factors)
            slopes = scale.log_slope(target.values[~np.isnan(target.values)])
            jacobian = slopes.sum() / len(slopes) * regression.samples
        elif name == "effect_size":
            regression = regression._replace(ridge=(draw.noise.size / other) ** 2)
        elif _EFFECTS.get(name) is Hyperparameters.delays:
            return self._delayed(model.features_for(target)._replace(delays=other), draw)
        else:
            noise = self._filter(target, draw, *other)
        fit = fit_linear(regression, noise, regression.columns)
        return fit.log_evidence - noise.log_determinant / 2 + jacobian

    def _delayed(self, features: Features, draw: gibbs.Draw) -> float:
        """Under other delays, each input may also do with a step less.

        A lag was drawn to make up for the present delays. If it had to stay, it would keep them.
        """

        def evidence(codes: Array) -> float:
            return fit_linear(regression, regression.noise, columns(features, codes)).log_evidence

        regression, codes, lags = draw.regression, draw.codes, self._model.dynamics.lags
        best = evidence(codes)
        for place in np.flatnonzero(lags[decode(codes)[1]] > 1):
            shorter = codes.copy()
            shorter[place] -= 1 << LAG_SHIFT
            if (found := evidence(shorter)) > best:
                best, codes = found, shorter
        return best - regression.noise.log_determinant / 2

    def _filter(self, target: Target, draw: gibbs.Draw, starts: Starts, factors: Array) -> Filter:
        (memory, share, _), variance = draw.noise, starts.variance_at(draw.noise)
        step = self._model.step
        bare = kalman(target.y, step, variance, memory, share, target.variance, starts.pull)
        return with_latent_factors(bare, factors)
