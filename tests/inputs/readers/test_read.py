import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from grnray.errors import InputError
from grnray.inputs.readers.read import read
from tests.inputs.readers import experiment
from tests.inputs.readers.experiment import LAYOUTS, SAVED, SHEET, assert_is_the_experiment, write


def times_of(expression):
    return [list(one.times) for one in expression.series]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_alike_however_it_is_saved(tmp_path, layout, way):
    assert_is_the_experiment(read(write(tmp_path, SAVED[way](layout()))))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_format_reads_alike(tmp_path, layout):
    frame = layout()
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_feather(tmp_path / "a.arrow")
    write(tmp_path, gzip.compress(SAVED["tsv"](frame)), "a.tsv.gz")
    for path in tmp_path.iterdir():
        assert_is_the_experiment(read(path))
    for table in (frame, frame.set_index(frame.columns[0]), pa.Table.from_pandas(frame)):
        assert_is_the_experiment(read(table))


def test_excel_with_a_title_and_a_sheet_of_remarks(tmp_path):
    frame, path = experiment.genes_in_rows(), tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Made in May"]}).to_excel(book, sheet_name="about", index=False)
        frame.to_excel(book, sheet_name="tpm", index=False, startrow=2, startcol=1)
        book.sheets["tpm"]["A1"] = "Table S1"
    expression = read(path)
    assert list(expression.genes) == experiment.GENES
    np.testing.assert_allclose(expression.values, experiment.VALUES, rtol=1e-14)
    with pd.ExcelWriter(path, mode="a") as book:
        frame[:3].to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(InputError, match=r"several sheets.*data\.worksheet"):
        read(path)
    assert len(read(path, worksheet=2024).genes) == 3


def test_anndata_in_memory_and_as_a_file(tmp_path):
    import anndata
    from scipy import sparse

    obs = SHEET.drop(columns="sample").set_axis([f"cell{n}" for n in range(len(SHEET))])
    data = anndata.AnnData(
        sparse.csr_matrix(experiment.VALUES.T), obs, pd.DataFrame(index=experiment.GENES)
    )
    data.layers["double"] = data.X * 2
    with anndata.settings.override(allow_write_nullable_strings=True):  # for pandas 3
        data.write_h5ad(tmp_path / "a.h5ad")
    assert_is_the_experiment(read(data))
    assert_is_the_experiment(read(tmp_path / "a.h5ad"))
    assert read(data, layer="double").values[0, 0] == 2 * experiment.VALUES[0, 0]


def test_names_on_both_axes_of_a_frame_and_levels_of_columns():
    frame = pd.DataFrame(experiment.VALUES, experiment.GENES, list(SHEET["sample"]))
    assert_is_the_experiment(read(frame))
    assert_is_the_experiment(read(frame.T))
    frame.columns = pd.MultiIndex.from_frame(SHEET.drop(columns="sample"))
    assert_is_the_experiment(read(frame))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_row_numbers_order_and_remarks_change_nothing(tmp_path, layout):
    frame = layout().sample(frac=1, random_state=1).assign(Remarks="checked")
    assert_is_the_experiment(read(write(tmp_path, frame.to_csv())))
    assert_is_the_experiment(read(frame[frame.columns[::-1]]))


