import base64
import dataclasses

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from grnray.inputs.organisms.catalogue import Organism
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.report import content, targets
from grnray.report.paragraph import paragraph
from grnray.report.summary import verdict
from grnray.settings.data import DataSettings
from tests.report.networks import (
    AWKWARD_NAMES,
    data_of,
    make_cascade,
    make_network,
    make_stresses,
    with_symbols,
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "report.html"


def words_of(file):
    return file.read_text("utf-8").partition("<main>")[2].partition("</main>")[0]


@pytest.mark.parametrize(
    ("confidences", "expected"),
    [
        ([0.9] * 20, "20 of 132 ranked edges were selected. About 2 of them (10%) are expected"),
        ([0.9], "1 of 132 ranked edges was selected. Less than one of them is expected"),
        ([], "No edge was selected"),
    ],
)
def test_the_verdict_counts_the_expected_false_edges(confidences, expected):
    network = make_network()
    confidence = np.pad(confidences, (0, 132 - len(confidences)))
    edges = network.edges.assign(confidence=confidence, selected=confidence > 0)
    assert verdict(dataclasses.replace(network, edges=edges)).startswith(expected)


def test_the_paper_preset_claims_no_probability(file):
    make_network(preset="paper").report(file)
    assert "no probability" in words_of(file)
    assert "expected to be false" not in words_of(file)
    assert not data_of(file)["calibrated"]


def test_the_drivers_come_first_and_the_notes_after_the_network(file):
    make_network().report(file)
    parts = ["selected edges", 'id="cascade"', 'id="graph"', "Read 12 genes", "ends at 40 min"]
    places = [words_of(file).index(part) for part in parts]
    assert places == sorted(places)
    assert "leaves" not in words_of(file)


def test_names_cannot_become_markup(file):
    make_network(AWKWARD_NAMES, source="<img src=y>.tsv").report(file)
    assert data_of(file)["genes"] == list(AWKWARD_NAMES)
    assert "<img src=" not in file.read_text("utf-8")


def test_the_slider_counts_edges_that_the_page_does_not_hold(file, monkeypatch):
    monkeypatch.setattr(content, "MAX_EDGES", 600)
    network = make_network(300)
    network.report(file)
    data = data_of(file)
    assert len(data["edges"]["target"]) == 600
    assert (
        len(set(data["edges"]["target"])) == network.edges.query("confidence > 0").target.nunique()
    )
    for stop in range(101):
        edges = network.cut(min_confidence=stop / 100)
        assert data["cuts"]["edges"][stop] == len(edges)
        assert data["cuts"]["false"][stop] == pytest.approx((1 - edges.confidence).sum(), rel=1e-6)


def test_courses_keep_gaps_and_have_no_fit_for_a_gene_that_is_no_target(file):
    network = make_network(4, method="fcm")
    observations, result = network.study.observations, network.methods["fcm"]
    observations.values[2, 5] = np.nan
    observations = dataclasses.replace(observations, targets=np.array([2, 3]))
    dataclasses.replace(
        network,
        study=dataclasses.replace(network.study, observations=observations),
        methods={"fcm": dataclasses.replace(result, courses=result.fitted[2:])},
    ).report(file)
    courses = data_of(file)["courses"]
    levels = np.frombuffer(base64.b64decode(courses["levels"]), np.uint8).reshape(4, 2, -1)
    low, high = (np.array(courses[end])[:, None, None] for end in ("low", "high"))
    values = np.where(levels == 255, np.nan, low + (high - low) * levels / 254)
    values = values[np.argsort(courses["genes"])]
    np.testing.assert_allclose(values[:, 0], observations.values, atol=0.01)
    np.testing.assert_allclose(values[2:, 1], result.fitted[2:], atol=0.01)
    assert np.isnan(values[:2, 1]).all()


def test_the_curves_enclose_the_scores(file):
    network = make_network(50)
    true = np.random.default_rng(1).random(len(network.edges)) < network.edges.confidence + 0.02
    network.report(file, gold=network.edges.loc[true, ["regulator", "target"]])
    curves = data_of(file)["curves"]
    aupr = average_precision_score(true, network.edges.confidence)
    assert np.diff(curves["pr"]["x"]) @ curves["pr"]["y"][1:] == pytest.approx(aupr, abs=1e-3)
    assert np.trapezoid(curves["roc"]["y"], curves["roc"]["x"]) == pytest.approx(
        roc_auc_score(true, network.edges.confidence), abs=1e-3
    )
    assert sum(curves["calibration"]["edges"]) == 50 * 49
    assert f"<dt>AUPR</dt><dd>{aupr:#.3g}</dd>" in words_of(file)


def test_a_genome_stays_under_15_mb_and_says_what_it_left_out(file):
    names = [f"ENSMUSG{number:011}.12" for number in range(40_000)]
    network = make_network(names[:20_000], regulators=1_500, series=10, replicates=10, times=12)
    network = with_symbols(network, {name: f"Gm{n}" for n, name in enumerate(names)})
    network.study.summary["set_aside"] = {"too low to measure": names[20_000:]}
    network.report(file)
    assert file.stat().st_size < 15_000_000
    for part in (
        "overview draws",
        "60,000 of 1,000,000 edges",
        "Time courses",
        "Pareto",
        "Set aside",
    ):
        assert part in words_of(file).partition('id="left-out"')[2]
    assert sum(data_of(file)["edges"]["selected"]) == network.edges.selected.sum()


def test_the_cascade_holds_what_drivers_says(file):
    network = make_cascade(("mut", "wt"))
    network.report(file)
    drivers = data_of(file)["drivers"]
    views = [*drivers["conditions"], *drivers["contrasts"]]
    names = [(view["condition"], view["against"]) for view in views]
    assert names == [("mut", None), ("wt", None), ("mut", "wt")]
    for view, (condition, against) in zip(views, names, strict=True):
        table = network.drivers(condition=condition, against=against).set_index("regulator")
        for driver in view["drivers"]:
            row, course = table.loc[f"G{driver['gene'] + 1}"], view["courses"][str(driver["gene"])]
            assert (driver["q"], driver["onset"]) == pytest.approx((row.q, row.onset), rel=1e-5)
            at_peak = course["change"][view["times"].index(row.peak)]
            rest = min(course["change"]) if row.direction == "cyclic" else 0
            assert at_peak - rest == pytest.approx(row.change, rel=1e-3)


def test_the_methods_credit_an_organisms_prior():
    class Yeast(Organism):
        def part(self, part):
            edges = pd.DataFrame({"regulator": "G1", "target": ["G2", "G3"], "sign": 1})
            return edges if part == "prior" else Organism("bsubtilis").part(part)

    network, settings = make_network(4, series=1), DataSettings()
    values = pd.DataFrame(network.study.observations.values.T, columns=network.study.genes)
    expression = read(values.assign(time=range(8)), None, settings)
    study = prepare(expression, settings, organism=Yeast("yeast"))
    text = paragraph(dataclasses.replace(network, study=study), with_drivers=False)
    assert "2 edges among these genes, and is from The Inferelator's curated edges (lic" in text


def test_long_tables_of_targets_are_cut_first_and_say_so(file, monkeypatch):
    monkeypatch.setattr(targets, "MAX_TARGETS", 400)
    make_stresses().report(file)
    tables = data_of(file)["drivers"]["targets"]["of"]
    assert sum(len(one["target"]) for one in tables.values()) == 400
    assert [
        gene for gene, one in tables.items() if len(one["target"]) < one["counts"]["total"]
    ] == ["0"]
    assert "tables hold 400 of their" in words_of(file)


def test_a_result_without_any_evidence_says_that_it_has_no_drivers(file):
    network = make_network()
    edges = network.edges.assign(confidence=0.0, selected=False)
    dataclasses.replace(network, edges=edges).report(file)
    assert "No regulator has a target" in words_of(file)
