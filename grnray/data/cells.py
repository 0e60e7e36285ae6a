"""What is kept of single cells once they are pooled into samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grnray.data.arrays import Array

CONTROLS = "control"
"""The condition of cells whose guides target no gene. It is untreated."""


class CellLevels(NamedTuple):
    """The normalised levels of some genes: `values` − `offsets`[`batch`]."""

    values: Any
    """[cell, gene], sparse."""
    batch: Array
    """[cell]."""
    offsets: Array
    """[batch, gene]."""


@dataclass(frozen=True, eq=False)
class PooledCells:
    """The cells behind an `Expression`, whose values are their means."""

    members: Mapping[str, Array]
    """The cells of each sample, by its name. No cell is in two."""
    levels: Callable[[Sequence[str]], CellLevels]
    """Reads those of the named genes."""
    states: Array
    """[cell, component]: where each lies among the others."""
    ticks: Array | None
    """[cell]: its place on a fine grid of pseudotime. None for snapshots at known times."""
    ordered: bool
    """Whether the times say anything about expression."""
    inputs: tuple[str, ...]
    """The genes that the experimenter sets: they are alike in all cells of a snapshot."""


class Step(NamedTuple):
    """Cells, and others that were caught a little later."""

    before: Array
    after: Array
    weight: float


class MatchedCells(NamedTuple):
    """The cells as a record, with the steps within which each is matched to its descendants."""

    values: Array
    genes: Array
    starts: Array
    """These three are the levels [cell, gene] as compressed sparse rows."""
    batch: Array
    centres: Array
    """[batch, gene]."""
    gain: Array
    """[gene]: what gives it variance 1."""
    used: Array
    """The cells that belong to a sample."""
    states: Array
    """[cell, component]."""
    inputs: Array
    """The genes that the experimenter sets."""
    members: Array
    bounds: Array
    """[2 × step + 1]: `members` holds each step's earlier cells, and then its later ones."""
    weights: Array
    """[step]."""
    ordered: bool

    def step(self, number: int) -> Step:
        first, middle, last = self.bounds[2 * number : 2 * number + 3]
        return Step(self.members[first:middle], self.members[middle:last], self.weights[number])

    def standardised(self, cells: Array) -> Array:
        """[cell, gene], dense, with mean 0 and variance 1 over the `used` cells."""
        from scipy.sparse import csr_array

        levels = csr_array(
            (self.values, self.genes, self.starts), (len(self.batch), len(self.gain))
        )
        return (levels[cells].toarray() - self.centres[self.batch[cells]]) * self.gain
