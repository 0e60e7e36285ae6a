import itertools
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from grnray.analysis.comparison import compare
from grnray.analysis.evaluate import evaluate
from grnray.analysis.metrics import Ranking
from grnray.errors import InputError


@pytest.fixture
def write(tmp_path):
    names = itertools.count()

    def write(rows):
        path = tmp_path / f"{next(names)}.tsv"
        lines = (row.split() if isinstance(row, str) else map(str, row) for row in rows)
        path.write_text("".join("\t".join(line) + "\n" for line in lines))
        return path

    return write


@pytest.mark.parametrize("seed", range(12))
def test_measures_equal_scikit_learns_with_ties_and_missing_pairs(seed, write):
    rng = np.random.default_rng(seed)
    pairs = list(itertools.permutations([f"G{number}" for number in range(9)], 2))
    true = rng.random(len(pairs)) < 0.25
    scores = np.round(rng.random(len(pairs)) + 0.3 * true, 1 + seed % 3)
    listed = rng.random(len(pairs)) < (1 if seed % 2 else 0.6)
    gold = write((*pair, int(edge)) for pair, edge in zip(pairs, true, strict=True))
    result = write((*pairs[row], scores[row]) for row in np.flatnonzero(listed))
    scores = np.where(listed, scores, -1)
    called = scores >= 0.8

    found = evaluate(result, gold, top=int(called.sum()))
    assert found["aupr"] == pytest.approx(reference.average_precision_score(true, scores))
    precision, recall, _ = reference.precision_recall_curve(true, scores)
    assert found["aupr_trapezoid"] == pytest.approx(reference.auc(recall, precision))
    assert found["auroc"] == pytest.approx(reference.roc_auc_score(true, scores))
    assert found["precision"] == pytest.approx(reference.precision_score(true, called))
    assert found["sensitivity"] == pytest.approx(reference.recall_score(true, called))
    assert found["specificity"] == pytest.approx(reference.recall_score(~true, ~called))
    assert found["f_score"] == pytest.approx(reference.f1_score(true, called))
    assert found["fdr"] == pytest.approx(1 - found["precision"])

    ranking = compare(result, gold).ranking
    roc = reference.roc_curve(true, scores, drop_intermediate=False)[:2]
    np.testing.assert_allclose(ranking.roc_curve().T, roc)
    precision, recall, _ = reference.precision_recall_curve(true, scores)
    np.testing.assert_allclose(
        ranking.precision_recall_curve().T, [recall[-2::-1], precision[-2::-1]]
    )


@pytest.mark.parametrize(
    ("right", "wrong", "published"),
    [(6, 0, (0.857, 1.0, 0.923)), (4, 2, (0.5714, 0.931, 0.6154)), (6, 4, (0.857, 0.862, 0.706))],
    ids=["HSCVFNT", "BN", "S-system"],
)
def test_the_rows_of_table_1_of_yang_et_al(right, wrong, published, write):
    genes = ["uvrD", "lexA", "umuD", "recA", "uvrA", "polB"]
    edges = [("lexA", gene) for gene in genes] + [("recA", "lexA")]
    result = write(edges[-right:] + [("polB", gene) for gene in genes[:wrong]])
    gold = write([*edges, ("lexA", "ruvA")])
    found = evaluate(result, gold, genes=genes, self_loops=True)
    assert (found["pairs"], found["true_edges"]) == (36, 7)
    measured = found["sensitivity"], found["specificity"], found["f_score"]
    assert measured == pytest.approx(published, abs=5e-4)
    assert found["ss_mean"] == pytest.approx(2 / (1 / published[0] + 1 / published[1]), abs=5e-4)


def test_signs_and_lags_are_scored_on_the_true_selected_edges(write):
    header = "regulator target confidence sign lag selected"
    rows = ["A B .9 1 10 true", "A C .8 1 30 true", "B C .7 0 5 true", "B A .6 1 5 true"]
    result = write([header, *rows, "C A .1 1 10 false"])
    truth = ["regulator target weight lag", "A B .5 10", "A C -.5 20", "B C .7 5", "C A -.7 40"]
    found = evaluate(result, write(truth))
    assert (found["cut"], found["selected"], found["fdr"]) == ("selected", 4, 0.25)
    assert found["sign_accuracy"] == pytest.approx(1 / 3)
    assert (found["lag_accuracy"], found["lag_error"]) == pytest.approx((2 / 3, 10 / 3))
    assert evaluate(result, write(["A B +", "A C -"]))["sign_accuracy"] == 0.5
    assert "sign_accuracy" not in evaluate(result, write(["A B 1", "A C 1"]))


