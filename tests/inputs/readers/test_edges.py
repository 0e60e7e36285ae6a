import numpy as np
import pandas as pd
import pytest

from grnray.analysis.comparison import compare
from grnray.errors import InputError
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.names import match, read_names
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings
from tests.inputs.readers.experiment import SAVED, write

RANKED = pd.DataFrame(
    {"regulator": ["NA", "007", "Größe"], "target": ["1e5", "NA", "007"], "score": [0.9, 0.5, 0.25]}
)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("header", [list(RANKED), ["TF", "Target", "Importance"], ["u", "v", "w"]])
def test_a_ranked_list_reads_alike_however_it_is_saved(tmp_path, way, header):
    edges = read_edges(write(tmp_path, SAVED[way](RANKED.set_axis(header, axis=1))))
    assert edges[list(RANKED)].to_numpy().tolist() == RANKED.to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "present", "sign"),
    [
        ("a\tb\nb\tc", [True, True], [0, 0]),
        ("Known edges\n\na\tb\nb\tc", [True, True], [0, 0]),
        ("a b 1\nb c 0", [True, False], [0, 0]),
        ("a,b,+\nb,c,-", [True, True], [1, -1]),
        ("a,b,-\nb,c,+", [True, True], [-1, 1]),
        ("a,b,1\nb,c,-1", [True, True], [1, -1]),
        ("a,b\nb,c,-", [True, True], [0, -1]),
        ("Gene1,Gene2,Type\na,b,+\nb,c,-", [True, True], [1, -1]),
        ("target,regulator,known\nb,a,1\nc,b,0", [True, False], [0, 0]),
        ("regulator,target,known\na,b,TRUE\nb,c,FALSE", [True, False], [0, 0]),
        ("regulator,target,Remarks\na,b,seen\nb,c,read", [True, True], [0, 0]),
        ("regulator,target,weight,lag\na,b,0.5,1\nb,c,-2,3", [True, True], [1, -1]),
        ("a\tactivates\tb\nb\trepresses\tc", [True, True], [1, -1]),
        ('"a"\t"b"\n"b"\t1\t0\n"c"\t0\t1', [True, True], [0, 0]),
        ("b,a,z,\n0,1,0,b\n1,0,0,c", [True, True], [0, 0]),
        ("gene,a,b\nb,1,0\nc,0,-1", [True, True], [1, -1]),
    ],
)
def test_forms_of_edge_list(tmp_path, text, present, sign):
    edges = read_edges(write(tmp_path, text))
    assert (list(edges["regulator"]), list(edges["target"])) == (["a", "b"], ["b", "c"])
    assert (list(edges["present"]), list(edges["sign"])) == (present, sign)


def test_a_result_keeps_its_columns(tmp_path):
    text = "regulator,target,confidence,sign,lag,selected\na,b,1,-1,50,true\nb,a,0.1,0,0,false"
    edges = read_edges(write(tmp_path, text))
    assert edges[["score", "sign", "lag", "selected"]].to_numpy().tolist() == [
        [1, -1, 50, True],
        [0.1, 0, 0, False],
    ]
    assert read_edges(edges).equals(edges)


def test_edges_in_memory():
    assert list(read_edges([("Gene1", "Gene2", 1), (7, 8, 0)])["target"]) == ["Gene2", "8"]
    assert list(read_edges(pd.DataFrame([("a", "b"), ("b", "c")]))["regulator"]) == ["a", "b"]
    assert read_edges(pd.DataFrame([[0, 1], [0, 0]], ["a", "b"], ["a", "b"])).attrs["matrix"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb", "one column"),
        ("a,b,1\nb,c,perhaps", "line 2, column 3: 'perhaps'"),
        ("a,b,0.5\nb,c,\nc,d,0.1", "line 2, column 3.*no number"),
        ("a,b,one\nb,c,1", "line 1, column 3: 'one'"),
        ("regulator,target,sign\na,b,1\nb,c,(1)", "line 3, column 3"),
        ("a,b,1\n,c,1", "line 2, column 1.*lacks a gene name"),
    ],
)
def test_wrong_edges_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_edges(write(tmp_path, text))


