"""Look for hidden regulators by stochastic EM: groups are born, gain members, or are given up."""

import numpy as np

from grnray.data.hidden import HiddenRegulators
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics import hubs, timeline
from grnray.dynamics.fit.hidden import constants
from grnray.dynamics.fit.hidden.groups import regroup
from grnray.dynamics.fit.hidden.links import Links, bent, courses, earlier_points
from grnray.dynamics.fit.hidden.members import Pass, follow
from grnray.dynamics.fit.screen import ShortLists
from grnray.dynamics.regression import batches
from grnray.dynamics.shared import Dynamics, HiddenInputs
from grnray.runtime.work import Runner


def find_links(
    observations: Observations, dynamics: Dynamics, lists: ShortLists, runner: Runner
) -> Links | None:
    """Of the groups with as many probable members as founders, if the samples can name any."""
    targets, points = observations.targets, len(observations.times)
    samples = dynamics.sample_weight * points
    if len(targets) < constants.FEWEST_TARGETS or samples < hubs.samples_needed(len(targets)):
        return None
    links, inputs, owners = Links.none(points), lists.seed.copy(), np.empty(0, np.int64)
    for number in range(constants.PASSES):
        last = number + 1 == constants.PASSES
        work = batches(targets if last else timeline.evenly(targets, constants.SEARCHED))
        shared = [observations, dynamics, lists, Pass(number, links, inputs.copy(), owners)]
        followed = gathered(runner.map(f"hidden-{number}", follow, shared, work))
        inputs[targets.searchsorted(followed.genes)] = followed.inputs
        shared = [observations, dynamics, followed]
        ((links, owners),) = runner.map(
            f"hidden-groups-{number}", regroup, shared, [np.array([number])]
        )
        if number > constants.AFRESH and links.sizes.max(initial=0) < constants.FOUNDERS:
            return None
    links = links.of_groups(
        np.flatnonzero(np.bincount(links.hidden, links.chance > 0.5) >= constants.FOUNDERS)
    )
    return links if links.groups else None


def as_inputs(
    observations: Observations, dynamics: Dynamics, links: Links, found: HiddenRegulators
) -> HiddenInputs | None:
    """A group that is a known regulon is left to its activity, which credits the regulator."""
    if dynamics.activities:
        active = observations.regulators[dynamics.activities.sources]
        links = links.of_groups(np.flatnonzero(~np.isin(found.best_matches(observations), active)))
    if not links.groups:
        return None
    read = courses(links.pooled()[links.hidden] - links.moments)
    read = np.take_along_axis(read, earlier_points(observations)[links.shift], 1)
    drives = bent(read, links.bend[:, None])[0]
    return HiddenInputs(links.target, drives.astype(np.float32))


def described(observations: Observations, links: Links) -> HiddenRegulators:
    """Nothing shows a course's direction or its own time.

    So most of its targets are taken to rise with it, and the earliest third to follow in one step.
    """
    earlier, found = earlier_points(observations), courses(links.pooled())
    beside = found[:, earlier[[constants.SHIFTS - 1, constants.SHIFTS + 1]]].sum(axis=1)
    shifted, rows = (found + constants.BESIDE * beside)[:, earlier], []
    signs, lags = links.sign.astype(np.int8), links.shift.copy()
    for group, (course, earliest) in enumerate(zip(shifted, links.shifts(1 / 3), strict=True)):
        own = links.hidden == group
        way = 1 if signs[own] @ links.chance[own] >= 0 else -1
        first = max(earliest - 1, 0)
        signs[own], lags[own] = way * signs[own], np.maximum(lags[own] - first, 0)
        rows.append(way * (course[first] - course[first].mean()) / course[first].std())
    likely = np.lexsort((-links.chance, links.hidden))
    likely = likely[links.chance[likely] > 0.5]
    chance, lags = np.minimum(links.chance, 1), lags * observations.median_step()
    columns = links.hidden, links.target, chance, signs, lags
    return HiddenRegulators(np.array(rows, np.float32), *(one[likely] for one in columns))
