"""Activities as inputs beside mRNA, and how often each regulator acts through which."""

from typing import NamedTuple

import numpy as np

from grnray.data.activities import RegulatorActivities
from grnray.data.arrays import Array, frozen
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import PRIOR_EDGES
from grnray.dynamics.shared import Activities, NoiseGrid


class RegulonCourses(NamedTuple):
    """The activities of coherent regulons that can be read without any one fold of the genes."""

    sources: Array
    courses: Array
    """[fold + 1, regulon, point]: from the genes outside each fold, and last from all."""
    share: Array
    """[regulon]: the prior share of its regulator's edges that go through its activity."""
    coherence: Array
    oriented: Array
    fold: Array
    """These two are as in `Activities`."""

    def inputs(self, observations: Observations, grid: NoiseGrid) -> Activities:
        """Targets trail their drive u, so undo a typical memory a:

        u(t) = (x(t) − a x(t − 1)) / (1 − a)
        """
        step, courses = timeline.steps(observations), self.courses[:-1]
        kept = np.where(step > 0, (grid.prior.sum(axis=1) @ grid.memories) ** step, 0)
        drives = (courses - kept * np.roll(courses, 1, axis=2)) / (1 - kept)
        log_shares = np.array([[0], [-np.inf]]).repeat(len(observations.regulators), axis=1)
        with np.errstate(divide="ignore"):
            log_shares[:, self.sources] = np.log([1 - self.share, self.share])
        across = np.ascontiguousarray(drives.transpose(0, 2, 1), np.float32)
        return Activities(self.sources, self.fold, frozen(across), log_shares, self.oriented)

    def updated(self, edges: Array) -> "RegulonCourses":
        """From `Expectations.channels`, shrunk towards the share of all regulons together."""
        (mrna, activity), free = edges[:, self.sources], self.share < 1
        pooled = (activity[free].sum() + 1) / (activity[free].sum() + mrna[free].sum() + 2)
        share = (activity + PRIOR_EDGES * pooled) / (activity + mrna + PRIOR_EDGES)
        return self._replace(share=np.where(free, share, 1))

    def described(self, observations: Observations) -> RegulatorActivities:
        """The errors are the jackknife's: (k − 1) times the variance over the k folds left out."""
        errors = np.sqrt((len(self.courses) - 2) * self.courses[:-1].var(axis=0)).astype(np.float32)
        return RegulatorActivities(
            observations.regulators[self.sources],
            self.courses[-1],
            errors,
            self.share,
            self.coherence,
        )
