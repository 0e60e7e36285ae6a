"""What the design says about the measurements: altered genes, batches and counting noise."""

from collections.abc import Sequence

import numpy as np

from grnray.data.arrays import Array, row_means
from grnray.data.expression import Expression
from grnray.data.symbols import Identifiers
from grnray.data.wording import some
from grnray.inputs.prepare.runs import condition_numbers
from grnray.inputs.readers.names import match

_LEAST_DISPERSION = 0.005


def altered_genes(
    raw: Expression, genes: Sequence[str], identifiers: Identifiers, notes: list[str]
) -> Array:
    """[entry, 3]: a segment, one of `genes`, and -1 if it is knocked out or 1 if overexpressed."""
    # The first sample may be a control that several series share.
    lasts = [*(series.samples[-1] for series in raw.series), *raw.steady_states]
    entries = [
        (segment, name, direction)
        for direction, by_sample in ((-1, raw.knockouts), (1, raw.overexpressed))
        for segment, sample in enumerate(lasts if by_sample else ())
        for name in identifiers.of_all(by_sample[sample])
    ]
    places = match([name for _, name, _ in entries], genes)
    table = np.array(
        [(s, at, d) for (s, _, d), at in zip(entries, places, strict=True)], np.int64
    ).reshape(-1, 3)
    for direction, verb in ((-1, "Knocked out"), (1, "Overexpressed")):
        if len(these := table[(table[:, 2] == direction) & (table[:, 1] >= 0)]):
            names = some(genes[gene] for gene in np.unique(these[:, 1]))
            notes.append(
                f"{verb} in {len(np.unique(these[:, 0]))} series or steady states: {names}."
            )
    if unknown := [name for (_, name, _), at in zip(entries, places, strict=True) if at < 0]:
        notes.append(
            f"Altered in the sheet, but not among the genes in use: {some(dict.fromkeys(unknown))}."
        )
    return table[table[:, 1] >= 0]


def moments(raw: Expression) -> Array:
    """[sample]: a number shared by replicates of one condition and time."""
    cells: dict[object, int] = {}
    cell = {sample: cells.setdefault(sample, len(cells)) for sample in raw.steady_states}
    for condition, series in zip(condition_numbers(raw.series), raw.series, strict=True):
        for time, sample in zip(series.times, series.samples, strict=True):
            cell[sample] = cells.setdefault((condition, time), len(cells))
    return np.unique([cell[sample] for sample in range(len(raw.samples))], return_inverse=True)[1]


def without_batches(raw: Expression, values: Array, log_scale: bool, notes: list[str]) -> Array:
    """Take out each gene's batch offsets, as far as replicates in different batches show them.

    Least squares on a log scale, after the mean of each condition and time is projected out. A
    batch that holds whole conditions is left to the model's offsets.
    """
    if len(set(raw.batches)) < 2:
        return values
    batch = np.unique(raw.batches, return_inverse=True)[1]
    member, cell = np.eye(batch.max() + 1)[batch], moments(raw)
    contrast = member - _cell_means(member.T, cell).T
    if not np.abs(contrast).max() > 1e-9:
        return values
    floor = 0 if log_scale else 0.05 * row_means(values)[:, None] + 1e-300
    logs = values if log_scale else np.log(values + floor)
    offsets = (
        np.nan_to_num(logs - _cell_means(logs, cell)) @ np.linalg.pinv(contrast, 1e-9).T @ member.T
    )
    notes.append(f"Took out the offsets between {member.shape[1]} batches, which replicates show.")
    return values - offsets if log_scale else values / np.exp(offsets)


def counting_variance(raw: Expression, values: Array, notes: list[str]) -> Array:
    """[gene, sample]: the variance of each count's logarithm, 1 / expected count + dispersion.

    That is the negative binomial's (Law et al. 2014). The dispersion is the median over the genes
    of what differences between replicates, or else between successive times, leave unexplained.
    """
    depth = np.nansum(raw.values, axis=0) / np.nansum(values, axis=0)
    cell, level = moments(raw), row_means(values)[:, None]
    expected = np.nan_to_num((values + _cell_means(values, cell)) / 2 * depth) + 0.5
    order = np.argsort(cell, kind="stable")
    pairs = np.array([order[:-1], order[1:]])[:, np.diff(cell[order]) == 0]
    if not pairs.size:
        pairs = np.hstack([[series.samples[:-1], series.samples[1:]] for series in raw.series])
    logs = np.log(values + 0.5 / depth)
    squares = (logs[:, pairs[0]] - logs[:, pairs[1]]) ** 2
    excess = row_means(squares - np.sum(1 / expected[:, pairs], axis=1)) / 2
    dispersion = max(
        float(np.nanmedian(excess[level[:, 0] >= np.nanmedian(level)])), _LEAST_DISPERSION
    )
    notes.append(
        f"Counts under about {1 / dispersion:.2g} are mostly counting noise, and weigh less."
    )
    return (1 / expected + dispersion).astype(np.float32)


def _cell_means(values: Array, cell: Array) -> Array:
    """[row, sample]: the mean over the samples of the same cell."""
    means = [row_means(values[:, cell == number]) for number in range(cell.max() + 1)]
    return np.column_stack(means)[:, cell]
