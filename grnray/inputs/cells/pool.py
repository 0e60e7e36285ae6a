"""From single cells to an `Expression` whose samples are bins or snapshots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.cells import CellLevels, PooledCells
from grnray.data.expression import Expression, Series
from grnray.data.wording import count, quote, some
from grnray.errors import InputError
from grnray.inputs.cells import dropout, levels, pseudotime
from grnray.inputs.cells.batches import Batches
from grnray.inputs.cells.constants import BINS, LEAST_CELLS, MOST_FILLED, STEPS
from grnray.inputs.cells.matrix import CellMatrix, group_means
from grnray.inputs.cells.pseudotime import Trajectory


@dataclass(frozen=True, eq=False)
class CellData:
    """Cells as they were read."""

    matrix: CellMatrix
    cells: Sequence[str]
    genes: tuple[str, ...]
    scale: str
    """As `--scale` gives it."""
    batch: Array | None = None
    """[cell]: a number, if there are batches to correct."""


class _Levels(NamedTuple):
    matrix: CellMatrix
    states: Array
    used: Array
    ordered: bool
    batches: Batches
    notes: list[str]


def pool_snapshots(
    data: CellData, sample: Array, names: Sequence[str], series: Sequence[Series]
) -> Expression:
    """The mean of each snapshot. `sample` [cell] numbers them, with -1 for a cell in none."""
    mean, variance = data.matrix.moments(sample)
    inputs = (variance <= 1e-12 * mean**2).all(axis=0) & (np.ptp(mean, axis=0) > 0)
    kind = np.full(len(names) + 1, -1)
    for number, one in enumerate(series):
        kind[list(one.samples)] = number
    found = _normalised(data, ~inputs, sample, kind[sample])
    given = tuple(np.array(data.genes, object)[inputs])
    if given:
        found.notes.append(
            f"Alike in all cells of a time, so inputs and no targets: {some(given)}."
        )
    what = count(len(names), "snapshot")
    return _pooled(data, found, np.where(found.used, sample, -1), names, series, what, None, given)


def pool_trajectory(
    data: CellData, trajectory: Trajectory, lineages: Sequence[str], conditions: Sequence[str]
) -> Expression:
    """The mean of each bin of pseudotime, with a series for each condition and lineage."""
    _check_courses(pseudotime.cut(trajectory, BINS[-1]))
    everything = np.ones(len(data.genes), bool)
    found = _normalised(
        data, everything, pseudotime.ticks(trajectory.time, STEPS), trajectory.kinds()
    )
    trajectory = trajectory._replace(time=np.where(found.used, trajectory.time, np.nan))
    bins = pseudotime.best_cut(trajectory, found.states)
    times = group_means(trajectory.time[:, None], bins.of_cell)[:, 0].tolist()
    names, series = [], []
    forked = pseudotime.with_forks(bins, trajectory.time, found.states)
    for own, course in zip(bins.courses, forked, strict=True):
        condition = conditions[course.condition]
        name = f"{condition} {lineages[course.lineage]}".strip()
        names += [f"{name}, bin {number + 1}" for number in range(len(own.bins))]
        course_times = tuple(times[one] for one in course.bins)
        series.append(Series(name, course_times, tuple(course.bins), condition or name))
    for lost in sorted(set(range(len(lineages))) - {one.lineage for one in bins.courses}):
        found.notes.append(
            f"The lineage {quote(lineages[lost])} has no series: fewer than {LEAST_CELLS} cells "
            f"are its own (weights up to {trajectory.weights[:, lost].max():.2g}). The cells that "
            "it shares count for the other lineages."
        )
    what = f"{count(len(names), 'bin')} along {count(len(series), 'lineage')}"
    ticks = pseudotime.ticks(trajectory.time, 2 * STEPS)
    return _pooled(data, found, bins.of_cell, names, series, what, ticks, ())


def _check_courses(bins: pseudotime.Bins) -> None:
    if max((len(course.bins) for course in bins.courses), default=0) < 3:
        raise InputError(
            f"No lineage has 3 different pseudotimes with {LEAST_CELLS} cells around each. Check "
            "the pseudotime, and that the columns of lineages and conditions hold few labels."
        )


def _normalised(data: CellData, measured: Array, tick: Array, kind: Array) -> _Levels:
    """Cells of one `kind` differ only in time, and those of one `tick` hardly in that."""
    matrix, used = data.matrix, tick >= 0
    survey = levels.Survey.of(matrix, measured)
    scale, depth = survey.scale(data.scale), np.ones(len(tick))
    notes = ["Scale: the cells' values need no logarithm, and are used as they are."]
    if scale == "counts":
        depth = levels.depths(matrix, measured, _groups(tick, kind, used))
        if not (used := used & (depth > 0)).any():
            raise InputError("All counts are 0. Choose another layer with --set data.layer=NAME.")
        low, high = np.quantile(depth[used], [0.025, 0.975])
        notes = [
            f"Scale: counts, used as log(1 + count ÷ depth). Depths span {high / low:.2g}-fold."
        ]
    elif scale == "linear":
        notes = ["Scale: linear, used as log(1 + value)."]
    if scale != "log":
        matrix = levels.logarithms(matrix, depth, measured)
    batch = np.zeros(len(tick), int) if data.batch is None else data.batch
    batches = Batches.of(batch, _groups(tick, kind, used))
    if batches.are_shown:
        notes.append(f"Took out the offsets between {batch.max() + 1:,} batches of cells.")
    elif batch.any():
        notes.append("The batches are not corrected: no condition has several at one time.")
    # The order is tested before time has any say in filling a gap.
    whole = _filled(matrix, False, _groups(0 * tick, kind, used)) if survey.missing else matrix
    variable = levels.most_variable(whole, used)
    states = levels.states(variable, used, batches)
    ordered = pseudotime.is_ordered(states, tick, np.where(used, kind, -1))
    small = np.prod(matrix.shape) <= MOST_FILLED
    if dropouts := bool(scale == "log" and small and dropout.has_dropouts(variable, used)):
        notes.append("Zeros are dropouts, as levels have no floor. Took them from similar cells.")
    if survey.missing:
        notes.append(f"Took {count(survey.missing, 'missing value')} from similar cells.")
    if dropouts or survey.missing:
        matrix = _filled(matrix, measured & dropouts, _groups(tick * ordered, kind, used))
        states = levels.states(levels.most_variable(matrix, used), used, batches)
    if not ordered:
        notes.append(
            "The order of the cells carries no information: shuffled times fit as well. So no lag "
            "is claimed, and edges rest on how genes vary together, which tells no direction."
        )
    return _Levels(matrix, states, used, ordered, batches, notes)


def _groups(tick: Array, kind: Array, used: Array) -> Array:
    group = np.full(len(tick), -1)
    group[used] = np.unique((kind * (tick.max() + 1) + tick)[used], return_inverse=True)[1]
    return group


def _filled(matrix: CellMatrix, zero_is_lost: Array | bool, group: Array) -> CellMatrix:
    if np.prod(matrix.shape) > MOST_FILLED:
        raise InputError(
            f"Some values are missing, which at most {MOST_FILLED:,} cells × genes allow. Write 0 "
            "for a gene that was not detected, or remove the genes that have gaps."
        )
    values = matrix.take(np.arange(matrix.shape[1])).toarray()
    lost = np.isnan(values) | ((values == 0) & zero_is_lost)
    return CellMatrix.of(dropout.filled(values, lost, group))


def _pooled(
    data: CellData,
    found: _Levels,
    sample: Array,
    names: Sequence[str],
    series: Sequence[Series],
    what: str,
    ticks: Array | None,
    inputs: tuple[str, ...],
) -> Expression:
    # Batches are dealt by the cells' names, so that their order in the file does not matter.
    dealt = np.argsort(pd.util.hash_array(np.array(data.cells, object)), kind="stable")
    members = {name: dealt[sample[dealt] == number] for number, name in enumerate(names)}
    if empty := [name for name, cells in members.items() if not len(cells)]:
        raise InputError(f"No cell of {some(empty)} has a count. Remove those cells.")
    column = {gene: number for number, gene in enumerate(data.genes)}

    offsets = found.batches.offsets(found.matrix)
    means = found.matrix.moments(sample).mean - found.batches.shares(sample) @ offsets

    def read(genes: Sequence[str]) -> CellLevels:
        places = np.array([column[gene] for gene in genes])
        return CellLevels(found.matrix.take(places), found.batches.batch, offsets[:, places])

    notes = [f"Pooled {count(int((sample >= 0).sum()), 'cell')} into {what}.", *found.notes]
    if unused := [data.cells[cell] for cell in np.flatnonzero(sample < 0).tolist()]:
        notes.append(
            f"Set aside {count(len(unused), 'cell')} without a time, a lineage, a guide or counts: "
            f"{some(unused)}."
        )
    return Expression(
        genes=data.genes,
        samples=tuple(names),
        values=np.ascontiguousarray(means.T),
        series=tuple(series),
        notes=tuple(notes),
        cells=PooledCells(members, read, found.states, ticks, found.ordered, inputs),
    )
