import os
import pickle
import socket
import weakref
from contextlib import chdir
from functools import partial

import pandas as pd
import pytest
from typer.testing import CliRunner

import grnray
from grnray.cli.app import app
from grnray.errors import InputError, RunError
from grnray.run import driver
from grnray.runtime.checkpoints import Checkpoints
from grnray.storage.location import Location
from grnray.sweeps import shelf, workers
from grnray.sweeps.cases import Case
from grnray.sweeps.files import Files
from grnray.sweeps.inbox import Inbox
from grnray.sweeps.outcomes import attempt
from grnray.sweeps.run import Sweep
from grnray.sweeps.spreading import Length
from grnray.sweeps.summary import mark_hits, summarise
from tests.runtime.cluster.here import driving_here
from tests.sweeps.specs import QUICK, edges, write_spec

FILES = 'data = "in put/timeseries.tsv", gold = "in put/goldstandard.tsv"'


@pytest.fixture
def spec(tmp_path):
    return write_spec(tmp_path)


@pytest.fixture
def started(monkeypatch):
    """The plans that were carried out in this process."""
    plans, run = [], driver.run
    monkeypatch.setattr(driver, "run", lambda plan, **how: plans.append(plan) or run(plan, **how))
    return plans


def test_each_row_is_what_infer_and_evaluate_give(spec, tmp_path):
    done = CliRunner().invoke(app, ["sweep", str(spec), "-o", str(tmp_path / "out"), "--serial"])
    assert done.exit_code == 0, done.exception
    results = pd.read_table(tmp_path / "out/results.tsv")
    assert len(results) == 8
    assert set(results["status"]) == {"finished"}
    budgets = results.set_index("method")["fcm.evaluations"]
    assert set(budgets["fcm"]) == {200} and budgets["hscvfnt"].isna().all()
    assert (results["seconds"] > 0).all()
    assert (tmp_path / "out/report.html").exists()
    maps = results.query("dataset == 'map' and method == 'fcm'")
    assert results["model_error"].count() == maps["model_error"].count() == 2
    assert f"{maps['aupr'].mean():.3f} ± {maps['aupr'].std():.3f}" in done.stdout

    row = results.query("dataset == 'my data' and method == 'fcm' and seed == 1").iloc[0]
    settings = grnray.load(tmp_path / "out" / row["folder"]).run["settings"]
    alone = grnray.infer(tmp_path / "in put/timeseries.tsv", settings=settings, serial=True)
    assert settings["seed"] == 1
    scores = grnray.evaluate(alone, tmp_path / "in put/goldstandard.tsv")
    assert (row["aupr"], row["fdr"]) == pytest.approx((scores["aupr"], scores["fdr"]))


def test_only_new_and_damaged_runs_are_made_again(spec, tmp_path, started):
    output = tmp_path / "out"
    first = grnray.sweep(spec, output, seeds=1, serial=True)
    (output / first["folder"][0] / "edges.arrow").write_text("cut short")
    started.clear()
    second = grnray.sweep(spec, output, serial=True)
    assert sorted(plan.settings.seed for plan in started) == [0, 1, 1, 1, 1]
    assert list(second.query("seed == 0")["aupr"]) == list(first["aupr"])
    started.clear()
    pd.testing.assert_frame_equal(grnray.sweep(spec, output), second)
    assert not started


def test_other_settings_and_foreign_files_are_not_replaced_unasked(spec, tmp_path):
    output, options = tmp_path / "out", {"seeds": 1, "datasets": ["map"], "serial": True}
    grnray.sweep(spec, output, **options)
    before = edges(output)
    with pytest.raises(InputError, match="max_lag was 6, not 1"):
        grnray.sweep(spec, output, assignments=["max_lag=1"], **options)
    assert edges(output) == before
    again = grnray.sweep(spec, output, assignments=["max_lag=1"], overwrite=True, **options)
    assert grnray.load(output / again["folder"][0]).run["settings"]["max_lag"] == 1

    (tmp_path / "results.tsv").write_text("mine")
    with pytest.raises(InputError, match="no sweep wrote it"):
        grnray.sweep(spec, tmp_path, overwrite=True, **options)


