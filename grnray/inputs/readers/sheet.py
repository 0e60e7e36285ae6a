"""Sample sheets, which are joined to the expression table by sample name."""

import re
from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np

from grnray.data.expression import Series
from grnray.data.wording import count, quote, some
from grnray.errors import InputError
from grnray.inputs.readers import columns, headings, traits
from grnray.inputs.readers.design import Design
from grnray.inputs.readers.drafts import asking
from grnray.inputs.readers.names import match
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.sample_names import is_path, without_paths
from grnray.inputs.readers.table import Table
from grnray.settings.data import DataSettings

_DESIGN = ("time", "maybe_time", "condition", "replicate", *traits.ROLES[1:])


def find_samples(sheet: Table, names: list[str], settings: DataSettings) -> tuple[int, list[int]]:
    """The sheet's column that matches most names, and for each row its name's place or -1."""
    header = sheet[0].texts()
    candidates = sorted(range(sheet.width), key=lambda n: headings.role(header[n]) != "sample")
    if settings.sample_column and headings.find(header, settings.sample_column) is not None:
        candidates = [sheet.column(settings.sample_column, "--sample-column")]
    matches = ((n, _match(sheet[1:, n].texts(), names)) for n in candidates)
    return max(matches, key=lambda one: len(set(one[1]) - {-1}))


def count_listed(sheet: Table, names: list[str], settings: DataSettings) -> int:
    return len(set(find_samples(sheet, names, settings)[1]) - {-1})


def join(
    sheet: Table, name: str, names: list[str], settings: DataSettings, drafted: bool
) -> tuple[list[int], Design]:
    """The places in `names` of the samples that the sheet lists, and their design.

    A `drafted` sheet replaces the table's own columns, which the options may name.
    """
    idle = {"time_column": None, "replicate_column": None, "condition_column": ()}
    settings = settings.model_copy(update=idle if drafted else {})
    column, places = find_samples(sheet, names, settings)
    listed = sheet[1:, column].texts()
    rows = sorted((row for row in range(len(places)) if places[row] >= 0), key=places.__getitem__)
    used = list(dict.fromkeys(places[row] for row in rows))
    described = (sheet[1:].kinds >= NUMBER).sum(1) > 1  # not a row of units, or a footnote
    lacking = [text for row, text in enumerate(listed) if places[row] < 0 and described[row]]
    unlisted = [names[place] for place in sorted(set(range(len(names))) - set(used))]
    if len(used) < 2 or (lacking and unlisted):
        raise InputError(
            f"The sample names in {sheet.name} and {name} differ. Only the sheet has "
            f"{some(lacking) or 'other text'}; only the table has {some(unlisted) or 'no more'}. "
            "Spell them alike, or name the sheet's column of samples with --sample-column."
        )
    notes = list(sheet.notes)
    if lacking:
        notes.append(f"{name} lacks {count(len(lacking), 'sample')} of the sheet: {some(lacking)}.")
    if unlisted:
        notes.append(f"Set aside what {sheet.name} doesn't list: {some(unlisted)}.")
    sheet = sheet[[0, *(row + 1 for row in rows)]]
    samples = [names[places[row]] for row in rows]
    firsts = [0, *np.unique([places[row] for row in rows], return_index=True)[1] + 1]
    plain = [headings.plain(heading).replace(" ", "") for heading in sheet[0].texts()]
    if {"prevcol", "delt"} <= set(plain) and not settings.time_column:
        previous, steps = (sheet[1:, plain.index(one)] for one in ("prevcol", "delt"))
        design = _from_links(previous, steps, samples)
        design = design._replace(**traits.read_traits(sheet[firsts], sheet.roles()))
    else:
        others = [n for n in range(sheet.width) if n != column] or [column]
        blank = columns.undescribed(sheet[firsts][:, others], [names[n] for n in used])
        with asking(blank):
            once = _by_sample(sheet, column, samples, settings)[firsts]
            design = _from_times(once, blank.samples, settings)._replace(about=blank.about)
    return used, design.noted(f"Joined {sheet.name} by sample name.", *notes)


