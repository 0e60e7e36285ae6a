"""The settings under which a data set is run. Each run gets only those that it reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from grnray.errors import InputError
from grnray.inputs.readers.settings import build, gather
from grnray.methods.registry import methods_of
from grnray.settings import Settings
from grnray.settings.scope import IF_DEFAULT, unused
from grnray.sweeps.spec import DataEntry, Spec, Variant


@dataclass(frozen=True, eq=False)
class Setup:
    """A point of a variant's grid, with one method."""

    entry: DataEntry
    variant: Variant
    point: dict[str, Any]
    """The variant's own settings."""
    settings: Settings
    idle: dict[str, str]
    """The settings that it does not read, and why."""
    label: str


def setups(
    spec: Spec, entry: DataEntry, variants: Sequence[Variant], overrides: Mapping[str, Any]
) -> Iterator[Setup]:
    shared = gather(spec.settings) | gather(entry.settings)
    for variant in variants:
        for point in variant.expand():
            # A variant that names its method is not multiplied by the spec's methods.
            methods = [] if "method" in point else [{"method": one} for one in spec.methods]
            for method in methods or [{}]:
                values, name = shared | method | point | dict(overrides), variant.label(point)
                with blaming(f"Variant '{name}'" if name else "The spec's settings"):
                    idle = unused(build(values), () if entry.prior or entry.organism else ["prior"])
                    settings = build(_without(values, idle))
                    methods_of(settings)  # or a mistyped name would be blamed on its settings
                    if "seed" in shared | point or settings.seed:
                        raise InputError("A sweep takes its seeds from `seeds` or --seeds.")
                label = variant.label(_without(point, idle)) or settings.preset
                yield Setup(entry, variant, point, settings, idle, label)


def distinct(found: Sequence[Setup]) -> Iterator[Setup]:
    """Leave out each setup that differs from another only in settings that it does not read."""
    whole = [one for one in found if one.idle.keys().isdisjoint(one.point)]
    seen = {one.settings for one in whole}
    names = {(one.label, one.settings.method) for one in whole}
    for one in found:
        if one.idle.keys().isdisjoint(one.point):
            yield one
        elif one.settings not in seen:
            taken = (one.label, one.settings.method) in names
            seen.add(one.settings)
            names.add((one.label, one.settings.method))
            yield replace(one, label=one.variant.label(one.point)) if taken else one


def require_effects(spec: Spec, found: Sequence[Setup]) -> None:
    """Refuse a setting of the spec that none of the runs that it is given to would read."""
    require_effect("The spec's settings", gather(spec.settings), found)
    for entry in spec.datasets:
        own = [one for one in found if one.entry is entry]
        require_effect(f"Data set '{entry.name}'", gather(entry.settings), own)
        if entry.prior and own and not any(IF_DEFAULT.holds(one.settings) for one in own):
            raise InputError(
                f"Data set '{entry.name}': prior has no effect on any run. It applies only "
                f"{IF_DEFAULT.words}."
            )
    for number, variant in enumerate(spec.variants, 1):
        own = [one for one in found if one.variant is variant]
        name = f"Variant '{variant.name}'" if variant.name else f"Variant {number}"
        require_effect(name, next(variant.expand()), own)


def require_effect(subject: str, keys: Iterable[str], found: Sequence[Setup]) -> None:
    for key in keys:
        if found and all(key in one.idle for one in found):
            raise InputError(f"{subject}: {key} has no effect on any run. {found[0].idle[key]}")


def _without(values: Mapping[str, Any], idle: Mapping[str, str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in idle}


@contextmanager
def blaming(subject: str) -> Iterator[None]:
    """Say which part of the sweep an `InputError` is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
