"""From edges between numbered genes to the table that users get."""

import numpy as np
import pandas as pd

from grnray.data.study import Study
from grnray.data.symbols import with_symbols


def for_users(edges: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Name the genes, and add `in_prior` and symbols where there are any."""
    prior, genes = study.observations.prior, pd.Index(study.genes)
    regulator, target = (edges[end].to_numpy(np.int64) for end in ("regulator", "target"))
    columns = {name: one for name, one in edges.items() if not str(name).startswith("evidence_")}
    named = pd.DataFrame(columns, copy=False)  # `assign` would copy every column in pandas 2
    named["regulator"], named["target"] = genes.take(regulator), genes.take(target)
    if len(prior):
        believed = prior[prior[:, 2] == 1, :2] @ [len(genes), 1]
        named["in_prior"] = pd.Index(regulator * len(genes) + target).isin(believed)
    named = with_symbols(named, study.symbols, "regulator", "target")
    why = {name: one for name, one in edges.items() if name not in columns}
    return pd.DataFrame(dict(named.items()) | why, copy=False)
