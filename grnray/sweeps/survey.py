"""What a sweep must know of each setup before it starts, whoever reads the data."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from grnray.run.cost import estimate
from grnray.run.plan import Plan
from grnray.sweeps.files import Files
from grnray.sweeps.orders import read_for
from grnray.sweeps.runs import Run
from grnray.sweeps.spreading import Length


class Survey(NamedTuple):
    idle: Mapping[str, str]
    """As in `Plan`."""
    length: Length
    memory: float
    """In bytes."""

    @classmethod
    def of(cls, run: Run, plan: Plan) -> Self:
        length = Length() if run.peer else Length.of(plan)
        return cls(plan.idle, length, estimate(plan.study, plan.settings).total_bytes)


def read_and_survey(run: Run, files: Files) -> Survey:
    """A task."""
    return Survey.of(run, read_for(run, files)[1])
