"""A number for each pair of a target and a regulator, in a form that a genome can afford."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array
from grnray.data.records import gathered


class Column(NamedTuple):
    """What one source says about the pairs of some targets: mostly log Bayes factors."""

    source: Array
    """[target, kept]: places in `Observations.regulators`. [kept] if all targets keep the same."""
    value: Array
    """[target, kept]."""
    rest: Array
    """[target]: the value of each regulator that it does not keep."""
    sign: Array | None = None
    """[target, kept] as int8: 1, -1, or 0 where the source does not show it."""
    lag: Array | None = None
    """[target, kept] as int8: places in `Dynamics.lags`."""

    @classmethod
    def of(cls, values: Array, kept: int, priority: Array | None = None, **details: Array) -> Self:
        """From log factors [target, regulator]. Those that are not kept get their mean factor."""
        count = values.shape[1]
        source, rest = np.broadcast_to(np.arange(count), values.shape), np.zeros(len(values))
        if kept < count:
            order = np.argpartition(-(values if priority is None else priority), kept, axis=1)
            source, others = (
                np.sort(order[:, :kept]),
                np.take_along_axis(values, order[:, kept:], 1),
            )
            rest = np.log(np.exp(np.clip(others, -30, 30)).mean(axis=1))
        return cls(
            source.astype(np.int32),
            np.take_along_axis(values, source, 1).astype(np.float32),
            rest,
            **{name: np.take_along_axis(one, source, 1) for name, one in details.items()},
        )

    @classmethod
    def joined(cls, shards: Iterable[Self]) -> Self:
        whole = gathered(shards)
        if whole.source.ndim == 1:
            return whole._replace(source=whole.source[: whole.value.shape[1]])
        return whole

    def rows(self, rows: Array | slice) -> Self:
        source = self.source if self.source.ndim == 1 else self.source[rows]
        sign, lag = (one if one is None else one[rows] for one in (self.sign, self.lag))
        return type(self)(source, self.value[rows], self.rest[rows], sign, lag)

    def dense(self, regulators: int) -> Array:
        """[target, regulator]."""
        return self.spread(self.value, np.repeat(self.rest[:, None], regulators, axis=1))

    def spread(self, values: Array | int, into: Array) -> Array:
        """Write `values` [target, kept] into a table [target, regulator], and return that."""
        into[np.arange(len(into))[:, None], self.source] = values
        return into
