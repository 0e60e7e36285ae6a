"""The published FCM at 100 genes, beside pymoo's NSGA-II and float32 BLAS, on one core."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.optimize import minimize
from threadpoolctl import threadpool_limits

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.methods.fcm.constants import EDGE_WEIGHT, STEEPNESS
from grnray.methods.fcm.paper.method import PublishedMaps
from grnray.runtime.serial import SerialRunner
from grnray.settings import Settings

GENES, POINTS = 100, 11
SERIES = (5, 10)
"""The paper speaks of five DREAM4 series of 11 points; the 100-gene files hold ten."""


class Maps(Problem):
    """Both objectives of a whole population at once, in float32 matrix products."""

    def __init__(self, series: Array) -> None:
        super().__init__(n_var=GENES**2, n_obj=2, xl=-1.0, xu=1.0)
        self.series = series.astype(np.float32)

    def _evaluate(self, x: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        maps = x.astype(np.float32).reshape(-1, GENES, GENES)
        state, error = self.series[:, 0], np.zeros(len(maps))
        for point in range(1, POINTS):
            state = 1 / (1 + np.exp(np.minimum(-STEEPNESS * (state @ maps), 30)))
            error += ((state - self.series[:, point]) ** 2).mean(axis=(1, 2)) / (POINTS - 1)
        edges = (np.abs(maps) >= EDGE_WEIGHT).reshape(len(maps), -1).astype(np.float32)
        shared = edges @ edges.T
        distances = np.sqrt(np.diag(shared)[:, None] + np.diag(shared) - 2 * shared)
        out["F"] = np.c_[error, -distances.sum(axis=1) / (len(maps) - 1)]


class Redraw(Mutation):
    """The same mutation as ours: one weight is drawn anew."""

    def _do(
        self, problem: Problem, x: Array, *args: Any, random_state: Any, **kwargs: Any
    ) -> Array:
        mutated = x.copy()
        chosen = random_state.integers(x.shape[1], size=len(x))
        mutated[np.arange(len(x)), chosen] = random_state.uniform(-1, 1, len(x))
        return mutated


def run_grnray(series: Array, evaluations: int) -> None:
    settings = Settings.model_validate(
        {"preset": "paper", "fcm": {"evaluations": evaluations, "epochs": 1}}
    )
    observations = Observations.from_series(list(series))
    PublishedMaps().infer(observations, settings, SerialRunner(settings))


def run_pymoo(series: Array, evaluations: int) -> None:
    algorithm = NSGA2(
        pop_size=100,
        crossover=UniformCrossover(prob=0.9),
        mutation=Redraw(prob=0.5),
        eliminate_duplicates=False,
    )
    minimize(Maps(series), algorithm, ("n_eval", evaluations), seed=0)


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def compare(count: int) -> list[dict[str, Any]]:
    """Time whole searches, with selection and variation. Each figure is the best of three turns."""
    rng = np.random.default_rng(0)
    series, square = rng.random((count, POINTS, GENES)), rng.random((2048, 2048), np.float32)
    run_grnray(series, 200)  # loads the kernels
    ours = theirs = blas = 0.0
    for _ in range(3):
        ours = max(ours, 60_000 / cpu_seconds(run_grnray, series, 60_000))
        theirs = max(theirs, 3_000 / cpu_seconds(run_pymoo, series, 3_000))
        blas = max(blas, 2 * len(square) ** 3 / cpu_seconds(np.matmul, square, square))
    useful = 2 * GENES**2 * count * (POINTS - 1)  # only weights times states, and their sums
    rows = [
        ("pymoo's NSGA-II with a vectorised NumPy objective", ours, theirs, "evaluations/s", 10),
        ("One core's float32 BLAS", ours * useful / 1e9, blas / 1e9, "GFLOP/s", 0.35),
    ]
    return [
        {
            "work": f"Paper FCM, {GENES} genes, {count} series",
            "baseline": baseline,
            "ours": mine,
            "theirs": other,
            "unit": unit,
            "ratio": mine / other,
            "target": target,
        }
        for baseline, mine, other, unit, target in rows
    ]


def measure() -> list[dict[str, Any]]:
    with threadpool_limits(1):
        return [row for count in SERIES for row in compare(count)]
