"""What a sweep's driver has read and planned lately, so that it need not do so for each run."""

from collections.abc import Mapping
from dataclasses import replace

from grnray.run.plan import Plan
from grnray.storage.location import Location
from grnray.sweeps.cases import Case, Inputs
from grnray.sweeps.files import Files
from grnray.sweeps.orders import Brief, Order, plan_of
from grnray.sweeps.peers.external import ExternalMethod
from grnray.sweeps.peers.task import Task
from grnray.sweeps.runs import Run
from grnray.sweeps.setups import blaming
from grnray.sweeps.spec import Spec

_DATA_SETS, _BYTES = 8, 2**27
"""So many data sets are kept whatever their size, and more while all fit in so many bytes."""
_PLANS = 16


class Shelf:
    def __init__(
        self, spec: Spec, external: Mapping[str, ExternalMethod], data_from: str | None
    ) -> None:
        self._spec, self._external, self._data_from = spec, external, data_from
        self._files: dict[Case, Files] = {}
        self._loaded: dict[object, tuple[Inputs, float]] = {}
        self._bytes = 0.0
        self._planned: dict[object, tuple[Inputs, Plan]] = {}

    def brief(self, run: Run) -> Brief:
        spec, external = self._spec, self._external.get(run.peer or "")
        method = external.method(run.case.name, run.settings.seed) if external else None
        limit = external.entry.time_limit if external else 0
        return Brief(run, method, limit, spec.combinations, spec.reports)

    def carried(self, run: Run) -> Files | None:
        """Its files, if any node can read them."""
        with blaming(str(run)):
            return files if (files := self._files_of(run.case)).checksum else None

    def plan(self, run: Run) -> Plan:
        return self._take(run)[1]

    def work(self, run: Run) -> Plan | Task:
        return self.brief(run).work(self.plan(run))

    def order(self, run: Run) -> Order:
        return self.brief(run).order(*self._take(run))

    def _files_of(self, case: Case) -> Files:
        """One data set's are kept, since its runs follow one another."""
        if case not in self._files:
            self._files = {case: case.files(self._data_from)}
        return self._files[case]

    def _take(self, run: Run) -> tuple[Inputs, Plan]:
        """Runs that differ only in the seed share their study, unless it varies with the seed."""
        seed = run.settings.seed
        if (key := (run.setup, run.case.varies_with_seed and seed)) not in self._planned:
            if len(self._planned) == _PLANS:
                del self._planned[next(iter(self._planned))]
            inputs = run.case.for_seed(self._load(run), seed)
            self._planned[key] = inputs, plan_of(run, inputs)
        inputs, plan = self._planned[key]
        return inputs, replace(plan, settings=plan.settings.model_copy(update={"seed": seed}))

    def _load(self, run: Run) -> Inputs:
        seed = run.settings.seed if run.case.draws_network else 0
        if (key := (run.case, seed, run.settings.data)) not in self._loaded:
            inputs = run.case.load(seed, run.settings.data, self._files_of(run.case))
            self._loaded[key] = inputs, (size := _size(inputs))
            self._bytes += size
            while len(self._loaded) > _DATA_SETS and self._bytes > _BYTES:
                self._bytes -= self._loaded.pop(next(iter(self._loaded)))[1]
        return self._loaded[key][0]


def _size(inputs: Inputs) -> float:
    """Single cells count as too large to keep many."""
    if inputs.expression.cells:
        return _BYTES
    gold = inputs.gold.edges.memory_usage(deep=True).sum() if inputs.gold else 0
    files = sum(one.size() for one in inputs.evidence.values() if isinstance(one, Location))
    return float(inputs.expression.values.nbytes + gold + files)
