"""Which targets follow which hidden regulator, and the courses that they imply together."""

from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.fit.hidden.constants import BENDS, SHIFTS


class Links(NamedTuple):
    """[link]: a target follows a hidden regulator."""

    target: Array
    hidden: Array
    shift: Array
    """A row of `earlier_points`."""
    bend: Array
    """A place in `BENDS`."""
    sign: Array
    chance: Array
    moments: Array
    """[link, 2, point] as float32: the precision and the potential of its message on the course."""

    @classmethod
    def none(cls, points: int) -> Self:
        whole, real = np.empty(0, np.int64), np.empty(0)
        return cls(whole, whole, whole, whole, real, real, np.empty((0, 2, points), np.float32))

    @property
    def groups(self) -> int:
        return int(self.hidden.max(initial=-1)) + 1

    @property
    def sizes(self) -> Array:
        """[hidden]: its expected number of members."""
        return np.bincount(self.hidden, self.chance)

    def shifts(self, share: float) -> Array:
        """[hidden]: the shift by which this share of its members have followed."""
        groups = (self.shift[self.hidden == group] for group in range(self.groups))
        return np.array(
            [np.quantile(one, share, method="nearest") if len(one) else 0 for one in groups]
        )

    def where(self, kept: Array) -> Self:
        return type(self)(*(field[kept] for field in self))

    def of_groups(self, groups: Array) -> Self:
        """The links of these groups, which are numbered anew in this order."""
        number = np.full(self.groups, -1)
        number[groups] = np.arange(len(groups))
        return self._replace(hidden=number[self.hidden]).where(number[self.hidden] >= 0)

    def pooled(self) -> Array:
        """[hidden, 2, point]: the sums of the messages."""
        member = self.hidden == np.arange(self.groups)[:, None]
        return np.tensordot(member.astype(np.float32), self.moments, 1)


def courses(moments: Array) -> Array:
    """[hidden, point]: the posterior means under a standard normal prior, standardised."""
    mean = moments[:, 1] / (1 + np.maximum(moments[:, 0], 0))
    mean -= mean.mean(axis=1, keepdims=True)
    return mean / (mean.std(axis=1, keepdims=True) + 1e-9)


def earlier_points(observations: Observations) -> Array:
    """[shift, point]: the point from −SHIFTS to SHIFTS samples earlier, within its series."""
    segment, starts = timeline.segment_of_point(observations), observations.starts
    earlier = np.arange(len(segment)) - np.arange(-SHIFTS, SHIFTS + 1)[:, None]
    return earlier.clip(starts[segment], starts[segment + 1] - 1)


def bent(course: Array, bend: Array) -> tuple[Array, Array]:
    """z + b (√(1 + z²) − 1) and its slope, for places in `BENDS` that broadcast with z."""
    size, root = np.array(BENDS)[bend], np.sqrt(1 + course**2)
    return course + size * (root - 1), 1 + size * course / root


def messages(precision: Array, potential: Array, weights: Array, points: Array) -> Array:
    """[link, 2, point]: from messages on the drives w z[points], those on the courses z."""
    scaled = np.stack([precision * weights**2, potential * weights], axis=1)
    places = points[:, None] + len(points.T) * np.arange(2 * len(points)).reshape(-1, 2, 1)
    sums = np.bincount(places.ravel(), scaled.ravel(), scaled.size)
    return sums.reshape(scaled.shape).astype(np.float32)


def standardised(courses: Array) -> Array:
    """With mean 0 and length 1, so that inner products are correlations."""
    centred = (courses - courses.mean(axis=-1, keepdims=True)).astype(np.float32)
    return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + np.float32(1e-9))
