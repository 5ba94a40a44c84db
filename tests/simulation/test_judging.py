"""The judge, which branches and searches, against brute force: whole flights, each with a commanded fly-up."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcas
from gcas.core import registry
from gcas.reporting.run import narrative
from gcas.reporting.style import SI
from gcas.simulation.judging import Judge
from gcas.simulation.unprotected import _last_that

TALL_SLOPE = Path(__file__).parent / "cases" / "tall_slope_level.toml"
FLOOR = {"gcas__trigger": "altitude-floor", "gcas__floor_m": 600}
DIVE = {"start__flight_path_deg": -25, "start__altitude_agl_m": 1000, "duration_s": 15}


def changed(scenario, **keys):
    return gcas.load_scenario(scenario, {key.replace("__", "."): value for key, value in keys.items()})


def commanded_clearance_m(scenario, cycle):
    keys = {"gcas__command_flyup_at_s": cycle / 10, "duration_s": cycle / 10 + 10, "gcas__trigger": "altitude-floor"}
    return gcas.simulate(changed(scenario, **keys)).summary["min_clearance_m"]


@pytest.mark.parametrize(
    "keys",
    [
        {"start__bank_deg": 110, "wind__turbulence": "moderate", "wind__speed_kt": 25},
        {"mismatch": {"lift_scale": 0.9, "control_delay_s": 0.15}, "atmosphere__temperature_offset_c": 30},
        {"faults": [{"kind": "thrust_loss", "start_s": 3}], "start__airspeed_kcas": 300, "gcas__load_factor_g": 3},
        {"aircraft__model": "t38", "start__airspeed_kcas": 350, "wind__turbulence": "light"},
    ],
)
def test_the_latest_flyup_is_the_last_that_clears_when_commanded(over_flat, keys):
    scenario = over_flat(**DIVE | keys, **FLOOR, gcas__predictor="oracle", gcas__escapes=["ahead"])
    judgement = Judge().judge(scenario)
    latest_s = judgement.result.flyups[0].start_s + judgement.reaction_time_s
    assert gcas.UnprotectedFlight(scenario).latest_flyup_s == pytest.approx(latest_s)
    assert [commanded_clearance_m(scenario, round(10 * latest_s) + late) > 0 for late in (0, 1)] == [True, False]


class HeldFrom:
    """A trigger that fires at a cycle and never lets go."""

    def __init__(self, cycle, way_out):
        self.cycles_left, self.way_out = cycle + 1, way_out

    def assess(self, situation, ground):
        self.cycles_left -= 1
        return gcas.Verdict(self.cycles_left <= 0, self.cycles_left <= 0, way_out=self.way_out)


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("oblique_loop", {"wind__turbulence": "moderate", "wind__speed_kt": 25, "gcas__escapes": ["ahead"]}),
        (TALL_SLOPE, {"gcas__escapes": ["ahead"]}),
        (TALL_SLOPE, {"gcas__escapes": ["ahead", "steep", "left"]}),
    ],
)
def test_over_mountains_it_is_the_last_from_which_some_escape_clears_however_long_it_is_held(f16, source, keys):
    scenario = changed(source, **keys)
    unprotected, law = gcas.UnprotectedFlight(scenario), gcas.StandardRecovery(scenario.gcas.applied_to(f16))

    def clears(cycle):
        held = changed(scenario, duration_s=cycle / 10 + 45)
        ways = law.ways_out(unprotected.result.cycles[cycle].state)
        return any(gcas.simulate(held, trigger=HeldFrom(cycle, way)).summary["outcome"] != "impact" for way in ways)

    latest = round(10 * unprotected.latest_flyup_s)
    assert (clears(latest), clears(latest + 1)) == (True, False)


def test_a_random_pilots_unprotected_flight_is_the_one_flown_with_the_system_off():
    keys = {"terrain__beyond_edge": "mirror", "pilot": [{"fly": "random_stick"}], "start__altitude_agl_m": 700}
    for seed in range(3):
        scenario = changed("loop", **keys, seed=seed, duration_s=20, wind__turbulence="light")
        unprotected = Judge(reaction_time=False, whole_duration=False).judge(scenario).unprotected
        off = gcas.simulate(changed(scenario, gcas__enabled=False)).summary
        assert unprotected[:2] == (off["outcome"], pytest.approx(off["end_s"], abs=0.05))


@given(st.integers(1, 300), st.integers(-1, 299), st.integers(0, 300))
def test_the_search_finds_the_last_cycle_that_clears_from_any_guess(cycles, last, guess):
    last = min(last, cycles - 1)

    def clears(cycle):
        assert 0 <= cycle < cycles
        return cycle <= last

    assert _last_that(clears, min(guess, cycles), cycles) == (last if last >= 0 else None)


@pytest.mark.parametrize(("spare_m", "recoverable"), [(27, False), (33, True)])
def test_recoverable_means_that_a_flyup_one_second_in_clears_by_30_m(over_flat, spare_m, recoverable):
    keys = {"start__flight_path_deg": -45, "start__altitude_msl_m": 1500}
    lowest_m = commanded_clearance_m(over_flat(**keys), 10)
    # The escape that the system may fly, and its pull, make no difference.
    scenario = over_flat(**keys, terrain__elevation_m=lowest_m - spare_m, gcas__load_factor_g=3, gcas__escapes=["left"])
    assert gcas.UnprotectedFlight(scenario).recoverable == recoverable
    judgement = Judge().judge(changed(scenario, **FLOOR | {"gcas__floor_m": 10}))
    assert (judgement.hit, judgement.loss, judgement.induced, judgement.saved) == (True, recoverable, False, False)


def test_a_dive_begun_too_low_has_no_latest_flyup(over_flat):
    unprotected = gcas.UnprotectedFlight(over_flat(start__flight_path_deg=-60, start__altitude_agl_m=700))
    assert (unprotected.is_encounter, unprotected.recoverable, unprotected.latest_flyup_s) == (True, False, None)


@pytest.mark.parametrize("demanded_m", [-3, 3])
def test_a_nuisance_is_a_flyup_from_which_the_pilot_alone_stays_above_the_clearance(over_flat, demanded_m):
    pilot = [{"fly": "hold", "until_below_agl_m": 400}, {"fly": "climb"}]
    scenario = over_flat(**DIVE | {"duration_s": 5}, **FLOOR, pilot=pilot)
    alone_m = gcas.simulate(changed(scenario, gcas__enabled=False, duration_s=40)).summary["min_clearance_m"]
    judgement = Judge(nuisance_clearance_m=alone_m + demanded_m).judge(scenario)
    assert sum(flyup.start_s < 5 for flyup in judgement.result.flyups) == 1
    assert judgement.nuisance_flyups == (demanded_m < 0)
    assert judgement.unprotected.unprotected_min_clearance_m == pytest.approx(alone_m, abs=0.5)


def test_each_flyup_is_judged_from_its_own_start(over_flat):
    pilot = [
        {"fly": "hold", "until_below_agl_m": 500},
        {"fly": "climb", "duration_s": 1},
        {"fly": "dive", "flight_path_deg": 0, "duration_s": 35},
        {"fly": "dive", "flight_path_deg": -20},
    ]
    scenario = over_flat(**DIVE | {"duration_s": 70}, gcas__trigger="altitude-floor", gcas__floor_m=500, pilot=pilot)
    judgement = Judge().judge(scenario)
    starts_s = [flyup.start_s for flyup in judgement.result.flyups]
    assert starts_s[0] < 10 < 40 < starts_s[1] < 70
    assert (judgement.nuisance_flyups, judgement.saved) == (1, True)


@pytest.mark.parametrize("whole_duration", [True, False])
def test_the_end_of_a_run_decides_no_verdict(over_flat, whole_duration):
    judgements = [
        Judge(whole_duration=whole_duration).judge(over_flat(**DIVE | {"duration_s": duration_s}, **FLOOR))
        for duration_s in (4.2, 9, 12)
    ]
    assert judgements[0].result.flyups[0].start_s > 3.5
    assert len({judgement[1:] for judgement in judgements}) == 1
    for judgement in judgements:
        assert (judgement.saved, judgement.nuisance_flyups) == (True, 0)
        assert judgement.result.summary["end_s"] >= judgement.unprotected.unprotected_end_s + 20


def test_an_impact_just_after_the_end_of_a_run_with_a_flyup_is_a_loss(over_flat):
    judgement = Judge().judge(over_flat(**DIVE | {"duration_s": 9.3}, **FLOOR | {"gcas__floor_m": 110}))
    assert judgement.result.flyups[0].start_s < 9.3 < judgement.result.summary["end_s"]
    assert judgement.loss
    assert judgement.reaction_time_s < 0


def test_a_verdict_does_not_depend_on_which_systems_were_judged_before(over_flat):
    arms = [over_flat(**DIVE, **FLOOR | {"gcas__floor_m": m}, wind__turbulence="light") for m in (900, 300, 100)]
    alone = [Judge().judge(arm) for arm in arms]
    for order in (1, -1):
        judge = Judge()
        for arm, expected in list(zip(arms, alone, strict=True))[::order]:
            judgement = judge.judge(arm)
            assert (judgement[2:], judgement.saved) == (expected[2:], expected.saved)
            assert judgement.unprotected == pytest.approx(expected.unprotected, abs=0.02)


def test_an_induced_impact_is_never_called_a_nuisance(over_flat, monkeypatch):
    class Pusher(gcas.StandardRecovery):
        def guide(self, *_):
            return gcas.Guidance(0.0, -1.0, 0.5)

    monkeypatch.setitem(registry.registered, registry.PartName("recovery", "pusher"), Pusher)
    scenario = over_flat(**FLOOR, start__altitude_agl_m=300, gcas__recovery="pusher")
    judgement = Judge().judge(scenario)
    assert (judgement.induced, judgement.loss, judgement.nuisance_flyups) == (True, False, 0)
    words = " ".join(narrative.findings(gcas.simulate(scenario).recording, SI))
    assert ("induced" in words, "nuisance" in words) == (True, False)


@pytest.mark.parametrize("keys", [{"reaction__warning_delay_s": 0.5}, {"pilot": [{"fly": "heedful"}]}])
def test_a_pilot_whom_the_warning_saves_was_in_an_encounter(over_flat, keys, monkeypatch):
    class Heedful:
        def __init__(self, profile):
            self.warned = False

        def observe(self, time_s, state, warning, flying_up):
            self.warned |= warning
            return False

        def controls(self, state):
            return gcas.Controls(0.7 * (self.warned and state.down_mps > -20), 0.0, 0.5)

    monkeypatch.setitem(registry.registered, registry.PartName("pilot", "heedful"), Heedful)
    judgement = Judge().judge(over_flat(**DIVE, **FLOOR | {"gcas__floor_m": 200}, **keys))
    assert (judgement.result.flyups, judgement.saved) == ([], True)
