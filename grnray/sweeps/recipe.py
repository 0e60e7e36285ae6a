"""What to simulate."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from grnray.settings.base import Section

MAX_VALUES = 50_000_000
MAX_WEIGHTS = 25_000_000

_DEFAULTS: dict[str, dict[str, Any]] = {
    "kinetic": {"series": 10, "times": 21, "step": 10.0, "measurement_noise": 0.05},
    "fcm": {"series": 5, "times": 10, "step": 1.0, "measurement_noise": 0.0},
}
_ONLY_FOR = {
    "density": "fcm",
    "lags": "kinetic",
    "logic": "kinetic",
    "process_noise": "kinetic",
    "treatment": "kinetic",
    "hidden": "kinetic",
}
_OF_PRIOR = {"prior_precision", "common_motifs", "prior_signs"}


class Recipe(Section):
    """A random network and the experiment that is run on it."""

    model: Literal["kinetic", "fcm"]
    """Hill kinetics, or a random fuzzy cognitive map as in Liu et al. 2019."""
    genes: int = Field(ge=2)
    regulators: int = Field(ge=1)
    """The first so many genes may regulate others. By default, all."""
    series: int = Field(ge=1)
    """By default 10, or 5 for a map."""
    times: int = Field(ge=3)
    """Samples in a series. By default 21, or 10 for a map."""
    step: float = Field(gt=0)
    """Time between samples. By default 10, against half-lives of 4 to 16; 1 for a map."""
    measurement_noise: float = Field(ge=0, le=2)
    """The standard deviation of a value's log. By default 0.05, or none for a map."""
    seed: int = Field(0, ge=0, lt=2**63)
    process_noise: float = Field(0.1, ge=0, le=1)
    """The relative spread of a gene at rest."""
    lags: tuple[float, ...] = Field((1, 1, 2, 3), min_length=1)
    """The lags, in steps, that edges take in turn. 0.5 is regulation without delay."""
    treatment: bool = True
    """Push a third of the genes for the first half of each series. Without it, each series
    starts away from rest."""
    logic: float = Field(0.0, ge=0, le=1)
    """The share of the genes with several regulators in which two of them act only together: as
    AND, as OR, or as a repressor that blocks an activator."""
    hidden: float = Field(0, ge=0, le=1)
    """The share of the regulators whose activity changes while their mRNA stays flat."""
    known: float = Field(0, ge=0, le=1)
    """The share of the true edges that go into a prior."""
    prior_precision: float = Field(2 / 3, ge=0.01, le=1)
    """About this share of that prior's edges are true. By default two thirds."""
    common_motifs: int = Field(0, ge=0)
    """So many regulators also list nine genes in ten there, as a common motif does."""
    prior_signs: bool = True
    """Whether the prior has signs."""
    density: float = Field(0.2, gt=0, le=1)
    """The share of a map's weights that are not zero."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: dict[str, Any]) -> dict[str, Any]:
        filled = {"model": "kinetic", "genes": 100} | given
        model = str(filled["model"])
        for name, owner in _ONLY_FOR.items():
            if name in given and model in _DEFAULTS and model != owner:
                raise ValueError(f"{name} applies only to the {owner} model")
        return _DEFAULTS.get(model, _DEFAULTS["kinetic"]) | {"regulators": filled["genes"]} | filled

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.regulators > self.genes:
            raise ValueError(f"{self.genes} genes cannot hold {self.regulators} regulators")
        if self.common_motifs > self.regulators:
            raise ValueError(f"common_motifs exceeds the {self.regulators} regulators")
        if not self.known and self.model_fields_set & _OF_PRIOR:
            raise ValueError(
                f"{min(self.model_fields_set & _OF_PRIOR)} needs a prior: give known too"
            )
        if not all(0.5 <= lag <= 24 for lag in self.lags):
            raise ValueError("lags must lie between 0.5 and 24 steps")
        if self.genes * self.series * self.times > MAX_VALUES:
            raise ValueError(f"genes × series × times may not exceed {MAX_VALUES:,}")
        if self.model == "fcm" and self.genes * self.regulators > MAX_WEIGHTS:
            raise ValueError(f"a map's genes × regulators may not exceed {MAX_WEIGHTS:,}")
        return self
