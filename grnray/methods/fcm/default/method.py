"""EMOEA-FCM in the default preset: islands evolve the rows of a map."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from grnray.data.arrays import Array, Arrays
from grnray.data.method_result import MethodResult
from grnray.data.records import gathered, restored
from grnray.data.study import Observations
from grnray.dynamics.constants import ROW_SWEEPS
from grnray.dynamics.fit.fitted import Fitted
from grnray.dynamics.steady_state import SteadyState
from grnray.methods import findings
from grnray.methods.fcm.default import row, search
from grnray.methods.fcm.default.islands import SparseIslands
from grnray.methods.method import Effort, Method
from grnray.methods.stored import Drive, StoredNetwork
from grnray.runtime.jit.kernel_cache import is_cached
from grnray.runtime.work import Runner
from grnray.settings import Settings


class StoredMaps(NamedTuple):
    """Rows are laid out as in `row`."""

    network: StoredNetwork
    output_range: Array
    """[target, 2]: the two levels of its sigmoid."""

    def drives(self, inputs: Array) -> Array:
        weights = self.network.members.weights
        net = weights[..., 0] + (weights[..., 1:] * inputs).sum(axis=2)
        return row.transfer.py_func(net, *self.output_range.T[..., None])  # type: ignore[attr-defined]


class Maps(Method):
    name, preset, kind, needs_fit, on_islands = "fcm", "default", "maps", True, True

    def compiled(self) -> bool:
        return is_cached(search.evolve)

    def effort(self, observations: Observations, settings: Settings) -> Effort:
        wanted = settings.fcm
        fits = wanted.epoch_generations * wanted.population + 10 + ROW_SWEEPS  # 10 to set a row up
        visits = wanted.islands * wanted.epochs
        seconds, state_bytes = findings.search_effort(observations, visits * fits)
        messages = wanted.islands * len(observations.targets) * observations.values.shape[1]
        return Effort(seconds, state_bytes + 50 * messages)

    def infer(
        self, observations: Observations, fitted: Fitted | None, settings: Settings, runner: Runner
    ) -> MethodResult:
        assert fitted
        shared = [observations, fitted.dynamics, fitted.lists]
        maps = gathered(runner.islands(self.name, SparseIslands, shared))
        network = StoredNetwork.of(maps.common.members, observations, fitted.dynamics)
        stored = StoredMaps(network, maps.output_range)
        return replace(
            findings.method_result(
                maps.common, self.kind, stored, observations, fitted.dynamics, settings
            ),
            fronts=pd.DataFrame(maps.fronts._asdict()),
            weights=pd.DataFrame(maps.weights._asdict()),
        )

    def respond(self, models: Arrays, held: dict[int, float]) -> SteadyState:
        network, drive = self.stored_network(models)
        return network.steady_state(drive, held)

    def stored_network(self, models: Arrays) -> tuple[StoredNetwork, Drive]:
        maps: StoredMaps = restored(StoredMaps, models)
        return maps.network, maps.drives
