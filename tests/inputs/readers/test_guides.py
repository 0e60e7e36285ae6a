"""Perturb-seq: cells are pooled by the gene that their guide targets."""

import anndata
import numpy as np
import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings


def screen(heading, labels):
    obs = pd.DataFrame(
        {heading: np.repeat(labels, 30), "day": np.tile([1, 2, 3], 10 * len(labels))}
    )
    counts = np.random.default_rng(0).poisson(8, (len(obs), 3)).astype(np.float32)
    return anndata.AnnData(counts, obs.rename(index=str), pd.DataFrame(index=["A", "B", "C"]))


def altered(found):
    return {one.condition: found.knockouts[one.samples[-1]] for one in found.series}


@pytest.mark.parametrize(
    "heading", ["knockout", "knockdown", "perturbation", "target_gene", "guide_gene", "gene_target"]
)
def test_each_perturbation_is_a_series_beside_untreated_controls(heading):
    labels = ["A", "A+B", "B+ctrl", "non-targeting", "NT", "CTRL", "control", "AAVS1", None]
    found = read(screen(heading, labels), cells=True)
    assert altered(found) == {"A": ("A",), "A+B": ("A", "B"), "B": ("B",), "control": ()}
    assert sum(map(len, found.cells.members.values())) == 8 * 30  # not those without a guide
    assert prepare(found, DataSettings()).observations.treated.tolist() == [True] * 3 + [False]


@pytest.mark.parametrize("heading", ["knockout", "target_gene", "sgRNA"])
def test_a_small_screen_is_not_taken_for_bulk_samples(heading):
    with pytest.raises(InputError, match=r"looks like single cells.*--cells"):
        read(screen(heading, ["A", "control"]))
    assert len(read(screen(heading, ["A", "control"]), cells=False).series) == 20


def test_a_drug_is_a_condition_and_no_knockout():
    found = read(screen("perturbation", ["nutlin", "control"]), cells=True)
    assert [one.condition for one in found.series] == ["control", "nutlin"]
    assert not found.knockouts


def test_a_published_screen(data):
    found = altered(read(data / "perturbed/renge/cells.tsv.gz"))
    assert (len(found), found["SOX2"], found["control"]) == (24, ("SOX2",), ())
