"""Guilt by association: what the known genes that behave like a gene say about its regulators.

Every piece of evidence leaves the gene's own edges out, so known genes are a fair test of it.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg

from grnray.data.arrays import Array
from grnray.data.records import Summed
from grnray.dynamics.hubs import logit, normalised
from grnray.evidence import constants
from grnray.evidence.profiles import Profiles
from grnray.evidence.regulons.known import Known

KINDS = ("size", "close genes", "similar genes", "Gaussian process", "mean course")
"""The kinds of evidence, in the order of `evidence`."""


class Moments(NamedTuple):
    """K'K and K'Y, for the kernel K [known gene, landmark] and the edges Y, with a column of 1."""

    gram: Summed
    cross: Summed


class SparseGP(NamedTuple):
    """A Gaussian process regression of each regulon's membership on the genes' positions.

    It is exact while every known gene is a landmark, and else uses the subset of regressors
    (Rasmussen and Williams 2006, section 8.3). With A = K'K + σ² K_landmarks, a gene with the
    kernel row k has the prediction f = k'A⁻¹K'Y and the leverage h = k'A⁻¹k. Had it been left out,
    its prediction would be (f − h y) / (1 − h). The prior mean is the other genes' membership, so
    that times the prediction for a constant 1 is taken off.
    """

    landmarks: Array
    root: Array
    """L⁻¹ for A = LL'."""
    weights: Array
    """[landmark, regulon + 1]: L⁻¹K'Y."""

    @classmethod
    def solved(cls, profiles: Profiles, landmarks: Array, moments: Moments) -> Self:
        prior = _kernel(profiles, landmarks, landmarks) + 1e-4 * np.eye(len(landmarks))
        lower = linalg.cholesky(moments.gram + constants.MEMBERSHIP_NOISE * prior, lower=True)
        root = linalg.solve_triangular(lower, np.eye(len(lower)), lower=True)
        return cls(landmarks, root, root @ moments.cross)

    def predict(self, profiles: Profiles, known: Known, genes: Array) -> Array:
        """[gene, regulon]: how far its membership should exceed that of the average known gene."""
        basis = _kernel(profiles, genes, self.landmarks) @ self.root.T
        leverage = np.sum(basis**2, axis=1, keepdims=True) * (known.places(genes) >= 0)[:, None]
        own = _with_ones(known.rows(genes))
        left_out = (basis @ self.weights - leverage * own) / (1 - leverage)
        others = np.bincount(known.regulon, minlength=len(known.sources)) - own[:, :-1]
        return left_out[:, :-1] - left_out[:, -1:] * others / (len(known.genes) - (leverage > 0))


def moments(profiles: Profiles, known: Known, landmarks: Array, genes: Array) -> Moments:
    """Of some known genes."""
    kernel = _kernel(profiles, genes, landmarks)
    return Moments(kernel.T @ kernel, kernel.T @ _with_ones(known.rows(genes)))


def evidence(profiles: Profiles, known: Known, process: SparseGP, genes: Array) -> Array:
    """[gene, regulon, kind]. The first kind is the log odds that the regulon's size implies."""
    own = known.rows(genes)
    chance, (close, similar) = known.chance(own), constants.VOTE_SHARPNESS
    kinds = (
        logit(chance),
        _vote(profiles.shrunk, known, genes, chance, close),
        _vote(profiles.whitened, known, genes, chance, similar),
        process.predict(profiles, known, genes) / np.sqrt(chance + 1 / len(known.genes)),
        _with_mean_course(profiles.whitened, known, genes),
    )
    return np.stack(kinds, axis=-1, dtype=np.float32)


def signs(points: Array, known: Known, genes: Array) -> Array:
    """[gene, regulon]: whether it moves with the activated or the repressed targets, if any are."""
    signed = known.table(known.sign).T @ points[known.genes]
    return np.sign(points[genes] @ signed.T).astype(np.int8)


def _kernel(profiles: Profiles, genes: Array, landmarks: Array) -> Array:
    a, b = (profiles.positions(part).astype(float) for part in (genes, landmarks))
    return np.exp(2 * a @ b.T - np.sum(a**2, axis=1)[:, None] - np.sum(b**2, axis=1))


def _with_ones(rows: Array) -> Array:
    return np.column_stack([rows, np.ones(len(rows))])


def _usual_cosine(points: Array) -> float:
    """The root mean square over all pairs."""
    return float(np.linalg.norm(points.T @ points) / len(points)) + 1e-9


def _vote(points: Array, known: Known, genes: Array, chance: Array, sharpness: float) -> Array:
    """The log enrichment of each regulon among known genes, weighted by exp(sharpness × z).

    z is the cosine between two genes, in units of its spread over all pairs.
    """
    voters, places = points[known.genes], known.places(genes)
    log_weights = points[genes] @ voters.T * np.float32(sharpness / _usual_cosine(voters))
    log_weights[np.flatnonzero(places >= 0), places[places >= 0]] = -1e30
    share = (known.table().T @ normalised(log_weights).T).T
    return np.log(constants.VOTE_DOUBT + (1 - constants.VOTE_DOUBT) * share / chance)


def _with_mean_course(points: Array, known: Known, genes: Array) -> Array:
    """The cosine with the sum a of the regulon's other members, with repressed ones turned over.

    For a gene x with its own sign s in that sum, x'(a − s x) / √(|a − s x|² + 1). Where the prior
    has repressed targets, a gene may also be one, so then the size of the cosine counts.
    """
    signs = np.where(known.sign < 0, -1, 1)
    sums, own = known.table(signs).T @ points[known.genes], known.rows(genes, signs)
    products = points[genes] @ sums.T
    squares = np.sum(sums**2, axis=1) - 2 * own * products + own**2
    cosine = (products - own) / np.sqrt(np.maximum(squares, 0) + 1)
    repressed, activated = (
        known.table(signs == sign).sum(axis=0) - (own == sign) for sign in (-1, 1)
    )
    return (
        np.where(np.where(cosine < 0, repressed, activated) > 0, 1, -1)
        * np.abs(cosine)
        / _usual_cosine(points[known.genes])
    )
