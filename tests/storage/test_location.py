import errno
import io
import os
import pickle
import signal
import socket
import threading
from types import SimpleNamespace

import pytest

from grnray.errors import InputError
from grnray.storage import location
from grnray.storage.location import Location


def test_local_files(tmp_path):
    file = Location(tmp_path) / "a b" / "ü?.gz"
    assert not file.exists() and (Location(tmp_path) / "a b").list() == []
    file.write_bytes(b"one")
    file.write_bytes(b"three")
    assert (file.name, file.size(), file.read_bytes()) == ("ü?.gz", 5, b"three")
    assert (Location(tmp_path) / "a b").list() == [file]
    (Location(tmp_path) / "a b").delete()
    file.delete()
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = Location(tmp_path / "file")
    file.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*file"):
        file.write_bytes(b"new")
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"old"]


def test_deleting_a_link_spares_what_it_points_to(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "file").touch()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    Location(tmp_path / "link").delete()
    assert (tmp_path / "real" / "file").exists() and not (tmp_path / "link").exists()


def test_a_uri_keeps_its_options():
    file = Location("gs://bucket/out/?retry_limit_seconds=5") / "run.json"
    assert str(file) == "gs://bucket/out/run.json?retry_limit_seconds=5"
    assert (file.name, file.local) == ("run.json", None)
    assert pickle.loads(pickle.dumps(file)) == file


def on_loopback(port, options=""):
    return Location(
        f"gs://anonymous@bucket/a?scheme=http&endpoint_override=127.0.0.1:{port}{options}"
    )


@pytest.mark.timeout(60, method="thread")
def test_google_storage_that_does_not_answer_is_given_up(monkeypatch):
    monkeypatch.setattr(location, "_RETRY_SECONDS", 0.001)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(OSError, match="GOOGLE_APPLICATION_CREDENTIALS"):
            on_loopback(closed.getsockname()[1]).exists()


@pytest.mark.timeout(60, method="thread")
def test_ctrl_c_ends_the_wait_for_google_storage(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    before, requests = signal.signal(signal.SIGINT, signal.default_int_handler), []

    def interrupt_and_never_answer():
        requests.append(server.accept()[0])
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=interrupt_and_never_answer).start()
        with pytest.raises(KeyboardInterrupt):
            on_loopback(server.getsockname()[1], "&retry_limit_seconds=1").exists()
    requests[0].close()
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("uri", "words"),
    [("ftp://host/a", "not supported"), ("s3://key:secret@bucket/a", "Keys"), ("s3://", "bucket")],
)
def test_unusable_uris_are_refused(uri, words):
    with pytest.raises(InputError, match=words) as refusal:
        Location(uri)
    assert "secret@" not in str(refusal.value)


def test_ctrl_c_during_an_upload_leaves_no_part_of_an_object(monkeypatch):
    committed = []

    class Upload(io.BytesIO):
        """Like Arrow's, it commits what it has when it is left."""

        def write(self, content):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            return super().write(content)

        def __exit__(self, *_):
            committed.append(self.getvalue())

    store = SimpleNamespace(open_output_stream=lambda *_, **__: Upload())
    monkeypatch.setattr(location, "_store", lambda _: store)
    with pytest.raises(KeyboardInterrupt):
        Location("s3://bucket/edges.tsv").write_bytes(b"whole")
    for thread in threading.enumerate():
        if thread.name.startswith("upload"):
            thread.join()
    assert committed == [b"whole"]


def test_a_bucket_is_not_opened_while_home_points_elsewhere(monkeypatch):
    def from_uri(uri):
        opened.set()
        return None, uri

    opened, system = threading.Event(), SimpleNamespace(from_uri=from_uri)
    monkeypatch.setattr(location, "fs", SimpleNamespace(FileSystem=system))
    with location.HOME_LOCK:
        threading.Thread(target=location._store.__wrapped__, args=["s3://lab"]).start()
        assert not opened.wait(0.1)
    assert opened.wait(60)
