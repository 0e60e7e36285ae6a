import pytest

from grnray.errors import InputError
from grnray.inputs.readers.settings import load_settings
from grnray.settings import Settings


def test_later_sources_win(tmp_path):
    file = tmp_path / "settings.toml"
    text = "seed = 1\r\nfdr = 0.1\r\nmax-lag = 2\r\n[fcm]\r\nislands = 3\r\n"
    file.write_bytes(text.encode("utf-8-sig"))
    settings = load_settings(file, ["seed=2", "fdr = 0.05"], seed=3, max_lag=None)
    assert (settings.seed, settings.fdr, settings.max_lag, settings.fcm.islands) == (3, 0.05, 2, 3)


def test_the_preset_fills_in_only_what_is_not_given():
    paper = Settings(preset="paper")
    settings = load_settings(Settings(seed=4), ["fcm.islands=7"], preset="paper")
    assert settings.fcm == paper.fcm.model_copy(update={"islands": 7})
    assert (settings.hscvfnt, settings.seed) == (paper.hscvfnt, 4)
    assert load_settings(settings) == settings


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("data.conditions=heat, cold", {"data": {"conditions": ["heat", "cold"]}}),
        ('data.conditions=["a"]', {"data": {"conditions": ["a"]}}),
        ("data.time_column=2020", {"data": {"time_column": "2020"}}),
        ("dynamics.treatment_end=none", {"dynamics": {"treatment_end": "none"}}),
        ("dynamics.treatment_end=500", {"dynamics": {"treatment_end": 500}}),
        ("data.window=500, 1000", {"data": {"window": [500, 1000]}}),
        ("max_edges=3e6", {"max_edges": 3_000_000}),
        ("data.top_genes=null", {}),
    ],
)
def test_values_are_read_as_people_type_them(assignment, expected):
    assert load_settings(None, [assignment]) == Settings(**expected)


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("fcm.ilands=2", "Unknown setting 'fcm.ilands'. Did you mean fcm.islands"),
        ("top_genes=5", "Did you mean data.top_genes"),
        ("fcm=2", "'fcm' is a group of settings"),
        ("fdr=2", "Setting fdr = 2: it should be less than 1"),
        ("fdr=nan", "Setting fdr = nan"),
        ("fcm.islands=0", "Setting fcm.islands = 0"),
        ("dynamics.treatment_end=soon", "dynamics.treatment_end = soon: .*'auto' or 'none'"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_an_error_names_the_key(assignment, words):
    with pytest.raises(InputError, match=words):
        load_settings(None, [assignment])


def test_a_bad_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.toml"):
        load_settings(tmp_path / "absent.toml")
    (tmp_path / "bad.toml").write_text("seed = 1\nfdr 2\n")
    with pytest.raises(InputError, match=r"bad\.toml is not valid TOML.*line 2"):
        load_settings(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("assignments", "words"),
    [
        ("hscvfnt.optimiser=bat", "hscvfnt.optimiser has no effect here. .* only in the paper"),
        ("hscvfnt.candidates=5", "applies here is dynamics.candidates"),
        ("fcm.evaluations=5000", "applies here is fcm.epoch_generations"),
        ("method=hscvfnt fcm.islands=2", "only if the method is fcm or ensemble"),
        ("preset=paper fdr=0.1", "fdr has no effect here. It applies only in the default preset"),
        ("preset=paper dynamics.candidates=5", "applies here is hscvfnt.candidates"),
        ("preset=paper method=fcm max_lag=2", "has no delays"),
        ("preset=paper fcm.density=0.2", "applies here is fcm.share"),
        ("preset=paper fcm.objective=density fcm.share=0.2", "applies here is fcm.density"),
        ("preset=paper fcm.ensemble=best fcm.share=0.2", r"average or weighted\.$"),
        ("preset=paper fcm.migrants=1", "several fcm.islands"),
        ("dynamics.lags=1,8 max_lag=2", "if dynamics.lags is auto"),
    ],
)
def test_a_setting_that_the_run_would_not_read_is_refused(assignments, words):
    with pytest.raises(InputError, match=words):
        load_settings(None, assignments.split())


def test_what_a_preset_fills_in_is_not_given():
    assert load_settings(Settings(preset="paper", method="fcm")).fcm.population == 100
    with pytest.raises(InputError, match=r"hscvfnt\.population"):
        load_settings(Settings(preset="paper", method="fcm", hscvfnt={"population": 50}))


def test_only_settings_that_are_read_can_contradict_each_other():
    assert load_settings(preset="paper", fcm={"population": 4}).fcm.population == 4
    assert load_settings(fcm={"islands": 1000, "population": 2000}).fcm.islands == 1000
    with pytest.raises(InputError, match=r"fcm\.migrants \(5\) must be fewer"):
        load_settings(preset="paper", fcm={"population": 4, "islands": 2})
    with pytest.raises(InputError, match="pays for one generation"):
        load_settings(preset="paper", fcm={"evaluations": 150})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("rebuild", [dict, Settings.model_validate])
def test_the_settings_of_a_stored_run_can_be_given_again(preset, rebuild):
    settings = Settings(preset=preset, seed=3, fcm={"islands": 2})
    stored = settings.model_dump(mode="json")
    assert load_settings(load_settings(rebuild(stored))) == settings
    assert load_settings(rebuild(stored), method="fcm").fcm == settings.fcm
    with pytest.raises(InputError, match=r"hscvfnt\.population"):
        load_settings(rebuild(stored), ["hscvfnt.population=9"], method="fcm")
    stored["method"], stored["hscvfnt"]["population"] = "fcm", 9
    with pytest.warns(UserWarning, match="hscvfnt.population = 9 has no effect"):
        assert load_settings(rebuild(stored)).fcm == settings.fcm