@pytest.mark.parametrize(
    ("text", "times", "unit"),
    [
        ("Time,a,b\n0,1,2\n5,3,4\n9,5,6\n0,7,8\n5,9,1", [[0, 5, 9], [0, 5]], ""),
        ("t,a,b\n0,1,2\n0,3,4\n5,5,6\n5,7,8\n9,9,1\n9,2,3", [[0, 5, 9], [0, 5, 9]], ""),
        ("a,TIME [h],b\n1,0,2\n3,0.5,4\n5,2,6", [[0, 0.5, 2]], "h"),
        ("time,a,b\n0h,1,2\n30min,3,4\n1.5 h,5,6", [[0, 30, 90]], "min"),
        ("time,a,b\n-,au,au\n9,1,2\n5,3,4\n0,5,6\nTotal,9,12", [[0, 5, 9]], ""),
        ("series,time,a,b\n1,0,1,2\n1,1,3,4\n1,2,5,6\n2,3,7,8\n2,4,9,1", [[0, 1, 2], [3, 4]], ""),
        ("time,unit,a,b\n0,min,1,2\n30,min,3,4\n2,h,5,6", [[0, 30, 120]], "min"),
        ("gene,0,5,9\n,au,au,au\na,1,2,3\nb,4,5,6", [[0, 5, 9]], ""),
        ("gene,1,2,3\na,1,2,3\nb,4,5,6\nTotal,5,7,9\nSource: our lab", [[1, 2, 3]], ""),
        ("Yeast, heat, 2024\nTime,a,b\n0,1,2\n5,3,4\n9,5,6", [[0, 5, 9]], ""),
        ("Yeast, heat, 2024 May\ngene,0,5,9\na,1,2,3\nb,4,5,6", [[0, 5, 9]], ""),
        ("gene,x_0h_S1,x_1h_S2,x_2h_S3\na,1,2,3\nb,4,5,6", [[0, 1, 2]], "h"),
        ("time (min),0,6,12\na,1,2,3\nb,4,5,6", [[0, 6, 12]], "min"),
        ("id,x,y,z\nhours,0,1,4\na,1,2,3\nb,4,5,6", [[0, 1, 4]], "h"),
        ("gene,0,5,9,0,5,9\na,1,2,3,4,5,6\nb,4,5,6,7,8,9", [[0, 5, 9], [0, 5, 9]], ""),
        ("0h\t1h\t2h\na\t1\t2\t3\nb\t4\t5\t6", [[0, 1, 2]], "h"),
        ("Geneid,Chr,Length,t0,t1,t2\na,1,900,1,2,3\nb,X,70,4,5,6", [[0, 1, 2]], ""),
        ("#gene 0 5 9\na 1 2 3\nb  4 5 6", [[0, 5, 9]], ""),
        (",a,b\n0,1,2\n10,3,4\n20,5,6", [[0, 10, 20]], ""),
        ("gene,time,tpm\n" + "a,0,1\na,1,2\na,2,3\nb,0,1\nb,1,2\nb,2,4\n" * 2, [[0, 1, 2]] * 2, ""),
    ],
)
def test_times_and_series(tmp_path, text, times, unit):
    expression = read(write(tmp_path, text))
    assert (times_of(expression), expression.time_unit) == (times, unit)
    assert expression.genes == ("a", "b")


def test_a_slip_in_one_row_of_a_long_table():
    frame = experiment.long().astype({"time": str})
    frame.loc[0, "strain"], frame.loc[1, "time"], frame.loc[2, "replicate"] = "MUT", "0", "ｒ1."
    assert_is_the_experiment(read(frame))


def test_genes_may_be_called_like_columns(tmp_path):
    text = "Time,T,rep,h,start\n0,1.1,2.1,3.1,4.1\n1,1.2,2.2,3.2,4.2\n2,1.3,2.3,3.3,4.3"
    assert read(write(tmp_path, text)).genes == ("T", "rep", "h", "start")


def test_a_gene_is_taken_for_neither_times_nor_values(tmp_path):
    expression = read(write(tmp_path, "sample,T,CPM\n0h,1.1,2.1\n1h,1.2,2.2\n2h,1.3,2.3"))
    assert (expression.genes, times_of(expression)) == (("T", "CPM"), [[0, 1, 2]])


def test_a_genome_in_columns(tmp_path):
    header = "Time" + "".join(f",g{n}" for n in range(15_000))
    text = header + "".join(f"\n{time}" + ",0.123456789" * 15_000 for time in range(3))
    assert read(write(tmp_path, text)).values.shape == (15_000, 3)


def test_numbers_as_gene_names(tmp_path):
    text = ",0h,1h,2h\n7157,1.5,2,3\n1026,4,5,6"
    assert read(write(tmp_path, text)).genes == ("7157", "1026")
    text = "Time,7157,1026\n0,1.5,2\n1,3,4\n2,5,6"
    assert read(write(tmp_path, text)).genes == ("7157", "1026")


def test_an_untreated_start_is_shared(tmp_path):
    text = "gene,ctrl_0h,A_1h,A_2h,B_1h,B_2h\na,1,2,3,4,5\nb,5,4,3,2,1\n__no_feature,9,9,9,9,9"
    expression = read(write(tmp_path, text))
    assert [one.samples for one in expression.series] == [(0, 1, 2), (0, 3, 4)]
    assert expression.genes == ("a", "b")


@pytest.mark.parametrize(("rule", "expected"), [("sum", [4, 2, 8]), ("mean", [2, 2, 4])])
def test_repeated_genes_are_combined_on_request(tmp_path, rule, expected):
    path = write(tmp_path, "gene,0,1,2\na,1,2,3\nb,4,5,6\na,3,,5")
    assert read(path, repeated_genes=rule).values[0].tolist() == expected