def test_a_failed_run_is_reported_and_tried_again(spec, tmp_path, monkeypatch):
    def fail_once(plan, run=driver.run, **how):
        if (plan.settings.seed, plan.settings.method) == (0, "fcm"):
            raise MemoryError("no room")
        return run(plan, **how)

    command = ["sweep", str(spec), "-o", str(tmp_path / "out"), "--serial", "--datasets=map"]
    with monkeypatch.context() as patch:
        patch.setattr(driver, "run", fail_once)
        done = CliRunner().invoke(app, command)
    assert isinstance(done.exception, RunError)
    assert "1 of 4 runs failed" in str(done.exception)
    results = pd.read_table(tmp_path / "out/results.tsv")
    assert list(results["status"]) == ["finished", "failed", "finished", "finished"]
    assert results["error"][1] == "MemoryError: no room"
    assert "3 are finished and reused" in CliRunner().invoke(app, command).stderr
    assert len(edges(tmp_path / "out")) == 4


def test_a_subset_of_a_public_data_set_and_a_fronts_combinations(data, tmp_path, monkeypatch):
    monkeypatch.setenv("GRNRAY_CACHE", str(tmp_path / "cache"))
    sos = """[[datasets]]
        name = "sos"
        genes = ["uvrD", "lexA", "umuDC", "recA", "uvrA", "polB"]
        self_loops = true"""
    spec = write_spec(tmp_path, f"combinations = true\nreports = true\n{QUICK}{sos}")
    options = {"seeds": 1, "datasets": ["sos"], "data_from": str(data), "serial": True}
    results = grnray.sweep(spec, tmp_path / "out", **options)
    assert set(zip(results["pairs"], results["true_edges"], strict=True)) == {(36, 7)}
    assert (tmp_path / "out" / results["folder"][0] / "report.html").exists()
    ways = pd.read_table(tmp_path / "out/combinations.tsv", index_col="combination")
    assert ways.loc["average 30%", "data_error"] == pytest.approx(
        results["data_error"][1], rel=1e-3
    )


def test_ray_gives_the_serial_bytes_and_survives_a_dead_worker(spec, tmp_path, monkeypatch):
    from grnray.runtime.cluster.session import session
    from grnray.runtime.cluster.sweep import as_completed

    monkeypatch.setattr("grnray.runtime.cluster.sweep._RETRIES", 1)

    def die(deaths):
        with (tmp_path / f"lives-{deaths}").open("a") as lives:
            lives.write("x")
            if lives.tell() <= deaths:
                lives.close()
                os._exit(1)
        return "survived"

    grnray.sweep(spec, tmp_path / "serial", serial=True)
    with driving_here(), session(2):
        grnray.sweep(spec, tmp_path / "ray")
        deaths = {"once": 1, "always": 99, "never": 0}.items()
        outcomes = dict(as_completed(((key, partial(die, n)) for key, n in deaths), None, False))
    assert edges(tmp_path / "ray") == edges(tmp_path / "serial")
    assert outcomes["once"] == outcomes["never"] == "survived"
    assert isinstance(outcomes["always"], RunError)


@pytest.mark.cluster
def test_a_python_call_gets_the_serial_rows_from_a_ray_of_its_own(spec, tmp_path):
    serial = grnray.sweep(spec, tmp_path / "serial", serial=True, seeds=1)
    on_ray = grnray.sweep(spec, tmp_path / "ray", workers=1, seeds=1)
    assert edges(tmp_path / "ray") == edges(tmp_path / "serial")
    pd.testing.assert_frame_equal(
        *(one.drop(columns=["seconds", "cpu_seconds"]) for one in (serial, on_ray))
    )


