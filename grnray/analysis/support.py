"""How surely the network leads from some genes to each of the others."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from grnray.data.arrays import Array
from grnray.data.result import Result


def path_support(network: Result, sources: list[int]) -> Array:
    """[gene]: the product of the confidences along the surest path of selected edges, or 0.

    In the paper preset, where confidence only ranks, a selected edge counts as 1.
    """
    edges, genes = network.cut(), network.study.genes
    number = {name: gene for gene, name in enumerate(genes)}
    ends = tuple(edges[end].map(number).to_numpy(np.int32) for end in ("regulator", "target"))
    chance = edges["confidence"].to_numpy() if network.calibrated else np.ones(len(edges))
    lengths = 1e-12 - np.log(np.maximum(chance, 1e-300))  # never 0, which would be no edge
    graph = sparse.csr_array((lengths, ends), (len(genes), len(genes)))
    return np.asarray(np.exp(-dijkstra(graph, indices=sources, min_only=True)).round(9))
