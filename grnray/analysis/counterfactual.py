"""How a measured series would have run, had some genes been held from before its start.

A target follows state(t) = a state(t − 1) + (1 − a) drive(t) + noise. The treatment, the noise and
all that no model explains stay as they were (Pearl 2009, chapter 7), so its departure from the
measured course is

    δ(t) = a δ(t − 1) + (1 − a) (drive(altered inputs) − drive(measured inputs))

With no gene held, that is 0: the models' misfit is never taken for an effect.
"""

import numpy as np

from grnray.analysis.constants import AT_REST, DAMPING, ROUNDS
from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.features import hill
from grnray.dynamics.scales import Scale
from grnray.dynamics.steady_state import SteadyState
from grnray.methods.stored import Drive, History, StoredNetwork


def departures(
    network: StoredNetwork,
    drive: Drive,
    observations: Observations,
    measured: Array,
    series: slice,
    held: dict[int, float],
) -> SteadyState:
    """The changes of `measured` [gene, point] in one series, as [member, gene, time]."""
    members, targets, history = network.members, network.targets, network.history
    assert history and members.memory is not None
    measured, inputs = measured[:, series], _Inputs(network, history, series, held)
    scale = Scale(network.transform, *members.scale.T[..., None])
    low, high = members.range.T[..., None]
    margin, y = network.trusted_margin * (high - low), scale.forward(measured[targets])
    forced = (observations.forced(targets)[:, series.start] != 0) | np.isin(targets, list(held))
    floor = -np.inf if observations.log_scale else 0

    def trusted(time: int, change: Array | None) -> Array:
        return np.clip(drive(inputs.at(time, change)), low - margin, high + margin)

    change = np.zeros((members.structure.shape[1], *measured.shape))
    settled, delta = np.ones(change.shape, bool), np.zeros(members.structure.shape[:2])
    for time, step in enumerate(history.step[series]):
        kept = members.memory[:, None] ** step * (step > 0)
        carried, before, now = kept * delta, trusted(time, None), y[:, time, None]
        for _ in range(ROUNDS):
            change[:, targets, time] = (
                np.maximum(scale.back(now + delta), floor) - scale.back(now)
            ).T
            gap = carried + (1 - kept) * (trusted(time, change) - before) - delta
            gap[forced] = 0
            if np.abs(gap).max() <= AT_REST:
                break
            delta = delta + DAMPING * gap
        settled[:, targets, time] = np.abs(gap.T) <= AT_REST
    return SteadyState(change, settled)


class _Inputs:
    """What every member reads during one series."""

    def __init__(
        self, network: StoredNetwork, history: History, series: slice, held: dict[int, float]
    ) -> None:
        structure, decoding = network.members.structure, network.inputs
        self.network, self.read = network, np.nonzero(network.reads_regulator())
        self.pushed = np.nonzero((structure >= 0) & ~network.reads_regulator())
        condition = (structure[self.pushed] >> decoding.source_shift) - len(network.regulators)
        self.pushes = history.pushes[condition, series]
        codes = structure[self.read]
        self.source, variant = np.divmod(codes, 1 << decoding.source_shift)
        self.lag, self.shape = np.divmod(variant, 1 << decoding.lag_shift)
        self.signal, self.delays = history.signal[:, series], _delay_matrices(history, series)
        self.activity = None if history.activity is None else history.activity[:, series]
        levels = np.array([held.get(gene, np.nan) for gene in network.regulators.tolist()])
        self.is_held, self.level = ~np.isnan(levels), decoding.levels.forward(levels)
        self.from_rest = levels - network.rest[network.regulators]

    def at(self, time: int, change: Array | None) -> Array:
        """[target, member, place], as measured or after a `change` [member, gene, time]."""
        network, decoding, source, shape = (
            self.network,
            self.network.inputs,
            self.source,
            self.shape,
        )
        signal, member = self.signal[None, :, : time + 1], np.zeros_like(source)
        if change is not None:
            moved = change[:, network.regulators, : time + 1] / decoding.levels.span[:, None]
            signal = np.where(self.is_held[:, None], self.level[:, None], signal + moved)
            signal, member = np.clip(signal, *decoding.level_range), self.read[1]
        level = (signal @ self.delays[:, time, : time + 1].T)[member, source, self.lag]
        effect = hill(level, np.append(decoding.thresholds, 0)[shape], decoding.hill)
        if (rule := network.activities) and self.activity is not None:
            activity = self.activity[source, time]
            if change is not None:  # as in `ActivityInputs.at`, but from the measured activity
                shift = rule.slope[source] * moved[member, source, time]
                shift = np.where(self.is_held[source], 1e9 * self.from_rest[source], shift)
                limits = (
                    np.minimum(rule.low[source], activity),
                    np.maximum(rule.high[source], activity),
                )
                activity = np.clip(activity + shift, *limits)
            effect = np.where(shape == rule.shape, activity, effect)
        inputs = np.zeros(network.members.structure.shape)
        inputs[self.read] = decoding.gain[source, shape] * (effect - decoding.centre[source, shape])
        inputs[self.pushed] = self.pushes[:, time]
        return inputs


def _delay_matrices(history: History, series: slice) -> Array:
    """[lag, time, earlier time]: `timeline.delays` as weights on a regulator's levels."""
    kept, previous, present, position = history.delays[:, :, series, None].transpose(1, 0, 2, 3)
    unit = np.eye(kept.shape[1])
    protein = present * unit + previous * np.eye(len(unit), k=-1)
    for time in range(1, len(unit)):
        protein[:, time] += kept[:, time] * protein[:, time - 1]
    return np.maximum(1 - np.abs(position - series.start - np.arange(len(unit))), 0) @ protein