@pytest.mark.parametrize("way", SAVED)
def test_names_read_alike_however_they_are_saved(tmp_path, way):
    names = ["NA", "1e5", "007", "Größe"]
    assert read_names(write(tmp_path, SAVED[way](pd.DataFrame({"Gene": names})))) == names


@pytest.mark.parametrize(
    "text",
    ["a\nb\nc\na", '"a"\n"b"\n"c"', "a, b, c", "TF,family\na,x\nb,x\nc,y", ",x\n1,a\n2,b\n3,c"],
)
def test_forms_of_name_list(tmp_path, text):
    assert read_names(write(tmp_path, text)) == ["a", "b", "c"]


def test_another_letter_case_matches_only_where_it_is_unambiguous():
    assert match(["LEXA", "dl", "DL", "x"], ["lexA", "dl", "Dl"]) == [0, 1, -1, -1]


@pytest.mark.parametrize(
    ("text", "sign", "score"),
    [
        ("source,target,weight\na,b,1\nb,c,-1", [1, -1], [1, 1]),
        ("source,target,mor\na,b,1\nb,c,1", [1, 1], None),
        ("source,target,mor\na,b,0.5\nb,c,-1", [1, -1], [0.5, 1]),
        ("tf,confidence,target,mor\na,A,b,-1\nb,D,c,1", [-1, 1], [1, 0.25]),
        (",source,confidence,target,weight\n0,a,B,b,-0.5\n1,b,A,c,1", [-1, 1], [0.5, 1]),
        (
            "source,target,source_genesymbol,target_genesymbol,is_stimulation,is_inhibition\n"
            "P1,P2,a,b,False,True\nP2,P3,b,c,True,True",
            [-1, 0],
            None,
        ),
        ("gene,TF,motif_score,strand\nb,a,12.5,+\nc,b,3,-", [0, 0], [12.5, 3]),
        ("TF,target,score\na,b,2\nb,c,-3", [0, 0], [5, 0]),
        ("a,b,0.5\nb,c,-2", [1, -1], [0.5, 2]),
        ("a\tb\tRepression\t123\nb\tc\tUnknown\t45;67", [-1, 0], None),
        ("TF,a,b,c\na,0,2,0\nb,0,0,7", [0, 0], [2, 7]),
        ("regulator\\target,b,c\na,1,0\nb,0,-1", [1, -1], None),
        ("peak,gene_short_name,a,b,x,y\np1,b,1,0,0,0\np2,c,0,1,0,0", [0, 0], None),
        ("TF,target,binding p-value\na,b,0.001\nb,c,0.01", [0, 0], [3, 2]),
        ("TF,target,adj.P.Val\na,b,0.001\nb,c,0.01", [0, 0], [3, 2]),
    ],
)
def test_signs_and_scores_of_published_priors(tmp_path, text, sign, score):
    edges = read_edges(write(tmp_path, text))
    assert (list(edges["regulator"]), list(edges["target"])) == (["a", "b"], ["b", "c"])
    assert edges["present"].all()
    assert list(edges["sign"]) == sign
    assert (list(edges["score"]) if "score" in edges else None) == score


def test_only_small_p_values_are_edges(tmp_path):
    edges = read_edges(write(tmp_path, "TF,target,pvalue\na,b,0\na,c,1e-30\nb,c,0.97\nc,a,1"))
    assert list(edges["selected"]) == list(edges["present"]) == [True, True, False, False]
    assert list(edges["score"]) == pytest.approx([31, 30, 0.0132, 0], abs=1e-4)
    with pytest.raises(InputError, match="between 0 and 1"):
        read_edges(write(tmp_path, "TF,target,pvalue\na,b,30"))


def test_a_wide_matrix_must_say_what_its_rows_are():
    matrix = pd.DataFrame(1, ["a", "b"], [f"g{n}" for n in range(20)])
    with pytest.raises(InputError, match="'regulator' or 'target'"):
        read_edges(matrix)
    for end in ("regulator", "target"):
        assert set(read_edges(matrix.rename_axis(end))[end]) == {"a", "b"}


