"""The design of an experiment: which samples form which series."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from grnray.data.expression import Series
from grnray.data.wording import count, quote, some
from grnray.errors import InputError
from grnray.inputs.readers import limits
from grnray.inputs.readers.drafts import EVERY, asking
from grnray.inputs.readers.sample_names import Label
from grnray.inputs.readers.table import Table
from grnray.inputs.readers.times import Time, in_one_unit
from grnray.settings.data import DataSettings

MIN_TIMES = 3


class Design(NamedTuple):
    """Samples are numbered by their place in `samples`."""

    samples: list[str]
    series: list[Series]
    steady_states: list[int]
    time_unit: str = ""
    notes: tuple[str, ...] = ()
    repeats: tuple[tuple[int, ...], ...] = ()
    """Technical repeats that are to be merged. Only the first of each is in a series."""
    paired: bool = False
    """Whether only their order tells which samples of successive times belong together."""
    batches: tuple[str, ...] = ()
    knockouts: tuple[tuple[str, ...], ...] = ()
    overexpressed: tuple[tuple[str, ...], ...] = ()
    labels: tuple[Label, ...] = ()
    """What the series were formed from."""
    about: list[str] | None = None
    """What else the input says of each sample, such as its title."""
    guessed: bool = False
    """Whether it rests on names or titles, and not on what the user stated."""

    def noted(self, *notes: str) -> "Design":
        return self._replace(notes=(*notes, *self.notes))


def assemble(
    source: str, samples: list[str], labels: list[Label], unit: str, *, ordered: bool, merge: bool
) -> Design:
    """Group labelled samples into series.

    Where times repeat within a condition, `ordered` samples start a new series at each restart.
    Others are paired up by name, so that their order in the file doesn't matter. With
    `merge`, samples of one condition, replicate and time are technical repeats.
    """
    labels = [
        one._replace(time=(t := one.time) and Time(t.value, t.unit or unit)) for one in labels
    ]
    found, unit = in_one_unit(source, [label.time for label in labels], unit)
    times = {sample: time for sample, time in enumerate(found) if time is not None}
    groups = defaultdict(list)
    for sample, key in zip(times, _keys([labels[sample] for sample in times]), strict=True):
        groups[key].append(sample)
    series, notes, repeats = [], [], []
    for (condition, replicate), members in groups.items():
        if not ordered:
            members.sort(key=lambda sample: (times[sample], _natural(samples[sample])))
        if merge:
            alike = defaultdict(list)
            for sample in members:
                alike[times[sample]].append(sample)
            members = [same[0] for same in alike.values()]
            repeats += [tuple(same) for same in alike.values() if len(same) > 1]
        own = [times[sample] for sample in members]
        if replicate and not ordered and len(set(own)) < len(own):
            first, second = next(p for p in pairwise(members) if times[p[0]] == times[p[1]])
            raise InputError(
                f"In {source}, {quote(samples[first])} and {quote(samples[second])} have the "
                "same condition, replicate and time. Correct one, name the columns that tell "
                "them apart with --condition-column, or merge technical repeats with "
                "--set data.repeated_samples=sum (for counts) or =mean."
            )
        paired = own == sorted(own)
        parts = _by_occurrence(own) if paired else _by_restart(own, named=bool(replicate))
        if ordered and (stray := _stray(parts, own, paired)) is not None:
            raise InputError(
                f"In {source}, {samples[members[stray]]} (time {own[stray]:g}) repeats a time "
                "or is out of order, so that its series is not clear. Correct its time, add a "
                "'replicate' column, or merge repeats with --set data.repeated_samples=mean."
            )
        if paired and len(parts) > 1:
            order = "their order in the file" if ordered else "the order of their names"
            notes.append(f"Samples that share a time are replicates, paired up by {order}.")
        for number, part in enumerate(parts, 1):
            label = replicate
            if len(parts) > 1 and (paired or condition or replicate):
                label = f"{replicate}.{number}".lstrip(".")
            name = " ".join(filter(None, [condition, label])) or f"series {number}"
            picked = tuple(members[place] for place in part)
            for sample in picked:
                labels[sample] = Label(labels[sample].time, condition, label)
            series.append(Series(name, tuple(times[s] for s in picked), picked, condition, label))
    if not ordered:
        series.sort(key=lambda one: _natural(one.name))
    steady = [sample for sample in range(len(samples)) if sample not in times]
    design = Design(samples, series, steady, unit, tuple(dict.fromkeys(notes)), tuple(repeats))
    return _settle_lone_samples(design._replace(paired=bool(notes), labels=tuple(labels)))


def from_names(cells: Table, labels: list[Label], settings: DataSettings, unit: str = "") -> Design:
    """The design of samples whose names gave these labels, with an example of the reading."""
    limits.check_shape(cells.name, 0, len(cells))
    names = distinct_names(cells)
    ordered = names != cells.texts()
    unit, merge = settings.time_unit or unit, settings.repeated_samples != "refuse"
    with asking(Design(names, [], [], labels=tuple(labels))):
        design = assemble(cells.name, names, labels, unit, ordered=ordered, merge=merge)
    design = design._replace(about=cells.texts(), guessed=not settings.sample_names)
    last = max(design.series, key=lambda one: len(one.times))
    parts = {"condition": last.condition, "replicate": last.replicate}
    example = "".join(f", {part} {quote(text)}" for part, text in parts.items() if text)
    time = f"{last.times[-1]:g} {design.time_unit}".strip()
    name = quote(cells[last.samples[-1]].text())
    return design.noted(f"Took times from the sample names: {name} is time {time}{example}.")


def check_times(name: str, design: Design, fix: str, fewest: int = MIN_TIMES) -> None:
    if (longest := max((len(one.times) for one in design.series), default=0)) < fewest:
        raise InputError(
            f"{name} has too few time points: its longest series has {longest}, and at least "
            f"{fewest} are needed. {fix} {' '.join(design.notes)}"
        )


def no_times(names: Table, settings: DataSettings) -> InputError:
    cause = "don't fit the pattern" if settings.sample_names else "hold none, or no clear ones"
    return InputError(
        f"Found no times in {names.name}: its names ({some(names.texts(), 3)}) {cause}. Give a "
        "sheet with the columns 'sample' and 'time' with --samples, name the column of times with "
        "--time-column, or say where names hold the time with --sample-names, as in "
        "'{condition}_{time}_{replicate}'. " + limits.IF_CELLS
    )


def distinct_names(cells: Table) -> list[str]:
    """Names that repeat are told apart by their places."""
    if len(set(names := cells.texts())) == len(names):
        return names
    return [f"{name} in {cells[n].place()}" for n, name in enumerate(names)]


def _keys(labels: list[Label]) -> list[tuple[str, str]]:
    """Condition and replicate. `WT` and `wt.` are `wt`, unless each has the same samples."""
    exact = [(label.condition, label.replicate) for label in labels]
    usual: dict[str, str] = {}
    for text, _ in Counter(text for key in exact for text in key).most_common():
        usual.setdefault(fold(text), text)
    merged = [(usual[fold(condition)], usual[fold(replicate)]) for condition, replicate in exact]
    times = [label.time for label in labels]
    apart = len(set(zip(exact, times, strict=True))) - len(set(zip(merged, times, strict=True)))
    return exact if apart > 1 else merged


def fold(label: str) -> str:
    """A label without what differs between two people's typing of it."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")


