"""Each format is read back the way its tool reads it."""

import csv

import networkx
import pandas as pd
import pytest

from grnray.errors import InputError
from tests.report.networks import AWKWARD_NAMES, make_network


@pytest.fixture(scope="module")
def network():
    return make_network()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "exported"


def ranking(edges):
    return list(zip(edges.regulator, edges.target, edges.confidence, strict=True))


def test_dream_is_three_bare_columns_in_rank_order(network, file):
    network.export(file, "dream")
    rows = [line.split("\t") for line in file.read_text().splitlines()]
    assert [(a, b, float(score)) for a, b, score in rows] == ranking(network.edges)


@pytest.mark.parametrize(
    ("format", "separator", "columns"),
    [
        ("beeline", "\t", ["Gene1", "Gene2", "EdgeWeight"]),
        ("scenic", ",", ["TF", "target", "importance"]),
    ],
)
def test_beeline_and_pyscenic_read_their_tables_with_pandas(
    network, file, format, separator, columns
):
    network.export(file, format)
    table = pd.read_csv(file, sep=separator, header=0)
    assert list(table.columns) == columns
    expected = network.edges.iloc[:, :3].set_axis(columns, axis="columns")
    pd.testing.assert_frame_equal(table, expected, rtol=1e-10, atol=0)


def test_cytoscape_gets_the_selected_edges_with_their_kind(network, file):
    network.export(file, "cytoscape")
    assert file.read_text().startswith("source,target,interaction,confidence,sign,lag,is_selected,")
    with file.open(newline="") as text:
        rows = [(row["source"], row["target"], row["interaction"]) for row in csv.DictReader(text)]
    assert rows == [
        (edge.regulator, edge.target, "activates" if edge.sign > 0 else "represses")
        for edge in network.cut().itertuples()
    ]


def test_graphml_keeps_names_directions_and_types(file):
    network = make_network(AWKWARD_NAMES)
    network.export(file, "graphml")
    graph = networkx.read_graphml(file)
    assert graph.is_directed()
    assert tuple(graph) == AWKWARD_NAMES
    assert graph.nodes["007"] == {"name": "007", "label": "007"}
    assert graph.number_of_edges() == len(network.cut())
    for edge in network.cut().to_dict("records"):
        found = graph.edges[edge.pop("regulator"), edge.pop("target")]
        edge["is_selected"] = edge.pop("selected")
        assert edge.items() <= found.items() and "selected" not in found
        assert [type(found[name]) for name in ("sign", "lag", "is_selected")] == [int, float, bool]


def test_graphml_refuses_a_name_that_xml_cannot_hold(file):
    with pytest.raises(InputError, match="control character"):
        make_network(["a\x01", "b", "c"]).export(file, "graphml")
    assert not file.exists()


@pytest.mark.parametrize("format", ["beeline", "scenic", "cytoscape"])
def test_no_name_becomes_a_formula_in_a_csv_file(file, format):
    formulas = ("=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\t=1")
    account = make_network((*formulas, "a,b", "a-b", "NA")).export(file, format, top=1000)
    with file.open(newline="") as text:
        _, *rows = csv.reader(text, delimiter="\t" if format == "beeline" else ",")
    names = {name for row in rows for name in row[:2]}
    assert names == {*(f"'{name}" for name in formulas), "a,b", "a-b", "NA"}
    assert "formula" in account


def test_the_edges_can_be_chosen(network, file):
    assert network.export(file, "dream", top=7).startswith("Wrote 7 of 132 edges")
    network.export(file, "dream", selected=True, overwrite=True)
    assert len(file.read_text().splitlines()) == network.edges.selected.sum()
    network.export(file, "cytoscape", min_confidence=1, overwrite=True)
    assert len(file.read_text().splitlines()) == 1
    with pytest.raises(InputError, match="not for both"):
        network.export(file, "dream", selected=True, top=3)


def test_another_file_is_not_replaced_unasked(network, file):
    file.write_text("my data")
    with pytest.raises(InputError, match="--overwrite"):
        network.export(file, "dream")
    assert file.read_text() == "my data"
    network.export(file, "dream", overwrite=True)
    network.export(file, "dream")  # the same content again loses nothing
    with pytest.raises(InputError, match="is a folder"):
        network.export(file.parent, "dream", overwrite=True)


def test_an_unknown_format_lists_the_known(network, file):
    with pytest.raises(InputError, match="dream, beeline, scenic, cytoscape, graphml"):
        network.export(file, "excel")


def test_pyscenic_gets_measured_regulators_and_tabs_in_a_tsv(tmp_path):
    network = make_network()
    network.study.observations.values[0] = float("nan")
    hidden = network.study.genes[0]
    network.export(tmp_path / "adjacencies.tsv", "scenic")
    written = pd.read_csv(tmp_path / "adjacencies.tsv", sep="\t")
    assert set(network.edges["regulator"]) - set(written["TF"]) == {hidden}
