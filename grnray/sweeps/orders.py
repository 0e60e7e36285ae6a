"""From a run of a spec to what its task needs. That takes reading or simulating its data."""

from dataclasses import replace
from typing import NamedTuple

from grnray.analysis.ranked_list import Scope
from grnray.run.plan import RECIPE, Plan, make_plan
from grnray.sweeps.cases import Inputs, shuffled
from grnray.sweeps.files import Files
from grnray.sweeps.peers.given import Given
from grnray.sweeps.peers.program import Program
from grnray.sweeps.peers.screen import SCREEN, Screen
from grnray.sweeps.peers.task import Ready, Task
from grnray.sweeps.runs import Run
from grnray.sweeps.table import Scoring


class Order(NamedTuple):
    """A run with its data. Only the `work` reaches the method."""

    work: Plan | Task
    scoring: Scoring
    report: bool


class Brief(NamedTuple):
    """A run without its data."""

    run: Run
    external: Program | Ready | None
    time_limit: float
    combinations: bool
    report: bool

    def order(self, inputs: Inputs, plan: Plan) -> Order:
        return Order(self.work(plan), Scoring.of(self.run, inputs, self.combinations), self.report)

    def work(self, plan: Plan) -> Plan | Task:
        """A peer gets the study of grnray's plan."""
        if not (peer := self.run.peer):
            return plan
        method = self.external or (Screen(plan) if peer == SCREEN else peer)
        given = Given.of(plan.study, plan.settings.seed), Scope.of(plan.study)
        return Task(method, *given, self.run.settings.max_edges, self.time_limit)


def plan_of(run: Run, inputs: Inputs) -> Plan:
    evidence = inputs.evidence if run.prior else inputs.evidence | {"prior": None}
    plan = shuffled(make_plan(inputs.expression, run.settings, **evidence), run.case.entry.shuffle)
    if not inputs.checksum:
        return plan
    return replace(plan, inputs=plan.inputs | {RECIPE: inputs.checksum})


def read_for(run: Run, files: Files) -> tuple[Inputs, Plan]:
    """As a task does it, which has no `Shelf`."""
    case, settings = run.case, run.settings
    inputs = case.for_seed(case.load(settings.seed, settings.data, files), settings.seed)
    return inputs, plan_of(run, inputs)
