"""One run of a peer, from what it is given to a checked ranking."""

import hashlib
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from grnray import __version__
from grnray.analysis.comparison import PAIR, as_ranking, genes_of, spelled_like
from grnray.analysis.ranked_list import RankedList, Scope, read_exactly
from grnray.data.wording import some
from grnray.errors import InputError, RunError
from grnray.inputs.readers.edges import read_edges
from grnray.runtime.worker import one_thread
from grnray.sweeps.peers.baselines import BASELINES, best_of
from grnray.sweeps.peers.given import Given
from grnray.sweeps.peers.process import failure, run_program
from grnray.sweeps.peers.program import Program
from grnray.sweeps.peers.screen import Screen

_HEADER = b"regulator\ttarget\tscore"


class Ready(NamedTuple):
    """A ranking that was made elsewhere."""

    file: str
    content: bytes | None
    """None if the file is missing."""


class Finished(NamedTuple):
    ranking: RankedList
    log: bytes


@dataclass(frozen=True, eq=False)
class Task:
    method: str | Screen | Program | Ready
    """A text names a baseline."""
    given: Given
    scope: Scope
    max_edges: int
    time_limit: float = 0

    def identity(self) -> dict[str, Any]:
        """A run is repeated unasked if only its `code` differs."""
        if isinstance(self.method, Ready):
            code = hashlib.sha256(self.method.content or b"").hexdigest()
        else:
            code = __version__ if isinstance(self.method, str) else self.method.checksum()
        return {"code": code, "inputs": self.given.checksum(), "max_edges": self.max_edges}

    def run(self) -> Finished:
        began, cpu, log = time.monotonic(), time.process_time(), b""
        if isinstance(self.method, str | Screen):
            with one_thread():
                if isinstance(self.method, Screen):
                    edges = self.method.edges()
                else:
                    edges = best_of(BASELINES[self.method](self.given), self.max_edges)
            cpu = time.process_time() - cpu
        elif isinstance(self.method, Program):
            content, log, cpu = run_program(self.method, self.given, self.time_limit)
            try:
                edges = self._read(content, strict=True)
            except InputError as error:
                raise failure(str(error), log) from None
        elif self.method.content is None:
            raise RunError(f"{self.method.file} does not exist.")
        else:
            edges = self._read(self.method.content, strict=False)
        timings = {"total_seconds": time.monotonic() - began, "cpu_seconds": cpu}
        run = self.identity() | {"timings": {} if isinstance(self.method, Ready) else timings}
        edges = as_ranking(edges).filter([*PAIR, "score", "sign", "lag", "selected"])
        return Finished(RankedList(edges[: self.max_edges], self.scope, run), log)

    def _read(self, content: bytes, strict: bool) -> pd.DataFrame:
        """If `strict`, an unknown name is an error: R, for one, respells the headings it reads."""
        genes = pd.Index(self.scope.genes)
        edges = spelled_like(self.scope.identifiers().in_edges(_parse(content)), genes)
        unknown = genes_of(edges).difference(genes)
        if len(unknown) and (strict or len(unknown) == len(genes_of(edges))):
            raise InputError(f"Its ranking names genes that it was not given: {some(unknown)}.")
        return edges


def require_packages(methods: Iterable[str]) -> None:
    if "dyngenie3" in methods and not find_spec("sklearn"):
        raise InputError(
            "The baseline dyngenie3 needs scikit-learn, on every node: pip install scikit-learn"
        )


def _parse(content: bytes) -> pd.DataFrame:
    """Our own columns are taken as they stand, and anything else as `evaluate` would read it."""
    if content.partition(b"\n")[0].rstrip().split(b"\t")[:3] == _HEADER.split(b"\t"):
        try:
            edges = read_exactly(content).dropna(subset="score")
        except ValueError as error:
            raise InputError(f"Its ranking cannot be read: {error}.") from None
        edges = edges.assign(present=edges["score"] != 0, sign=edges.get("sign", 0))
        if edges.select_dtypes(["number", "bool"]).shape[1] == edges.shape[1] - 2 or edges.empty:
            return edges
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "ranking")).write_bytes(content)
        return read_edges(file)