@pytest.mark.parametrize(
    "place", [{"serial": True}, pytest.param({"workers": 2}, marks=pytest.mark.cluster)]
)
@driving_here()
def test_a_long_run_is_spread_and_resumes(place, spec, tmp_path, monkeypatch):
    kept_by = "note" if "workers" in place else "save"  # a worker writes it, or the driver
    keep = getattr(Checkpoints, kept_by)

    def stop_at_last(self, name, *arguments, **options):
        keep(self, name, *arguments, **options)
        if name.endswith("consensus1"):
            raise KeyboardInterrupt

    options = {"seeds": 1, "datasets": ["map"], "methods": ["fcm"], "quiet": True}
    grnray.sweep(spec, tmp_path / "short", serial=True, **options)
    monkeypatch.setattr(Length, "of", lambda plan: Length(1004, 14, 1000, 8))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, kept_by, stop_at_last)
        grnray.sweep(spec, tmp_path / "long", **place, **options)
    [folder] = grnray.sweep(spec, tmp_path / "long", **place, **options)["folder"]
    timings = grnray.load(tmp_path / "long" / folder).run["timings"]
    assert timings["stages"][0]["reused"] == 3 and timings["on_ray"] == ("workers" in place)
    assert edges(tmp_path / "long") == edges(tmp_path / "short")
    assert not (tmp_path / "long" / folder / "checkpoints").exists()


@pytest.mark.parametrize("reach", ["sees the folder", "does not", "cannot write"])
def test_a_result_is_the_same_whoever_writes_it(reach, spec, tmp_path, monkeypatch):
    def files(output):
        found = (one for one in output.rglob("*") if one.suffix == ".arrow")
        return {one.relative_to(output): one.read_bytes() for one in found}

    def elsewhere(inbox, order):
        done = attempt(inbox if reach == "sees the folder" else Inbox(tmp_path / "absent"), order)
        written.append(isinstance(done.files, Location))
        return done

    written, (usual, out) = [], (tmp_path / "usual", tmp_path / "out")
    grnray.sweep(spec, usual, **ONE_SEED)
    monkeypatch.setattr("grnray.sweeps.dispatch.attempt", elsewhere)
    if reach == "cannot write":
        monkeypatch.setattr(Inbox, "put", lambda *_: None)
    (out / ".grnray-inbox/of-a-killed-sweep").mkdir(parents=True)
    for overwrite in (False, True):  # the second time, the folders are there
        folders = grnray.sweep(spec, out, **ONE_SEED, overwrite=overwrite)["folder"]
        assert files(out) == files(usual) and edges(out) == edges(usual)
        assert all(len(grnray.load(out / one).edges) for one in folders)
        for one in folders:
            (out / one / "fcm-edges.arrow").unlink(missing_ok=True)
    assert set(written) == {reach == "sees the folder"} and len(written) > len(folders)
    assert not (out / ".grnray-inbox").exists() and not (tmp_path / "absent").exists()


@pytest.fixture
def read_here(monkeypatch):
    """The names of the data sets that this process has read or simulated."""
    read, load = [], Case.load
    monkeypatch.setattr(Case, "load", lambda *given: read.append(given[0].name) or load(*given))
    return read


def test_tasks_check_and_read_their_own_data_without_seeing_the_files(tmp_path, read_here):
    from grnray.runtime.cluster.session import session

    spec = write_spec(tmp_path, ANY_SOURCE)
    values = pd.read_table(tmp_path / "in put/timeseries.tsv").dropna().iloc[:6, 1:]
    (tmp_path / "samples").mkdir()
    for hour, (_, sample) in enumerate(values.iterrows()):
        sample.to_csv(tmp_path / f"samples/wt_{hour}h.txt", sep="\t", header=False)
    serial = grnray.sweep(spec, tmp_path / "serial", serial=True)
    read_here.clear()
    with driving_here(), session(2), chdir(tmp_path):  # the workers stay where they were started
        on_ray = grnray.sweep(spec.name, tmp_path / "ray")
    assert read_here == ["folder"] and set(on_ray["status"]) == {"finished"}
    pd.testing.assert_series_equal(on_ray["aupr"], serial["aupr"])
    assert edges(tmp_path / "ray") == edges(tmp_path / "serial")
    for folder in serial.query("dataset == 'made'")["folder"]:
        ours, theirs = (tmp_path / one / folder / "held-out.txt" for one in ("ray", "serial"))
        assert ours.read_text() == theirs.read_text()
    assert not Sweep(spec).check(tmp_path / "ray")


