import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from grnray.cli.app import app
from grnray.errors import InputError, RunError
from grnray.inputs.downloads import sources
from grnray.inputs.organisms.catalogue import ORGANISMS
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.read import read
from grnray.sweeps.datasets import CATALOGUE, find
from grnray.sweeps.run import Sweep


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRNRAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def mirror(data):
    """A loopback server that knows each file only under its pinned commit."""
    pinned = {
        "/{repository}/{commit}/{path}".format(**row): file for file, row in sources().items()
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if file := pinned.get(unquote(self.path)):
                self.send_response(200)
                self.end_headers()
                self.wfile.write((data / file).read_bytes() + server.extra)
            else:
                self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.extra, server.url = [], b"", f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def true_edges(source, *columns):
    edges = read_edges(source).query("present and regulator != target")
    return set(edges[["regulator", "target", *columns]].itertuples(index=False))


def test_the_pinned_files_are_those_of_the_data_sets_and_the_organisms():
    used = {file for one in CATALOGUE for file in one.downloads.values()}
    assert used | {file.name for files in ORGANISMS.values() for file in files} == set(sources())


def test_only_verbatim_files_of_the_manifest_are_downloaded(data):
    manifest = pd.read_table(data / "MANIFEST.tsv").set_index("file", drop=False)
    for file, row in sources().items():
        if file.startswith("cells/"):  # the manifest has no rows for these
            assert hashlib.sha256((data / file).read_bytes()).hexdigest() == row["sha256"]
        elif not file.startswith(("organisms/", "renge/")):  # pinned elsewhere, and not in `data`
            assert manifest.loc[file].to_dict() == row | {"how": "verbatim"}


def test_the_command_downloads_once_and_prints_the_credit(mirror, data, cache):
    for _ in range(2):
        done = CliRunner().invoke(app, ["datasets", "fetch", "dream4-10-2", "--from", mirror.url])
        assert "Marbach et al. 2010" in done.output
        assert len(mirror.asked) == 5
    file = "dream4/insilico_size10_2_timeseries.tsv"
    assert str(cache / "downloads" / file) in done.stdout
    assert (cache / "downloads" / file).read_bytes() == (data / file).read_bytes()


def test_a_changed_download_is_not_kept(mirror, cache):
    mirror.extra = b"\n"
    with pytest.raises(RunError, match="SHA-256"):
        find("irma-on")[0].fetch(mirror.url)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_damaged_cache_is_repaired(mirror):
    path = find("dream4-10-1")[0].fetch(mirror.url)["data"]
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    assert find("dream4-10-1")[0].fetch(mirror.url)["data"].read_bytes() == whole


def test_a_failed_download_points_to_the_offline_way(mirror, tmp_path):
    with pytest.raises(RunError, match="--from FOLDER"):
        find("sos")[0].fetch(f"{mirror.url}/nowhere")
    with pytest.raises(InputError, match=r"Exp1\.txt does not exist"):
        find("sos")[0].fetch(str(tmp_path))


@pytest.mark.parametrize(
    ("name", "series", "gold"),
    [
        ("sos", "sos/sos_timeseries.tsv", "sos/sos_goldstandard.tsv"),
        ("irma-on", "irma/irma_switchon_mean.tsv", "irma/irma_goldstandard_signed.tsv"),
        ("irma-off", "irma/irma_switchoff_mean.tsv", "irma/irma_goldstandard_signed.tsv"),
    ],
)
def test_conversions_equal_the_published_tables(name, series, gold, data):
    parts = find(name)[0].fetch(str(data))
    ours, theirs = read(parts["data"]), read(data / series)
    assert ours.genes == theirs.genes
    assert [one.times for one in ours.series] == [one.times for one in theirs.series]
    np.testing.assert_array_equal(ours.values, theirs.values)
    assert true_edges(parts["gold"], "sign") == true_edges(data / gold, "sign")


def test_renges_cells_become_two_replicates_of_each_guide_and_day(tmp_path):
    cells, guides = tmp_path / "E.csv", tmp_path / "X.csv"
    cells.write_text(",B,A\n" + "".join(f"c{n},{n},0.5\n" for n in range(7)))
    rows = "0,1,2.0", "0,0,2.0", "0,1,2.0", "0,0,2.0", "0,1,2.0", "0,1,3.0", "0,1,3.0"
    guides.write_text(",A,B,t\n" + "".join(f"c{n},{row}\n" for n, row in enumerate(rows)))
    texts = find("renge")[0].convert({"cells": cells, "guides": guides})
    means, sheet = (pd.read_table(StringIO(text), index_col=0) for text in texts.values())
    assert sheet.assign(level=means.loc["B"]).fillna("").to_numpy().tolist() == [
        ["B", 1, 2, "B", 2],
        ["B", 1, 3, "B", 5],
        ["B", 2, 2, "B", 2],
        ["B", 2, 3, "B", 6],
        ["control", 1, 2, "", 1],
        ["control", 2, 2, "", 3],
    ]


def test_a_public_prior_is_given_only_where_the_spec_asks_for_it(data, tmp_path):
    (spec := tmp_path / "spec.toml").write_text("""methods = ["prior", "correlation"]
        datasets = ["cdc28-curated", {name = "bound", public = "cdc28-curated", use_prior = true}]
    """)
    sweep = Sweep(spec, data_from=str(data))
    given = [
        (run.case.name, len(sweep.shelf.plan(run).study.observations.prior)) for run in sweep.runs
    ]
    assert [(name, edges > 10_000) for name, edges in given[1:]] == [("bound", True)] * 2
    assert given[0] == ("cdc28-curated", 0)


def test_the_signed_dream4_standards_hold_the_challenges_edges(data):
    for one in find("dream4"):
        parts = one.fetch(str(data))
        assert true_edges(parts["gold"]) == true_edges(parts["unsigned gold"])


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match="dream4, sos, irma, bsubtilis"):
        find("dream5")
