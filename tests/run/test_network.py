from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from grnray.errors import InputError
from tests.report.networks import AWKWARD_NAMES, make_network


def texts_of(figure):
    return {text.get_text() for text in figure.axes[0].texts} - {""}


def test_the_summary_is_short_and_keeps_names_as_text():
    network = make_network(AWKWARD_NAMES[::-1])
    assert repr(network).startswith("Network of 17 genes, 3 time series;")
    assert f"{network.edges.selected.sum()} of 272 ranked edges were selected" in repr(network)
    assert len(repr(network)) < 600
    assert "&lt;b&gt;bold" in network._repr_html_()
    assert "<b>bold" not in network._repr_html_()


def test_a_cut_is_the_selection_unless_told_otherwise():
    network = make_network()
    assert network.cut().equals(network.edges[network.edges.selected])
    assert network.cut(top=5).equals(network.edges[:5])
    assert len(network.cut(top=99, min_confidence=0.5)) == (network.edges.confidence >= 0.5).sum()
    for wrong in ({"top": -1}, {"min_confidence": 80}):
        with pytest.raises(InputError, match="must"):
            network.cut(**wrong)


def test_to_networkx_has_every_gene_and_the_edges_with_their_columns():
    network = make_network()
    graph, best = network.to_networkx(top=3), network.edges.iloc[0]
    assert list(graph) == list(network.study.genes)
    assert graph.number_of_edges() == 3
    assert best.drop(["regulator", "target"]).to_dict().items() <= (
        graph.edges[best.regulator, best.target].items()
    )


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_plot_writes_the_format_that_the_name_asks_for(tmp_path, name, start):
    make_network(4).plot(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_svg_keeps_names_as_editable_text(tmp_path):
    make_network(AWKWARD_NAMES[:-1]).plot(tmp_path / "a.svg", top=40)
    texts = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {"007", "a b", r"$\frac{$", "<!--<script>", "activates", "represses"} <= texts


def test_plot_can_draw_one_gene_on_given_axes():
    network, figure = make_network(), Figure()
    assert network.plot(gene="G5", ax=figure.add_subplot()) is figure
    edges = network.cut().query("regulator == 'G5' or target == 'G5'")
    assert texts_of(figure) == {*edges.regulator, *edges.target}


def test_plot_says_when_it_draws_less_than_was_asked():
    network = make_network(300)
    assert any(
        text.endswith(f" of {len(network.cut())} edges") for text in texts_of(network.plot())
    )
    empty = network.plot(min_confidence=1)
    assert texts_of(empty) == {"No edge passes the cut. Try plot(top=20)."}
    assert empty._repr_png_().startswith(b"\x89PNG")


def test_plot_refuses_an_unknown_format_or_gene(tmp_path):
    with pytest.raises(InputError, match=r"\.svg, \.pdf, \.png"):
        make_network().plot(tmp_path / "a.doc")
    with pytest.raises(InputError, match="Did you mean 'G1'"):
        make_network().plot(gene="g1")
