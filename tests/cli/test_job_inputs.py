from pathlib import Path

import pytest

from grnray.cli.job_inputs import INFER_FILES, stage_infer


@pytest.mark.parametrize("is_file", [True, False])
def test_a_pseudotime_travels_as_a_file_or_as_the_name_of_a_column(is_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if is_file:
        Path("dpt").write_text("cell,time")
    (job := tmp_path / "job").mkdir()
    staged = stage_infer(dict.fromkeys(INFER_FILES) | {"pseudotime": "dpt"}, job)["pseudotime"]
    assert (job / staged).read_text() == "cell,time" if is_file else staged == "dpt"
