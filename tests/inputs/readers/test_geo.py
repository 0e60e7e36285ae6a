import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.readers.read import read
from tests.inputs.readers.experiment import write

IDS = [f"GSM{n}" for n in range(6)]
STRAINS, HOURS = ["wt"] * 3 + ["mut"] * 3, [0, 2, 8] * 2
VALUES = [[1.5, 2, 3, 4, 5, 6], [7, 8, 9, 1, 2, 3.5]]
TITLES = [f"{strain}, {hour} h, rep1" for strain, hour in zip(STRAINS, HOURS, strict=True)]
TRAITS = [[f"time point: {h} h" for h in HOURS], [f"genotype/variation: {s}" for s in STRAINS]]


def line(*cells):
    return "\t".join(f'"{one}"' if isinstance(one, str) else str(one) for one in cells) + "\n"


TABLE = line("ID_REF", *IDS) + line("a", *VALUES[0]) + line("b", *VALUES[1])


def series_matrix(titles=IDS, traits=TRAITS, table=TABLE):
    text = '!Series_title\t"A 5" disk"\n\n!Sample_title\t' + line(*titles)
    text += "!Sample_geo_accession\t" + line(*IDS)
    for row in [["tissue: leaf"] * 6, ["age: 14 days"] * 6, *traits]:
        text += "!Sample_characteristics_ch1\t" + line(*row)
    return f"{text}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def data_set():
    text = "^DATABASE = Geo\n"
    for kind, labels in (("time", [f"{hour} h" for hour in HOURS]), ("agent", STRAINS)):
        for label in set(labels):
            ids = ",".join(one for one, own in zip(IDS, labels, strict=True) if own == label)
            text += f"^SUBSET = GDS1_1\n!subset_description = {label}\n"
            text += f"!subset_sample_id = {ids}\n!subset_type = {kind}\n"
    return f"{text}^DATASET = GDS1\n#ID_REF = x\n!dataset_table_begin\n{TABLE}!dataset_table_end\n"


def family():
    text = "^PLATFORM = GPL1\n!platform_table_begin\nID\tORF\na\tx\nb\ty\n!platform_table_end\n"
    for n, sample in enumerate(IDS):
        text += f"^SAMPLE = {sample}\n!Sample_title = array\n!Sample_geo_accession = {sample}\n"
        text += "".join(f"!Sample_characteristics_ch1 = {row[n]}\n" for row in TRAITS)
        text += f"!sample_table_begin\nID_REF\tVALUE\tCALL\na\t{VALUES[0][n]}\tP\n"
        text += f"b\t{VALUES[1][n]}\tA\n!sample_table_end\n"
    return text


FILES = {
    "characteristics": series_matrix(),
    "titles": series_matrix(TITLES, []),
    "both": series_matrix(TITLES, TRAITS[:1]),
    "swapped": series_matrix(traits=[[TRAITS[(n + m) % 2][n] for n in range(6)] for m in (0, 1)]),
    "data set": data_set(),
    "family": family(),
}


def assert_is_the_course(expression):
    found = {one.condition: (one.times, one.samples) for one in expression.series}
    assert found == {"wt": ((0, 2, 8), (0, 1, 2)), "mut": ((0, 2, 8), (3, 4, 5))}
    assert (expression.genes, expression.values.tolist()) == (("a", "b"), VALUES)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", FILES)
def test_geo_files_list_their_own_times(tmp_path, kind, newline):
    assert_is_the_course(read(write(tmp_path, FILES[kind].replace("\n", newline))))


def test_a_sheet_wins_over_the_file(tmp_path):
    sheet = pd.DataFrame({"sample": IDS, "time": range(6)})
    assert read(write(tmp_path, series_matrix()), sheet).series[0].times == tuple(range(6))


def test_a_series_without_values_describes_another_table(tmp_path):
    names = list("uvwxyz")
    path = write(tmp_path, series_matrix(names, table=line("ID_REF", *IDS)))
    with pytest.raises(InputError, match=r"no values.*--samples"):
        read(path)
    assert_is_the_course(read(pd.DataFrame(VALUES, ["a", "b"], names), path))


def test_faults_in_the_table_are_placed(tmp_path):
    with pytest.raises(InputError, match="line 11, column 2"):
        read(write(tmp_path, series_matrix().replace("1.5", "high")))
    with pytest.raises(InputError, match="middle of its table"):
        read(write(tmp_path, series_matrix()[:-30]))
