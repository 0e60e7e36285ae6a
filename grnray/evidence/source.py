"""What a source of evidence is to the combiner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from grnray.data.arrays import Array
from grnray.data.cells import MatchedCells
from grnray.data.column import Column
from grnray.data.method_result import MethodResult
from grnray.data.study import Observations
from grnray.dynamics.courses import Beliefs, Messages
from grnray.dynamics.fit.activities import RegulonCourses
from grnray.dynamics.fit.fitted import Fitted
from grnray.dynamics.hubs import Hubs
from grnray.dynamics.regression import batches
from grnray.runtime.work import Runner
from grnray.settings import Settings

if TYPE_CHECKING:
    from grnray.methods.findings import Unsearched


class Consensus(NamedTuple):
    """What a method has found out about the regulators' courses."""

    heard: Beliefs
    """The sum of all that was `sent` about each regulator."""
    sent: Messages


@dataclass(frozen=True, eq=False)
class Given:
    """What a source works from."""

    observations: Observations
    settings: Settings
    cells: MatchedCells | None = None
    fitted: Fitted | None = None
    """Only for the methods, which come after the fit of the dynamics."""
    unsearched: "Unsearched | None" = None
    """The screen's findings for the targets that the methods need not search."""
    consensus: Consensus | None = None
    """That of an earlier method."""


class Doubts(NamedTuple):
    """How far the dynamics fail, from 0 to 1."""

    unresolved: float = 0.0
    """1 if even their best edges are left no likelier than any pair."""
    unvouched: float = 1.0
    """1 if they win no more edges than the negative controls, and near 0 for many more."""
    missed: Array | float = 1.0
    """[regulator]: near 1 if they find none of its edges that a source with an `overlap` does."""


class Models(NamedTuple):
    """What a search of the dynamics gives beside its column."""

    result: MethodResult
    hubs: Hubs


class Evidence(NamedTuple):
    column: Column
    """For every target: log Bayes factors that never saw the prior's entry for their own pair."""
    estimates: Mapping[str, Any] = {}
    """As JSON for `run.json`."""
    activities: RegulonCourses | None = None
    """Inputs that it offers to the dynamics."""
    dynamics_weight: float = 1.0
    """What the dynamics count for beside it. Less than 1 if both rest on the same variation."""
    models: Models | None = None
    overlap: float = 0.0
    """The share of the samples that it reads too. It takes them over as far as they were missed."""
    consensus: Consensus | None = None
    """For the methods that come after it."""


class Source:
    """Subclass this in a file of its own, and add an instance to `combine.sources.SOURCES`."""

    name: str
    """Its column of `edges.tsv` is `evidence_NAME`."""
    by_prior: bool = False
    """Whether only a prior's edges vouch for it, and no null of its own."""

    def fit(self, given: Given, runner: Runner) -> Any:
        """A record of the values that all targets share, or None if it has nothing to go by."""
        raise NotImplementedError

    @staticmethod
    def column(observations: Observations, fit: Any, settings: Settings, genes: Array) -> Column:
        """A task: the rows of a shard of targets. Annotate `fit` with its record's type."""
        raise NotImplementedError

    def evidence(self, given: Given, runner: Runner) -> Evidence | None:
        """Override this to give more than the column."""
        fit = self.fit(given, runner)
        return None if fit is None else Evidence(self.whole_column(given, fit, runner))

    def whole_column(self, given: Given, fit: Any, runner: Runner) -> Column:
        shared, shards = [given.observations, fit], batches(given.observations.targets)
        return Column.joined(runner.map(self.name, self.column, shared, shards, quick=True))

    def weight(self, doubts: Doubts) -> Array | float:
        """Its weight, for all regulators or for each, until a prior's edges teach a better one."""
        return 1.0
