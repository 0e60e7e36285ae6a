"""The believed edges of the user's prior, as a sparse table of genes by regulons."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.timeline import evenly
from grnray.evidence.constants import LARGEST_REGULON, REGULON_PRIOR_GENES


class Known(NamedTuple):
    """A gene is *known* if the prior gives it a regulator.

    Where one regulon holds nearly all of those, other genes are added to tell it from.
    """

    genes: Array
    sources: Array
    """[regulon]: its regulator's place in `Observations.regulators`."""
    row: Array
    """[edge]: its place in `genes`."""
    regulon: Array
    sign: Array
    """[edge]: 1, -1, or 0 if the prior does not say."""

    @classmethod
    def of(cls, observations: Observations) -> Self:
        believed = observations.prior[:, 2] == 1
        regulator, target, _ = observations.prior[believed].T
        genes = np.unique(target)
        lacking = int(np.bincount(regulator, minlength=1).max() / LARGEST_REGULON) - len(genes)
        genes = np.union1d(
            genes, evenly(np.setdiff1d(observations.targets, genes), max(lacking, 0))
        )
        row = np.searchsorted(genes, target)
        regulators, regulon = np.unique(regulator, return_inverse=True)
        signs = observations.prior_sign
        sign = np.zeros(len(row), np.int64) if signs is None else signs[believed]
        return cls(genes, np.searchsorted(observations.regulators, regulators), row, regulon, sign)

    def among(self, genes: Array) -> "Known":
        """Only the edges into these genes."""
        kept = np.isin(self.genes, genes)
        edges, row = kept[self.row], np.cumsum(kept)[self.row] - 1
        return Known(
            self.genes[kept], self.sources, row[edges], self.regulon[edges], self.sign[edges]
        )

    def table(self, values: Array | None = None) -> sparse.csr_array:
        """[known gene, regulon]: 1 for an edge, or its value."""
        filled = np.ones(len(self.row), np.float32) if values is None else values.astype(np.float32)
        shape = len(self.genes), len(self.sources)
        return sparse.csr_array((filled, (self.row, self.regulon)), shape)

    def places(self, genes: Array) -> Array:
        """Each gene's place in `self.genes`, or -1."""
        place = np.full(max(self.genes.max(initial=0), genes.max(initial=0)) + 1, -1)
        place[self.genes] = np.arange(len(self.genes))
        return place[genes]

    def rows(self, genes: Array, values: Array | None = None) -> Array:
        """[gene, regulon]: the dense rows of `table`, with zeros for a gene that is not known."""
        places = self.places(genes)
        return self.table(values)[np.maximum(places, 0)].toarray() * (places >= 0)[:, None]

    def chance(self, own: Array) -> Array:
        """[gene, regulon]: the regulon's share of the known genes, without the gene's `own` row."""
        others = np.bincount(self.regulon, minlength=len(self.sources)) - own
        return (others + REGULON_PRIOR_GENES) / (len(self.genes) + 2 * REGULON_PRIOR_GENES)
