"""The screen's own posterior: what a run knows before either method starts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import pandas as pd

from grnray.combine.combiner import Combiner
from grnray.evidence.source import Evidence, Given


@contextmanager
def screen_rankings() -> Iterator[list[pd.DataFrame]]:
    """Collect each run's edges with the screen's column in the place of the methods'."""
    found, ranked = [], Combiner.ranked

    def also(
        combiner: Combiner, given: Given, searches: Mapping[str, Evidence], runner: Any
    ) -> Any:
        if screened := given.fitted.screen:
            hubs = screened.hubs
            models = next(iter(searches.values())).models._replace(hubs=hubs)
            alone = {"screen": Evidence(screened.column, models=models)}
            found.append(ranked(combiner, given, alone, runner)[0])
        return ranked(combiner, given, searches, runner)

    with patch.object(Combiner, "ranked", also):
        yield found
