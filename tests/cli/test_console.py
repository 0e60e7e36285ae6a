"""A console that can't take what is printed."""

import os
import subprocess
import sys

import pytest

from tests.driving import python

TABLE = "time,Δa,b\n0,1.5,2\n1,2.5,1\n2,1,3.5\n"


def test_what_the_console_cannot_encode_is_escaped(tmp_path):
    (tmp_path / "x.csv").write_text(TABLE, "utf-8")
    done = python("-m", "grnray", "inspect", tmp_path / "x.csv", env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert "\\u0394a" in done.stdout


@pytest.mark.parametrize("redirection", ["", "2>&-"])
def test_a_command_outlives_its_standard_error(redirection, tmp_path):
    (tmp_path / "x.csv").write_text(TABLE, "utf-8")
    reader, writer = os.pipe()
    os.close(reader)
    command = [
        sys.executable,
        "-m",
        "grnray",
        "inspect",
        tmp_path / "x.csv",
        "--write-sheet",
        tmp_path / "s.csv",
    ]
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh", *command]
    done = subprocess.run(shell, stdout=subprocess.PIPE, stderr=writer)
    os.close(writer)
    assert (done.returncode, done.stdout[:12]) == (0, b"Read 2 genes")
