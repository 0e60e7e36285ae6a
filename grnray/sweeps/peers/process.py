"""Run an external method in a folder and a process of its own, for a limited time."""

import os
import pickle
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import psutil

from grnray.errors import RunError
from grnray.sweeps.peers.given import Given
from grnray.sweeps.peers.program import Program

LOG_BYTES = 2**16
_HERE = Path(__file__).parent
_THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "JULIA")
_INPUTS = ("expression", "regulators", "targets", "prior", "knockouts")
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(_INPUTS)}|output|seed)\}}")


class MethodError(RunError):
    log = b""
    """The end of what the method printed."""


class Output(NamedTuple):
    ranking: bytes
    log: bytes
    cpu_seconds: float


def run_program(program: Program, given: Given, time_limit: float) -> Output:
    """Raise `MethodError` if it fails, takes too long or writes no ranking."""
    with (
        tempfile.TemporaryDirectory(prefix="grnray-", ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as printed,
    ):
        home, output, clock = (Path(scratch, name) for name in ("method", "output.tsv", "clock"))
        program.write(home)
        if program.is_function:
            (inputs := Path(scratch, "given.pickle")).write_bytes(pickle.dumps(vars(given)))
            words = [sys.executable, "-P", _HERE / "call.py", *program.words, inputs, output, clock]
        else:
            words = [*_filled_in(program.words, given, Path(scratch))]
        before = _cpu_of_children()
        problem = _wait(list(map(str, words)), home, printed, time_limit)
        cpu = float(clock.read_text()) if clock.exists() else _cpu_of_children() - before
        printed.seek(max(0, printed.seek(0, os.SEEK_END) - LOG_BYTES))
        log = printed.read()
        if problem or not output.is_file():
            raise failure(problem or "It wrote no ranking.", log)
        return Output(output.read_bytes(), log, cpu)


def failure(problem: str, log: bytes) -> MethodError:
    last = log.decode(errors="replace").strip().splitlines()[-2:]
    said = "".join(filter(str.isprintable, " ".join(map(str.strip, last))))[-300:]
    error = MethodError(f"{problem} Its last words: {said}" if said else problem)
    error.log = log
    return error


def _filled_in(words: tuple[str, ...], given: Given, scratch: Path) -> list[str]:
    """No value holds a character that a shell would act on, should the command hand it to one."""
    folder = scratch if shlex.quote(str(scratch)) == str(scratch) else Path("..")
    values = {"seed": str(given.seed), "output": str(folder / "output.tsv")}
    for name, text in given.files().items():
        (scratch / f"{name}.tsv").write_bytes(text.encode())
        values[name] = str(folder / f"{name}.tsv")
    return [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in words]


def _wait(words: list[str], folder: Path, printed: BinaryIO, time_limit: float) -> str:
    """Return what went wrong, if anything. No process that the method started is left."""
    guard = [sys.executable, "-I", "-S", str(_HERE / "guard.py")] if os.name == "posix" else []
    variables = {f"{name}_NUM_THREADS": "1" for name in _THREADS} | {"PYTHONHASHSEED": "0"}
    with subprocess.Popen(
        [*guard, *words],
        cwd=folder,
        env=os.environ | variables | {"PYTHONUNBUFFERED": "1"},
        stdin=subprocess.PIPE,
        stdout=printed,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            status = process.wait(time_limit)
        except subprocess.TimeoutExpired:
            return f"It was stopped at its time_limit of {time_limit:g} seconds."
        finally:
            if process.returncode is None:
                _kill(process.pid)
    if status < 0:
        return f"Signal {-status} ended it."
    return f"It ended with status {status}." if status else ""


def _kill(number: int) -> None:
    with suppress(psutil.Error):
        first = psutil.Process(number)
        for process in [first, *first.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