def _natural(name: str) -> list[str]:
    """A key that sorts `r2` before `r10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _by_occurrence(times: list[float]) -> list[list[int]]:
    """Sorted times: the first of each, then the second of each, and so on."""
    nth = np.arange(len(times)) - np.searchsorted(times, times)
    return [np.flatnonzero(nth == n).tolist() for n in range(nth.max() + 1)]


def _by_restart(times: list[float], named: bool) -> list[list[int]]:
    """Split where time starts again, and sort rows that are only out of order within a series."""
    places, size = range(len(times)), len(set(times))
    parts = [list(places[start : start + size]) for start in places[::size]]
    same = all(len({times[place] for place in part}) == size for part in parts)
    if not same or (len(parts) == 1 and not named):
        back = [place for place in places[1:] if times[place] <= times[place - 1]]
        parts = []
        for start, end in pairwise([0, *back, len(times)]):
            if parts and _goes_on([times[place] for place in parts[-1]], times[start:end]):
                parts[-1] += places[start:end]
            else:
                parts.append(list(places[start:end]))
    return [sorted(part, key=times.__getitem__) for part in parts]


def _goes_on(before: list[float], after: list[float]) -> bool:
    """Whether times that step back belong to the series before them.

    They must be new to it, and not begin where it began, as a staggered replicate does.
    """
    if set(before) & set(after):
        return False
    spelled = [f"{time:g}" for time in before + after]
    short = min(len(before), len(after)) < 3
    return short or spelled == sorted(spelled) or after[0] > sorted(before)[1]


def _stray(parts: list[list[int]], times: list[float], paired: bool) -> int | None:
    """A place that casts doubt on series which rest on nothing but the order of the rows."""
    if len(parts) == 1 or (paired and 2 * len(parts[1]) > len(parts[0])):
        return None
    alike = len({tuple(times[place] for place in part) for part in parts}) == 1
    doubtful = (p for p in parts if len(p) == 1 or (p != sorted(p) and not alike))
    return next((part[0] for part in doubtful), None)


def _settle_lone_samples(design: Design) -> Design:
    """A sample that is alone in its series is a shared start, or else a steady state."""
    lone = [one for one in design.series if len(one.samples) == 1]
    series = [one for one in design.series if len(one.samples) > 1]
    if not (lone and series):
        return design
    earliest = min(one.times[0] for one in series)
    starts = [one for one in lone if one.times[0] < earliest]
    notes, used = list(design.notes), set()
    for place, one in enumerate(series):
        if start := _start_of(one, starts):
            times, samples = start.times + one.times, start.samples + one.samples
            series[place] = replace(one, times=times, samples=samples)
            used.add(start.samples[0])
    if used:
        names = some(design.samples[sample] for sample in sorted(used))
        notes.append(f"The series share their first sample: {names}.")
    if rest := [one.samples[0] for one in lone if one.samples[0] not in used]:
        notes.append(
            f"Took {count(len(rest), 'sample')} with no other time in the same condition and "
            f"replicate as steady states: {some(design.samples[sample] for sample in rest)}."
        )
    steady = sorted(design.steady_states + rest)
    return design._replace(series=series, steady_states=steady, notes=tuple(notes))


def _start_of(series: Series, starts: list[Series]) -> Series | None:
    """That of the one early condition which has most factors in common with the series."""
    factors = set(series.condition.split("_"))
    common = [len(factors.intersection(one.condition.split("_"))) for one in starts]
    nearest = list(compress(starts, np.equal(common, max(common, default=0))))
    if len({(one.condition, one.times) for one in nearest}) != 1:
        return None
    by_replicate = {one.replicate: one for one in nearest}
    return by_replicate.get(series.replicate) or by_replicate.get("") or by_replicate.get(EVERY)
