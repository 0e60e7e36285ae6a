"""Cell Ranger's folders and HDF5 files, and loom files, as AnnData."""

import io
import re
from typing import Any

import pandas as pd
from scipy import sparse

from grnray.errors import InputError
from grnray.inputs.readers import limits, source
from grnray.storage.location import Location

MATRIX = re.compile(r"(.*)matrix\.mtx(\.gz)?")
GENES, CELLS = ("features", "genes"), ("barcodes",)
"""What the files are called that name its rows and its columns."""
_FEATURES = ["id", "name", "feature_type"]


def names_beside(matrix: str, *kinds: str) -> list[str]:
    return [MATRIX.sub(rf"\1{kind}.tsv{end}", matrix) for kind in kinds for end in ("", ".gz")]


def from_folder(matrix: Location) -> Any:
    """The genes and barcodes stand beside the matrix, with the same prefix."""
    from scipy.io import mmread

    def beside(*kinds: str) -> pd.DataFrame:
        names = names_beside(matrix.name, *kinds)
        if not (files := [file for file in map(matrix.beside, names) if file.exists()]):
            raise InputError(f"{matrix.name} needs {names[0]} in its folder. Copy it there.")
        text = io.StringIO(source.load(files[0], kinds[0]).content)
        return pd.read_csv(text, sep="\t", header=None, dtype=str, na_filter=False)

    with source.decoding(matrix.name, "10x"):
        features = beside(*GENES).rename(columns=dict(enumerate(_FEATURES)))
        values = mmread(io.BytesIO(source.unpack(matrix)[1]))
        return _annotated(values.T, beside(*CELLS).set_index(0), features)


def from_hdf5(name: str, file: Any) -> Any:
    """Any but an h5ad file."""
    limits.check_bytes(name, size(file) // (1 + 9 * ("row_attrs" in file)))  # loom is mostly zeros
    if "row_attrs" in file:
        genes, cells, stored = _frame(file["row_attrs"]), _frame(file["col_attrs"]), file["matrix"]
        blocks = [sparse.csr_array(stored[n : n + 256]) for n in range(0, len(stored), 256)]
        named = [one for one in ("CellID", "obs_names") if one in cells]
        genes = genes.rename(columns={"Gene": "name", "var_names": "name", "Accession": "id"})
        return _annotated(
            sparse.vstack(blocks).T, cells.set_index(named[0]) if named else cells, genes
        )
    groups = [one for one in file.values() if hasattr(one, "keys") and "barcodes" in one]
    if len(groups) != 1:
        kinds = {"mod": "MuData", "assays": "Seurat", "est_counts": "kallisto"}
        kind = next((kinds[key] for key in file if key in kinds), "an unknown program")
        raise InputError(f"{name} is an HDF5 file of {kind}. Save its values as h5ad or a table.")
    stored = groups[0]
    own = _frame(stored.get("features", stored), *_FEATURES, "genes", "gene_names")
    parts = tuple(stored[part][:] for part in ("data", "indices", "indptr"))
    values = sparse.csr_array(parts, shape=tuple(stored["shape"][:][::-1]))
    cells = _frame(stored, "barcodes").set_index("barcodes")
    return _annotated(values, cells, own.rename(columns={"genes": "id", "gene_names": "name"}))


def size(element: Any) -> int:
    """The bytes of an HDF5 data set or group, once it is decompressed."""
    return element.nbytes if hasattr(element, "nbytes") else sum(map(size, element.values()))


def _frame(group: Any, *wanted: str) -> pd.DataFrame:
    flat = {key: group[key] for key in wanted or group if getattr(group.get(key), "ndim", 0) == 1}
    return pd.DataFrame(
        {
            key: (one.asstr("utf-8") if one.dtype.kind in "SO" else one)[:]
            for key, one in flat.items()
        }
    )


def _annotated(values: Any, cells: pd.DataFrame, genes: pd.DataFrame) -> Any:
    """Genes go by their symbols, unless they share one. Antibodies and guides are no genes."""
    import anndata

    names = genes["name"] if "name" in genes else genes["id"]
    names = names.mask(names.duplicated(keep=False), genes.get("id", names))
    kinds = genes.get("feature_type", pd.Series("", genes.index))
    kept = (kinds == "Gene Expression").to_numpy() | ("Gene Expression" not in set(kinds))
    obs, var = cells.rename(index=str).rename_axis("cell"), genes.set_axis(list(names))
    return anndata.AnnData(sparse.csr_array(values)[:, kept], obs, var[kept])
