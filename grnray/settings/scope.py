"""Which runs read a setting. Each says so in its annotation, as in `Annotated[int, IF_PAPER]`."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from grnray.settings.base import Section

if TYPE_CHECKING:
    from grnray.settings import Settings


@dataclass(frozen=True)
class Only:
    """A condition without which no code reads a setting, or any setting of a group."""

    words: str
    """They complete "It applies only ..."."""
    holds: Callable[["Settings"], bool]


@dataclass(frozen=True)
class Otherwise:
    """The setting that has a like job in runs that do not read this one."""

    key: str


@dataclass(frozen=True)
class Needs:
    """An input, such as `prior`, without which a setting has nothing to act on."""

    role: str

    @property
    def words(self) -> str:
        return f"with --{self.role}"


@dataclass(frozen=True)
class Scope:
    conditions: tuple[Only, ...]
    needs: tuple[Needs, ...]
    otherwise: tuple[str, ...]

    def unmet(self, settings: "Settings", absent: Container[str]) -> list[str]:
        words = [one.words for one in self.conditions if not one.holds(settings)]
        return words + [one.words for one in self.needs if one.role in absent]


IF_PAPER = Only("in the paper preset", lambda run: run.preset == "paper")
EXPERT = "expert"
"""Marks a switch that only serves to measure what a part of the model adds."""
IF_DEFAULT = Only("in the default preset", lambda run: run.preset == "default")


def if_runs(method: str) -> Only:
    return Only(
        f"if the method is {method} or ensemble", lambda run: run.method in (method, "ensemble")
    )


@cache
def scopes(
    group: type[Section], prefix: str = "", inherited: tuple[Only, ...] = ()
) -> tuple[tuple[str, Scope], ...]:
    """Each setting's dotted key and scope."""
    found: list[tuple[str, Scope]] = []
    for name, field in group.model_fields.items():
        conditions = (*inherited, *(one for one in field.metadata if isinstance(one, Only)))
        if isinstance(field.default, Section):
            found += scopes(type(field.default), f"{prefix}{name}.", conditions)
        else:
            others = tuple(one.key for one in field.metadata if isinstance(one, Otherwise))
            needs = tuple(one for one in field.metadata if isinstance(one, Needs))
            found.append((prefix + name, Scope(conditions, needs, others)))
    return tuple(found)


def unused(settings: "Settings", absent: Container[str] = ()) -> dict[str, str]:
    """The settings that this run does not read, each with sentences that say where it applies.

    `absent` holds the roles of the inputs that the run is known to lack.
    """
    every = dict(scopes(type(settings)))
    unmet = {key: words for key, scope in every.items() if (words := scope.unmet(settings, absent))}
    reasons = {}
    for key, words in unmet.items():
        reasons[key] = f"It applies only {' and '.join(words)}."
        if others := [other for other in every[key].otherwise if other not in unmet]:
            reasons[key] += f" What applies here is {' or '.join(others)}."
    return reasons
