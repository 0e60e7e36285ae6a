"""What a method is to the rest of grnray."""

from typing import NamedTuple

from grnray.data.arrays import Arrays
from grnray.data.method_result import MethodResult
from grnray.data.study import Observations
from grnray.dynamics.steady_state import SteadyState
from grnray.evidence.source import Source
from grnray.methods.stored import Drive, Members, StoredNetwork
from grnray.runtime.work import Runner
from grnray.settings import Settings


class Effort(NamedTuple):
    """What a search will cost with its kernels compiled, measured on one core of an AMD EPYC."""

    cpu_seconds: float
    state_bytes: float


class Method(Source):
    """A method in one preset. Subclass this, and add an instance to `registry.METHODS`.

    One that builds on the fit of the dynamics is a source of evidence, and writes `evidence`.
    Any other ranks edges by itself, and writes `infer`.
    """

    name: str
    """What `--method` calls it. It also names its files and its columns of `edges.tsv`."""
    preset: str
    kind: str
    """Names the form of its stored models, for as long as result folders hold them."""
    needs_fit: bool = False
    on_islands: bool = False
    """Whether it runs on island actors, and not as tasks."""

    def check(self, observations: Observations, settings: Settings) -> None:
        """Raise an `InputError` for a job that it cannot do, before any work starts."""
        return

    def compiled(self) -> bool:
        """False if compiling ahead of its turn, by a run on a tiny problem, would save time."""
        return True

    def effort(self, observations: Observations, settings: Settings) -> Effort:
        raise NotImplementedError

    def infer(self, observations: Observations, settings: Settings, runner: Runner) -> MethodResult:
        raise NotImplementedError

    def from_rows(self, rows: Members) -> Members:
        """The linear models of unsearched targets, which are laid out as in `row`, as its own."""
        return rows

    def respond(self, models: Arrays, held: dict[int, float]) -> SteadyState:
        """Where its stored models come to rest, with some genes held at given levels."""
        stored = self.stored_network(models)
        assert stored
        return stored[0].steady_state(stored[1], held)

    def stored_network(self, models: Arrays) -> tuple[StoredNetwork, Drive] | None:
        """Its stored models and how they compute their drives, if they can predict courses."""
        return None
