import json
from pathlib import Path

import pytest

import gcas
from gcas.core import bundled
from gcas.scenario.files import scenario_toml
from gcas.scenario.reference import json_schema, key_reference
from gcas.studies.cases import arms_of
from gcas.studies.files import study_toml
from gcas.studies.schema import Study
from gcas.studies.variation import Variation

CLEAN = """format = 1
title = "Étude"
scenario = "plongée.toml"
predictors = ["kinematic", "time-to-impact"]
[set]
"aircraft.model" = "f16"
[vary]
"wind.speed_kt" = { uniform = [0, 40] }
"""


@pytest.fixture
def load(tmp_path, dive):
    (tmp_path / "plongée.toml").write_text(scenario_toml(gcas.load_scenario(dive)), encoding="utf-8")

    def load(text, **overrides):
        (tmp_path / "étude.toml").write_bytes(text.encode())
        return gcas.load_study(tmp_path / "étude.toml", overrides)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"kinematic", "time-to-impact"', '"Kinematic", "Time to impact", "KINEMATIC"'),
        CLEAN.replace('["kinematic", "time-to-impact"]', '"kinematic, time-to-impact"'),
        CLEAN.replace('"wind.speed_kt"', "wind.speed_kt").replace(
            '"aircraft.model" = "f16"', 'aircraft.model = "F-16"'
        ),
        CLEAN.replace('"plongée.toml"', "'.\\plongée.toml'"),
    ],
)
def test_a_file_as_people_write_it_is_the_same_study(load, text):
    assert load(text) == load(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "runs = -5", "runs"),
        ("format = 1", "runs = 9_000_000", "limit is 10,000,000"),
        ("format = 1", "run = 5", "Did you mean 'runs'"),
        ("format = 1", "format = 2", "format"),
        ("[0, 40]", "[0, nan]", r"vary.wind.speed_kt.uniform.1 .*finite"),
        ("[0, 40]", "[40, 0]", "Swap"),
        ("[0, 40]", "[0, 20, 40]", "two numbers"),
        ("[0, 40]", "[0, 4000]", "wind.speed_kt"),
        ("uniform = [0, 40]", "sweep = [0, inf]", "wind.speed_kt"),
        ("uniform = [0, 40]", "normal = [10, -1]", "negative"),
        ("uniform = [0, 40]", "sweep = []", "sweep should have at least 1 entry"),
        ('"plongée.toml"', "5", "scenario should be a name or a path"),
        ("uniform", "unifrom", "Did you mean 'uniform'"),
        ("{ uniform = [0, 40] }", "12", r"belongs in \[set\]"),
        ("wind.speed_kt", "wind.sped_kt", "Did you mean 'speed_kt'"),
        ("[vary]", '[vary]\n"wind.speed_mps" = { uniform = [0, 4] }', "two units"),
        ("[set]", '[set]\n"wind.speed_kt" = 3', "both"),
        ("plongée.toml", "lop", "Did you mean 'loop'"),
        ("plongée.toml", "étude.toml", "is a study"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, old, new, message):
    with pytest.raises(gcas.InputError, match=rf"étude\.toml: .*{message}"):
        load(CLEAN.replace(old, new))


def test_a_study_file_never_imports_code(load, run, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(gcas.InputError, match="may not run code"):
        run(load(CLEAN.replace("kinematic", "planted:factory")))


def test_an_override_holds_a_varied_key_still_in_either_unit(load):
    study = load(CLEAN, **{"wind.speed_mps": 7, "runs": 3, "vary.gcas.floor_m": {"sweep": [1, 2]}})
    assert (study.runs, list(study.vary)) == (3, ["gcas.floor_m"])
    assert {scenario.wind.speed_mps for _, scenario in gcas.case_scenarios(study, 0)} == {7}


def test_sweeps_cross_unless_they_go_together(brief):
    brief["vary"] = {"gcas.floor_m": {"sweep": [1, 2]}, "gcas.warning_s": {"sweep": [3, 4]}}
    crossed, together = (arms_of(gcas.load_study(brief, {"sweep_together": flag})) for flag in (False, True))
    assert [tuple(arm.swept.values()) for arm in crossed] == [(1, 3), (1, 4), (2, 3), (2, 4)]
    assert [tuple(arm.swept.values()) for arm in together] == [(1, 3), (2, 4)]


@pytest.mark.parametrize("name", bundled.names(bundled.STUDIES))
def test_a_bundled_study_loads_and_is_stored_whole(name, load):
    study = gcas.load_study(name)
    assert load(study_toml(study)) == study


def test_the_published_schema_and_key_reference_are_current():
    docs = Path(__file__).parents[2] / "docs"
    assert json.loads((docs / "study.schema.json").read_text(encoding="utf-8")) == json_schema(Study)
    page = (docs / "reference/study-keys.md").read_text(encoding="utf-8")
    assert key_reference(Study) in page
    assert key_reference(Variation).removeprefix("## Top level") in page
