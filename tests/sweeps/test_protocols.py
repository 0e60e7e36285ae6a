"""Which prior a sweep's runs get, and on which pairs they are scored."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score as average_precision

import grnray
from grnray.errors import InputError
from grnray.run.plan import make_plan
from grnray.sweeps.planted import Planted
from grnray.sweeps.run import Sweep
from tests.sweeps.specs import write_spec

QUICK = """methods = ["hscvfnt", "correlation"]
settings = { preset = "paper", hscvfnt = { population = 6, generations = 2, iterations = 2 } }
"""
OWN = 'name = "d", data = "in put/timeseries.tsv"'


def run(folder, text):
    return grnray.sweep(write_spec(folder, text), folder / "out", serial=True, quiet=True)


@pytest.mark.parametrize(
    ("gold", "keys", "pairs"),
    [
        ("\tG1\tG2\tG3\nG3\t1\t0\t0\nG4\t0\t1\t0\nG5\t0\t0\t0\n", "", 4),
        ("Sym1\tSym3\nSym2\tG4\n", ', symbols = "symbols.tsv"', 20),
        ("Sym1\tSym3\nSym2\tG4\n", ', symbols = "symbols.tsv", genes = ["G1", "G2", "G3"]', 6),
    ],
    ids=["matrix", "symbols", "symbols of some genes"],
)
def test_a_sweep_scores_as_evaluate_does(gold, keys, pairs, tmp_path):
    (tmp_path / "gold.tsv").write_text(gold)
    (tmp_path / "symbols.tsv").write_text("".join(f"G{n}\tSym{n}\n" for n in range(1, 6)))
    rows = run(tmp_path, f'{QUICK}datasets = [{{ {OWN}, gold = "gold.tsv"{keys} }}]')
    genes = ["G1", "G2", "G3"] if "genes" in keys else None
    for row in rows.itertuples():
        alone = grnray.evaluate(tmp_path / "out" / row.folder, tmp_path / "gold.tsv", genes=genes)
        assert (row.aupr, row.pairs) == (alone["aupr"], pairs)


def test_a_simulated_prior_is_given_to_every_method(tmp_path):
    text = """methods = ["ensemble", "prior"]
        datasets = [{ name = "k", simulate = { genes = 12, series = 2, known = 0.9, seed = 1 } }]"""
    sweep = Sweep(write_spec(tmp_path, text))
    listed = len(grnray.simulate(genes=12, series=2, known=0.9, seed=1).prior)
    assert [len(sweep.shelf.plan(one).study.observations.prior) for one in sweep.runs] == [
        listed
    ] * 2


def test_held_out_targets_are_scored_and_none_of_their_edges_is_in_the_prior(tmp_path):
    text = """seeds = 2\nmethods = ["prior", "correlation"]
        datasets = [{name = "k", hold_out = 0.75, simulate = {genes = 20, series = 2, seed = 1}}]"""
    truth, splits = grnray.simulate(genes=20, series=2, seed=1).truth, []
    for row in run(tmp_path, text).itertuples():
        folder = tmp_path / "out" / row.folder
        splits.append(held := (folder / "held-out.txt").read_text().split())
        scope = json.loads((folder / "ranking.json").read_text())["scope"]
        given = {scope["genes"][number] for number in scope["prior"][1]}
        assert given == set(truth["target"]) - set(held)
        assert len(given) == round(0.75 * truth["target"].nunique())
        assert (row.true_edges, row.pairs) == (truth["target"].isin(held).sum(), 19 * len(held))
        assert row.aupr == grnray.evaluate(folder, truth, targets=folder / "held-out.txt")["aupr"]
    assert splits[0] == splits[1] != splits[2] == splits[3]


def test_a_prior_of_one_kind_is_scored_where_a_truth_of_another_can_judge(tmp_path):
    (tmp_path / "motifs.tsv").write_text("G1\tG3\nG1\tG4\nG2\tG5\n")
    (tmp_path / "deletions.tsv").write_text("G1\tG3\nG2\tG4\nG5\tG1\nG1\tunmeasured\n")
    keys = f'{OWN}, prior = "motifs.tsv", gold = "deletions.tsv", known_only = true'
    second = keys.replace('"d"', '"new"')
    rows = run(
        tmp_path, f'methods = ["prior"]\ndatasets = [{{{keys}}}, {{{second}, new_only = true}}]'
    )
    assert rows[["pairs", "true_edges"]].to_numpy().tolist() == [[4, 2], [2, 1]]
    assert rows["precision"][0] == 0.5


def test_a_run_of_another_version_is_named_as_such(tmp_path):
    text = f"{QUICK}datasets = [{{ {OWN} }}]"
    file = tmp_path / "out" / run(tmp_path, text)["folder"][0] / "run.json"
    record = json.loads(file.read_text())
    record["versions"]["grnray"], record["inputs"] = "0.1.0", {"data": "as it was summed then"}
    file.write_text(json.dumps(record))
    with pytest.raises(InputError, match=r"grnray 0\.1\.0 wrote .* add --overwrite"):
        run(tmp_path, text)
    assert len(pd.read_table(tmp_path / "out/results.tsv")) == 2


def studies(folder, *keys):
    """Those of one simulation, under each set of keys and with the seeds 0 and 1."""
    made = "simulate = { genes = 30, regulators = 10, series = 3, known = 0.5, seed = 1 }"
    entries = ", ".join(f'{{ name = "d{n}", {made}{one} }}' for n, one in enumerate(keys))
    sweep = Sweep(write_spec(folder, f"seeds = 2\ndatasets = [{entries}]"))
    plans = [sweep.shelf.plan(one) for one in sweep.runs]
    assert len({json.dumps(one.inputs) for one in plans[::2]}) == len(keys)
    return [one.study.observations for one in plans]


def test_values_go_missing_at_random(tmp_path):
    whole, _, first, second = (one.values for one in studies(tmp_path, "", ", missing = 0.2"))
    gaps = np.isnan(first)
    assert 0.17 < gaps.mean() < 0.23 and (gaps != np.isnan(second)).any()
    np.testing.assert_array_equal(first[~gaps], whole[~gaps])


def test_a_shuffle_changes_only_what_it_names(tmp_path):
    usual, _, times, again, prior, _ = studies(
        tmp_path, "", ', shuffle = "times"', ', shuffle = "prior"'
    )
    assert (times.values != usual.values).any() and (times.values != again.values).any()
    np.testing.assert_array_equal(np.sort(times.values), np.sort(usual.values))
    np.testing.assert_array_equal(times.prior, usual.prior)
    np.testing.assert_array_equal(prior.values, usual.values)
    assert len({*map(tuple, prior.prior)} & {*map(tuple, usual.prior)}) < len(usual.prior) / 2


def test_the_gold_standard_can_choose_the_genes_to_infer_or_the_regulators_to_score(tmp_path):
    (tmp_path / "gold.tsv").write_text("G1\tG3\nG2\tG4\nG5\tG5\nG1\tunmeasured\n")
    (tmp_path / "chip.tsv").write_text("G1\tG3\nG2\tG4\n")
    first = f'{OWN}, gold = "gold.tsv", gold_genes = true'
    second = OWN.replace('"d"', '"e"') + ', gold = "chip.tsv", known_regulators = true'
    rows = run(tmp_path, f'methods = ["correlation"]\ndatasets = [{{{first}}}, {{{second}}}]')
    edges = pd.read_table(tmp_path / "out" / rows["folder"][0] / "edges.tsv")
    assert (set(edges["regulator"]), set(edges["target"])) == ({"G1", "G2"}, {"G3", "G4"})
    assert rows["pairs"][1] == 2 * 4


def test_the_screen_and_each_method_are_scored_beside_the_ensemble(tmp_path):
    text = """methods = ["ensemble", "screen"]
        datasets = [{name = "k", simulate = {genes = 8, series = 4, known = 0.5, seed = 1}}]"""
    ensemble, screen = run(tmp_path, text).itertuples()
    truth = grnray.simulate(genes=8, series=4, known=0.5, seed=1).truth
    edges = grnray.load(tmp_path / "out" / ensemble.folder).edges
    edges["true"] = edges.merge(truth[["regulator", "target", "weight"]], how="left").weight.notna()
    assert ensemble.aupr_fcm == pytest.approx(average_precision(edges.true, edges.confidence_fcm))
    false = 1 - edges.query("selected").groupby("in_prior")["true"].mean()
    assert [ensemble.fdr_new, ensemble.fdr_known] == pytest.approx(false.tolist())
    assert screen.aupr > 2 * screen.chance and screen.selected > 0


def test_a_screen_is_not_reused_once_a_series_has_become_a_control(tmp_path):
    def identity(controls):
        made = "simulate = { genes = 8, series = 3, seed = 1 }"
        entry = f'{{ name = "k", {made}, settings = {{ data.controls = {controls} }} }}'
        sweep = Sweep(write_spec(tmp_path, f'methods = ["screen"]\ndatasets = [{entry}]'))
        return sweep.shelf.order(sweep.runs[0]).work.identity()

    assert identity([]) == identity([]) != identity(["series 1"])


def test_only_exact_gates_and_like_courses_count_as_found():
    made = grnray.simulate(genes=80, regulators=8, series=3, logic=1, hidden=0.5, seed=1)
    planted = Planted.of(made)
    (target, operator, literals), (other, _, theirs), *_ = sorted(planted.gates)
    logic = [(target, f" {operator} ".join(literals)), (other, " AND NOT NOT ".join(theirs))]
    courses = -np.log(made.hidden_activities[planted.activities.columns[:1]])[::-1]
    result = SimpleNamespace(
        logic=pd.DataFrame(logic, columns=["target", "logic"]), hidden_courses=courses
    )
    sizes = made.truth["regulator"].value_counts()
    assert planted.measures(result) == {
        "gates": (made.truth["logic"] != "").sum() / 2,
        "gates_named": 2,
        "gates_right": 1,
        "hidden": (sizes[made.hidden_activities.columns] >= 10).sum(),
        "hidden_found": 1,
    }
    assert courses.index[::-1].equals(make_plan(made.expression, grnray.Settings()).study.points())
    result.hidden_courses = courses.iloc[:, :0]
    assert planted.measures(result)["hidden_found"] == 0
