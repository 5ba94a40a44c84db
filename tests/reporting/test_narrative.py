import dataclasses

import pytest
from pyproj import Geod

import gcas
from gcas.reporting.run import conditions, moments, narrative
from gcas.reporting.run.acmi import acmi_text
from gcas.reporting.style import AVIATION, SI


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("fallback_share", 0.25, "In 25% of its cycles"),
        ("fallback_share", 0.002, "under 1%"),
        ("stood_down_s", 1.5, "stood down for 1.5 s"),
        ("uncovered_s", 2.5, "For 2.5 s the scan reached past the edge"),
        ("void_s", 0.1, "For 0.1 s the clearance rested on a void"),
        ("outcome", "left_terrain", "beyond_edge"),
        ("outcome", "diverged", "impossible values"),
    ],
)
def test_each_doubt_is_put_into_words_and_only_when_there_is_one(result, key, value, words):
    sure = result.summary | {"fallback_share": 0}
    assert list(narrative.cautions(sure)) == []
    (caution,) = narrative.cautions(sure | {key: value})
    assert words in caution


@pytest.mark.parametrize(("clearance_m", "is_nuisance"), [(50, False), (70, True)])
def test_a_flyup_in_a_flight_that_stays_clear_is_called_a_nuisance(over_flat, clearance_m, is_nuisance):
    scenario = over_flat(start__altitude_agl_m=clearance_m, gcas__trigger="altitude-floor", duration_s=1)
    assert ("nuisance" in narrative.synopsis(gcas.simulate(scenario).recording, SI)) == is_nuisance


def test_only_the_escapes_that_were_allowed_are_counted(over_flat):
    keys = {"start__altitude_agl_m": 500, "start__flight_path_deg": -20, "gcas__escapes": ["ahead", "left"]}
    recording = gcas.simulate(over_flat(**keys, duration_s=6)).recording
    assert "the best of its 2 escapes" in narrative.explain_flyup(recording, 0, SI)
    assert "The recovery law was 'standard', with these escapes: ahead, left." in conditions.parts(recording)


def test_a_fault_that_the_run_never_reached_is_not_said_to_have_begun(over_flat):
    recording = gcas.simulate(over_flat(duration_s=1, faults=[{"kind": "thrust_loss", "start_s": 5}])).recording
    assert conditions.air_and_faults(recording, SI) == []


def test_a_flyup_is_explained_in_either_units(result, eventful):
    row = result.trajectory.iloc[20]
    assert narrative.explain_flyup(eventful, 0, AVIATION) == (
        f"Fly-up 1 (ahead) began at 2.0 s, {row.clearance_m / 0.3048:,.0f} ft above the ground at "
        f"{row.airspeed_kcas:.0f} kt CAS in a dive of 30°, as the scenario commanded. The escape was ahead at 5 g. "
        "At 5.0 s the escape changed to steep left at 7 g. "
        "It was still flying when the run ended."
    )
    assert f"{row.clearance_m:.0f} m above" in narrative.explain_flyup(result.recording, 0, SI)


def test_the_roll_is_named_for_a_flyup_that_begins_inverted(dive):
    recording = gcas.simulate(dive({"start.bank_deg": -130, "gcas.command_flyup_at_s": 0, "duration_s": 1})).recording
    assert "The escape was ahead at 5 g, rolling right." in narrative.explain_flyup(recording, 0, SI)


def test_an_aircraft_with_a_choice_of_escapes_is_said_to_fly_one(result):
    flyup = result.summary["flyups"][0] | {"cause": "triggered", "escape": "climbing_left"}
    summary = result.summary | {"flyups": [flyup], "allowed_escapes": ["ahead", "climbing_left"]}
    recording = dataclasses.replace(result.recording, summary=summary)
    assert "the best of its 2 escapes cleared" in narrative.explain_flyup(recording, 0, SI)
    for text in (
        narrative.explain_flyup(recording, 0, SI),
        acmi_text(recording, SI),
        recording.plot("profile").axes[0].get_title("left"),
    ):
        assert "up 1 (climbing left)" in text


def test_a_flyup_that_comes_too_late_is_said_to(dive):
    recording = gcas.simulate(dive({"gcas.command_flyup_at_s": 8.5})).recording
    assert narrative.headline(recording).endswith("despite 1 fly-up")
    assert narrative.findings(recording, SI)[-1].endswith("s too late.")
    assert moments.events(recording, SI)[-1].name == "Impact"


def test_the_air_the_mismatch_and_the_faults_are_told_in_the_units_asked_for(eventful):
    assert conditions.air_and_faults(eventful, AVIATION) == [
        "The wind blew from 270° at 19 kt, rising and sinking with the terrain.",
        "The turbulence was light.",
        "The strongest downdraught was 8 kt, at 4.7 s.",
        "The air was 25 °C warmer than on a standard day.",
        "Compared with the system's model of it, the aircraft had 20% more drag, 15% less thrust and "
        "controls that answered 0.06 s later.",
        "Altitude step (size 197 ft) began at 1.0 s. The system was not told.",
        "From 1.2 s to the end, the sensed height disagreed with the radar altimeter by up to 190 ft, "
        "and the system used the lower figure.",
        "The system coasted on its last good readings for 1.0 s, with a growing buffer.",
    ]


def test_a_calm_day_in_a_sound_aircraft_needs_no_words(result):
    assert conditions.air_and_faults(result.recording, SI) == []


def test_each_impact_is_placed(dive, result):
    off = gcas.simulate(dive({"gcas.enabled": False}))
    hit = off.trajectory.iloc[-1]
    *_, east_m = Geod(ellps="WGS84").inv(20, 10, hit.longitude_deg, hit.latitude_deg)
    site = f"10.0000°N {hit.longitude_deg:.4f}°E, {east_m / 1852:.1f} NM east of the start, at an elevation of 328 ft."
    assert moments.impact_sites(off.recording, AVIATION) == [f"The impact is at {site}"]
    assert moments.impact_sites(result.recording, AVIATION) == [f"The impact with the system off is at {site}"]


def test_the_readout_says_why_the_least_clearance_is_less_than_at_any_cycle(eventful):
    recording = dataclasses.replace(eventful, summary=eventful.summary | {"min_clearance_m": 21.4})
    assert "22 m above the ground (the least, between cycles, is 21 m)" in moments.readout(recording, 40, SI)


def test_the_readout_names_the_escape_of_a_run_stored_without_that_column(eventful):
    columns = {name: values for name, values in eventful.columns.items() if name != "escape"}
    for row, escape in ((49, "ahead at 5 g"), (50, "steep left at 7 g")):
        assert escape in moments.readout(dataclasses.replace(eventful, columns=columns), row, SI)
