import pytest

from grnray.report.sweep import sweep_report
from tests.report.networks import data_of, make_sweep


@pytest.fixture
def file(tmp_path):
    return tmp_path / "report.html"


def test_the_spread_is_over_seeds_and_not_over_data_sets(file):
    file.write_bytes(sweep_report(make_sweep(), ["aupr", "absent"]))
    data = data_of(file)
    assert data["metrics"] == ["AUPR", "Seconds"]
    assert [panel["name"] for panel in data["panels"]] == ["net, mean of 2", "net-1", "net-2"]
    trees, maps = data["panels"][0]["rows"]
    assert (trees["setup"], maps["setup"]) == ("default, hscvfnt", "<b>L</b>=2, fcm")
    assert (trees["mean"], trees["deviation"]) == ([0.31, 2], [0.01, 0])
    assert "<b>L</b>" not in file.read_text("utf-8")


def test_a_failed_run_is_named_and_skews_no_mean(file):
    results = make_sweep()
    results.loc[0, ["status", "error", "aupr"]] = ["failed", "no space", None]
    file.write_bytes(sweep_report(results, ["aupr"]))
    assert "11 of 12 runs finished" in file.read_text("utf-8")
    assert "net-1, default, hscvfnt, seed 0: no space" in file.read_text("utf-8")
    assert data_of(file)["panels"][0]["rows"][0]["values"][0] == [0.31, 0.32]


def test_a_sweep_in_which_every_run_failed_still_gets_a_report(file):
    file.write_bytes(
        sweep_report(make_sweep().assign(status="failed").drop(columns="aupr"), ["aupr"])
    )
    assert "0 of 12 runs finished" in file.read_text("utf-8")


def test_it_says_who_is_better_and_at_what_cost(file):
    results = make_sweep()
    results["cpu_seconds"] = results["method"].map({"hscvfnt": 2, "fcm": 8})
    file.write_bytes(sweep_report(results, ["aupr"]))
    (costs,) = data_of(file)["costs"]
    assert (costs["mean"], costs["cpu_seconds"]) == ([0.31, 0.41], [2, 8])
    assert all(f">{cell}</td>" in file.read_text("utf-8") for cell in ("+0.100", "2 of 2"))


def test_seeds_that_agree_have_no_spread_at_all(file):
    file.write_bytes(sweep_report(make_sweep().assign(aupr=0.1), ["aupr"]))
    rows = [row for panel in data_of(file)["panels"] for row in panel["rows"]]
    assert {row["deviation"][0] for row in rows} == {0}
