import io

import networkx
import pandas as pd
import pytest

import grnray
from grnray.errors import InputError
from grnray.inputs.readers.symbols import read_symbols
from tests.driving import QUICK_FLAGS, in_process, write_experiment
from tests.inputs.prepare.test_prepare import genome, study_of
from tests.inputs.readers.experiment import SHEET

SYMBOLS = {"g0": "Myc", "g1": "Fos", "g2": "Jun", "g3": "twin", "g4": "twin", "g5": "g6"}


def with_symbols(samples=None, **evidence):
    return study_of(genome(12), samples, {"symbols": SYMBOLS | {"g99": "Rest"}, **evidence})


@pytest.mark.parametrize(
    "text",
    [
        "g0\tMyc\ng1\tFos\ng2\t\n",
        "g2\ng0\tMyc\ng1\tFos\n",
        "symbol;id\r\nMyc;G0\r\nFos;G1\r\nNA;G2\r\n",
        '"","id","symbol"\n"1","g0","Myc"\n"2","g1","Fos"\n"3","g2",NA\n',
        "Gene stable ID\tGene description\tGene name\ng0\ta factor\tMyc\ng1\tanother one\tFos\n",
        "g0\tMyc\tGene Expression\ng1\tFos\tGene Expression\n",
        "symbol\ng0\tMyc\ng1\tFos\n",
    ],
)
def test_tables_of_symbols_as_they_are_saved(text, tmp_path):
    (file := tmp_path / "symbols.txt").write_text(text)
    pairs = read_symbols(file, ["g0", "g1", "g2"], [])
    assert [pair for pair in pairs if len(pair[0]) == 2 and pair[0] != "id"] == [
        ("g0", "Myc"),
        ("g1", "Fos"),
    ]


def test_symbols_of_other_genes_are_refused():
    with pytest.raises(InputError, match="names a gene of the expression table"):
        read_symbols({"a": "Myc", "b": "Fos"}, ["g0"], [])


def test_lists_match_by_either_name():
    study = with_symbols(regulators=["MYC", "g1", "twin", "g6"])
    chosen = [study.genes[gene] for gene in study.observations.regulators]
    assert chosen == ["g0", "g1", "g3", "g4", "g6"]  # g6 is a gene before it is g5's symbol


def test_a_prior_by_symbol_is_the_prior_by_identifier():
    by_symbol = [("Myc", "Fos"), ("Rest", "Jun"), ("Rest", "twin"), ("g99", "g7")]
    plain = [("g0", "g1"), ("g99", "g2"), ("g99", "g3"), ("g99", "g4"), ("g99", "g7")]
    one, other = with_symbols(prior=by_symbol), with_symbols(prior=plain)
    assert one.observations.prior.tolist() == other.observations.prior.tolist()
    assert len(one.observations.prior) == 5
    assert one.label(one.genes[-1]) == "Rest (g99)"


def test_knockouts_match_by_symbol():
    sheet = SHEET.assign(knockout=["Fos" * ("mut" in sample) for sample in SHEET["sample"]])
    assert set(with_symbols(sheet).observations.altered[:, 1]) == {1}
    table = genome(12).iloc[:, :2].T.rename(columns={"g0": "Myc"}).set_axis(["Jun_KO", "Myc"])
    assert with_symbols(knockouts=table).observations.altered[:, 1].tolist() == [2, 0]


def test_a_gene_is_found_by_a_symbol_that_is_its_own():
    study = with_symbols()
    assert study.find_gene("fos") == study.find_gene("g1") == 1
    with pytest.raises(InputError, match="symbol of 'g3', 'g4'"):
        study.find_gene("twin")


def test_symbols_reach_the_result(tmp_path, monkeypatch, capsys):
    (file := tmp_path / "symbols.tsv").write_text("G1\t=Myc\nG4\tFos\n")
    arguments = write_experiment(tmp_path), "--symbols", file, "-o", tmp_path / "out", "--serial"
    assert not in_process(monkeypatch, "infer", *arguments, *QUICK_FLAGS)
    assert "Fos (G4)" in capsys.readouterr().out
    edges = pd.read_csv(tmp_path / "out/edges.tsv", sep="\t")
    for end in ("regulator", "target"):
        assert edges[f"{end}_symbol"].equals(edges[end].replace({"G1": "=Myc", "G4": "Fos"}))
    network = grnray.load(tmp_path / "out")
    gold = network.edges.loc[::3, ["regulator", "target"]]
    assert grnray.evaluate(network, gold.replace({"G4": "Fos"})) == grnray.evaluate(network, gold)
    network.export(tmp_path / "n.graphml", "graphml")
    assert networkx.read_graphml(tmp_path / "n.graphml").nodes["G4"]["label"] == "Fos"
    network.export("-", "cytoscape", top=56)
    assert "'=Myc" in set(pd.read_csv(io.StringIO(capsys.readouterr().out))["target_symbol"])