ANY_SOURCE = f"""
methods = ["fcm", "correlation", "prior"]
seeds = 3
datasets = [
    {{ name = "made", simulate = {{ genes = 8, series = 3 }}, hold_out = 0.5 }},
    {{ name = "files", {FILES}, prior = "in put/goldstandard.tsv", missing = 0.1 }},
    {{ name = "folder", data = "samples" }},
]
"""


def test_bad_input_that_a_task_finds_stops_the_sweep_before_it_starts(tmp_path, monkeypatch):
    entries = f'{{ name = "good", {FILES} }}, {{ name = "bad", data = "bad.csv" }}'
    spec = write_spec(tmp_path, f'methods = ["correlation"]\ndatasets = [{entries}]')
    (tmp_path / "bad.csv").write_text("time,a,b\n0,1,2\n1,x,3\n2,2,2\n")
    with pytest.raises(InputError, match=r"^bad, .*bad\.csv") as alone:
        grnray.sweep(spec, tmp_path / "out", serial=True)
    monkeypatch.setattr("grnray.sweeps.run._ALONE_SECONDS", 0)
    with driving_here(), pytest.raises(InputError) as helped:
        grnray.sweep(spec, tmp_path / "out")
    assert str(helped.value) == str(alone.value) and not (tmp_path / "out").exists()


@pytest.mark.parametrize(("largest", "started_with"), [(10**7, [2]), (1, [])])
def test_a_check_starts_ray_only_for_files_that_travel_and_with_all_cpus(
    largest, started_with, tmp_path, monkeypatch
):
    """Memory holds one run at a time here, but a long run may follow that needs every core."""
    asked, session = [], workers.session
    entry = f'{{ name = "mine", {FILES} }}'
    spec = write_spec(tmp_path, f'methods = ["fcm", "correlation"]\ndatasets = [{entry}]')
    monkeypatch.setattr("grnray.sweeps.run._ALONE_SECONDS", 0)
    monkeypatch.setattr("grnray.sweeps.files.LARGE_BYTES", largest)
    monkeypatch.setattr(workers, "granted_cpus", lambda: 2)
    monkeypatch.setattr(workers.Workers, "at_once", lambda *_: 1)
    monkeypatch.setattr(workers, "session", lambda *how: asked.append(how[0]) or session(*how))
    with driving_here(), workers.Workers(None, None) as on_ray:
        assert len(Sweep(spec).check(None, workers=on_ray)) == 2
    assert asked == started_with


@pytest.mark.parametrize("name", ["matrix.mtx", "large.csv", "absent.csv", "empty.csv"])
def test_files_that_cannot_travel_are_left_to_the_driver(name, tmp_path):
    for file, size in {"small.csv": 9, "matrix.mtx": 9, "large.csv": 10**7, "empty.csv": 0}.items():
        (tmp_path / file).write_bytes(b"x" * size)
    small, other = Location(tmp_path / "small.csv"), Location(tmp_path / name)
    assert Files({"gold": small, "data": other}, None).carried([]).checksum is None
    sent = pickle.dumps(Files({"gold": small}, None).carried([]))
    small.delete()
    assert pickle.loads(sent).parts["gold"].read_bytes() == b"x" * 9


@pytest.mark.parametrize("draw", ["hold_out = 0.5", "missing = 0.1", "shuffle = 'times'"])
def test_each_data_set_is_read_once_whatever_the_seeds_draw(draw, tmp_path, read_here):
    entries = ", ".join(f'{{ name = "set {number}", {FILES}, {draw} }}' for number in range(10))
    spec = write_spec(tmp_path, f'methods = ["correlation"]\nseeds = 2\ndatasets = [{entries}]')
    assert set(grnray.sweep(spec, tmp_path / "out", serial=True)["status"]) == {"finished"}
    assert len(read_here) == len(set(read_here)) == 10


