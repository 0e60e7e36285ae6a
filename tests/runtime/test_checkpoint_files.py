"""A worker writes only to the folder of a run that is going on."""

from contextlib import closing

import pytest

from grnray.runtime.checkpoints import Checkpoints
from grnray.storage.location import Location


def test_a_worker_that_outlasts_its_run_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Checkpoints(Location("out"))) as checkpoints:
        early, late = map(checkpoints.slot, ["early", "late"])
        monkeypatch.chdir(tmp_path.parent)  # a worker's folder is not the driver's
        assert early.write(b"kept")
    assert not late.write(b"dropped")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["early.arrows"]


def test_a_worker_with_another_endpoint_asks_no_bucket(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    with closing(Checkpoints(Location(tmp_path))) as checkpoints:
        slot = checkpoints.slot("one")._replace(file=Location("s3://lab/one.arrows"))
        monkeypatch.delenv("AWS_ENDPOINT_URL")
        with monkeypatch.context() as patch:
            patch.setattr(Location, "exists", lambda _: pytest.fail("it looked for the marker"))
            assert not slot.write(b"left to the driver")
