"""Between two passes: give up the groups that are no hidden regulator's, and add new ones.

A group whose members mostly read one measured regulator is *owned* by it. Either the group is the
misfit of a true regulator, or the owner is one more target of a hidden one, and stands in for it.
To tell which, the group takes over the owner's part. A hidden regulator then keeps the members, who
no longer need the owner. A misfit becomes the owner's own course, which the owner foretells.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import Stream
from grnray.dynamics.features import NO_INPUT, SOURCE_SHIFT
from grnray.dynamics.fit.hidden import constants
from grnray.dynamics.fit.hidden.births import births
from grnray.dynamics.fit.hidden.links import Links, courses, earlier_points, standardised
from grnray.dynamics.fit.hidden.members import Followed
from grnray.dynamics.shared import Dynamics
from grnray.settings import Settings


class Regrouped(NamedTuple):
    links: Links
    owners: Array
    """As in `Pass`."""


def regroup(
    observations: Observations,
    dynamics: Dynamics,
    followed: Followed,
    settings: Settings,
    batch: Array,
) -> Regrouped:
    """A task, whose batch is the number of the pass."""
    links = followed.links.of_groups(_distinct(observations, dynamics, followed.links))
    (number,), owners = batch.tolist(), _owners(observations, followed, links)
    if number + 1 == constants.PASSES:
        hidden = (owners < 0) & ~_foretold(observations, dynamics, links)
        return Regrouped(links.of_groups(np.flatnonzero(hidden)), owners[hidden])
    taking_over = (number in constants.TAKEOVERS) & (links.sizes >= 2 * constants.FOUNDERS)
    room = min(constants.MOST_BORN, constants.MOST_HIDDEN - links.groups)
    found = births(observations, followed, stream(settings.seed, Stream.HIDDEN, number))
    born = [
        new._replace(hidden=new.hidden + links.groups + place)
        for place, new in enumerate(islice(found, room * (number in constants.BIRTHS)))
    ]
    owners = np.r_[np.where(taking_over, owners, -1), np.full(len(born), -1)]
    return Regrouped(gathered([links, *born]), owners)


def _distinct(observations: Observations, dynamics: Dynamics, links: Links) -> Array:
    """Largest first: the groups whose course is neither a known one nor a larger group's."""
    sizes, known = links.sizes, standardised(dynamics.all_regulators.T)
    if dynamics.activities:
        known = np.vstack([known, standardised(dynamics.activities.drives.mean(axis=0).T)])
    shifted = standardised(courses(links.pooled())[:, earlier_points(observations)])
    new = np.abs(np.tensordot(shifted, known, (2, 1))).max(axis=(1, 2)) < constants.SAME
    alike = np.abs(shifted @ shifted[:, constants.SHIFTS].T).max(axis=1) >= constants.SAME
    kept: list[int] = []
    for group in np.argsort(-sizes, kind="stable"):
        if sizes[group] >= constants.FEWEST_MEMBERS and new[group] and not alike[group, kept].any():
            kept.append(group)
    return np.array(kept, np.int64)


def _owners(observations: Observations, followed: Followed, links: Links) -> Array:
    """[group]: the regulator that owns it, or -1."""
    reads = np.zeros((len(followed.genes), len(observations.regulators)), np.float32)
    source = followed.inputs >> SOURCE_SHIFT
    measured = (followed.inputs != NO_INPUT) & (source < len(observations.regulators))
    reads[np.nonzero(measured)[0], source[measured]] = 1
    member = links.hidden == np.arange(links.groups)[:, None]
    shares = member @ reads[followed.genes.searchsorted(links.target)] / member.sum(1)[:, None]
    beyond = (shares - reads.mean(axis=0)) / (1 - reads.mean(axis=0) + 1e-9)
    return np.where(beyond.max(axis=1) > constants.OWNED, beyond.argmax(axis=1), -1)


def _foretold(observations: Observations, dynamics: Dynamics, links: Links) -> Array:
    """[group]: whether a regulator predicts its course beyond the course's past (Granger 1969).

    The course is taken as its earliest members feel it, so that no fellow target can lead it.
    """
    earlier, inside = earlier_points(observations), dynamics.step > 0
    regulators, found = standardised(dynamics.all_regulators[inside].T), []
    for course, first in zip(courses(links.pooled()), links.first_shifts, strict=True):
        now, past = standardised(course[earlier[first]][earlier[constants.SHIFTS :][:2, inside]])
        news = standardised(now - (now @ past) * past)
        partial = regulators @ news / np.sqrt(np.maximum(1 - (regulators @ past) ** 2, 1e-6))
        found.append(np.abs(partial).max() > constants.FORETOLD)
    return np.array(found, bool)
