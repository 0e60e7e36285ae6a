"""The q of a driver: the largest of three.

1. Its targets respond more than the prior's other genes do, at some time or in their shape
   (`enrichment`).
2. The prior as a whole does better than one whose targets changed places. Well-studied genes
   respond to everything and are in many regulons, so any large regulon could pass the first test.
   Here a gene is in the background as often as it is a target, and one regulon must
   still stand out, or all of them together. This is a gate: once passed, it raises no q.
3. The course of its targets is more than the scatter of the samples (`replication`).
"""

from typing import NamedTuple

import numpy as np

from grnray.analysis import driver_scores, replication
from grnray.analysis.constants import CALLED, HALF_POWER, SHAPE_SHARE
from grnray.analysis.driver_scores import Competition
from grnray.analysis.enrichment import (
    Regulons,
    at_any_time,
    q_values,
    shape_p_values,
    shuffled_p_value,
    time_p_values,
)
from grnray.analysis.responses import Response
from grnray.data.arrays import Array
from grnray.data.study import Observations, Study


class Findings(NamedTuple):
    """Of the regulons in one response. Each is [regulon], or [regulon, time] if named so."""

    score: Array
    q: Array
    q_targets: Array
    q_samples: Array
    score_by_time: Array
    q_by_time: Array


def findings(
    regulons: Regulons, competition: Competition, responses: list[Response], study: Study
) -> list[Findings]:
    """The false discovery rate is that of all these responses, but of each lineage of cells."""
    groups = [[one] for one in responses] if "cells" in study.summary else [responses]
    found = (_together(regulons, competition, group, study.observations) for group in groups)
    return [one for group in found for one in group]


def _together(
    regulons: Regulons,
    competition: Competition,
    responses: list[Response],
    observations: Observations,
) -> list[Findings]:
    q_targets, targets_by_time = _competitive(regulons, responses)
    sums = [regulons.signs @ one.levels for one in responses]
    p_samples = np.array(
        [
            replication.course_p_values(s, one.contrast)
            for s, one in zip(sums, responses, strict=True)
        ]
    )
    q_samples = q_values(p_samples)
    # Without replicates the first test hardly depends on the order of the samples, so it may filter
    # for the last (Bourgon et al. 2010).
    passed = (q_targets < CALLED) & [[not one.contrast.replicated()] for one in responses]
    q_samples[passed] = q_values(p_samples[passed])

    found = []
    for number, one in enumerate(responses):
        score, activity = driver_scores.scores(regulons, competition, one, observations)
        floor = np.maximum(q_samples[number], regulons.doubt)
        by_time = q_values(replication.time_p_values(sums[number], one.contrast, bool(one.period)))
        by_time = np.maximum(np.maximum(by_time, targets_by_time[number]), floor[:, None])
        q = np.maximum(q_targets[number], floor)
        found.append(Findings(score, q, q_targets[number], q_samples[number], activity, by_time))
    return found


def _competitive(regulons: Regulons, responses: list[Response]) -> tuple[Array, list[Array]]:
    """The first two tests: q [response, regulon], and for each response q [regulon, time].

    A small regulon can hardly pass, so it gets less of the rate (Genovese et al. 2006).
    """
    share = regulons.sizes() / (regulons.sizes() + HALF_POWER)
    share /= share.mean()
    changes, each_once = [*map(driver_scores.denoised, responses)], np.unique(regulons.background)
    by_time = [time_p_values(regulons, x, each_once) / share[:, None] for x in changes]
    strict = [at_any_time(time_p_values(regulons, x, regulons.background)) for x in changes]
    whole = 2 * q_values(np.array(strict) / share).min()
    if whole >= CALLED:
        whole = min(whole, 2 * shuffled_p_value(regulons, np.hstack(changes)), 1)
    whole *= whole >= CALLED
    shape = np.array([shape_p_values(regulons, x, each_once) for x in changes]) / share
    some_time = np.array([at_any_time(one) for one in by_time])
    q = np.maximum(q_values(np.minimum(shape / SHAPE_SHARE, some_time / (1 - SHAPE_SHARE))), whole)
    stops = np.cumsum([one.shape[1] for one in by_time])[:-1]
    return q, np.split(np.maximum(q_values(np.hstack(by_time)), whole), stops, axis=1)
