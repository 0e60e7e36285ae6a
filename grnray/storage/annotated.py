"""A result as AnnData."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from grnray.data.result import Result


def to_anndata(network: Result) -> anndata.AnnData:
    """See `Network.to_anndata`."""
    study, observations = network.study, network.study.observations
    genes, numbers = pd.Index(study.genes), np.arange(len(study.genes))
    obs = study.points().to_frame(index=False)
    names = [
        run if np.isnan(time) else f"{run} at {time:.12g}"
        for run, time in zip(obs["series"], obs["time"], strict=True)
    ]
    obs.index = anndata.utils.make_index_unique(pd.Index(names))
    for column in ("condition", "replicate"):
        of_series = {one["name"]: one[column] for one in study.summary.get("series", [])}
        obs[column] = pd.Categorical([of_series.get(run, "") for run in obs["series"]])
    obs["series"] = pd.Categorical(obs["series"])
    var = pd.DataFrame(
        {
            "regulator": np.isin(numbers, observations.regulators),
            "target": np.isin(numbers, observations.targets),
        },
        genes,
    )
    if study.symbols:
        var["symbol"] = [study.symbols.get(gene, gene) for gene in genes]
    edges = network.edges[network.edges["confidence"] > 0]
    pairs = tuple(genes.get_indexer(pd.Index(edges[end])) for end in ("regulator", "target"))
    data = anndata.AnnData(observations.values.T.copy(), obs, var)
    data.layers["fitted"] = network.fitted.reindex(columns=genes).to_numpy()
    if len((activities := network.activities).columns):
        data.obsm["activities"] = activities.set_axis(data.obs_names).rename_axis(columns=None)
    for column in ("confidence", "sign", "selected"):
        matrix = sparse.csr_matrix((edges[column].to_numpy(), pairs), (len(genes), len(genes)))
        matrix.eliminate_zeros()
        data.varp[column] = matrix
    data.uns["grnray"] = {"time_unit": study.time_unit, "log_scale": bool(observations.log_scale)}
    return data
