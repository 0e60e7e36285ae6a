"""Add its cells to a study."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from grnray.data.arrays import Array
from grnray.data.cells import CONTROLS, CellLevels, MatchedCells, Step
from grnray.data.expression import Expression
from grnray.data.study import Observations, Study
from grnray.errors import InputError
from grnray.inputs.cells.constants import LEAST_CELLS, MOST_PAIRS, MOST_REGULATORS
from grnray.inputs.cells.levels import inverse_spread
from grnray.inputs.cells.matrix import CellMatrix
from grnray.inputs.cells.steps import steps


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
    matched = matched_cells(
        CellLevels(levels, batch, offsets),
        np.flatnonzero(sample >= 0),
        cells.states,
        inputs,
        [*steps(cells, courses)] if cells.ordered else None,
    )
    treated = observations.treated.copy()
    if any(pooled.knockouts) or any(pooled.overexpressed):
        treated[[n for n, one in enumerate(pooled.series) if one.condition == CONTROLS]] = False
    observations = replace(
        observations,
        variance=_variance(levels, sample)[:, [*points, *pooled.steady_states]],
        # Pseudotime has no start of a treatment, and an input is the treatment itself.
        treated=treated & (cells.ticks is None and not len(inputs)),
    )
    summary = study.summary | {"cells": len(matched.used), "ordered": cells.ordered}
    return replace(study, observations=observations, summary=summary, cells=matched)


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


def matched_cells(
    levels: CellLevels, used: Array, states: Array, inputs: Array, order: list[Step] | None
) -> MatchedCells:
    values, batch, offsets = levels
    group = np.full(len(batch), -1)
    group[used] = batch[used]
    sizes, (means, variances) = np.bincount(batch[used]), CellMatrix.of(values).moments(group)
    means -= offsets[: len(sizes)]
    mean = np.average(means, axis=0, weights=sizes)
    variance = np.average(variances + (means - mean) ** 2, axis=0, weights=sizes)
    sides = [used[:0], *(side for step in order or () for side in step[:2])]
    return MatchedCells(
        *(values.data, values.indices, values.indptr),
        *(batch, mean + offsets, inverse_spread(mean, variance), used, states, inputs),
        members=np.concatenate(sides),
        bounds=np.cumsum([len(side) for side in sides]),
        weights=np.array([step.weight for step in order or ()]),
        ordered=order is not None,
    )
