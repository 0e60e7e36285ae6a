import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.prepare import runs
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings
from tests.inputs.readers import experiment
from tests.inputs.readers.experiment import SAVED, SHEET, assert_is_the_experiment, write

CODES = {name: f"GSM{100 + n}" for n, name in enumerate(SHEET["sample"])}
CODED = SHEET.assign(sample=SHEET["sample"].map(CODES))
TABLE = experiment.genes_in_rows().rename(columns=CODES)


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_joins_by_name_however_it_is_saved(tmp_path, way):
    shuffled = CODED.sample(frac=1, random_state=0).rename(columns=str.upper)
    assert_is_the_experiment(read(TABLE, write(tmp_path, SAVED[way](shuffled))))


@pytest.mark.parametrize("layout", [experiment.genes_in_columns, experiment.long_by_name])
def test_a_sheet_joins_other_layouts(layout):
    table = layout()
    assert_is_the_experiment(read(table.assign(sample=table["sample"].map(CODES)), CODED))


def test_unknown_headings_and_slips_of_case():
    sheet = CODED.rename(columns={"sample": "accession", "strain": "medium"})
    assert_is_the_experiment(read(TABLE, sheet))
    sheet = CODED.assign(sample=CODED["sample"].str.lower())
    sheet.loc[1, "strain"] = "MUT"
    assert_is_the_experiment(read(TABLE, sheet))


def test_replicates_without_a_column_do_not_depend_on_order():
    sheet = CODED.drop(columns="replicate")
    expression = read(TABLE[TABLE.columns[::-1]], sheet[::-1])
    first = expression.series[0]
    assert [expression.samples[n] for n in first.samples] == list(CODED["sample"][:4])
    assert any("order of their names" in note for note in expression.notes)


def test_a_sample_without_a_time_is_a_steady_state():
    sheet = CODED.copy()
    sheet.loc[12:, "time"] = None
    expression = read(TABLE, sheet[1:])
    assert [expression.samples[n] for n in expression.steady_states] == list(CODED["sample"][12:])
    assert any("GSM100" in note for note in expression.notes)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET, "differ.*mut_0_r1.*GSM100"),
        (CODED.replace({"sample": {"GSM101": "GSN101"}}), "GSN101.*GSM101"),
        (pd.concat([CODED, CODED[:1].assign(time=99)]), "'GSM100' is listed twice"),
        (CODED.drop(columns="time"), "no times.*--time-column"),
        (CODED.drop(columns="strain"), "same condition, replicate and time"),
        (CODED.assign(strain=["mut", *[""] * 7, "wt", *[""] * 7]), "Fill in every row"),
    ],
)
def test_a_wrong_sheet_is_refused(sheet, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, sheet)


def links(*rows):
    sheet = pd.DataFrame(rows, columns=["condName", "prevCol", "del.t"])
    return pd.DataFrame([range(6), range(6)], ["x", "y"], list("abcdef")), sheet


def test_inferelator_links_may_fork():
    rows = [("c", "b", 20), ("a", None, None), ("b", "a", 5), ("a", None, None), ("d", "a", 7)]
    expression = read(*links(*rows, ("e", "b", 1), ("f", None, None)))
    found = {one.samples: one.times for one in expression.series}
    assert found == {(0, 1, 2): (0, 5, 25), (0, 3): (0, 7), (1, 4): (0, 1)}
    assert expression.steady_states == (5,)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "b", 1), ("b", "a", 1)], "circle"),
        ([("a", "z", 1), ("b", "a", 1)], "no sample 'z'"),
        ([("a", None, None), ("b", "a", 0)], "above 0"),
    ],
)
def test_wrong_links_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read(*links(*rows))


@pytest.mark.parametrize("heading", ["batch", "Sequencing lane"])
def test_a_batch_is_no_condition(heading):
    sheet = CODED.rename(columns={"replicate": heading})
    expression = read(TABLE, sheet)
    assert_is_the_experiment(expression)
    assert expression.batches == (tuple(sheet["batch"]) if heading == "batch" else ())
    for layout in (experiment.time_in_rows, experiment.long):
        assert_is_the_experiment(read(layout().rename(columns={"replicate": heading})))


def test_a_batch_cuts_no_series_and_keeps_the_untreated_start():
    sheet = CODED.drop(columns="replicate").assign(batch=[1, 1, 2, 2, 3, 3, 4, 4] * 2)
    assert [len(one.times) for one in read(TABLE, sheet).series] == [4] * 4
    sheet = CODED[:8].rename(columns={"replicate": "batch"}).assign(strain=[*"0xxx0xxx"])
    assert [one.samples for one in read(TABLE, sheet).series] == [(0, 1, 2, 3), (4, 5, 6, 7)]


def test_altered_genes_make_strains_and_follow_their_samples():
    sheet = CODED.drop(columns="strain").assign(
        knockout=["b, a"] * 4 + ["a,b"] * 4 + ["", "none", "WT", "-"] * 2,
        overexpressed=[""] * 12 + ["c"] * 4,
        batch=[*"xy"] * 8,
    )
    expression = read(TABLE, sheet[::-1])
    assert [one.name for one in expression.series] == ["a+b r1", "a+b r2", "c_OE r2", "WT r1"]
    assert expression.knockouts == (("b", "a"),) * 4 + (("a", "b"),) * 4 + ((),) * 8
    kept = runs.select(expression, DataSettings(conditions="c_OE", window=(5, 200)))
    assert kept.samples == tuple(CODED["sample"][13:])
    assert (kept.overexpressed, kept.knockouts) == ((("c",),) * 3, ((),) * 3)
    assert kept.batches == ("y", "x", "y")


def test_a_strain_that_has_its_own_condition_keeps_its_name():
    expression = read(TABLE, CODED.assign(knockout=["a"] * 8 + [""] * 8))
    assert_is_the_experiment(expression)
    assert (expression.batches, expression.overexpressed) == ((), ())


@pytest.mark.parametrize(
    "path",
    ["{}.bam", "/data/run_2/{}_Aligned.sortedByCoord.out.bam", "{}/hits.bam", "X.d.{}_hg38.bam"],
)
def test_the_paths_of_feature_counts_join_a_sheet(path):
    names = {code: path.format(name) for name, code in CODES.items()}
    assert_is_the_experiment(read(TABLE.rename(columns=names).assign(Length=900), SHEET))
