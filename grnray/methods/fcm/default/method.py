"""EMOEA-FCM in the default preset: islands evolve the rows of a map."""

from typing import NamedTuple

import pandas as pd

from grnray.data.arrays import Array, Arrays
from grnray.data.records import gathered, restored
from grnray.data.study import Observations
from grnray.dynamics.constants import ROW_SWEEPS
from grnray.evidence.source import Consensus, Evidence, Given
from grnray.methods import findings, row
from grnray.methods.fcm.default import search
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
        return row.saturated(net, *self.output_range.T[..., None])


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

    def evidence(self, given: Given, runner: Runner) -> Evidence:
        assert given.fitted
        observations, dynamics = given.observations, given.fitted.dynamics
        shared = [observations, dynamics, given.fitted.lists]
        maps, messages = gathered(runner.islands(self.name, SparseIslands, shared))
        found = findings.evidence_of(
            maps.common,
            self,
            given,
            fronts=pd.DataFrame(maps.fronts._asdict()),
            weights=pd.DataFrame(maps.weights._asdict()),
        )
        if not len(messages.target):
            return found
        return found._replace(consensus=Consensus(messages.sent.pooled(), messages))

    def stored_network(self, models: Arrays) -> tuple[StoredNetwork, Drive]:
        maps: StoredMaps = restored(StoredMaps, models)
        return maps.network, maps.drives
