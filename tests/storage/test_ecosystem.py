"""Regulons and courses, read back by the tools that they are for."""

from dataclasses import replace

import anndata
import decoupler
import gseapy
import numpy as np
import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.readers.edges import read_edges
from tests.report.networks import make_cascade, make_network, with_symbols


@pytest.fixture(scope="module")
def network():
    return with_symbols(make_network(60, regulators=4), {"G1": "heat shock 1", "G9": "Fos"})


def pairs(table, source="regulator"):
    return sorted(zip(table[source], table["target"], strict=True))


def test_gseapy_decoupler_and_a_prior_read_the_gmt(network, tmp_path):
    network.export(file := tmp_path / "regulons.gmt", "gmt")
    edges = network.cut()
    assert gseapy.read_gmt(str(file)) == edges.groupby("regulator").target.agg(list).to_dict()
    assert pairs(decoupler.pp.read_gmt(str(file)), "source") == pairs(edges)
    assert pairs(read_edges(file)) == pairs(edges)
    assert "G1\theat_shock_1\t" in file.read_text()


def test_gmt_refuses_a_name_that_its_readers_would_split(tmp_path):
    with pytest.raises(InputError, match="'sigma 32'"):
        make_network(["sigma 32", "dnaK"]).export(tmp_path / "regulons.gmt", "gmt", top=2)


def test_decoupler_takes_the_table_as_its_net(network, tmp_path):
    network.export(file := tmp_path / "net.csv", "decoupler")
    net, edges = pd.read_csv(file), network.cut()
    sources, targets, weights = decoupler.pp.adjmat(np.array(network.study.genes), net)
    found = pd.DataFrame(weights, targets, sources).stack()
    assert np.count_nonzero(found) == len(edges)
    np.testing.assert_allclose(
        found[list(zip(edges.target, edges.regulator, strict=True))],
        edges.sign * edges.confidence,
        rtol=1e-6,
    )
    assert set(net.source_symbol[net.source == "G1"]) == {"heat shock 1"}


def test_fitted_is_the_mean_of_the_methods_that_count(network):
    trees, maps = network.methods["hscvfnt"], network.methods["fcm"]
    both = (trees.fitted[4, 10] + maps.fitted[4, 10]) / 2
    assert network.fitted.loc[("series 2", 20.0), "G5"] == pytest.approx(both)
    assert network.fitted.loc[("series 2", 0.0)].isna().all()
    methods = network.methods | {"hscvfnt": replace(trees, estimates={"merge_weight": 0})}
    np.testing.assert_allclose(replace(network, methods=methods).fitted.T, maps.fitted)


@pytest.mark.parametrize("with_prior", [True, False])
def test_anndata_survives_its_file(with_prior, network, tmp_path):
    network = make_cascade() if with_prior else network
    network.to_anndata().write_h5ad(tmp_path / "result.h5ad")
    data = anndata.read_h5ad(tmp_path / "result.h5ad")
    np.testing.assert_array_equal(data.X.T, network.study.observations.values)
    cell = data["series 2 at 20", "G9"]
    assert cell.layers["fitted"].item() == network.fitted.loc[("series 2", 20.0), "G9"]
    best = network.edges.iloc[0]
    at = tuple(data.var_names.get_indexer([best.regulator, best.target]))
    assert (data.varp["confidence"][at], data.varp["sign"][at]) == (best.confidence, best.sign)
    assert data.varp["selected"].nnz == len(network.cut())
    if with_prior:
        assert data.obsm["activities"]["G1"].tolist() == network.activities["G1"].tolist()
        assert data.obs["condition"].iloc[[0, -1]].tolist() == ["wt", "mut"]
    else:
        assert cell.var["symbol"].item() == "Fos"
