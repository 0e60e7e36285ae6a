"""Settings of HSCVFNT."""

from typing import Annotated, Any, Literal

from pydantic import Field

from grnray.settings.base import Section
from grnray.settings.scope import EXPERT, IF_DEFAULT, IF_PAPER, Only, Otherwise

_IF_BINNED = Only(
    "if hscvfnt.score is rank_sum or tdmi", lambda run: run.hscvfnt.score in ("rank_sum", "tdmi")
)
_IF_LAGGED = Only("if max_lag is above 0", lambda run: run.max_lag > 0)
_IF_CHOICE = Only("with several hscvfnt.candidates", lambda run: run.hscvfnt.candidates > 1)
_IF_BRED = Only("with several hscvfnt.generations", lambda run: run.hscvfnt.generations > 1)


class HscvfntSettings(Section):
    """The search of HSCVFNT."""

    candidates: Annotated[int, IF_PAPER, Otherwise("dynamics.candidates")] = Field(default=2, ge=1)
    """How many regulators of each target pass the screen: the paper's L."""
    score: Annotated[Literal["rank_sum", "tdmi", "tdmic", "tdcc"], IF_PAPER] = "rank_sum"
    """Screen by the sum of the three scores' ranks, or by one score."""
    rescale: Annotated[Literal["series", "gene"], IF_PAPER, Otherwise("dynamics.transform")] = (
        "series"
    )
    """Stretch each gene to [0, 1] within each series, or once over all of them."""
    bins: Annotated[Literal["equal_frequency", "equal_width"], IF_PAPER, _IF_BINNED] = (
        "equal_frequency"
    )
    """The bins of the histogram that estimates mutual information."""
    signed: Annotated[bool, IF_PAPER] = False
    """Rank by the correlation itself, so that repressors come last."""
    min_lag: Annotated[int, IF_PAPER, _IF_LAGGED, Otherwise("dynamics.lags")] = Field(
        default=1, ge=0, le=24
    )
    """The shortest lag tried, in median steps."""
    over_lags: Annotated[Literal["best", "mean"], IF_PAPER, _IF_LAGGED] = "best"
    """How a pair's scores at all lags become one."""

    population: int = Field(default=24, ge=2, le=10_000)
    """Trees per target."""
    generations: int = Field(default=10, ge=1, le=100_000)
    """Generations of trees."""
    gates: Annotated[bool, IF_DEFAULT, EXPERT] = True
    """Let regulators act together, as AND and OR."""
    max_nodes: Annotated[int, IF_PAPER] = Field(default=13, ge=3, le=255)
    """The most neurons and leaves in a tree."""
    max_children: Annotated[int, IF_PAPER] = Field(default=3, ge=2, le=32)
    """The most inputs of a neuron: the N of the paper's +N."""
    crossover: Annotated[float, IF_PAPER, _IF_BRED] = Field(default=0.7, ge=0, le=1)
    """The chance that a new tree takes a subtree from a second parent."""
    mutation: Annotated[float, IF_PAPER, _IF_BRED] = Field(default=0.3, ge=0, le=1)
    """The chance that a new tree is mutated."""
    activation: Annotated[Literal["elliot", "gaussian", "sigmoid"], IF_PAPER] = "elliot"
    """The complex-valued activation of every neuron."""
    parsimony: Annotated[float, IF_PAPER, _IF_CHOICE] = Field(default=0.25, ge=0, le=10)
    """Each regulator in a tree, bar the screen's best, raises its cost by this."""

    optimiser: Annotated[Literal["bat", "pso", "de", "ga"], IF_PAPER] = "bat"
    """What tunes a tree's parameters."""
    tune_every: Annotated[int, IF_PAPER, _IF_BRED] = Field(default=5, ge=1)
    """Generations between rounds of tuning."""
    tune_share: Annotated[float, IF_PAPER] = Field(default=0.2, gt=0, le=1)
    """The share of the population that a round tunes."""
    swarm: Annotated[int, IF_PAPER] = Field(default=20, ge=4, le=10_000)
    """The optimiser's own population."""
    iterations: Annotated[int, IF_PAPER, Otherwise("hscvfnt.generations")] = Field(
        default=40, ge=1, le=100_000
    )
    """The optimiser's iterations on one tree."""


PAPER: dict[str, Any] = {"population": 50, "generations": 30}
"""Where the paper preset differs from the defaults."""
