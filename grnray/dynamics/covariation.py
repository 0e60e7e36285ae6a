"""How the evidence from single cells joins that from the course of their mean."""

from typing import TYPE_CHECKING

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.hubs import compressed

if TYPE_CHECKING:
    from grnray.dynamics.regression import Model, Target


def log_factors(observations: Observations, gene: int) -> Array | float:
    """[regulator]: the cells' log Bayes factors. They steer the search for a target's model."""
    if observations.covariation is None or gene not in observations.targets:
        return 0.0
    return observations.covariation.log_factor[np.searchsorted(observations.targets, gene)]


def combined(
    model: "Model", target: "Target", log_factor: Array, sign: Array
) -> tuple[Array, Array]:
    """Scale down the course's part of a target's log Bayes factors; the surer part gives signs."""
    cells, targets = model.observations.covariation, model.observations.targets
    if cells is None or target.gene not in targets:
        return log_factor, sign
    shift, odds = (
        np.where(np.isfinite(target.shift), target.shift, 0),
        model.dynamics.regulator_odds,
    )
    course = cells.course_weight * (compressed(odds + log_factor - shift) - odds)
    other = cells.sign[np.searchsorted(targets, target.gene)]
    by_course = (course > np.maximum(target.cells, 0)) | (other == 0)
    return shift + course, np.where(by_course, sign, other)