def _match(listed: list[str], names: list[str]) -> list[int]:
    """Match samples by name. A file's path matches the longest listed name that it holds."""
    places = match(listed, names, _as_r_spells)
    if -1 not in places or not any(map(is_path, listed + names)):
        return places
    stems = without_paths(listed)
    by_stem = match(stems, without_paths(names), _as_r_spells)
    places = [second if first < 0 else first for first, second in zip(places, by_stem, strict=True)]
    rows = {_as_r_spells(stem): row for row, stem in enumerate(stems) if places[row] < 0}
    holders = defaultdict(list)
    for place in set(range(len(names))) - set(places):
        words = _as_r_spells(names[place]).split(".") if is_path(names[place]) else []
        spans = (".".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2))
        if held := [span for span in spans if span in rows and re.search("[a-z]", span)]:
            holders[rows[max(held, key=len)]].append(place)
    return [holders[row][0] if len(holders[row]) == 1 else at for row, at in enumerate(places)]


def _as_r_spells(name: str) -> str:
    return re.sub(r"[\W_]+", ".", re.sub(r"^x(?=\d)", "", name.casefold()))


def _by_sample(sheet: Table, column: int, samples: list[str], settings: DataSettings) -> Table:
    """The names first, and no column in which a sample's rows differ, as those of its files do."""
    again = np.flatnonzero([a == b for a, b in pairwise(samples)]) + 2
    named = [settings.time_column, settings.replicate_column, *settings.condition_column]
    kept = [column]
    for n, heading in enumerate(sheet[0].texts()):
        differ = np.diff(sheet[:, n].factorize()[0])[again - 1] != 0
        if n != column and not differ.any():
            kept.append(n)
        elif n != column and (heading in named or headings.role(heading) in _DESIGN):
            row = again[differ][0]
            raise sheet[row, column].error(
                f"{quote(samples[row - 1])} is listed twice, with a different {quote(heading)}. "
                "Give each sample one row, or rows that agree."
            )
    return sheet[:, kept]


def _from_times(sheet: Table, samples: list[str], settings: DataSettings) -> Design:
    header, roles = sheet[0].texts(), sheet.roles()
    found = columns.find_columns(
        sheet, roles, columns.require_time(sheet, roles, settings), settings
    )
    others = [
        n for n in range(sheet.width) if n not in (0, *found.all) and header[n] != headings.PLATFORM
    ]
    found = columns.tell_apart(sheet, found, others, settings)
    return columns.describe(sheet, found, samples, settings, ordered=False)


def _from_links(previous: Table, steps: Table, names: list[str]) -> Design:
    """Inferelator's sheet, in which each sample names the one before it and the step."""
    samples = list(dict.fromkeys(names))
    before, lengths = match(previous.texts(), samples, _as_r_spells), steps.numbers()
    following = defaultdict(list)
    links: dict[int, tuple[int, float]] = {}
    for row, sample in enumerate(match(names, samples)):
        if before[row] < 0 and previous[row].kinds < NUMBER:
            continue
        if before[row] < 0:
            raise previous[row].error(f"there is no sample {quote(previous[row].text())}.")
        if not lengths[row] > 0:
            raise steps[row].error("the step from the previous sample must be above 0.")
        if links.setdefault(sample, (before[row], lengths[row])) != (before[row], lengths[row]):
            raise previous[row].error(f"{quote(names[row])} follows two samples. Keep one row.")
    for sample, (earlier, _) in links.items():
        following[earlier].append(sample)
    series = []
    branches = [
        (start, one) for start in sorted(set(following) - set(links)) for one in following[start]
    ]
    for start, second in branches:  # grows where a series forks
        chain = [start, second]
        while later := following.get(chain[-1]):
            branches += [(chain[-1], one) for one in later[1:]]
            chain.append(later[0])
        times = np.cumsum([0.0, *(links[sample][1] for sample in chain[1:])])
        series.append(_name_chain(samples, chain, tuple(times.tolist())))
    if looped := set(links) - {sample for one in series for sample in one.samples}:
        raise InputError(
            f"In {previous.name}, {some(samples[n] for n in sorted(looped))} follow each other "
            "in a circle. Leave prevCol empty for the first sample of a series."
        )
    steady = [n for n in range(len(samples)) if n not in links and n not in following]
    return Design(samples, series, steady, notes=("Took times from 'prevCol' and 'del.t'.",))


def _name_chain(samples: list[str], chain: list[int], times: tuple[float, ...]) -> Series:
    """Chains from `a_1` to `b_1` and from `a_2` to `b_2` are replicates of `a to b`."""
    ends = samples[chain[0]], samples[chain[-1]]
    (first, _, replicate), (last, _, again) = (name.rpartition("_") for name in ends)
    if not (first and last and replicate == again):
        (first, last), replicate = ends, ""
    condition = f"{first} to {last}"
    return Series(f"{condition} {replicate}".strip(), times, tuple(chain), condition, replicate)
