"""Which regulators drive a condition's response, and in which order.

A regulator is judged by its targets, not by its own mRNA. See `enrichment` for the test.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnray.analysis.conditions import Condition, conditions_of, find_condition
from grnray.analysis.constants import ALIKE_COURSE, GENOME, RESAMPLES, SHARED
from grnray.analysis.enrichment import Regulons, log_p_values, standardised
from grnray.analysis.timing import timing_of
from grnray.data.arrays import Array, stream
from grnray.data.result import Result
from grnray.data.symbols import with_symbols
from grnray.data.wording import count
from grnray.errors import InputError
from grnray.evidence.profiles import log_levels, unit_rows

COLUMNS = (
    "regulator", "condition", "against", "score", "q", "direction", "onset", "peak", "targets",
    "alike", "shape", "change", "error", "onset_low", "onset_high", "evidence",
)  # fmt: skip


class Response(NamedTuple):
    """Of every gene, in one condition or as its difference from another."""

    condition: str
    against: str | None
    times: Array
    change: Array
    """[gene, time] on a log scale, from the first time or from the other condition. What the median
    target does is taken off."""
    tested: Array
    """See `enrichment.standardised`."""


def drivers(
    network: Result,
    *,
    condition: str | None = None,
    against: str | None = None,
    top: int | None = None,
) -> pd.DataFrame:
    """Rank the regulators by their targets' response, the strongest first.

    Without `condition`, each stands with the treated condition in which it is strongest. Without
    `against`, a condition is compared with the untreated controls if there are any, and else with
    its own first time. `top` saves the time of describing all but so many.

    - `score`: −log10 of the p-value against shuffled regulons.
    - `q`: the false discovery rate at which it would be called, over all regulators and all
      conditions that were tried (Benjamini and Hochberg 1995). It is divided by the probability
      that the prior as a whole is no shuffled one.
    - `direction`: `up` if the targets that it activates rise, and those that it represses fall.
    - `onset`, `peak`: when its course is half way to its first peak, and there. `onset_low` and
      `onset_high` hold 90% of the onsets of resampled targets.
    - `targets`: the size of its regulon.
    - `alike`: the regulators that the data can't tell from it.
    - `shape`: `sustained`, `transient` or `cyclic`.
    - `change`, `error`: its `driver_courses` at the peak, and the standard error of that.
    - `evidence`: where the regulon comes from, `prior` or `inferred`.

    `attrs["notes"]` says what the ranking rests on.
    """
    regulons, genes = Regulons.of(network), network.study.genes
    responses, rows = _responses(network, regulons, condition, against), []
    if len(regulons.regulators):
        seed, own = network.run["seed"], None if regulons.from_prior else _own_courses(network)
        log_p = np.array([log_p_values(regulons, one.tested, seed) for one in responses])
        best, least = log_p.argmin(axis=0), log_p.min(axis=0)
        q = _q_values(np.minimum(len(responses) * np.exp(least), 1))
        q = np.minimum(q / _reliability(network), 1)
        for regulon in np.lexsort((-regulons.sizes(), least))[:top].tolist():
            response = responses[best[regulon]]
            rows.append(
                {
                    "regulator": genes[regulons.regulators[regulon]],
                    "score": abs(least[regulon]) / np.log(10),
                    "q": max(q[regulon], regulons.doubt[regulon]),
                    "alike": [genes[gene] for gene in _alike(regulons, regulon, response, own)],
                    "evidence": "prior" if regulons.from_prior else "inferred",
                }
                | _described(regulons, regulon, response, seed)
            )
    table = with_symbols(pd.DataFrame(rows, columns=COLUMNS), network.study.symbols, "regulator")
    table.attrs["notes"] = _notes(network, regulons)
    return table


def driver_courses(
    network: Result, *, condition: str | None = None, against: str | None = None
) -> pd.DataFrame:
    """Each regulon's course: `regulator`, `condition`, `against`, `time`, `change` and `error`.

    `change` is the mean of its targets' changes on a log scale (log2, unless the input was on
    another), turned over for those that it represses. `error` is its standard error over them.
    Without `condition`, every condition is there. The options are those of `drivers`.
    """
    regulons = Regulons.of(network)
    names = np.array(network.study.genes, object)[regulons.regulators]
    sizes, parts = regulons.sizes()[:, None], []
    for response in _responses(network, regulons, condition, against, controls=True):
        mean = regulons.signs @ response.change / sizes
        variance = np.maximum(abs(regulons.signs) @ response.change**2 / sizes - mean**2, 0)
        columns = {
            "regulator": np.repeat(names, len(response.times)),
            "condition": response.condition,
            "against": response.against,
            "time": np.tile(response.times, len(names)),
            "change": mean.ravel(),
            "error": np.sqrt(variance / np.where(sizes > 1, sizes - 1, np.nan)).ravel(),
        }
        parts.append(pd.DataFrame(columns))
    return with_symbols(pd.concat(parts, ignore_index=True), network.study.symbols, "regulator")


def _responses(
    network: Result,
    regulons: Regulons,
    condition: str | None,
    against: str | None,
    controls: bool = False,
) -> list[Response]:
    """Of the named condition, or else of all treated ones, and with `controls` of the rest too."""
    study, observations = network.study, network.study.observations
    conditions, values = conditions_of(study), log_levels(observations)
    other = None if against is None else find_condition(study, against, "--against")
    if condition is not None:
        chosen = [find_condition(study, condition, "--condition")]
    elif other:
        chosen = conditions
    else:
        chosen = [one for one in conditions if one.treated or controls] or conditions
    if other:
        chosen = [one for one in chosen if one.name != other.name]
        if not chosen:
            raise InputError(f"--against needs a condition other than {other.name!r} to compare.")
    untreated = [one for one in conditions if not one.treated]
    control = None
    if untreated:
        series = np.concatenate([one.series for one in untreated])
        control = Condition(", ".join(one.name for one in untreated), series, False)

    responses = []
    for one in chosen:
        times, base = one.times(observations), other or (control if one.treated else None)
        if base:
            first, last = base.times(observations)[[0, -1]]
            shared = times[(times >= first) & (times <= last)]
            times, base = (shared, base) if len(shared) > 1 else (times, None)
        if other and not base:
            continue
        course = one.mean(observations, values, times)
        if base:
            course = course - base.mean(observations, values, times)
        # A named comparison keeps what differs from the start, as in a mutant. Controls may be
        # another batch, so only the changes are compared with theirs.
        varying = course if other else course - course.mean(axis=1, keepdims=True)
        change = course if other else course - course[:, :1]
        responses.append(
            Response(
                one.name,
                base.name if base else None,
                times,
                change - _common(change, observations.targets),
                standardised(varying - _common(varying, observations.targets), regulons.background),
            )
        )
    if not responses:
        raise InputError(f"{against!r} shares no stretch of time with what it is compared to.")
    return responses


def _q_values(p: Array) -> Array:
    """As SciPy's `false_discovery_control`, whose import would add a tenth to a small run."""
    order, q = np.argsort(-p), np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def _common(change: Array, targets: Array) -> Array:
    """[time]: the median target's change. In a small panel, that is no baseline."""
    return np.median(change[targets], axis=0) * (len(targets) >= GENOME)


