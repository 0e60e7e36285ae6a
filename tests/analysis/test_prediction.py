"""The arithmetic of a prediction, on linear models whose answers are known."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from grnray.dynamics.steady_state import SteadyState
from grnray.errors import InputError
from grnray.methods.registry import decoder_of
from tests.report.networks import make_network


@pytest.fixture
def network(monkeypatch):
    """Genes rest at 5. In each member they follow the held gene with the given slopes."""

    def respond(self, models, held):
        levels = 5 + models["slopes"] * sum(level - 5 for level in held.values())
        return SteadyState(levels, models["settled"] | (not held))

    network = make_network(4)
    slopes = {"hscvfnt": [[1, 0.2, -1, 0]], "fcm": [[1, 0.6, -1, 0]] * 3 + [[1, -0.2, -1, 0]]}
    for method, members in slopes.items():
        result = network.methods[method]
        monkeypatch.setattr(type(decoder_of(result.kind)), "respond", respond)
        result.models.update(slopes=np.array(members), settled=np.ones(np.shape(members), bool))
    edges = pd.DataFrame({"regulator": "G1", "target": ["G2", "G3", "G4"], "confidence": 0.9})
    return dataclasses.replace(network, edges=edges.assign(selected=True))


def with_observations(network, **changes):
    observations = dataclasses.replace(network.study.observations, **changes)
    study = dataclasses.replace(network.study, observations=observations)
    return dataclasses.replace(network, study=study)


def test_a_knockout_lists_direction_size_and_spread(network):
    table = network.predict(knockout="G1").set_index("gene")
    assert list(table.direction.items()) == [("G3", "up"), ("G2", "down"), ("G4", "none")]
    assert table.change.tolist() == pytest.approx([5, -1.5, 0])
    assert table.spread.tolist() == pytest.approx([0, np.std([-1] * 4 + [-3] * 3 + [1]), 0])
    assert table.agreement.tolist() == [1, 7 / 8, 0]
    assert table.loc["G2", ["change_hscvfnt", "change_fcm"]].tolist() == pytest.approx([-1, -2])
    assert table.baseline.tolist() == [5, 5, 5]


def test_a_method_that_the_merge_ruled_out_has_no_say(network):
    network.methods["hscvfnt"].estimates["merge_weight"] = 0.0
    network.methods["hscvfnt"].models["settled"][:] = False
    row = network.predict(knockout="G1").set_index("gene").loc["G2"]
    assert (row.change, row.spread) == pytest.approx((-2, np.std([-3, -3, -3, 1])))
    assert (row.agreement, row.settled, row.change_hscvfnt) == pytest.approx((3 / 4, 1, -1))


def test_settled_is_the_share_of_the_models_that_came_to_rest(network):
    network.methods["fcm"].models["settled"][0, 1] = False
    network.methods["hscvfnt"].models["settled"][0, 2] = False
    settled = network.predict(knockout="G1").set_index("gene").settled
    assert settled.to_dict() == {"G2": 7 / 8, "G3": 1 / 2, "G4": 1}


def test_the_held_level_follows_the_scale(network):
    values, logs = network.study.observations.values[0], with_observations(network, log_scale=True)
    assert network.predict(knockout="G1").attrs["level"] == 0
    assert network.predict(overexpress="G1").attrs["level"] == 2 * values.max()
    assert logs.predict(knockout="G1").attrs["level"] == values.min() - 3
    assert logs.predict(overexpress="G1").attrs["level"] == values.max() + 1
    assert network.predict(knockout="G1", level=4).change[0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("confidence", "selected", "listed", "support"),
    [
        (0.9, True, ["G3", "G2"], [0.81, 0.9, 0]),
        (0.6, True, ["G3", "G2"], [0.36, 0.6, 0]),
        (0.4, True, ["G2"], [0.16, 0.4, 0]),
        (0.6, False, [], [0, 0, 0]),
    ],
)
def test_a_change_is_listed_only_at_the_end_of_a_likely_path(
    network, confidence, selected, listed, support
):
    edges = pd.DataFrame({"regulator": ["G1", "G2"], "target": ["G2", "G3"]})
    network = dataclasses.replace(
        network, edges=edges.assign(confidence=confidence, selected=selected)
    )
    table = network.predict(knockout="G1")
    assert table.gene[table.direction != "none"].tolist() == listed
    assert table.support.tolist() == pytest.approx(support)
    assert table.change.tolist() == pytest.approx([5, -1.5, 0])


def test_a_change_within_the_noise_or_of_a_minority_is_not_listed(network):
    for result in network.methods.values():
        result.fitted[2] += 6
    network.methods["hscvfnt"].models["slopes"][0, 1] = 0
    table = network.predict(knockout="G1")
    assert (table.direction == "none").all() and (table.effect[:2].abs() > 1).all()


def test_several_genes_are_held_at_once(network):
    table = network.predict(knockout="G1, G4", level=4)
    assert table.attrs["levels"] == {"G1": 4, "G4": 4}
    assert table.set_index("gene").change.to_dict() == pytest.approx({"G3": 2, "G2": -0.6})
    assert network.predict(knockout=["G1", "G4"], level=4).equals(table)
    mixed = network.predict(knockout="G1", overexpress="G4").attrs["levels"]
    assert mixed["G1"] == 0 and mixed["G4"] > 10


def test_a_symbol_with_a_comma_stays_whole(network):
    study = dataclasses.replace(network.study, symbols={"G1": "ARG5,6", "G3": "ACE2"})
    table = dataclasses.replace(network, study=study).predict(knockout="ARG5,6,G4")
    assert list(table.attrs["levels"]) == ["G1", "G4"]
    assert table.gene_symbol.tolist() == ["ACE2", "G2"]


def test_only_targets_are_listed(network):
    for name, result in network.methods.items():
        network.methods[name] = dataclasses.replace(result, courses=result.fitted[[1, 3]])
    table = with_observations(network, targets=np.array([1, 3])).predict(knockout="G1")
    assert table.gene.tolist() == ["G2", "G4"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name a gene"),
        ({"knockout": " ,"}, "Name a gene"),
        ({"knockout": "G1,G2", "overexpress": "G2"}, "'G2' can't be both"),
        ({"knockout": "G1", "overexpress": "G2", "level": 1}, "one value for all"),
        ({"knockout": "G1", "condition": "heat"}, "conditions are 'series 1'"),
        ({"knockout": "g2"}, "Did you mean 'G2'"),
        ({"knockout": "lexA"}, "names like 'G1'"),
        ({"knockout": "G9"}, r"set aside before inference \(flat\)"),
        ({"overexpress": "G4"}, "not among the regulators"),
        ({"knockout": "G1", "level": -1}, "cannot be held at -1"),
    ],
)
def test_a_question_without_an_answer_is_explained(network, arguments, message):
    network.study.summary["set_aside"] = {"flat": ["G9"]}
    with pytest.raises(InputError, match=message):
        with_observations(network, regulators=np.arange(3)).predict(**arguments)
