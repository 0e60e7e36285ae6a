"""EMOEA-FCM as published (Liu et al. 2019): evolve whole maps, then combine those of the front."""

from grnray.data.arrays import Arrays
from grnray.data.method_result import MethodResult
from grnray.data.records import restored
from grnray.data.study import Observations
from grnray.dynamics.steady_state import SteadyState
from grnray.methods.fcm.paper import limits, result
from grnray.methods.fcm.paper.islands import DenseIslands
from grnray.methods.fcm.paper.stored import KIND, StoredMaps
from grnray.methods.method import Effort, Method
from grnray.runtime.work import Runner
from grnray.settings import Settings


class PublishedMaps(Method):
    name, preset, kind, on_islands = "fcm", "paper", KIND, True

    def check(self, observations: Observations, settings: Settings) -> None:
        limits.check(observations, settings.fcm)

    def effort(self, observations: Observations, settings: Settings) -> Effort:
        return Effort(*limits.cost(observations, settings.fcm))

    def infer(self, observations: Observations, settings: Settings, runner: Runner) -> MethodResult:
        self.check(observations, settings)
        (front,) = runner.islands(self.name, DenseIslands, [observations])
        return result.describe(front, observations, settings.fcm)

    def respond(self, models: Arrays, held: dict[int, float]) -> SteadyState:
        return restored(StoredMaps, models).steady_state(held)
