"""Settings of EMOEA-FCM."""

from collections.abc import Container
from typing import Annotated, Any, Literal

from pydantic import Field

from grnray.settings.base import Section
from grnray.settings.scope import EXPERT, IF_DEFAULT, IF_PAPER, Only, Otherwise

_IF_EPOCHS = Only("with several fcm.epochs", lambda run: run.fcm.epochs > 1)
_IF_ISLANDS = Only(
    "with several fcm.islands or the default preset",
    lambda run: run.fcm.islands > 1 or run.preset == "default",
)
_IF_AVERAGED = Only(
    "if fcm.ensemble comes to average or weighted",
    lambda run: run.fcm.rule in ("average", "weighted"),
)
_IF_PICKED = Only("if fcm.ensemble comes to density", lambda run: run.fcm.rule == "density")


class FcmSettings(Section):
    """The search of EMOEA-FCM."""

    islands: int = Field(default=2, ge=1, le=1024)
    """How many populations evolve side by side. The paper has one."""
    population: int = Field(default=8, ge=2, le=2000, multiple_of=2)
    """The maps on each island. In the default preset, the rows for each target."""
    epochs: int = Field(default=4, ge=1, le=10_000)
    """How often the islands meet in the archive and are checkpointed."""
    migrants: Annotated[int, _IF_EPOCHS, _IF_ISLANDS] = Field(default=2, ge=0)
    """How many maps the archive hands back to each island after an epoch."""
    epoch_generations: Annotated[int, IF_DEFAULT, Otherwise("fcm.evaluations")] = Field(
        default=1, ge=1, le=10_000
    )
    """The generations in an epoch."""
    record: Annotated[int, IF_DEFAULT] = Field(default=24, ge=1, le=2000)
    """How many of each target's most probable rows the archive keeps."""
    computed: Annotated[bool, IF_DEFAULT, EXPERT] = True
    """Compute each regulator's course from its targets too, and not only from its measurements."""
    evaluations: Annotated[int, IF_PAPER, Otherwise("fcm.epoch_generations")] = Field(
        default=3_000_000, ge=1
    )
    """How many maps are evaluated, over all islands."""
    crossover: Annotated[float, IF_PAPER] = Field(default=0.9, ge=0, le=1)
    """The probability that two parents are crossed."""
    mutation: Annotated[float, IF_PAPER] = Field(default=0.5, ge=0, le=1)
    """The probability that one weight of a child is drawn anew."""
    objective: Annotated[Literal["similarity", "density"], IF_PAPER] = "similarity"
    """The objective beside Data Error. `density` gives MOEA-FCM."""
    ensemble: Annotated[Literal["auto", "average", "weighted", "best", "density"], IF_PAPER] = (
        "auto"
    )
    """How the front becomes one map. `density` picks the map nearest that density.
    `auto` follows the objective: `average` for EMOEA-FCM and `density` for MOEA-FCM."""
    share: Annotated[float, IF_PAPER, _IF_AVERAGED, Otherwise("fcm.density")] = Field(
        default=0.3, gt=0, le=1
    )
    """The share of the front, by lowest Data Error, that is averaged."""
    density: Annotated[float, IF_PAPER, _IF_PICKED, Otherwise("fcm.share"), Otherwise("fdr")] = (
        Field(default=0.37, ge=0, le=1)
    )
    """The density that MOEA-FCM's pick aims for."""

    @property
    def generations(self) -> int:
        """How many generations the evaluations pay for, after the first populations."""
        return self.evaluations // (self.islands * self.population) - 1

    @property
    def rule(self) -> str:
        """`ensemble`, with `auto` decided."""
        if self.ensemble != "auto":
            return self.ensemble
        return "average" if self.objective == "similarity" else "density"

    def check_sizes(self, unused: Container[str]) -> None:
        """Raise `ValueError` if settings that the run reads contradict each other."""
        if "fcm.migrants" not in unused and self.migrants >= self.population:
            raise ValueError(
                f"fcm.migrants ({self.migrants}) must be fewer than fcm.population "
                f"({self.population})"
            )
        if "fcm.evaluations" not in unused and self.generations < 1:
            raise ValueError(
                f"fcm.evaluations ({self.evaluations}) must be at least 2 × islands × population "
                f"({2 * self.islands * self.population}), which pays for one generation"
            )


PAPER: dict[str, Any] = {
    "islands": 1,
    "population": 100,
    "epochs": 10,
    "migrants": 5,
}
"""Where the paper preset differs from the defaults."""
