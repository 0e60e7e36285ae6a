"""What a peer is given: the study that grnray works on, as plain tables."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from grnray.data.study import Study


@dataclass(frozen=True, eq=False)
class Given:
    """The fields are the parameters of a peer's function. No gold standard is among them."""

    expression: pd.DataFrame
    """A row for each series and time, and a column for each gene. A steady state's time is NaN."""
    regulators: list[str]
    """Those with a column."""
    prior: pd.DataFrame | None
    """`regulator`, `target`, `sign` and `score` of the believed edges."""
    seed: int
    targets: list[str]
    knockouts: pd.DataFrame
    """`series`, `gene`, and a `direction` of -1, or of 1 if it is overexpressed there."""

    @classmethod
    def of(cls, study: Study, seed: int) -> Self:
        given, genes = study.observations, np.array(study.genes, object)
        measured = np.asarray(~np.isnan(given.values).all(axis=1))
        prior = pd.DataFrame(
            {
                "regulator": genes[given.prior[:, 0]],
                "target": genes[given.prior[:, 1]],
                "sign": 0 if given.prior_sign is None else given.prior_sign,
                "score": 1.0 if given.prior_score is None else given.prior_score,
            }
        )[given.prior[:, 2] == 1]
        segment, gene, direction = given.altered.T
        series = np.array(study.runs, object)[segment]
        return cls(
            pd.DataFrame(given.values[measured].T, study.points(), pd.Index(genes[measured])),
            genes[given.regulators[measured[given.regulators]]].tolist(),
            prior.reset_index(drop=True) if len(prior) else None,
            seed,
            genes[given.targets].tolist(),
            pd.DataFrame({"series": series, "gene": genes[gene], "direction": direction}),
        )

    def files(self) -> dict[str, str]:
        """The text of each input of a command."""
        no_prior = pd.DataFrame(columns=["regulator", "target", "sign", "score"])
        return {
            "expression": _tsv(self.expression, index=True),
            "regulators": "".join(f"{gene}\n" for gene in self.regulators),
            "targets": "".join(f"{gene}\n" for gene in self.targets),
            "prior": _tsv(no_prior if self.prior is None else self.prior),
            "knockouts": _tsv(self.knockouts),
        }

    def checksum(self) -> str:
        """Values count in single precision, so that another processor's rounding does not."""
        parts: list[Any] = [self.regulators, self.targets, list(self.expression.columns)]
        parts += [list(map(str, self.expression.index)), _tsv(self.knockouts)]
        digest = hashlib.sha256(repr([*parts, self.prior is None or _tsv(self.prior)]).encode())
        digest.update(self.expression.fillna(np.inf).to_numpy(np.float32).tobytes())
        return digest.hexdigest()


def _tsv(table: pd.DataFrame, index: bool = False) -> str:
    return table.to_csv(sep="\t", index=index, na_rep="NA", lineterminator="\n")
