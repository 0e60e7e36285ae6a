"""What the user's prior says about each pair, in the form in which workers apply it."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.hubs import compressed, expected_chance, logit


class ListedEdges(NamedTuple):
    """The edges that the prior believes or denies, sorted by target."""

    source: Array
    target: Array
    shift: Array
    """What the listing adds to the log odds if the prior is sound; 0 until after the screen."""
    sign: Array
    """1, -1, or 0 for unknown."""

    def of(self, gene: int) -> slice:
        return slice(*np.searchsorted(self.target, [gene, gene + 1]))


class Stack(NamedTuple):
    """How the evidence on a pair adds up, as learned from the prior's own edges (Wolpert 1992)."""

    weights: Array
    """The intercept, then one for each of `PairPrior.evidence`."""
    hub_odds: Array
    """[regulator]: the hub prior that the weights go with."""


class PairPrior(NamedTuple):
    sources: Array
    """[regulon]: the regulators that have believed targets."""
    size_odds: Array
    """[regulator]: the log odds that the size of its regulon implies."""
    regulon_odds: Array | None
    """[target, regulon]: the log odds given the genes that behave like the target."""
    log_reach: Array
    """[target]: the log of the chance that it is like the known genes at all."""
    listed: ListedEdges
    reliability: float
    """The probability that the prior is sound."""
    stack: Stack | None
    """None until the screen has been weighed, and for a prior that is too weak to learn from."""

    @property
    def is_learned(self) -> bool:
        return self.stack is not None

    def shift(self, regulators: int, row: int, gene: int) -> Array:
        """[regulator]: what a search adds to the log odds of a target, which has this `row`."""
        listing = self.listing(regulators, gene)
        shift = np.sign(listing) * np.log1p(self.reliability * np.expm1(np.abs(listing)))
        if self.regulon_odds is not None:
            shift[self.sources] += self.regulon_odds[row] - logit(expected_chance(regulators))
            shift[self.sources] += self.log_reach[row]
        return shift

    def listing(self, regulators: int, gene: int) -> Array:
        """[regulator]: `ListedEdges.shift`, and 0 for a pair that is not listed."""
        at, shift = self.listed.of(gene), np.zeros(regulators)
        shift[self.listed.source[at]] = self.listed.shift[at]
        return shift

    def evidence(self, hub_odds: Array, rows: Array | int, log_factors: Array) -> Array:
        """[..., regulator, 4], from the log Bayes factors [..., regulator] of the targets' `rows`.

        The kinds are the log odds from the dynamics, and what similar genes, the regulon's size and
        the hub prior each add to those of an average pair.
        """
        usual, similar = logit(expected_chance(len(hub_odds))), np.zeros(log_factors.shape)
        if self.regulon_odds is not None:
            similar[..., self.sources] = self.regulon_odds[rows] - self.size_odds[self.sources]
        kinds = (
            compressed(hub_odds + log_factors),
            similar,
            self.size_odds - usual,
            hub_odds - usual,
        )
        return np.stack(np.broadcast_arrays(*kinds), axis=-1)

    def log_odds(self, row: int, gene: int, log_factors: Array) -> Array:
        """[regulator]: the posterior.

        For a pair that is not listed, the reach takes back what the prior has added, and no more.
        """
        assert self.stack
        (intercept, *weights), hub_odds = self.stack
        evidence = self.evidence(hub_odds, row, log_factors)
        usual, listing = logit(expected_chance(len(hub_odds))), self.listing(len(hub_odds), gene)
        added = intercept + evidence[:, 1:3] @ weights[1:3] + (weights[0] - 1) * usual
        discount = np.clip(-added, self.log_reach[row], 0) * (listing <= 0)
        return intercept + evidence @ weights + discount + listing


def denying(sources: Array, targets: Array, regulators: int, rows: int) -> PairPrior:
    """A prior that only rules some pairs out."""
    order = np.argsort(targets, kind="stable")
    listed = ListedEdges(sources[order], targets[order], np.full(len(order), -300.0), 0 * order)
    return PairPrior(sources[:0], np.zeros(regulators), None, np.zeros(rows), listed, 1.0, None)
