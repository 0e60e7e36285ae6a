"""Compile kernels ahead of their use and side by side, by running on a tiny problem."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

import numpy as np

from grnray.data.study import Observations
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.evidence.source import Given
from grnray.methods.method import Method
from grnray.methods.plain.fit import fit_map
from grnray.runtime.executors import start_child
from grnray.runtime.serial import SerialRunner
from grnray.settings import Settings


@contextmanager
def priming(methods: Sequence[Method]) -> Iterator[None]:
    """Meanwhile a child compiles each method that needs it, and the run the estimation."""
    with ExitStack() as children:
        for method in methods:
            if not method.compiled() and (child := start_child(f"{__name__}:prime", method)):
                children.enter_context(closing(child))
        yield


def prime(method: Method) -> None:
    """The plain map needs none of the estimation's kernels, so this does not wait for them."""
    settings = Settings.model_validate({"dynamics": {"plain": True}})
    observations = Observations.from_series([np.random.default_rng(0).random((8, 3))])
    runner = SerialRunner(settings)
    fitted = fit_map(observations, Hyperparameters.initial(observations, settings), runner)
    method.evidence(Given(observations, settings, fitted=fitted), runner)
