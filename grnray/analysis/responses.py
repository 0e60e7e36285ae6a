"""Every gene's response: its course in one condition, or the difference from another's."""

from typing import NamedTuple

import numpy as np

from grnray.analysis.conditions import Condition, conditions_of, find_condition
from grnray.analysis.constants import GENOME, LINEAR_OFFSET, PSEUDOCOUNT
from grnray.analysis.replication import Contrast, contrast_of
from grnray.analysis.timing import shared_period
from grnray.data.arrays import Array
from grnray.data.study import Study
from grnray.dynamics.timeline import fill_gaps
from grnray.errors import InputError


class Response(NamedTuple):
    condition: str
    against: str | None
    times: Array
    change: Array
    """[gene, time] on a log scale, from the first time or from the other condition."""
    absolute: bool
    """Whether a difference that is there from the start counts, as in a mutant. Controls may be
    another batch, so only the changes are compared with theirs."""
    period: float | None
    """Of a rhythm that the genes share."""
    levels: Array
    """[gene, sample]: the logarithms that it is made from."""
    contrast: Contrast

    def departure(self) -> Array:
        """[gene, time]: from the state of rest, which for a rhythm is its mean."""
        return self.change - bool(self.period) * self.change.mean(axis=1, keepdims=True)


def responses_of(
    study: Study,
    condition: str | None,
    against: str | None,
    controls: bool = False,
    logarithms: Array | None = None,
) -> list[Response]:
    """Of the named condition, or else of all treated ones, and with `controls` of the rest too.

    A caller that asks often can keep the `logarithms_of` the study.
    """
    observations, conditions = study.observations, conditions_of(study)
    other = None if against is None else find_condition(study, against, "--against")
    if condition is not None:
        chosen = [find_condition(study, condition, "--condition")]
    elif other:
        chosen = conditions
    else:
        chosen = [one for one in conditions if one.treated or controls] or conditions
    if other:
        chosen = [one for one in chosen if one.name != other.name]
        if not chosen:
            raise InputError(f"--against needs a condition other than {other.name!r} to compare.")
    control = None
    if untreated := [one for one in conditions if not one.treated]:
        series = np.concatenate([one.series for one in untreated])
        control = Condition(", ".join(one.name for one in untreated), series, False)

    responses, values = [], logarithms_of(study) if logarithms is None else logarithms
    for one in chosen:
        times, base = one.times(observations), other or (control if one.treated else None)
        if base:
            first, last = base.times(observations)[[0, -1]]
            shared = times[(times >= first) & (times <= last)]
            times, base = (shared, base) if len(shared) > 1 else (times, None)
        if other and not base:
            continue
        contrast = contrast_of(observations, one, base, times, absolute=bool(other))
        levels = _without_common_shift(values[:, contrast.samples], observations.targets)
        change = levels @ contrast.weights
        period = None if other else shared_period(times, change[observations.targets])
        names = one.name, base.name if base else None
        responses.append(Response(*names, times, change, bool(other), period, levels, contrast))
    if not responses:
        raise InputError(f"{against!r} shares no stretch of time with what it is compared to.")
    return responses


def logarithms_of(study: Study) -> Array:
    """[gene, point] without gaps. One offset for all genes damps the noise of the weak ones."""
    values = fill_gaps(study.observations.values, study.observations)
    if study.observations.log_scale or "cells" in study.summary:  # cells are pooled as logarithms
        return values
    if study.summary.get("scale") == "counts":
        return np.log2(values + PSEUDOCOUNT)
    typical = np.median(values[study.observations.targets].mean(axis=1))
    return np.log2(values + (LINEAR_OFFSET * typical or 1))


def _without_common_shift(levels: Array, targets: Array) -> Array:
    """About each gene's mean, and less the median target. In a small panel that is no baseline."""
    levels = levels - levels.mean(axis=1, keepdims=True)
    if len(targets) >= GENOME:
        levels[levels.any(axis=1)] -= np.median(levels[targets], axis=0)
    return levels
