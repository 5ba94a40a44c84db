import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcas
from gcas.scenario.files import scenario_toml
from gcas.scenario.overrides import parse_assignments
from gcas.scenario.reference import json_schema, key_reference

CLEAN = """title = "Château d'Œx"
[aircraft]
model = "f16"
[terrain]
source = "flat"
[start]
latitude_deg = 46.5
longitude_deg = 7.1
altitude_agl_ft = 1000
airspeed_kcas = 400
"""


def load(tmp_path, content, **options):
    path = tmp_path / "vallée.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return gcas.load_scenario(path, **options)


def test_a_file_as_windows_and_people_write_it_is_the_same_scenario(tmp_path):
    typed = CLEAN.replace('"f16"', '"F-16"').replace('"flat"', '"Flat"\nbeyond_edge = "Stop"').replace("\n", "\r\n")
    assert load(tmp_path, typed.encode("utf-8-sig")) == load(tmp_path, CLEAN)
    assert load(tmp_path, CLEAN).start.altitude_agl_m == pytest.approx(304.8)


def test_a_predictor_is_found_however_it_is_spelt(over_flat):
    assert gcas.simulate(over_flat(duration_s=0.2, gcas__predictor="C-CLA")).summary["predictor"] == "c-cla"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"duration_s": float("nan")}, "duration_s should be a finite number"),
        ({"duration_s": -5}, "duration_s should be greater than 0"),
        ({"duration_s": 1e9}, "duration_s should be less than or equal to 7200"),
        ({"duration_s": True}, "'duration_s' cannot be true or false"),
        ({"wind.speed_kt": float("inf")}, "wind.speed_kt should be a finite number"),
        ({"wind.speed_kt": 500}, "wind.speed_kt should be less than or equal to 194.384, not 500"),
        ({"wind.speed_kt": 5, "wind.speed_mps": 5}, "'speed_kt' and 'speed_mps' give one quantity in two units"),
        ({"wind.sped_kt": 5}, "wind: unknown key 'sped_kt'. Did you mean 'speed_kt'?"),
        ({"start.latitude_deg": -119.2, "start.longitude_deg": 37.4}, "swapped"),
        ({"start.airspeed_kcas": 4500}, "start.airspeed_kcas is 4500, outside the F-16's range of 120 to 800"),
        ({"start.altitude_agl_ft": 10, "start.altitude_msl_ft": 10}, "exactly one of altitude_agl_ft"),
        ({"pilot.0.tilt_deg": 30}, "pilot.0: 'hold' takes no tilt_deg"),
        ({"pilot.3.fly": "loop"}, "from 0 to 0"),
        ({"pilot": [{"fly": "hold"}, {"fly": "loop"}]}, "pilot.0: 'hold' never ends by itself"),
        ({"aircraft.model": "f61"}, "Did you mean 'f16'?"),
        ({"pilot": {"fly": "loop"}}, "pilot should be a list in square brackets, or tables"),
        ({"wind": [{"speed_kt": 5}]}, "wind should be one table of keys"),
        ({"aircraft.model": "~nobody/jet"}, "neither a bundled aircraft nor a profile"),
        (
            {"atmosphere.temperature_offset_c": 298},
            "atmosphere.temperature_offset_c should be less than or equal to 50",
        ),
        ({"mismatch.lift_scale": 95}, "mismatch.lift_scale should be less than or equal to 1.5"),
        ({"mismatch.mass_scale": 0}, "mismatch.mass_scale should be greater than or equal to 0.7"),
        ({"mismatch.control_delay_s": -0.1}, "mismatch.control_delay_s should be greater than or equal to 0"),
        ({"sensors.radar_tilt_deg": 120}, "sensors.radar_tilt_deg should be less than or equal to 90"),
        ({"faults": [{"kind": "altitude_step"}]}, "faults.0: 'altitude_step' needs size_m"),
        ({"faults": [{"kind": "altitude_drift", "size_m": 5, "rate_mps": 1}]}, "takes no size_m. It takes rate_mps"),
        ({"faults": [{"kind": "altitude_jump", "size_m": 5}]}, "altitude_step"),
        ({"faults": [{"kind": "thrust_loss", "share": 50}]}, "faults.0.share should be less than or equal to 1"),
        ({"pilot": [{"fly": "stick", "roll_stick": -2}]}, "pilot.0.roll_stick should be greater than or equal to -1"),
        ({"pilot": [{"fly": "climb", "flight_path_deg": -5}]}, "a climb's flight_path_deg is positive"),
        ({"gcas.escapes": ["backward"]}, "the F-16 has no escape named 'backward'"),
        ({"format": 2}, "format should be 1"),
        ({"title.x": 2}, "'title' is a single value"),
    ],
)
def test_bad_input_names_the_key_and_the_cure(tmp_path, overrides, message):
    with pytest.raises(gcas.InputError, match=re.escape(message)):
        load(tmp_path, CLEAN, overrides=overrides)


@pytest.mark.parametrize(
    ("content", "message"),
    [(CLEAN.encode("utf-16"), "Save it as UTF-8"), (CLEAN + "x = 1,5", "line 11"), ("", "terrain is required")],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    with pytest.raises(gcas.InputError, match=f"vallée.toml.*{message}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"start__altitude_msl_m": -10}, "underground"),
        ({"start__altitude_msl_m": 14000, "start__airspeed_kcas": 700}, "Mach 1.8"),
        ({"gcas__predictor": "ccla2"}, "Did you mean 'c-cla'"),
    ],
)
def test_an_impossible_start_is_refused(over_flat, keys, message):
    with pytest.raises(gcas.InputError, match=message):
        gcas.simulate(over_flat(**keys))


def test_an_override_replaces_the_same_quantity_in_any_unit_or_datum(tmp_path):
    start = load(tmp_path, CLEAN, overrides=parse_assignments(["start.altitude_msl_m=900"])).start
    assert (start.altitude_agl_m, start.altitude_msl_m) == (None, 900)


def test_relative_paths_start_at_the_files_folder(tmp_path):
    scenario = load(tmp_path, CLEAN.replace('"flat"', "'maps\\alps.tif'"))
    assert Path(scenario.terrain.source) == tmp_path / "maps" / "alps.tif"


@given(st.text(max_size=30), st.floats(0, 190), st.integers(0, 2**63 - 1))
def test_a_saved_scenario_reads_back_unchanged(tmp_path_factory, title, speed_kt, seed):
    overrides = {
        "title": title,
        "wind.speed_kt": speed_kt,
        "seed": seed,
        "aircraft.mass_lb": 21000,
        "gcas.load_factor_g": 5,
        "gcas.escapes": ["ahead"],
    }
    scenario = gcas.load_scenario("oblique_loop", overrides)
    assert load(tmp_path_factory.mktemp("saved"), scenario_toml(scenario)) == scenario


def test_the_schema_knows_both_units():
    keys = json.loads(json.dumps(json_schema(gcas.Scenario)))["$defs"]["WindSettings"]["properties"]
    assert keys["speed_kt"]["maximum"] == pytest.approx(keys["speed_mps"]["maximum"] * 3600 / 1852)


def test_the_published_schema_and_key_reference_are_current():
    docs = Path(__file__).parents[2] / "docs"
    assert json.loads((docs / "scenario.schema.json").read_text(encoding="utf-8")) == json_schema(gcas.Scenario)
    assert key_reference(gcas.Scenario) in (docs / "reference/keys.md").read_text(encoding="utf-8")
