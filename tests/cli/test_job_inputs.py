from pathlib import Path

import pytest

from grnray.cli.job_inputs import INFER_FILES, stage_infer
from grnray.inputs.readers.read import read


@pytest.mark.parametrize("is_file", [True, False])
def test_a_pseudotime_travels_as_a_file_or_as_the_name_of_a_column(is_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if is_file:
        Path("dpt").write_text("cell,time")
    (job := tmp_path / "job").mkdir()
    staged = stage_infer(dict.fromkeys(INFER_FILES) | {"pseudotime": "dpt"}, job)["pseudotime"]
    assert (job / staged).read_text() == "cell,time" if is_file else staged == "dpt"


def test_a_folder_of_samples_travels_without_its_reads(tmp_path):
    for time in range(3):
        (sample := tmp_path / "salmon" / f"{time}h").mkdir(parents=True)
        (sample / "quant.sf").write_text(f"Name\tTPM\tNumReads\nA\t9\t{time}\nB\t9\t7\n")
        (sample / "hits.bam").write_bytes(b"BAM")
    given = dict.fromkeys(INFER_FILES) | {"data": str(tmp_path / "salmon")}
    staged = tmp_path / "job" / stage_infer(given, tmp_path / "job")["data"]
    assert read(staged).values.tolist() == [[0, 1, 2], [7, 7, 7]]
    assert not list(staged.rglob("*.bam"))
