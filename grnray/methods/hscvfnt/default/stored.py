"""Trees as a result folder holds them."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.methods.hscvfnt.tree import EMPTY
from grnray.methods.row import saturated
from grnray.methods.stored import StoredNetwork


class StoredTrees(NamedTuple):
    """Nodes are laid out as in `hscvfnt.tree`, and computed as in `neurons`."""

    network: StoredNetwork
    output_range: Array | None = None
    """[target, 2]: the two levels of its root's sigmoid. In format 2 every root is a line."""

    def drives(self, inputs: Array) -> Array:
        """[target, member]: each tree's drive, where a leaf reads the input at its own place."""
        nodes, weights = self.network.members.structure, self.network.members.weights
        drive = weights[..., 0] + np.einsum("tmp,tmp->tm", weights[..., 2::2], inputs[..., 1:])
        # That is all where the root has only leaves, as most have: its last child ends the tree.
        ends = np.take_along_axis(nodes, np.minimum(-nodes[..., :1], nodes.shape[2] - 1), 2)
        gated = ends[..., 0] != EMPTY
        drive[gated] = _with_gates(nodes[gated], weights[gated].astype(float), inputs[gated])
        if self.output_range is None:
            return drive
        return saturated(drive, *self.output_range.T[..., None])


def _with_gates(nodes: Array, weights: Array, inputs: Array) -> Array:
    """[tree]: the root's sum."""
    drive, product = weights[:, 0].copy(), np.zeros(len(nodes))
    missing = np.zeros(len(nodes), int)  # literals that the open gate still lacks
    for at in range(1, nodes.shape[1]):
        node, a, b = nodes[:, at], weights[:, 2 * at], weights[:, 2 * at + 1]
        value, in_gate = a * inputs[:, at] + b, missing > 0
        product = np.where(in_gate, product * value, a)
        drive += np.where(in_gate, product * (missing == 1), value * (node >= 0))
        missing = np.where(in_gate, missing - 1, np.maximum(-1 - node, 0))
    return drive


class ElliotTrees(NamedTuple):
    """The trees of format 1, whose neurons are complex: slope × net / (1 + |net| / reach).

    A regulator's input x enters as x / (1 − i phase x), and the root's real part is the drive.
    """

    network: StoredNetwork
    reach: Array
    """[target]: of its roots, whose slope is 1."""
    phase: float
    gate_slope: float
    gate_reach: float

    def drives(self, inputs: Array) -> Array:
        """[target, member]: each tree's drive, where a leaf reads the input at its own place.

        Nodes are taken last to first, onto a stack of running sums from which a neuron pops its
        children. Padding is a neuron without children or bias, and lies beneath the tree.
        """
        nodes, weights = self.network.members.structure, self.network.members.weights.astype(float)
        phase = self.phase * self.network.reads_regulator()
        leaves = weights.view(complex) * inputs / (1 - 1j * phase * inputs)
        trees = tuple(np.indices(nodes.shape[:2]))
        sums = np.zeros((*nodes.shape[:2], nodes.shape[2] + 1), complex)
        depth = np.zeros(nodes.shape[:2], int)
        for at in range(nodes.shape[2] - 1, -1, -1):
            below = depth - np.maximum(-1 - nodes[..., at], 0)
            net = sums[*trees, depth] - sums[*trees, below] + weights[..., 2 * at]
            gate = self.gate_slope * net / (1 + np.abs(net) / self.gate_reach)
            depth = below + 1
            sums[*trees, depth] = sums[*trees, below] + np.where(
                nodes[..., at] < 0, gate, leaves[..., at]
            )
        return net.real / (1 + np.abs(net) / self.reach[:, None])
