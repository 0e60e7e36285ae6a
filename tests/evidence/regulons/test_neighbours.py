from dataclasses import replace

import numpy as np
import pytest

from grnray.evidence.constants import MEMBERSHIP_NOISE
from grnray.evidence.profiles import Profiles
from grnray.evidence.regulons import neighbours
from grnray.evidence.regulons.known import Known
from tests.evidence.regulons.organisms import observations, organism


@pytest.fixture(scope="module")
def seen():
    return observations(organism().prior)


def learned(seen):
    profiles, known = Profiles.of(seen), Known.of(seen)
    moments = neighbours.moments(profiles, known, known.genes, known.genes)
    return profiles, known, neighbours.SparseGP.solved(profiles, known.genes, moments)


def test_the_process_equals_one_that_is_refitted_without_each_gene(seen):
    profiles, known, process = learned(seen)
    genes = seen.targets[::9]
    places = profiles.positions(np.arange(len(seen.values))).astype(float)
    kernel = np.exp(-np.sum((places[:, None] - places) ** 2, axis=2))
    for gene, fast in zip(genes, process.predict(profiles, known, genes), strict=True):
        others = known.genes[known.genes != gene]
        edges = known.rows(others)
        noisy = kernel[np.ix_(others, others)] + MEMBERSHIP_NOISE * np.eye(len(others))
        slow = kernel[gene, others] @ np.linalg.solve(noisy, edges - edges.mean(axis=0))
        np.testing.assert_allclose(fast, slow, atol=2e-3)


def test_a_genes_own_edges_are_no_part_of_its_evidence(seen):
    gene = seen.prior[len(seen.prior) // 2, 1]
    prior, own = seen.prior.copy(), np.flatnonzero(seen.prior[:, 1] == gene)
    prior[own[0], 0] = np.setdiff1d(seen.regulators, prior[own, 0])[0]
    before, after = (
        neighbours.evidence(*learned(one), np.array([gene, seen.prior[0, 1]]))
        for one in (seen, replace(seen, prior=prior))
    )
    np.testing.assert_allclose(before[0], after[0], atol=1e-4)
    assert np.abs(before[1] - after[1]).max() > 1e-2
