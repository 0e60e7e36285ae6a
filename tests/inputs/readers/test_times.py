import pytest

from grnray.errors import InputError
from grnray.inputs.readers.sample_names import parse_names
from grnray.inputs.readers.times import in_one_unit, parse_time, to_unit


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("0h", (0, "h")),
        ("30min", (30, "min")),
        ("t15", (15, "")),
        ("1.5 h", (1.5, "h")),
        ("1,5 Hours", (1.5, "h")),
        ("0p5h", (0.5, "h")),
        ("Day 3", (3, "d")),
        ("T-15", (-15, "")),
        ("1h30", (90, "min")),
        ("0:45", (45, "min")),
        ("24hpi", (24, "h")),
        ("10mM", None),
        ("2024-05-01", None),
    ],
)
def test_times_as_people_write_them(text, time):
    assert parse_time(text) == time


def test_a_given_time_is_converted_to_the_unit_of_the_data():
    assert (to_unit("1.5h", "min"), to_unit("500", ""), to_unit("t15", "h")) == (90, 500, 15)
    for text, unit in (("30min", ""), ("soon", "h")):
        with pytest.raises(InputError, match=text):
            to_unit(text, unit)


@pytest.mark.parametrize(
    ("pattern", "written", "times"),
    [
        ("{c}_{t}_r{r}", "0 15 120", [0, 15, 120]),
        ("{c}_{t}_{r}", "0 15 120", [0, 15, 120]),
        ("{c}_{r}_{t}", "0 15 120", [0, 15, 120]),
        ("{c}_{t}_{r}", "0h 30min 1.5h", [0, 30, 90]),
        ("{c}-{t}-rep{r}", "0 30min 2h", [0, 30, 120]),
        ("{c} {t} h Rep {r}", "0 0.5 1.5", [0, 0.5, 1.5]),
        ("{t}_{c}_R{r}", "T1 T2 T3", [1, 2, 3]),
        ("{c}.{t}.{r}", "0 15 120", [0, 15, 120]),
        ("{c}_{t}.{r}", "0 15 120", [0, 15, 120]),
        ("{c}{t}_rep{r}", "0 7 14", [0, 7, 14]),
        ("{c}_rep{r}_{t}", "day0 day3 day10", [0, 3, 10]),
        ("{c}_{t}_r{r}", "-15min 0min 15min", [-15, 0, 15]),
        ("{c}_t-{t}_r{r}", "0 5 10", [0, 5, 10]),
        ("{c}_10mM_{t}_r{r}", "0h 1h 4h", [0, 1, 4]),
        ("{c}_37C_{t}_r{r}", "5 10 30", [5, 10, 30]),
        ("{c}_10d_{t}_r{r}", "0h 1h 4h", [0, 1, 4]),
        ("{c}_{t}_r{r}", "0.0 0.5 1.0 1.5", [0, 0.5, 1, 1.5]),
    ],
)
def test_times_inside_sample_names(pattern, written, times):
    parts = [(c, t, r) for c in ("wt", "ko") for r in (1, 2, 3) for t in written.split()]
    labels, _ = parse_names([pattern.format(c=c, t=t, r=r) for c, t, r in parts])
    assert in_one_unit("", [label.time for label in labels], "")[0] == times * 6
    assert len({label.condition for label in labels}) == 2
    assert len({label.replicate for label in labels}) == 3


@pytest.mark.parametrize(
    ("names", "times"),
    [
        ("cdc15.10 cdc15.30 cdc15.100 cdc28.0 cdc28.10 cdc28.20", [10, 30, 100, 0, 10, 20]),
        ("0 10 20 0.1 10.1 20.1", [0, 10, 20, 0, 10, 20]),
        ("0h 1h 2h 0h.1 1h.1 2h.1", [0, 1, 2, 0, 1, 2]),
        ("0E+00 5E-01 1.2E+02", [0, 0.5, 120]),
        ("X0 X0.5 X1 X2", [0, 0.5, 1, 2]),
        ("t0 t0.1 t0.2 t0.3", [0, 0.1, 0.2, 0.3]),
        ("0_a 0_d 5_a 5_d 9_a 9_d", [0, 0, 5, 5, 9, 9]),
    ],
)
def test_dots_and_letters_that_mislead(names, times):
    assert [label.time.value for label in parse_names(names.split())[0]] == times


@pytest.mark.parametrize(
    "names",
    [
        "S1 S2 S3 S5",
        "sample_0 sample_1 sample_2",
        "GSM177105 GSM177109 GSM177118",
        "wt_1 wt_2 wt_3",
        "g0 g1 g2 g3",
        "D1 D2 D3",
        "b0001 b0420 b3002",
        "YAL001C YAL002W YAL003W",
        "x_0_0 x_0_5 x_0_9 x_10_0 x_10_5 x_10_9 x_50_0 x_50_5 x_50_9",
    ],
)
def test_numbers_that_are_no_clear_times(names):
    assert not any(label.time for label in parse_names(names.split())[0])