def test_memory_holds_only_a_few_large_data_sets(tmp_path, monkeypatch):
    entries = ", ".join(f'{{ name = "set {number}", {FILES} }}' for number in range(30))
    spec = write_spec(tmp_path, f'methods = ["correlation"]\nseeds = 1\ndatasets = [{entries}]')
    held, load = weakref.WeakSet(), Case.load

    def watched(*given):
        held.add(inputs := load(*given))
        return inputs

    monkeypatch.setattr(Case, "load", watched)
    monkeypatch.setattr(shelf, "_BYTES", 1)
    (sweep := Sweep(spec)).check(None)
    assert len(sweep.runs) == 30 and 8 <= len(held) <= 16


@pytest.fixture
def unusable_second_seed(monkeypatch):
    def unusable(case, inputs, seed, for_seed=Case.for_seed):
        if seed == 1:
            raise InputError("Every gene is flat.")
        return for_seed(case, inputs, seed)

    monkeypatch.setattr(Case, "for_seed", unusable)


@pytest.mark.usefixtures("unusable_second_seed")
@pytest.mark.parametrize("seconds", [1, 1000])
@pytest.mark.parametrize(
    "source", ["simulate = { genes = 8, series = 3 }", f"{FILES}, missing = 0.1"]
)
def test_a_seed_that_draws_unusable_data_costs_only_its_run(source, seconds, tmp_path, monkeypatch):
    entry = f'{{ name = "made", {source} }}'
    spec = write_spec(tmp_path, f'methods = ["fcm"]\nseeds = 3\ndatasets = [{entry}]')
    monkeypatch.setattr(Length, "of", lambda plan: Length(seconds))
    errors = grnray.sweep(spec, tmp_path / "out", serial=True)["error"]
    assert errors.tolist() == ["", "Every gene is flat.", ""]


@pytest.mark.usefixtures("unusable_second_seed")
def test_what_a_task_cannot_read_the_driver_reads_or_explains(tmp_path, monkeypatch):
    def unreadable(*given, files=Case.files):
        found = files(*given)
        return found._replace(parts=OnlyHere(found.parts))

    class OnlyHere(dict):
        def __reduce__(self):
            return dict, ()

    entry = f'{{ name = "gaps", {FILES}, missing = 0.1 }}'
    spec = write_spec(tmp_path, f'methods = ["correlation"]\nseeds = 2\ndatasets = [{entry}]')
    monkeypatch.setattr(Case, "files", unreadable)
    with driving_here():
        errors = grnray.sweep(spec, tmp_path / "out")["error"]
    assert errors.tolist() == ["", "Every gene is flat."]


@pytest.mark.parametrize("source", ["simulate = { genes = 8, series = 3 }", FILES])
def test_data_that_another_processor_rounded_are_reused(source, tmp_path, monkeypatch, started):
    def sweep(source):
        entry = f'{{ name = "made", {source} }}'
        (spec := tmp_path / "other.toml").write_text(f'methods = ["fcm"]\ndatasets = [{entry}]')
        grnray.sweep(spec, tmp_path / "out", serial=True)

    def rounded_otherwise(*given, load=Case.load):
        (inputs := load(*given)).expression.values[:] *= 1 + 1e-15
        return inputs

    write_spec(tmp_path)
    sweep(source)
    monkeypatch.setattr(Case, "load", rounded_otherwise)
    sweep(source)
    assert len(started) == 1
    grnray.simulate(genes=5, series=2, seed=9).write(tmp_path / "in put", overwrite=True)
    with pytest.raises(InputError, match="the input 'data' differs"):
        sweep(source.replace("8", "9"))


def test_a_groups_spread_is_over_seeds_not_over_its_data_sets():
    results = pd.DataFrame(
        {"dataset": list("aabb"), "group": "g", "seed": [0, 1] * 2, "f_score": [0.1, 0.3, 0.9, 0.9]}
    )
    lines = summarise(mark_hits(results).assign(variant="v"), ["f_score", "hit"], ["variant"])
    assert [" ".join(line.split()) for line in lines.splitlines()[1:]] == [
        "a v 2 0.200 ± 0.141 0.500 ± 0.707",
        "b v 2 0.900 ± 0.000 1.000 ± 0.000",
        "g, mean of 2 v 4 0.550 ± 0.071 0.750 ± 0.354",
    ]