@pytest.mark.parametrize("name", ["sets.gmt", "sets.txt"])
def test_gene_sets(tmp_path, name):
    text = "MYC_TARGET_GENES\thttp://x.org\tAA\nTP53(-)\t\tAA\tBB\t\r\nJUN 123 ChIP\tna\tCC,1.0\n"
    assert read_edges(write(tmp_path, text, name)).to_numpy().tolist() == [
        ["MYC", "AA", True, 0],
        ["TP53", "AA", True, -1],
        ["TP53", "BB", True, -1],
        ["JUN", "CC", True, 0],
    ]


def test_a_flag_picks_the_names_of_its_role(tmp_path):
    path = write(tmp_path, "gene,is_TF\na,yes\nb,no\nc,Yes")
    assert (read_names(path, "regulator"), read_names(path, "target")) == (["a", "c"], list("abc"))
    assert read_names(write(tmp_path, "id,family,TF\na,x,0\nb,y,1"), "regulator") == ["b"]
    assert read_names(write(tmp_path, "is_TF,gene\nno,a\nyes,b"), "regulator") == ["b"]
    assert read_names(write(tmp_path, ",x\n0,a\n1,b"), "regulator") == ["a", "b"]
    assert read_names(write(tmp_path, "a,FALSE\nb,TRUE\nc,TRUE"), "regulator") == ["b", "c"]
    with pytest.raises(InputError, match="is_regulator"):
        read_names(write(tmp_path, "gene,essential\na,yes\nb,no"), "regulator")


def test_a_gold_standard_in_another_letter_case():
    ranked = pd.DataFrame({"regulator": ["Abc", "T", "T"], "target": ["T", "Def", "Abc"]})
    comparison = compare(ranked, [("ABC", "T"), ("T", "DEF")])
    assert (list(comparison.listed["true"]), comparison.pairs) == ([True, True, False], 6)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,0\nb,c,0.97\na,c,1e-3\nc,a,1",
        "u,v,w\na,b,0\nb,c,0.97\na,c,1e-3\nc,a,1",
        "TF,target,value\na,c,1e-3\nb,c,0.97\na,b,0",
        "TF,a,b,c\na,,0,0.001\nb,0.3,,0.97\nc,1,0.6,NA",
        "c,b,a,TF\n0.001,0,1,a\n0.97,1,0.3,b\n1,0.6,1,c",
    ],
)
def test_a_prior_whose_numbers_may_be_p_values_is_asked_about(tmp_path, text):
    def believed(**settings):
        values = np.random.default_rng(0).random((3, 4))
        data = read(pd.DataFrame(values, list("abc"), ["0h", "1h", "2h", "3h"]))
        found = prepare(data, DataSettings(**settings), prior=write(tmp_path, text)).observations
        ranked = found.prior[np.argsort(-found.prior_score)]
        return ["abc"[one] + "abc"[other] for one, other, present in ranked if present]

    with pytest.raises(InputError, match=r"data\.prior_numbers=p-values"):
        believed()
    assert believed(prior_numbers="p-values") == ["ab", "ac"]
    assert believed(prior_numbers="scores")[-1] == "ac"


@pytest.mark.parametrize(
    "text",
    [
        "a,b,0.9\nb,c,0.5\na,c,0.01",
        "a,c,0.01\na,b,9\nb,c,0.5",
        "a,c,0.1\na,b,0.9\nb,c,0.5",
        "Gene1,Gene2,EdgeWeight\na,c,0.01\na,b,0.9\nb,c,0.5",
        "TF,a,b,c\na,0,0.9,0.01\nb,0,0,0.5\nc,0,0,0",
    ],
)
def test_numbers_that_can_only_be_scores_need_no_option(tmp_path, text):
    edges = read_edges(write(tmp_path, text), "auto").sort_values("score")
    assert list(edges["regulator"] + edges["target"]) == ["ac", "bc", "ab"]
