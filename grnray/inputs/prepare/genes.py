"""Which genes are kept, and in which roles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from grnray.data.arrays import Array, row_means
from grnray.data.expression import Expression, Series
from grnray.data.symbols import Identifiers
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.prepare.runs import condition_numbers
from grnray.inputs.prepare.scale import low_level
from grnray.inputs.readers.names import Known, match, read_names


def find_role(
    source: Any, genes: Sequence[str], identifiers: Identifiers, option: str, notes: list[str]
) -> Array:
    """[gene]: whether the list of `option` names it. Without a list, every gene counts."""
    if source is None:
        return np.ones(len(genes), bool)
    role = option.strip("-").removesuffix("s")
    names = identifiers.of_all(read_names(source, role, notes, counter(genes, identifiers)))
    places = np.array(match(names, genes), int)
    if not (places >= 0).any():
        raise no_match(option, names, genes)
    note = f"{option}: {(places >= 0).sum():,} of {count(len(names), 'name')} matched"
    unknown = [name for name, place in zip(names, places, strict=True) if place < 0]
    notes.append(f"{note}; not {some(unknown)}." if unknown else f"{note}.")
    return np.isin(np.arange(len(genes)), places)


def counter(genes: Sequence[str], identifiers: Identifiers) -> Known:
    """Counts the genes that some names mean."""
    return lambda names: len(set(match(identifiers.of_all(names), genes)) - {-1})


def no_match(option: str, names: Sequence[str], genes: Sequence[str]) -> InputError:
    """Say what may keep two sets of names apart."""

    def stems(texts: Sequence[str]) -> set[str]:
        return {text.casefold().rsplit(".", 1)[0] for text in texts}

    cause = "They may be different kinds of identifier, such as symbols and locus tags"
    if stems(names) & stems(genes):
        cause = "They differ in an ending after a dot, such as a version number"
    return InputError(
        f"No name in {option} ({some(names, 3) or 'it is empty'}) matches a gene of the expression "
        f"table ({some(genes, 3)}). {cause}. Use the same names in both, or pair them "
        "with --symbols."
    )


def find_unusable(
    raw: Expression, values: Array, scale: str, wanted: Array, level: float | None
) -> dict[str, Array]:
    """[gene] for each cause to set a gene aside."""
    level = low_level(values, scale) if level is None else level
    return {
        "neither regulator nor target": ~wanted,
        "with fewer than two values": (~np.isnan(values)).sum(1) < 2,
        "flat": is_flat(raw.values) | is_flat(values),
        f"too low (always under {level:.3g})": np.fmax.reduce(values, axis=1) < level,
    }


def name_by_cause(names: Array, causes: dict[str, Array], notes: list[str]) -> dict[str, list[str]]:
    """Each gene that is set aside, under the first cause that applies."""
    left, named = np.ones(len(names), bool), {}
    for cause, applies in causes.items():
        if these := names[applies & left].tolist():
            named[cause.partition(" (")[0]] = these
            notes.append(f"Set aside {count(len(these), 'gene')}, {cause}: {some(these)}.")
        left &= ~applies
    return named


def is_flat(values: Array) -> Array:
    """[gene]: whether its values agree but for rounding."""
    high, low = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    return high - low <= 1e-13 * np.maximum(abs(high), abs(low))


def change_over_time(values: Array, series: tuple[Series, ...], log_scale: bool) -> Array:
    """[gene]: the variance over time of the replicates' mean, summed over conditions.

    Linear values are compared as logarithms, after adding a quarter of the typical level so that
    the noise of weak genes doesn't pass for change.
    """
    if not log_scale:
        values = np.log1p(values / (np.median(values[values > 0]) / 4))
    groups: dict[int, dict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
    for condition, one in zip(condition_numbers(series), series, strict=True):
        for time, sample in zip(one.times, one.samples, strict=True):
            groups[condition][time].append(sample)
    change = np.zeros(len(values))
    for by_time in groups.values():
        means = np.column_stack([row_means(values[:, samples]) for samples in by_time.values()])
        change += np.nan_to_num(row_means((means - row_means(means)[:, None]) ** 2))
    return change
