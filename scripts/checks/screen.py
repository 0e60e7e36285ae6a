"""The screen's own posterior: what a run knows before either method starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import pandas as pd

from grnray.combine.calibrate import calibrate
from grnray.data.arrays import stream
from grnray.data.records import averaged, gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import Stream
from grnray.dynamics.edges import edge_rows, edge_table
from grnray.dynamics.fit import gibbs
from grnray.dynamics.fit.fitted import Fitted
from grnray.dynamics.hubs import Hubs
from grnray.dynamics.regression import Model
from grnray.settings import Settings


@contextmanager
def recorded_fits() -> Iterator[list[tuple[Fitted, Settings]]]:
    """Collect what runs hand to their methods, which a result does not keep."""
    fits = []

    def recording(
        observations: Observations, fitted: Fitted, settings: Settings, runner: Any
    ) -> Fitted:
        fits.append((calibrate(observations, fitted, settings, runner), settings))
        return fits[-1][0]

    with patch("grnray.run.driver.calibrate", recording):
        yield fits


def screen_posterior(
    observations: Observations, fitted: Fitted, settings: Settings
) -> pd.DataFrame:
    """Go on with the screen's sampler for one more pass, and judge its edges as a method's are."""
    model, wanted, rows, table = Model(observations, fitted.dynamics), settings.dynamics, [], []
    last = gibbs.LastDraws(observations.targets, fitted.lists.seed, fitted.lists.noise)
    for gene in observations.targets.tolist():
        target, rng = model.target(gene), stream(settings.seed, Stream.SCREEN, gene, 1)
        drawn = gibbs.select_regulators(model, target, last, wanted.candidates, rng)
        each = [chain.bayes_factors(model, target, draw) for draw, chain in drawn]
        factors = each[-1]._replace(log_factor=averaged(each).log_factor)
        rows.append(edge_rows(model, target, factors, settings.max_edges))
        table = [sum(table, model.hub_table(factors.log_factor))]
    hubs = Hubs.estimate(table[0], wanted.hub_strength)
    return edge_table(gathered(rows), hubs, observations, fitted.dynamics)
