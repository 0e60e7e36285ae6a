"""Published files are read as their authors meant them."""

import numpy as np
import pytest

from grnray.errors import InputError
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings


@pytest.mark.parametrize(
    ("file", "genes", "used", "lengths", "last", "scale"),
    [
        ("dream4/insilico_size100_1_timeseries.tsv", 100, 100, [21] * 10, 1000, "linear"),
        ("gnw32/Ecoli-1_dream4_timeseries.tsv", 32, 32, [56] * 10, 1100, "linear"),
        ("irma/irma_switchoff_mean.tsv", 5, 5, [21], 200, "linear"),
        ("sos/Exp1.txt", 8, 8, [50], 294, "linear"),
        ("wild/cyano.txt", 90, 90, [5], 900, "log"),
        ("wild/mfuzz_yeast.table.txt", 2951, 2951, [17], 160, "log"),
        ("wild/fission_counts_raw.csv", 6011, 6011, [6] * 6, 180, "linear"),
        ("wild/spellman_yeastCC.tsv", 6178, 6178, [18, 24, 17, 14], 390, "log"),
        ("wild/rnadecay_long.csv", 118, 118, [8] * 16, 480, "linear"),
        ("wild/GENIST_timecoursefile.xlsx", 33201, 21231, [3], 2, "linear"),
    ],
)
def test_files_that_describe_themselves(data, file, genes, used, lengths, last, scale):
    summary = prepare(read(data / file), DataSettings()).summary
    assert (summary["genes"], summary["genes_used"], summary["scale"]) == (genes, used, scale)
    assert [len(one["times"]) for one in summary["series"]] == lengths
    assert summary["series"][-1]["times"][-1] == last


@pytest.mark.parametrize(
    "file", ["wild/GSE6865_table.tsv", "bsubtilis/expression.tsv.gz", "irma/switch-on.txt"]
)
def test_files_without_times_are_refused(data, file):
    with pytest.raises(InputError, match=r"no times.*--samples"):
        read(data / file)


def test_the_fission_yeast_sheet_agrees_with_the_sample_names(data):
    table = data / "wild/fission_counts_raw.csv"
    with_sheet = read(table, data / "wild/fission_sample_info.csv")
    assert (with_sheet.series, with_sheet.time_unit) == (read(table).series, "min")
    logged = with_sheet.values.copy()
    with_sheet.values[:] = np.log2(logged + 1)
    assert prepare(with_sheet, DataSettings()).summary["scale"] == "log"


def test_inferelator_layout(data):
    folder = data / "bsubtilis"
    expression = read(folder / "expression.tsv.gz", folder / "meta_data.tsv")
    study = prepare(expression, DataSettings(), regulators=folder / "tf_names.tsv")
    assert (expression.values.shape, len(expression.steady_states)) == ((4218, 266), 106)
    assert sum(len(one.samples) for one in expression.series) == 269 - 106
    assert (study.summary["scale"], len(study.observations.regulators)) == ("log", 239)
    gold = read_edges(folder / "gold_standard.tsv.gz")
    assert gold.attrs["matrix"]
    assert len(gold) == 3148


@pytest.mark.parametrize("unit", [1, 0.001, 10, 1000])
def test_dream4_and_its_knockouts_arrive_unchanged_in_any_unit(data, unit):
    stem = data / "dream4/insilico_size10_1"
    expression = read(f"{stem}_timeseries.tsv")
    knockouts = np.loadtxt(f"{stem}_knockouts.tsv", skiprows=1) * unit
    expression.values[:] *= unit
    rows = [expression.genes, *knockouts.tolist()]
    found = prepare(expression, DataSettings(), knockouts=rows).observations
    assert not found.log_scale
    np.testing.assert_array_equal(found.values, np.hstack([expression.values, knockouts.T]))
    assert found.altered.tolist() == [[5 + gene, gene, -1] for gene in range(10)]
    assert found.condition.tolist() == list(range(15))
