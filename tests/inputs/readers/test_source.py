"""Archives, encodings and the kinds of AnnData."""

import bz2
import lzma
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from grnray.errors import InputError
from grnray.inputs.readers.read import read
from tests.inputs.readers import experiment
from tests.inputs.readers.experiment import SAVED, SHEET, assert_is_the_experiment, write


def test_a_table_in_an_archive(tmp_path):
    content = SAVED["tsv"](experiment.genes_in_rows())
    for module in (bz2, lzma):
        assert_is_the_experiment(read(write(tmp_path, module.compress(content))))
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("data/a.tsv", content)
        archive.writestr("__MACOSX/data/._a.tsv", "x")
    assert_is_the_experiment(read(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.tsv", content)
    with pytest.raises(InputError, match=r"'data/a\.tsv', 'b\.tsv'"):
        read(path)


def test_an_encoding_that_is_not_unicode_is_named_and_can_be_given(tmp_path):
    text = "gene,0,1,2\nSüd,1,2,3\nb,4,5,6"
    assert not any("Unicode" in note for note in read(write(tmp_path, text)).notes)
    path = write(tmp_path, text.encode("mac-roman"))
    assert any("is not Unicode, and was read as" in note for note in read(path).notes)
    assert read(path, encoding="mac-roman").genes[0] == "Süd"
    with pytest.raises(InputError, match="encoding"):
        read(path, encoding="roman")


@pytest.fixture
def h5ad(tmp_path):
    obs, var = SHEET.set_index("sample"), pd.DataFrame(index=experiment.GENES)
    data = anndata.AnnData(sparse.csr_matrix(experiment.VALUES.T), obs, var)
    data.raw = anndata.AnnData(2 * data.X[:, :3], obs, var[:3])
    with anndata.settings.override(allow_write_nullable_strings=True):  # for pandas 3
        data.write_h5ad(tmp_path / "a.h5ad")
    return tmp_path / "a.h5ad"


def test_backed_anndata_and_its_raw_values(h5ad):
    backed = anndata.read_h5ad(h5ad, backed="r")
    assert_is_the_experiment(read(backed))
    for data in (backed, h5ad):
        np.testing.assert_array_equal(read(data, layer="raw").values, 2 * experiment.VALUES[:3])
        with pytest.raises(InputError, match=r"layers \('raw'\)"):
            read(data, layer="counts")


def test_an_h5ad_file_of_the_first_format(tmp_path):
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["X"] = np.arange(6.0).reshape(3, 2)
        file["obs"] = np.array([("x", 0), ("y", 5), ("z", 9)], [("index", "S1"), ("time", int)])
        file["var"] = np.array([("a",), ("b",)], [("index", "S1")])
    expression = read(tmp_path / "old.h5ad")
    assert (expression.genes, expression.series[0].times) == (("a", "b"), (0, 5, 9))


def test_an_unknown_encoding_matters_only_in_a_part_that_is_read(h5ad):
    with h5py.File(h5ad, "a") as file:
        file["uns"].attrs["encoding-type"] = "future"
    assert_is_the_experiment(read(h5ad))
    with h5py.File(h5ad, "a") as file:
        file["X"].attrs["encoding-type"] = "future"
    with pytest.raises(InputError, match="future"):
        read(h5ad)
