from types import SimpleNamespace

import pytest

import grnray
from tests.driving import edges, write_experiment


@pytest.fixture(scope="session")
def calm(tmp_path_factory):
    """An experiment, and the bytes of an undisturbed serial run with default settings."""
    folder = tmp_path_factory.mktemp("calm")
    table = write_experiment(folder)
    grnray.infer(table, folder / "out", serial=True, quiet=True)
    return SimpleNamespace(table=table, edges=edges(folder / "out"))
