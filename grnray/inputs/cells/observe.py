"""Add to a study what its cells say beyond their means."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from grnray.data.arrays import Array
from grnray.data.cells import CellLevels, Covariation, PooledCells
from grnray.data.expression import Expression
from grnray.data.study import Observations, Study
from grnray.errors import InputError
from grnray.inputs.cells import effects, transport
from grnray.inputs.cells.constants import (
    COURSE_WEIGHT,
    LEAST_CELLS,
    MOST_PAIRS,
    MOST_REGULATORS,
    REGULATORS_PER_GENE,
)
from grnray.inputs.cells.matrix import CellMatrix


def with_cells(study: Study, pooled: Expression) -> Study:
    """`pooled` has the series and samples that the study was prepared from."""
    cells, observations = pooled.cells, study.observations
    assert cells
    _check_size(observations)
    measured = int((~np.isnan(observations.values).all(axis=1)).sum())  # they come first
    levels, batch, offsets = cells.levels(study.genes[:measured])
    levels.resize(levels.shape[0], len(study.genes))
    offsets = np.pad(offsets, [(0, 0), (0, len(study.genes) - measured)])
    points = [sample for one in pooled.series for sample in one.samples]
    sample = np.full(levels.shape[0], -1)
    for number, name in enumerate(pooled.samples):
        sample[cells.members[name]] = number
    courses = [[pooled.samples[sample] for sample in one.samples] for one in pooled.series]
    inputs = np.flatnonzero(np.isin(study.genes, cells.inputs))
    roles = effects.Roles(observations.regulators, observations.targets, inputs)
    standardised = effects.Standardised(
        CellLevels(levels, batch, offsets), np.flatnonzero(sample >= 0)
    )
    observations = replace(
        observations,
        variance=_variance(levels, sample)[:, [*points, *pooled.steady_states]],
        # Pseudotime has no start of a treatment, and an input is the treatment itself.
        treated=observations.treated & (cells.ticks is None and not len(inputs)),
        covariation=_covariation(standardised, roles, cells, courses, measured),
    )
    summary = study.summary | {"cells": len(standardised.used), "ordered": cells.ordered}
    return replace(study, observations=observations, summary=summary)


def _check_size(observations: Observations) -> None:
    regulators, targets = len(observations.regulators), len(observations.targets)
    if regulators > MOST_REGULATORS or regulators * targets > MOST_PAIRS:
        raise InputError(
            f"{regulators:,} regulators and {targets:,} targets are too many for single cells: the "
            f"limits are {MOST_REGULATORS:,} regulators and {MOST_PAIRS:,} pairs. List the "
            "transcription factors with --regulators, or add --top-genes 2000."
        )


def _variance(levels: sparse.csr_array, sample: Array) -> Array:
    """[gene, sample]: that of each mean, with the cells' own shrunk halfway to the gene's usual."""
    sizes = np.bincount(sample[sample >= 0])[:, None]
    own = CellMatrix.of(levels).moments(sample).variance
    usual = (sizes * own).sum(axis=0) / sizes.sum()
    weight = sizes / (2 * sizes + LEAST_CELLS)
    return ((1 - weight + weight * own / np.where(usual > 0, usual, 1)) / sizes).T


def _covariation(
    levels: effects.Standardised,
    roles: effects.Roles,
    cells: PooledCells,
    courses: list[list[str]],
    measured: int,
) -> Covariation:
    if cells.ordered:
        effect = effects.lagged(levels, roles, [*transport.steps(cells, courses)], cells.states)
    else:
        effect = effects.simultaneous(levels, roles)
    regulators = roles.regulators[:, None]
    possible = (regulators != roles.targets) & (regulators < measured)
    rivals = effects.rivals(effect * possible, roles, cells.ordered)
    log_factor = effects.log_factors(effect, rivals, possible, len(levels.used))
    if not cells.ordered:  # the edge is as likely to run the other way: keep its odds under 1
        log_factor = -np.logaddexp(-log_factor, np.log(REGULATORS_PER_GENE / len(regulators)))
    return Covariation(
        np.ascontiguousarray(log_factor.T, np.float32),
        np.ascontiguousarray(np.sign(effect).T, np.int8),
        COURSE_WEIGHT * cells.ordered,
    )
