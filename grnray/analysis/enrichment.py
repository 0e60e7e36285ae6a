"""Whether a regulon responds more than one of the same size and signs in a shuffled network.

With each gene's response x [time] and its edge's sign s, the statistic is Q = |Σ s x|² / n. Its
null comes from drawing the targets anew among all edges' targets, so the test is a competitive one
(Goeman and Bühlmann 2007): what all genes share, or all well-studied genes, counts for no regulon.
Q is taken about the background's mean or about no response, whichever is less, so a regulon that
stands out only by standing still does not count either.
"""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from grnray.analysis.constants import BOUND, SHUFFLES, TAIL, THINNEST_TAIL
from grnray.data.arrays import Array, stream
from grnray.data.result import Result
from grnray.evidence.regulons.known import Known

_BLOCK = 200


class Regulons(NamedTuple):
    """The sets that are tested."""

    regulators: Array
    """[regulon]: its gene."""
    signs: sparse.csr_array
    """[regulon, gene]: 1 or -1 for a target. An edge without a sign counts as activation."""
    background: Array
    """Genes, each as often as it is a target."""
    doubt: Array
    """[regulon]: 0 if the prior gave it. Otherwise the chance that even its best edge is false."""
    from_prior: bool

    @classmethod
    def of(cls, network: Result) -> Self:
        """The prior's regulons, as it gave them. Inferred edges were chosen by the same courses.

        Without a prior they must serve: the selected edges, and each target's best.
        """
        observations, genes = network.study.observations, len(network.study.genes)
        if from_prior := bool((observations.prior[:, 2] == 1).any()):
            known = Known.of(observations)
            regulators, regulon = observations.regulators[known.sources], known.regulon
            target, sign, doubt = known.genes[known.row], known.sign, np.zeros(len(regulators))
            background = np.r_[target, np.setdiff1d(known.genes, target)]
        else:
            edges = network.edges
            edges = edges[
                (edges["selected"] | ~edges["target"].duplicated()) & (edges["confidence"] > 0)
            ]
            number = {name: gene for gene, name in enumerate(network.study.genes)}
            source, target = (
                edges[end].map(number).to_numpy(np.int64) for end in ("regulator", "target")
            )
            regulators, best, regulon = np.unique(source, return_index=True, return_inverse=True)
            sign, doubt = (
                edges["sign"].to_numpy(),
                1 - network.calibrated * edges["confidence"].to_numpy()[best],
            )
            background = np.r_[target, np.setdiff1d(observations.targets, target)]
        signs = sparse.csr_array(
            (np.where(sign < 0, -1.0, 1.0), (regulon, target)), (len(regulators), genes)
        )
        return cls(regulators, signs, background, doubt, from_prior)

    def sizes(self) -> Array:
        return np.diff(self.signs.indptr)

    def members(self, regulon: int) -> tuple[Array, Array]:
        """Its targets and their signs."""
        part = slice(*self.signs.indptr[regulon : regulon + 2])
        return self.signs.indices[part], self.signs.data[part]


def standardised(responses: Array, background: Array) -> Array:
    """[gene, direction in time]: whitened and bounded.

    As in Hotelling's T², a direction counts by how unusual it is, so that a brief response is not
    drowned by the main trend. Each singular value s is floored at their median f, as √(s² + f²),
    or noise would count as much. Then x / √(|x|² + b²) keeps one gene from carrying a regulon.
    """
    pool = responses[background]
    _, singular, axes = np.linalg.svd(pool - pool.mean(axis=0), full_matrices=False)
    axes *= np.sign(axes @ np.sqrt(np.arange(1, axes.shape[1] + 1)))[:, None]  # any fixed signs
    kept = singular > 1e-6 * singular[0] + 1e-12
    if not kept.any():
        return np.zeros((len(responses), 1))
    white = responses @ axes[kept].T / np.hypot(singular[kept], np.median(singular))
    size = np.linalg.norm(white, axis=1, keepdims=True)
    return white / (np.hypot(size, BOUND * np.median(size[background])) + 1e-12)


def log_p_values(regulons: Regulons, responses: Array, seed: int) -> Array:
    """[regulon]: the natural logarithm of its p-value, for `standardised` responses."""
    sizes = regulons.sizes()
    centred = responses - responses[regulons.background].mean(axis=0)
    statistic = np.min(
        [np.sum((regulons.signs @ x) ** 2, axis=1) for x in (centred, responses)], axis=0
    )
    activated = (sizes + regulons.signs.sum(axis=1).astype(int)) // 2
    # Drawn by rank, so that the order of the genes in the input cannot matter.
    pool = centred[regulons.background]
    pool = pool[np.lexsort(pool.round(9).T)].astype(np.float32)
    kinds, kind = np.unique([activated, sizes], axis=1, return_inverse=True)  # they share a null
    rng, null = stream(seed), np.empty((SHUFFLES, kinds.shape[1]))
    for start in range(0, SHUFFLES, _BLOCK):
        sums = pool.take(rng.integers(len(pool), size=(sizes.max() + 1, _BLOCK)), axis=0)
        sums[0] = 0
        for before, row in pairwise(sums):  # several times as fast as `cumsum` along this axis
            row += before
        null[start : start + _BLOCK] = np.sum((2 * sums[kinds[0]] - sums[kinds[1]]) ** 2, axis=2).T
    null.sort(axis=0)
    null = null[:, kind.ravel()]  # NumPy 2.0.0 gives it two axes
    threshold = null[-TAIL - 1]
    scale = np.maximum(null[-TAIL:].mean(axis=0) - threshold, THINNEST_TAIL * threshold) + 1e-9
    counted = (np.sum(null >= statistic * (1 - 1e-5) - 1e-9, axis=0) + 1) / (SHUFFLES + 1)
    extended = np.log(TAIL / SHUFFLES) - (statistic - threshold) / scale
    extended = np.maximum(extended, -sizes * np.log(len(pool)))  # the chance of the very same draw
    return np.where(counted > TAIL / SHUFFLES, np.log(counted), extended)
