"""Which columns hold levels, and on which scale."""

import numpy as np
import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings
from tests.inputs.readers.experiment import write

GENES, HOURS = list("abcdef"), ["0h", "1h", "2h", "4h", "8h", "9h"]
NOISE = np.random.default_rng(0).normal(size=(6, 6))
LEVELS = np.exp(6 + NOISE)
COUNTS = LEVELS.round()


def table(values, pattern="{}"):
    return pd.DataFrame(values, GENES, [pattern.format(hour) for hour in HOURS])


def prepared(data, knockouts=None, **options):
    return prepare(read(data, **options), DataSettings(**options), knockouts=knockouts)


@pytest.mark.parametrize(
    ("wanted", "others"),
    [
        ("wt_{}_mean", ["wt_{}_SD"]),
        ("wt_{}", ["wt_{}_SEM", "padj_{}_vs_0h", "log2FC_{}_vs_0h"]),
        ("wt_{}_r1", ["wt_{} (mean)", "wt_{} (std. dev)"]),
        ("wt_{}Mean", ["wt_{}SD"]),
        ("wt_{}_FPKM", ["wt_{}_conf_lo", "wt_{}_conf_hi", "wt_{}_vs_0h"]),
        ("wt {} logFC", ["wt {} adj.P.Val"]),
        ("LFQ intensity wt_{}", ["Razor + unique peptides wt_{}", "Sequence coverage wt_{} [%]"]),
    ],
)
def test_statistics_beside_the_levels_are_no_samples(wanted, others):
    blocks = [*(table(NOISE, one) for one in others), table(LEVELS, wanted)]
    expression = read(pd.concat(blocks, axis=1))
    assert [one.condition for one in expression.series] == ["wt"]
    np.testing.assert_array_equal(expression.values, LEVELS)


def test_statistics_beside_the_levels_are_no_genes():
    means, errors = table(LEVELS).T.add_suffix("_mean"), table(NOISE).T.add_suffix("_sd")
    expression = read(pd.concat([means, errors], axis=1).rename_axis("time"))
    assert list(expression.genes) == GENES
    np.testing.assert_array_equal(expression.values, LEVELS)


@pytest.mark.parametrize("conditions", [["LD", "SD"], ["control", "high_intensity"], ["CT", "SE"]])
def test_conditions_may_be_called_like_statistics(conditions):
    blocks = [table(LEVELS, f"{one}_{{}}") for one in conditions]
    assert [one.condition for one in read(pd.concat(blocks, axis=1)).series] == conditions


def test_of_two_blocks_of_levels_the_user_chooses():
    large = COUNTS * 1000
    large[0, 0] = 0
    both = pd.concat([table(COUNTS, "Intensity {}"), table(large, "LFQ intensity {}")], axis=1)
    with pytest.raises(InputError, match=r"data\.quantity=lfq intensity"):
        read(both)
    with pytest.raises(InputError, match="no block of columns 'iBAQ'"):
        read(both, quantity="iBAQ")
    study = prepared(both, quantity="LFQ intensity")
    assert study.summary["scale"] == "linear"
    np.testing.assert_array_equal(study.observations.values, np.where(large, large, np.nan))


def test_covariates_are_no_genes():
    about = {"time": [0, 5, 9] * 2, "id": [7, 7, 7, 9, 9, 9], "light": [0, 20, 20] * 2}
    about |= {"OD600": LEVELS[0] / 1e4, "RIN": [8.1, 8.7, 9, 7.2, 9.9, 8.3]}
    frame = pd.DataFrame(about | dict(zip(["ph", "b", "rin", "d"], LEVELS, strict=False)))
    expression = read(frame)
    assert expression.genes == ("ph", "b", "rin", "d")
    assert [one.replicate for one in expression.series] == ["7", "9"]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (COUNTS + 0.317 * (NOISE > 0.5), "counts"),
        (COUNTS + 0.317 * (NOISE < -1), "counts"),
        (LEVELS.round(1), "linear"),
        (np.vectorize(lambda level: float(f"{level:.3g}"))(LEVELS / 2), "linear"),
        (np.maximum(LEVELS, 500), "linear"),
        (np.arange(1.5, 14, 2.4)[:, None] * (1 + 0.03 * NOISE), "log"),
        (LEVELS / 200, "linear"),
    ],
)
def test_the_scale_of_a_few_values(values, scale):
    assert prepared(table(values)).summary["scale"] == scale


def test_cycles_fall_as_levels_rise():
    cycles = 25 + NOISE
    wide = table(cycles).rename_axis("gene")
    long = wide.reset_index().melt("gene", var_name="time", value_name="Cq")
    for named in (long, wide.T.add_suffix("_Ct").rename_axis("time"), table(cycles, "Ct {}")):
        study = prepared(named)
        assert (list(study.genes), study.summary["scale"]) == (GENES, "log")
        np.testing.assert_array_equal(study.observations.values, -cycles)
    with pytest.raises(InputError, match="--scale ct"):
        prepared(wide)
    lost = pd.DataFrame([[35, *cycles[1:, 0]]], ["a"], GENES)
    assert prepared(wide, lost, scale="ct").observations.values[0, -1] == -35
    folds = long.assign(Cq=LEVELS.ravel() / 500).rename(columns={"Cq": "2^-ddCt"})
    assert prepared(folds).summary["scale"] == "linear"


def test_a_point_may_set_off_thousands(tmp_path):
    path = write(tmp_path, "gene;0;1;2\na;8.276;83;7.547\nb;950;1.020;640")
    with pytest.raises(InputError, match=r"'8\.276'.*data\.decimal"):
        read(path)
    assert read(path, decimal="comma").values[0].tolist() == [8276, 83, 7547]
    path = write(tmp_path, "gene;0;1;2\na;8.276;3.000;7.547\nb;0;1.020;6.401")
    assert read(path).values[0].tolist() == [8.276, 3, 7.547]


@pytest.mark.parametrize("statistic", ["FC_{}", "{}_ratio", "{} SD", "sem.{}"])
@pytest.mark.parametrize("replicate", ["{}_%d", "{}_r%d", "{} rep %d"])
def test_a_statistic_of_several_replicates_is_no_condition(statistic, replicate):
    levels = [table(LEVELS + n, replicate % n) for n in (1, 2)]
    for statistics in (table(NOISE, statistic), table(NOISE, statistic).iloc[:, 1:2]):
        expression = read(pd.concat([*levels, statistics], axis=1))
        np.testing.assert_array_equal(expression.values, np.hstack(levels))


def test_statistics_may_come_first_and_the_genes_last(tmp_path):
    levels = [table(LEVELS + n, f"{{}}_{n}") for n in (1, 2)]
    frame = pd.concat([table(NOISE, "FC_{}"), *levels], axis=1).assign(gene=GENES)
    expression = read(write(tmp_path, frame.to_csv(index=False)))
    np.testing.assert_allclose(expression.values, np.hstack(levels))


def test_a_word_that_may_be_either_is_asked_about():
    levels = [table(LEVELS + n, f"wt_{{}}_{n}") for n in (1, 2)]
    both = pd.concat([*levels, table(NOISE, "FC_{}")], axis=1)
    with pytest.raises(InputError, match=r"'?fc'? have no replicates.*data\.quantity=none"):
        read(both)
    np.testing.assert_array_equal(read(both, quantity="none").values, np.hstack(levels))
    media = pd.concat([*levels, *(table(LEVELS, f"SD_{{}}_{n}") for n in (1, 2))], axis=1)
    assert {one.condition for one in read(media).series} == {"wt", "SD"}
