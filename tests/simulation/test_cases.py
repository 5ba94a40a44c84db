"""Flights that an earlier release lost, caused or misjudged."""

import itertools
from pathlib import Path

import pytest

import gcas
from gcas.core.profile import load_profile
from gcas.reporting.run import narrative
from gcas.reporting.style import SI

CASES = Path(__file__).parent / "cases"


def fly(name, **keys):
    return gcas.simulate(gcas.load_scenario(CASES / f"{name}.toml", keys))


def test_half_left_stick_in_a_dive_is_saved():
    class Roll:
        def observe(self, time_s, state, warning, flying_up):
            return False

        def controls(self, state):
            return gcas.Controls(pitch_stick=0.0, roll_stick=-0.5, throttle=0.5)

    start = {"latitude_deg": 45, "longitude_deg": 9, "altitude_agl_m": 660, "airspeed_kcas": 480}
    scenario = {"duration_s": 14, "terrain": {"source": "flat"}, "start": start | {"flight_path_deg": -25}}
    assert gcas.simulate(scenario, pilot=Roll()).summary["outcome"] == "no_impact"


def test_level_flight_toward_a_tall_slope_is_saved():
    assert fly("tall_slope_level", gcas={"enabled": False}).summary["outcome"] == "impact"
    assert fly("tall_slope_level").summary["outcome"] == "no_impact"


@pytest.mark.parametrize("name", ["tall_slope_induced", "pilot_already_pulling", "t38_slow_and_low"])
def test_a_flight_that_is_safe_without_the_system_is_safe_with_it(name):
    assert fly(name, gcas={"enabled": False}).summary["outcome"] == "no_impact"
    assert fly(name).summary["outcome"] == "no_impact"


def test_the_cessna_holds_one_escape_and_does_not_stall():
    result = fly("cessna_dithers")
    assert result.summary["outcome"] == "no_impact"
    assert result.columns["alpha_deg"].max() < load_profile("c172p").limits.stall_alpha_deg
    for flyup in result.flyups:
        ways = [flyup.situation.way_out, *(way_out for _, way_out in flyup.switches)]
        escapes = [escape for escape, _ in itertools.groupby(way.escape for way in ways)]
        # Every fly-up is handed back from straight ahead.
        assert escapes[1:] in ([], ["ahead"])


def test_the_cessna_is_left_alone_at_1000_ft_over_a_plain():
    assert fly("cessna_level").summary["flyups"] == []


def test_a_needed_flyup_is_no_nuisance_because_the_run_ends_before_the_impact():
    flyup_s = gcas.simulate("loop").flyups[0].start_s
    recording = gcas.simulate(gcas.load_scenario("loop", {"duration_s": flyup_s + 0.5})).recording
    assert recording.unprotected.end_s > recording.summary["end_s"]
    assert (recording.unprotected.outcome, recording.unprotected.nuisance) == ("impact", False)
    assert "nuisance" not in " ".join(narrative.findings(recording, SI))
