"""From edges between numbered genes to the table that users get."""

import numpy as np
import pandas as pd

from grnray.data.study import Study
from grnray.data.symbols import with_symbols


def for_users(edges: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Name the genes, and add `in_prior` and symbols where there are any."""
    prior, genes = study.observations.prior, pd.Index(study.genes)
    regulator, target = (edges[end].to_numpy(np.int64) for end in ("regulator", "target"))
    why = edges.filter(regex="^evidence_")
    edges = edges.drop(columns=why.columns).assign(
        regulator=genes.take(regulator), target=genes.take(target)
    )
    if len(prior):
        believed = prior[prior[:, 2] == 1, :2] @ [len(genes), 1]
        edges["in_prior"] = pd.Index(regulator * len(genes) + target).isin(believed)
    return with_symbols(edges, study.symbols, "regulator", "target").join(why)