def _described(regulons: Regulons, regulon: int, response: Response, seed: int) -> dict[str, Any]:
    targets, signs = regulons.members(regulon)
    changes, times = signs[:, None] * response.change[targets], response.times
    changes = changes[np.lexsort(changes.round(9).T)]
    timing = timing_of(times, changes.mean(axis=0))
    at_peak = changes[:, np.searchsorted(times, timing.peak)]
    error, interval = np.nan, np.full(2, np.nan)
    if len(targets) > 1:
        weights = stream(seed).dirichlet(np.ones(len(targets)), RESAMPLES)  # Rubin 1981
        onsets = [timing_of(times, course, timing).onset for course in weights @ changes]
        error, interval = (
            at_peak.std(ddof=1) / np.sqrt(len(targets)),
            np.quantile(onsets, [0.05, 0.95]),
        )
    return {
        "condition": response.condition,
        "against": response.against,
        "direction": "up" if timing.direction > 0 else "down",
        "onset": timing.onset,
        "peak": timing.peak,
        "targets": len(targets),
        "shape": timing.shape,
        "change": at_peak.mean(),
        "error": error,
        "onset_low": interval[0],
        "onset_high": interval[1],
    }


def _reliability(network: Result) -> float:
    """The run's probability that its prior is no shuffled one. 1 if it judged none."""
    judged = network.run.get("estimates", {}).get("dynamics", {}).get("prior", {})
    return max(float(judged.get("reliability", 1)), 1e-6)


def _own_courses(network: Result) -> Array:
    """[gene, point]: of length 1 about its mean for a regulator, and else 0."""
    observations = network.study.observations
    values, own = (
        log_levels(observations)[observations.regulators],
        np.zeros(observations.values.shape),
    )
    own[observations.regulators] = unit_rows(values - values.mean(axis=1, keepdims=True))
    return own


def _alike(regulons: Regulons, regulon: int, response: Response, own: Array | None) -> Array:
    """The regulators that could account for the same response, the likeliest first."""
    targets, signs = regulons.members(regulon)
    parts = signs[:, None] * response.tested[targets]
    carried = np.zeros(len(response.tested))
    carried[targets] = np.maximum(parts @ parts.sum(axis=0), 0)
    share = abs(regulons.signs) @ carried / (carried.sum() or 1)
    close = np.argsort(-share, kind="stable")[: np.count_nonzero(share > SHARED)]
    alike, gene = regulons.regulators[close], regulons.regulators[regulon]
    if own is not None:
        alike = np.r_[alike, np.flatnonzero(np.abs(own @ own[gene]) > ALIKE_COURSE)]
    return pd.unique(alike[alike != gene])


def _notes(network: Result, regulons: Regulons) -> list[str]:
    untested = len(network.study.observations.regulators) - len(regulons.regulators)
    if regulons.from_prior:
        notes = ["Regulators are judged by their targets in the prior, against shuffled priors."]
        if untested:
            notes.append(f"The prior gives no target to {count(untested, 'other regulator')}.")
        signs = network.study.observations.prior_sign
        if signs is None or not signs.any():
            notes.append(
                "The prior has no signs, so `direction` is that of the targets. "
                "A repressor's own activity goes the other way."
            )
        return notes
    return [
        "Without a prior, regulons are inferred from the same courses that they are tested on. "
        "A regulator whose mRNA does not show its activity is missed, and one that only resembles "
        "it may stand in its place.",
        "So no q is lower than the chance that the regulator's best edge is false."
        if network.calibrated
        else "In the paper preset confidence only ranks, so every q is 1.",
    ]
