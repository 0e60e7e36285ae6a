"""What inference works on: normalised values, the roles of genes, and any other evidence."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.cells import MatchedCells
from grnray.data.symbols import Identifiers
from grnray.data.wording import some
from grnray.errors import InputError


@dataclass(frozen=True, eq=False)
class Observations:
    """The numbers that the methods see. They hold no name, so none can sway a result.

    A *segment* is a stretch of consecutive points: a time series, or a steady state, which is a
    segment of one point. Time series come first.
    """

    values: Array
    """[gene, point] as float64, with NaN where a value is missing. A regulator that is known only
    by its targets has no value at all."""
    times: Array
    """[point] in the input's unit; NaN for a steady state."""
    starts: Array
    """[segment + 1] as int64: segment r covers the points from starts[r] up to starts[r + 1]."""
    condition: Array
    """[segment] as int64. Segments with one number are replicates, and share their treatment."""
    treated: Array
    """[segment] as bool. False for steady states and for series known to be untreated controls."""
    altered: Array
    """[entry, 3] as int64: a segment, a gene, and -1 if it is knocked out there or 1 if it is
    overexpressed."""
    regulators: Array
    """Sorted gene numbers as int64."""
    targets: Array
    """Sorted gene numbers as int64."""
    prior: Array
    """[edge, 3] as int64: regulator, target, and 1 for a believed edge or 0 for a denied one."""
    log_scale: Array
    """A bool without dimensions: values are logarithms. Otherwise they are not negative."""
    prior_sign: Array | None = None
    """[edge of the prior] as int64: 1, -1, or 0 for unknown."""
    prior_score: Array | None = None
    """[edge of the prior]: larger for one that is more believed. Only the order counts."""
    variance: Array | None = None
    """[gene, point]: each measurement's variance on a log scale, up to a factor for each gene."""
    unexpressed: Array | None = None
    """Of the regulators without values, those that were measured and found too low."""

    @classmethod
    def from_series(cls, series: list[Array], step: float = 1.0) -> Self:
        """Evenly sampled series, each [time, gene], in which every gene has both roles."""
        values = np.ascontiguousarray(np.concatenate(series).T, dtype=np.float64)
        return cls(
            values=values,
            times=np.concatenate([step * np.arange(len(one), dtype=float) for one in series]),
            starts=np.cumsum([0, *map(len, series)]),
            condition=np.arange(len(series)),
            treated=np.ones(len(series), bool),
            altered=np.empty((0, 3), np.int64),
            regulators=np.arange(len(values)),
            targets=np.arange(len(values)),
            prior=np.empty((0, 3), np.int64),
            log_scale=np.array(np.nanmin(values) < 0),
        )

    def forced(self, genes: Array | int) -> Array:
        """[gene, point], or [point] for one gene: the direction in which it is altered, or 0."""
        segment, gene, direction = self.altered[np.isin(self.altered[:, 1], genes)].T
        table = np.zeros((*np.shape(genes), len(self.starts) - 1), np.int8)
        *rows, entry = np.nonzero(np.expand_dims(genes, -1) == gene)
        table[(*rows, segment[entry])] = direction[entry]
        return np.repeat(table, np.diff(self.starts), axis=-1)

    def series(self) -> list[slice]:
        """The points of each time series."""
        return [slice(a, b) for a, b in pairwise(self.starts.tolist()) if b - a > 1]

    def median_step(self) -> float:
        """The step in which lags are counted."""
        return float(np.median(np.concatenate([np.diff(self.times[s]) for s in self.series()])))


@dataclass(frozen=True, eq=False)
class Study:
    """Observations, with the names and the account of their preparation that a user needs."""

    observations: Observations
    genes: tuple[str, ...]
    """The genes that were kept, in the order of `Observations.values`."""
    runs: tuple[str, ...]
    """The names of the segments."""
    time_unit: str = ""
    source: str = ""
    notes: tuple[str, ...] = ()
    """What was read, done to the values and set aside, in sentences for the user."""
    summary: dict[str, Any] = field(default_factory=dict)
    """The same as JSON for `run.json`: counts, the scale, and the genes set aside by cause."""
    symbols: dict[str, str] = field(default_factory=dict)
    """By identifier, of the genes that have one, whether they were kept or set aside."""
    cells: MatchedCells | None = None
    """If the points are means of single cells, those cells. A result does not keep them."""
    uncut: "Study | None" = None
    """If `top_genes` left genes out of a study with a prior: the same with them, for drivers."""

    def label(self, gene: str) -> str:
        """`rsv2 (SPBC1105.14)`, or the identifier alone if it has no symbol."""
        symbol = self.symbols.get(gene, gene)
        return gene if symbol == gene else f"{symbol} ({gene})"

    def identifiers(self) -> Identifiers:
        return Identifiers(self.genes, self.symbols.items())

    def points(self) -> pd.MultiIndex:
        """The series and the time of each point. A steady state's time is NaN."""
        series = np.repeat(self.runs, np.diff(self.observations.starts))
        return pd.MultiIndex.from_arrays(
            [series, self.observations.times], names=["series", "time"]
        )

    def find_gene(self, name: str) -> int:
        """The number of the gene of this identifier or symbol, or an error that says why none."""
        meant, *others = self.identifiers().of(name)
        if others:
            raise InputError(f"{name!r} is the symbol of {some([meant, *others])}. Name one.")
        if meant in self.genes:
            return self.genes.index(meant)
        for cause, genes in self.summary.get("set_aside", {}).items():
            if meant in genes:
                raise InputError(
                    f"{name!r} was set aside before inference ({cause}): it has no model."
                )
        folded = {one.casefold(): one for one in (*self.symbols.values(), *self.genes)}
        if close := [repr(folded[one]) for one in get_close_matches(name.casefold(), folded)]:
            raise InputError(
                f"This result has no gene {name!r}. Did you mean {' or '.join(close)}?"
            )
        examples = ", ".join(map(repr, self.genes[:3]))
        raise InputError(f"This result has no gene {name!r}. Its genes have names like {examples}.")
