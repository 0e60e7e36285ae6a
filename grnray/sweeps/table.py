"""A sweep's tables: a row for each run, filled in as the runs end."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from grnray.analysis import fcm_measures
from grnray.analysis.evaluate import evaluate, is_map
from grnray.data.result import Result
from grnray.inputs.readers.settings import flatten
from grnray.report.sweep import sweep_report
from grnray.settings.scope import unused
from grnray.sweeps.runs import Run
from grnray.sweeps.spec import Spec
from grnray.sweeps.summary import mark_hits, summarise


class Table:
    def __init__(self, spec: Spec, runs: list[Run], idle: Mapping[Run, Iterable[str]]) -> None:
        """`idle` has the settings that each run's data give nothing to act on."""
        self._spec, self._idle = spec, idle
        self._outcomes: dict[Run, dict[str, Any]] = {run: {} for run in runs}
        self._combinations: dict[Run, pd.DataFrame] = {}

    def __contains__(self, run: Run) -> bool:
        return bool(self._outcomes[run])

    def add(self, run: Run, network: Result, gold: pd.DataFrame | None) -> None:
        outcome = {"status": "finished", "seconds": network.run["timings"]["total_seconds"]}
        if gold is not None:
            entry = run.case.entry
            outcome |= evaluate(network, gold, top=entry.top, self_loops=entry.self_loops)
            if self._spec.combinations:
                self._combinations[run] = fcm_measures.combinations(network, gold, is_map(gold))
        self._outcomes[run] = outcome

    def add_failure(self, run: Run, error: Exception) -> None:
        self._outcomes[run] = {
            "status": "failed",
            "seconds": None,
            "error": " ".join(str(error).split()),
        }

    def results(self) -> pd.DataFrame:
        runs = list(self._outcomes)
        labels = pd.DataFrame(map(labels_of, runs))
        outcomes = pd.DataFrame(self._outcomes.values())
        errors = outcomes.pop("error").fillna("") if "error" in outcomes else ""
        settings = _settings(runs, self._idle).drop(columns=labels.columns, errors="ignore")
        settings = settings.rename(columns={"fdr": "expected_fdr"})  # `fdr` is the one reached
        results = pd.concat([labels, outcomes, settings], axis=1)
        return mark_hits(results).assign(folder=[run.folder for run in runs], error=errors)

    def combinations(self) -> pd.DataFrame:
        parts = [
            pd.concat([pd.DataFrame(labels_of(run), part.index), part], axis=1)
            for run in self._outcomes
            if len(part := self._combinations.get(run, pd.DataFrame()))
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    def summary(self) -> str:
        results, metrics = self.results(), self._spec.metrics
        text = summarise(results[results["status"] == "finished"], metrics, ["variant", "method"])
        if len(combinations := self.combinations()):
            text += "\n\n" + summarise(combinations, metrics, ["variant", "combination"])
        return text

    def files(self) -> dict[str, bytes]:
        results = self.results()
        metrics = [str(name) for name in self._spec.metrics if name in results] or ["seconds"]
        files = {"results.tsv": _tsv(results), "report.html": sweep_report(results, metrics)}
        if len(combinations := self.combinations()):
            files["combinations.tsv"] = _tsv(combinations)
        return files


def labels_of(run: Run) -> dict[str, Any]:
    return {
        "dataset": run.case.name,
        "group": run.case.group,
        "method": run.settings.method,
        "preset": run.settings.preset,
        "variant": run.variant,
        "seed": run.settings.seed,
    }


def _settings(runs: list[Run], idle: Mapping[Run, Iterable[str]]) -> pd.DataFrame:
    """A column for each setting, and for any prior, empty where a run does not read it."""
    table = pd.DataFrame(
        dict(flatten(run.settings.model_dump(mode="json")))
        | dict.fromkeys([*unused(run.settings), *idle[run]])
        for run in runs
    )
    if any(run.case.entry.prior for run in runs):
        table["prior"] = [run.prior for run in runs]
    gapped = table.columns[table.isna().any()]
    return table.assign(**{key: table[key].convert_dtypes() for key in gapped})


def _tsv(table: pd.DataFrame) -> bytes:
    return table.to_csv(sep="\t", index=False, lineterminator="\n").encode()