def test_options_name_what_cannot_be_told(tmp_path):
    names = {"gene": "what", "time": "when", "strain": "who", "replicate": "which", "value": "y"}
    frame = experiment.long().rename(columns=names).assign(error=0.5)
    options = {"time_column": "WHEN", "condition_column": "who", "replicate_column": "which"}
    assert_is_the_experiment(read(frame, gene_column="what", value_column="y", **options))
    path = write(tmp_path, "gene,x_1_q,x_2_w,x_3_e\na,1,2,3\nb,4,5,6")
    assert times_of(read(path, sample_names="{condition}_{time}_*")) == [[1, 2, 3]]
    with pytest.raises(InputError, match="time_colum"):
        read(path, time_colum="x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("Time,a,b\n", "no data"),
        ("Time,a,b\n0,1,2\n1,low,4\n2,5,6", "line 3, column 2: 'low' is not a finite number"),
        ("gene,0,1,2\n\na,1,2,3\nb,4,5,inf", "line 4, column 4: 'inf'"),
        ("gene,0,1,2\na,1,2,3\nb,4,5,1e999", "line 3, column 4: '1e999'"),
        ("Time,a,a\n0,1,2\n1,3,4\n2,5,6", "column 3: the gene 'a' is repeated from line 1"),
        ("gene,0,1,2\na,1,2,3\nb,4,5,6\na,7,8,9", "line 4.*repeated_genes"),
        ("Time,a,b\n0,1,2\n1,3,4", "too few time points"),
        ("gene,0h,1h\na,1,2\nb,3,4", "too few time points"),
        ("Time,a,b\n0,1,2\n1,3,4\nlate,5,6\n3,7,8", "line 4, column 1: 'late' is not a time"),
        ("Time,a,b\n0,1,2\n1,3,4\n1,5,6\n3,7,8", r"line 4 \(time 1\) repeats"),
        ("Time,a,b\n0,1,2\n1,3\n2,5,6", "line 3.*fewer cells"),
        ("Time,a,b\n0,1,2\n1,3,4,5\n2,5,6", "line 3, column 4.*no gene name"),
        ("gene,0,1,2\na,1,2,3\n,4,5,6\nc,7,8,9", "line 3.*no gene name"),
        ('gene,0,1,2\na,1,2,3\n"b,4,5,6\nc,7,8,9', "line 3: a quotation mark"),
        ("gene;0;1;2\na;1,234;2;3\nb;4;5;6", r"line 2, column 2.*data\.decimal"),
        ("gene,15,30,1h\na,1,2,3\nb,4,5,6", r"15 has no unit.*data\.time_unit"),
        ("Time,a,b\n2024-01-01,1,2\n2024-01-02,3,4", "line 2, column 1.*is not a time"),
        ("gene,S1,S2,S3\na,1,2,3\nb,4,5,6", "no times.*--samples"),
        ("a,b,c\n0.1,0.2,0.3\n0.4,0.5,0.6\n0.7,0.8,0.9", "no times"),
        ("a,0.5,0.25,0.7\nb,1,2,3\nc,4,5,6", "no times"),
        ("time,day,a,b\n0,0,1,2\n1,1,3,4\n2,2,5,6", "several columns.*--time-column"),
        ("gene,time,tpm,count\na,0,1,2\na,1,3,4\na,2,5,6", "--value-column"),
        (b"\x1f\x8b\x08\x00broken", "damaged"),
        (b"PK\x03\x04broken", "damaged"),
        (b"PAR1\x15broken", "damaged"),
        (b"\x89HDF\r\n\x1a\nbroken", "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not a table"),
    ],
)
def test_bad_input_gets_the_cause_and_the_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, content))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read(tmp_path)


def test_damaged_tables_never_crash(tmp_path):
    """Whatever is done to a file, it is read or refused with a message."""
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(150):
        text = SAVED["csv"](LAYOUTS[random.integers(len(LAYOUTS))]()).decode()
        rows = [line.split(",") for line in text.splitlines()][: random.integers(1, 30)]
        for _ in range(random.integers(4)):
            row = rows[random.integers(min(len(rows), 3))]
            row[random.integers(len(row))] = random.choice(["", "time", "gene", "0", "#", "a,b"])
        try:
            outcomes.add(type(read(write(tmp_path, "\n".join(map(",".join, rows))))).__name__)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"Expression", "refused"}
