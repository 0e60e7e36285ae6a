import numpy as np
import pytest

from grnray.methods.fcm.paper import search
from grnray.methods.fcm.paper.islands import DenseIslands
from tests.methods.fcm.test_pareto import dominated
from tests.methods.fcm.twins import infer, paper, planted, slow_similarity

OBSERVATIONS = planted(6)[1]


def epochs(**fcm):
    """Yield each epoch's populations, offers, archive and migrants."""
    model = DenseIslands(OBSERVATIONS, paper(population=20, evaluations=3000, **fcm))
    populations, archive, migrants = [None] * model.islands, None, None
    for epoch in range(model.epochs):
        evolved = [model.evolve(0, i, epoch, p, migrants, None) for i, p in enumerate(populations)]
        populations, offers = zip(*evolved, strict=True)
        archive, migrants, _ = model.absorb(0, epoch, archive, offers)
        yield populations, offers, archive, migrants


@pytest.mark.parametrize("objective", ["similarity", "density"])
@pytest.mark.parametrize("islands", [1, 3])
def test_no_archive_holds_a_dominated_or_repeated_member(objective, islands):
    for populations, _, archive, _ in epochs(islands=islands, objective=objective):
        assert not dominated(np.c_[archive.errors, archive.second]).any()
        assert len(np.unique(archive.maps, axis=0)) == len(archive.maps) <= 20
        assert (np.diff(archive.errors) >= 0).all()
        assert archive.errors[0] == min(one.errors.min() for one in populations)


def test_an_archive_recomputes_similarity_among_all_that_it_was_offered():
    _, offers, archive, _ = next(epochs(islands=3))
    held = np.unique(np.concatenate([offer.maps for offer in offers]), axis=0)
    expected = dict(zip((one.tobytes() for one in held), slow_similarity(held), strict=True))
    stored = [expected[one.tobytes()] for one in archive.maps]
    np.testing.assert_allclose(archive.second, stored, rtol=1e-5)


def test_migrants_bring_the_best_map_to_every_island():
    best = np.inf
    for populations, _, archive, migrants in epochs(islands=3):
        assert all(len(one.maps) == 20 and one.errors.min() <= best for one in populations)
        assert len(migrants.maps) <= 5
        best = archive.errors[0]


def test_a_lone_island_ends_with_the_front_of_its_own_population():
    *_, ((population,), _, archive, migrants) = epochs(islands=1)
    objectives = search.objectives_among(population.maps, population.errors, paper().fcm)
    front = population.maps[~dominated(objectives)]
    np.testing.assert_array_equal(np.unique(archive.maps, axis=0), np.unique(front, axis=0))
    assert migrants is None


@pytest.mark.parametrize(("islands", "epochs"), [(1, 1), (1, 7), (3, 4), (5, 50)])
def test_the_budget_is_spent_and_never_exceeded(monkeypatch, islands, epochs):
    evaluate, breed, counts = search.evaluate, search._breed, []
    monkeypatch.setattr(search, "evaluate", lambda m, c: counts.append(len(m)) or evaluate(m, c))
    monkeypatch.setattr(
        search, "_breed", lambda p, s, *more: counts.append(len(s) // 2) or breed(p, s, *more)
    )
    result = infer(OBSERVATIONS, population=10, evaluations=609, islands=islands, epochs=epochs)
    assert sum(counts) == result.estimates["evaluations"] == 600