def test_a_groups_mean_leaves_out_a_seed_that_failed_on_one_of_its_data_sets():
    results = pd.DataFrame({"dataset": list("aab"), "seed": [0, 1, 0], "aupr": [0.1, 0.3, 0.9]})
    lines = summarise(results.assign(group="g", variant="v"), ["aupr"], ["variant"])
    assert " ".join(lines.splitlines()[-1].split()) == "g, mean of 2 v 2 0.500"


ONE_SEED = {"seeds": 1, "datasets": ["map"], "serial": True}


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_sweep_that_does_not_end_leaves_the_summaries(overwrite, spec, tmp_path, monkeypatch):
    def stop(*_, **__):
        raise KeyboardInterrupt

    def contents():
        return {one: one.read_bytes() for one in output.rglob("*") if one.is_file()}

    grnray.sweep(spec, output := tmp_path / "out", **ONE_SEED)
    before = contents()
    with socket.socket() as closed, pytest.raises(InputError, match="No Ray cluster answers"):
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        grnray.sweep(spec, output, address=address, overwrite=overwrite)
    monkeypatch.setattr(driver, "run", stop)
    with pytest.raises(KeyboardInterrupt):
        grnray.sweep(spec, output, serial=True, overwrite=overwrite)
    assert contents() == before


def test_a_summary_that_the_user_edited_or_replaced_is_kept(spec, tmp_path):
    grnray.sweep(spec, output := tmp_path / "out", **ONE_SEED)
    with (output / "results.tsv").open("a") as table:
        table.write("my note\n")
    with pytest.raises(InputError, match=r"results\.tsv is in the way, and it was edited"):
        grnray.sweep(spec, output, **ONE_SEED)
    grnray.sweep(spec, output, overwrite=True, **ONE_SEED)
    (output / "report.html").write_text("mine")
    with pytest.raises(InputError, match="no sweep wrote it"):
        grnray.sweep(spec, output, overwrite=True, **ONE_SEED)


PARTLY_READ = """
seeds = 1
methods = ["hscvfnt"]
settings = { dynamics.background = 1, hscvfnt = { population = 6, generations = 2 } }
variants = [{ name = "ours" }, { name = "theirs", preset = "paper", hscvfnt.iterations = 2 }]
datasets = [
    { name = "few", data = "in put/timeseries.tsv", prior = "in put/goldstandard.tsv" },
    { name = "many", simulate = { genes = 10, series = 2 } },
]
"""


def test_the_table_is_empty_where_the_data_or_the_preset_leave_something_unread(tmp_path):
    spec = write_spec(tmp_path, PARTLY_READ)
    rows = grnray.sweep(spec, tmp_path / "out", serial=True, quiet=True)
    rows = rows.set_index(["dataset", "variant"])
    assert rows["dynamics.background"].dropna().to_dict() == {("many", "ours"): 1}
    assert list(rows["prior"].dropna().index) == [("few", "ours")]
    assert len(grnray.sweep(spec, "", datasets=["few"], dry_run=True)) == 2


@pytest.mark.parametrize("dry_run", [True, False])
def test_what_no_run_would_read_is_refused(tmp_path, dry_run):
    def refused(text, message, **options):
        with pytest.raises(InputError, match=f"{message} has no effect on any run"):
            grnray.sweep(write_spec(tmp_path, text), tmp_path / "out", dry_run=dry_run, **options)
        assert not (tmp_path / "out").exists()

    refused(PARTLY_READ.replace("genes = 10", "genes = 9"), "dynamics.background")
    refused(PARTLY_READ, "steady_slack", assignments=["dynamics.steady_slack=2"], datasets=["few"])
    refused(QUICK.replace("gold =", "prior ="), "'my data': prior")
