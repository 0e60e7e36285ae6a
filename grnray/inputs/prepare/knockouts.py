"""Steady states of knockouts, beside the series."""

import numpy as np

from grnray.data.arrays import Array, row_means
from grnray.data.wording import count
from grnray.errors import InputError
from grnray.inputs.prepare import scale as scales
from grnray.inputs.readers.knockouts import Knockouts


def usable_knockouts(
    read: Knockouts, series: Array, scale: str, kept: Array, notes: list[str]
) -> Knockouts:
    """The experiments that bear on the kept genes, on the scale of the series."""
    notes += read.notes
    values = to_scale(read.values, series, scale, notes)
    usable = ((read.genes < 0) | kept[read.genes]) & ~np.isnan(values[kept]).all(0)
    notes.append(f"--knockouts: using {usable.sum():,} of {count(len(usable), 'experiment')}.")
    names = [
        f"{read.names[n]} knockout" if read.genes[n] >= 0 else read.names[n]
        for n in np.flatnonzero(usable)
    ]
    return Knockouts(names, read.genes[usable], values[:, usable], [])


def to_scale(knockouts: Array, series: Array, scale: str, notes: list[str]) -> Array:
    """Bring knockouts [gene, experiment] to the scale of the series' prepared values."""
    usual = row_means(series)
    if scale == "log":
        if np.nanmax(knockouts, initial=0) > max(scales.LARGEST_LOG, 2 * np.nanmax(series)):
            raise InputError(
                "The series are logarithms, but the knockouts are too large to be. "
                "Give both on one scale, or say what it is with --scale."
            )
        shifts = (knockouts - usual[:, None]).ravel()
        shift = np.median(shifts[~np.isnan(shifts)]) if np.isfinite(shifts).any() else 0
        if abs(shift) <= max(1, np.nanstd(series - usual[:, None])):
            return knockouts
        notes.append(f"The knockouts lay {shift:+.3g} from the series and were shifted to match.")
        return knockouts - shift
    knockouts = scales.without_negatives(knockouts, "The table of knockouts")
    sizes = scales.library_sizes(knockouts, usual)
    if scale == "counts":
        return knockouts / sizes
    ratio = np.nanmedian(sizes) if np.isfinite(sizes).any() else 1
    if 1 / 3 < ratio < 3:
        return knockouts
    notes.append(f"The knockouts were {ratio:.3g} times the series and were scaled to match.")
    return knockouts / ratio
