import dataclasses
import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from grnray.data.records import flattened
from grnray.errors import InputError
from grnray.run.network import load
from grnray.storage.location import Location
from grnray.storage.result import FORMAT_VERSION, result_files, save
from tests.report.networks import AWKWARD_NAMES, make_network


@pytest.fixture
def folder(tmp_path):
    save(make_network(), tmp_path / "out")
    return tmp_path / "out"


def edit_run(folder, change):
    run = json.loads((folder / "run.json").read_text())
    change(run)
    (folder / "run.json").write_text(json.dumps(run))


def assert_same_arrays(found, expected):
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


@pytest.mark.parametrize("genes", [AWKWARD_NAMES, ("NA", "007", "1e5", "nan"), ("1", "2", "03")])
@pytest.mark.parametrize("method", ["ensemble", "hscvfnt", "fcm"])
def test_a_moved_folder_gives_back_everything(tmp_path, genes, method):
    network = make_network(genes, method=method)
    save(network, tmp_path / "here")
    loaded = load((tmp_path / "here").rename(tmp_path / "there"))

    pd.testing.assert_frame_equal(loaded.edges, network.edges, check_exact=True)
    assert_same_arrays(flattened(loaded.study.observations), flattened(network.study.observations))
    for name in ("genes", "runs", "time_unit", "source", "notes", "summary"):
        assert getattr(loaded.study, name) == getattr(network.study, name)
    assert network.run.items() <= loaded.run.items()
    assert list(loaded.methods) == list(network.methods)
    for name, expected in network.methods.items():
        found = loaded.methods[name]
        assert found.kind == expected.kind
        assert_same_arrays(found.models, expected.models)
        np.testing.assert_array_equal(found.fitted, expected.fitted, strict=True)
        assert found.estimates == expected.estimates
        for part in ("edges", "convergence", "fronts", "weights"):
            if (frame := getattr(expected, part)) is None:
                assert getattr(found, part) is None
            else:
                pd.testing.assert_frame_equal(getattr(found, part), frame.reset_index(drop=True))


def test_edges_are_plain_text_that_keeps_close_confidences_apart(tmp_path):
    network = make_network(method="fcm")
    edges = pd.DataFrame(
        [["NA", "007", 1 - 2**-53, -1, 2.5, True, 1.0], ["007", "NA", 1e-300, 0, 10.0, False, 0.0]],
        columns=network.edges.columns,
    )
    save(dataclasses.replace(network, edges=edges), tmp_path)
    assert (tmp_path / "edges.tsv").read_bytes() == (
        b"regulator\ttarget\tconfidence\tsign\tlag\tselected\tconfidence_fcm\n"
        b"NA\t007\t0.9999999999999999\t-1\t2.5\ttrue\t1\n"
        b"007\tNA\t1e-300\t0\t10\tfalse\t0\n"
    )


def test_saving_what_was_loaded_gives_the_same_bytes(folder, tmp_path):
    save(load(folder), tmp_path / "again")
    for file in folder.iterdir():
        assert file.name in result_files(["hscvfnt", "fcm"])
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()


def test_run_json_is_strict_json(tmp_path):
    network = make_network()
    network.run["estimates"]["dynamics"] = {"end": np.inf, "noise": np.array([0.5, np.nan])}
    save(network, tmp_path)
    run = json.loads((tmp_path / "run.json").read_text())
    assert run["estimates"]["dynamics"] == {"end": None, "noise": [0.5, None]}


def test_a_write_that_fails_never_looks_finished(folder, monkeypatch):
    write = Location.write_bytes

    def fill_the_disk(self, content):
        if self.name == "fcm-weights.arrow":
            raise OSError("No space left on device")
        write(self, content)

    monkeypatch.setattr(Location, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        save(make_network(5), folder)
    with pytest.raises(InputError, match="not a finished result"):
        load(folder)


def test_every_file_is_missed_when_gone_or_cut_short(folder):
    for file in {*folder.iterdir()} - {folder / "edges.tsv"}:
        content = file.read_bytes()
        file.write_bytes(content[: len(content) // 2])
        with pytest.raises(InputError, match=f"damaged: {file.name}"):
            load(folder)
        file.unlink()
        with pytest.raises(InputError, match=file.name):
            load(folder)
        file.write_bytes(content)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: run.update(format_version=FORMAT_VERSION + 1), "newer grnray.*Upgrade"),
        (lambda run: run.update(format_version="one"), "no format version"),
        (lambda run: run.pop("settings"), "lacks its settings"),
        (lambda run: run["files"].pop("study.json"), "damaged.*study.json"),
        (lambda run: run["files"].update({"../other": ""}), "no file of a result"),
    ],
)
def test_a_changed_run_json_is_explained(folder, change, message):
    edit_run(folder, change)
    with pytest.raises(InputError, match=message):
        load(folder)


def test_a_file_that_matches_its_checksum_must_still_be_arrow(folder):
    (folder / "fcm-models.arrow").write_bytes(b"not Arrow")
    digest = hashlib.sha256(b"not Arrow").hexdigest()
    edit_run(folder, lambda run: run["files"].update({"fcm-models.arrow": digest}))
    with pytest.raises(InputError, match="damaged"):
        load(folder)


def test_a_path_that_is_no_result_is_named(folder):
    with pytest.raises(InputError, match="does not exist"):
        load(folder / "nowhere")
    with pytest.raises(InputError, match="Name the folder"):
        load(folder / "edges.tsv")


def test_a_ranking_that_is_compressed_in_parts_comes_back_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("grnray.storage.result._ROWS", 7)
    save(network := make_network(), tmp_path)
    assert pa.ipc.open_file(tmp_path / "edges.arrow").num_record_batches > 2
    pd.testing.assert_frame_equal(load(tmp_path).edges, network.edges, check_exact=True)