def test_a_matrix_counts_only_genes_with_a_known_edge(tmp_path, write):
    gold = tmp_path / "gold.tsv"
    gold.write_text("\tR1\tR2\tR3\nT1\t1\t0\t0\nT2\t0\t-1\t0\nT3\t0\t0\t0\nR1\t0\t1\t0\n")
    found = evaluate(write(["R3 T1 .9", "R1 T3 .8", "R1 T1 .7", "R1 T2 .6", "R2 T2 .5"]), gold)
    assert (found["pairs"], found["true_edges"]) == (5, 3)
    assert found["aupr"] == pytest.approx((1 + 2 / 3 + 3 / 5) / 3)


def test_a_complete_list_shows_which_genes_were_regulators(write):
    rows = [(regulator, target, 0.5) for regulator in "AB" for target in "ABCDE"]
    assert evaluate(write(rows), write(["A C 1"]))["pairs"] == 8
    assert evaluate(write(rows[:-1]), write(["A C 1"]))["pairs"] == 20


def test_a_repeated_pair_counts_once_at_its_best_place(write):
    found = evaluate(write(["A B .1", "B A .5", "A B .9"]), write(["A B 1", "A B 1", "B A 0"]))
    assert (found["aupr"], found["true_edges"], found["unlisted_pairs"]) == (1, 1, 0)


def test_calibration_bins_hold_their_share_of_true_edges(write):
    result = write(["A B 1.0", "A C .9", "B A .1", "B C .05"])
    curve = compare(result, write(["A B 1", "B A 1"])).ranking.calibration_curve()
    expected = [[0, 0.1, 1, 0.05, 0], [0.1, 0.3, 1, 0.1, 1], [0.9, 1, 2, 0.95, 0.5]]
    np.testing.assert_allclose(curve, expected)


def test_memory_does_not_grow_with_genes_squared():
    genes = [f"G{number}" for number in range(20_000)]
    chain = pd.DataFrame({"regulator": genes[:-1], "target": genes[1:]})
    tracemalloc.start()
    found = evaluate(chain.assign(confidence=0.5), chain[::2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["pairs"] == 20_000 * 19_999
    assert found["aupr"] == pytest.approx(10_000 / 19_999)
    assert peak < 50e6


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        (["x y 1"], {}, "no gene in common"),
        (["A B 0", "A A 1"], {}, "no edge among"),
        (["A B 1"], {"genes": ["x", "y"]}, "None of the genes"),
        (["A B 1"], {"top": 0}, "--top"),
    ],
)
def test_what_cannot_be_scored_is_refused(gold, options, message, write):
    with pytest.raises(InputError, match=message):
        evaluate(write(["A B .9", "B A .2"]), write(gold), **options)


def test_the_command_prints_strict_json_without_importing_ray_or_numba(write):
    files = write(["A B .9", "B A .2"]), write(["A B 1", "B A 1"])
    command = [sys.executable, "-X", "importtime", "-m", "grnray", "evaluate", *files, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    found = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (found["aupr"], found["auroc"]) == (1, None)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"ray", "numba"}


@pytest.mark.parametrize("length", [0, 1, 12, 30])
def test_the_challenges_area_integrates_precision_with_unlisted_pairs_at_random(length):
    true = np.random.default_rng(length).random(30) < 0.3
    ranking = Ranking(-np.arange(length), true[:length], 30, true.sum())
    depths = [*range(length + 1), 30]
    depth = np.linspace(0, 30, 300_001)
    hits = np.interp(depth, depths, [true[:n].sum() for n in depths])
    expected = np.diff(hits) @ (hits[1:] / depth[1:]) / true.sum()
    assert ranking.aupr_dream4() == pytest.approx(expected, abs=1e-4)


def test_the_challenges_own_program_gives_the_same_areas(data, write):
    """A prediction and its scores as the GitHub repository KhaosResearch/monet records them."""
    regulators, targets = (6, 3, 3, 1, 9, 9, 8, 3, 3, 3), (8, 5, 10, 8, 10, 8, 6, 2, 1, 6)
    ranking = write((f"G{a}", f"G{b}") for a, b in zip(regulators, targets, strict=True))
    found = evaluate(ranking, data / "dream3/size10_Ecoli1_goldstandard.tsv")
    assert (found["aupr_dream4"], found["auroc"]) == pytest.approx((0.15389, 0.53913), abs=5e-6)
