"""Of a list or a prior, the column is read that names the table's genes."""

import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings


def study(**inputs):
    data = pd.DataFrame({"time": [0, 1, 2], "a": [1.1, 2, 3], "b": [3.2, 1, 2], "c": [2.3, 3, 1]})
    return prepare(read(data), DataSettings(), **inputs).observations


def rows(text):
    return [line.split(",") for line in text.split()]


def test_a_list_is_read_from_the_column_that_matches():
    assert study(regulators=pd.DataFrame({"TF_ID": ["b.1"], "locus": ["b"]})).regulators == [1]
    edges = pd.DataFrame({"TF": ["a"] * 3, "target": [*"abc"]})
    assert study(regulators=edges).regulators.tolist() == [0]


@pytest.mark.parametrize(
    "prior",
    [
        "TF,target a(+),c b(+),c",
        "TF,target Ap,c Bp,c",
        "source,target,source_genesymbol,target_genesymbol a,c,X,Z b,c,Y,Z",
        "1)regulatorId,2)regulatorName,3)RegulatorGeneName,4)regulatedId,5)regulatedName,"
        "6)function R1,IHF,a;b,G1,c,-+ R2,ppGpp,,G1,c,+",
    ],
)
def test_a_priors_names_are_those_of_the_genes(prior):
    assert study(prior=rows(prior)).prior.tolist() == [[0, 2, 1], [1, 2, 1]]


def test_a_prior_with_no_pair_left_is_refused():
    with pytest.raises(InputError, match="No pair of --prior"):
        study(prior=rows("TF,target a,motif1 b,motif2"))


def test_the_first_rank_is_the_most_believed():
    assert read_edges(rows("TF,gene,rank a,b,1 a,c,2"))["score"].tolist() == [1, 0.5]


def test_omnipath_without_a_consensus_keeps_its_sign_and_level():
    header = "source,target,is_stimulation,is_inhibition,consensus_stimulation,consensus_inhibition"
    edges = read_edges(rows(f"{header},dorothea_level a,b,1,1,1,0,A;D b,a,0,1,0,0,D"))
    assert edges[["sign", "score"]].to_numpy().tolist() == [[1, 1], [-1, 0.25]]


def test_pyscenics_regulons(tmp_path):
    text = ",,AUC,TargetGenes\nTF,MotifID,,\na,m1,0.1,\"[('b', 1.5), ('c', 1.0)]\"\n"
    (file := tmp_path / "regulons.csv").write_text(text)
    assert study(prior=file).prior.tolist() == [[0, 1, 1], [0, 2, 1]]
