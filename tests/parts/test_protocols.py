"""What each kind of part owes the loop, and what the loop owes it, for the built-in parts and the manual's."""

import copy
import inspect
import math
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as trying
from hypothesis import strategies as st

import gcas
from gcas.core import registry
from gcas.system.coupling.law import StandardRecovery

PROTOCOLS = {"pilot": gcas.Pilot, "trigger": gcas.Trigger, "predictor": gcas.Predictor, "recovery": gcas.RecoveryLaw}


def methods(protocol):
    return {name: method for name, method in vars(protocol).items() if not name.startswith("_")}


class Spy:
    """A part that keeps each call to it, with the answer."""

    def __init__(self, part, calls):
        self.part, self.calls = part, calls

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self.call, name)

    def call(self, name, *arguments):
        self.calls.append((name, arguments, answer := getattr(self.part, name)(*arguments)))
        return answer


@pytest.fixture
def spy_on(dive, examples):
    """Fly the manual's part of a kind, with late sensors that read 40 m low. Gives the result and the calls."""

    def fly(kind):
        calls = []
        registry.register(kind, "spy", lambda profile: Spy(examples[kind](profile), calls))
        keys = {"pilot.0.fly" if kind == "pilot" else f"gcas.{kind}": "spy", "start__altitude_agl_m": 1000}
        simulation = gcas.Simulation(dive(**keys, sensors__altitude_bias_m=-40, duration_s=12))
        calls.clear()
        return simulation.run(), calls

    return fly


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_each_example_is_short_and_has_the_signatures_of_its_protocol(examples, kind):
    for name, method in methods(PROTOCOLS[kind]).items():
        assert [*inspect.signature(getattr(examples[kind], name)).parameters] == [*inspect.signature(method).parameters]
    assert len([line for line in inspect.getsource(inspect.getmodule(examples[kind])).splitlines() if line]) <= 25


def test_a_pilot_observes_the_truth_every_cycle_and_flies_only_outside_flyups(spy_on):
    result, calls = spy_on("pilot")
    cycles = result.cycles[:-1]
    assert any(cycle.flying_up for cycle in cycles)
    expected = [name for cycle in cycles for name in ["observe"] + ["controls"] * 3 * (not cycle.flying_up)]
    assert [name for name, *_ in calls] == expected
    observed = [arguments for name, arguments, _ in calls if name == "observe"]
    assert observed[1:] == [
        (now.time_s, now.state, last.verdict.warning, last.flying_up) for last, now in pairwise(cycles)
    ]
    assert result.controls[0] == tuple(np.clip(calls[1][-1], -1, 1))


def test_a_trigger_is_given_the_sensed_state_every_cycle_and_is_obeyed(spy_on):
    result, calls = spy_on("trigger")
    cycles, situations = result.cycles[:-1], [arguments[0] for _, arguments, _ in calls]
    sensed_m = [situation.state.altitude_msl_m for situation in situations]
    np.testing.assert_allclose(sensed_m, [cycle.state.altitude_msl_m - 40 for cycle in cycles], atol=1e-6)
    assert [situation.flying_up for situation in situations[1:]] == [cycle.flying_up for cycle in cycles[:-1]]
    fired = [verdict.fire for *_, verdict in calls].index(True)
    assert [cycle.flying_up for cycle in cycles].index(True) == fired > 0
    assert not any(verdict.warning for *_, verdict in calls[round(10 * result.flyups[0].end_s) - 4 :][:5])
    assert result.summary["outcome"] == "no_impact"


def test_a_predictor_is_asked_about_the_laws_ways_out_and_its_answer_decides(spy_on, f16):
    result, calls = spy_on("predictor")
    flyup = result.flyups[0]
    asked = [(arguments[0], answer) for _, arguments, answer in calls if not arguments[0].flying_up]
    assert all(len(situation.history) == 10 and situation.escape in f16.recovery.escapes for situation, _ in asked)
    assert len({situation.state for situation, _ in asked}) > 10 * flyup.start_s
    answer = next(answer for situation, answer in asked if situation.state == flyup.situation.state)
    lowest_m = flyup.situation.state.altitude_msl_m + answer.path_m[:, 2].min()
    assert flyup.predicted_lowest_msl_m == pytest.approx(lowest_m, abs=1)
    assert result.summary["outcome"] == "no_impact"


def test_a_law_guides_three_times_a_cycle_and_is_told_the_time_and_the_room(spy_on):
    result, calls = spy_on("recovery")
    guided = [arguments for name, arguments, _ in calls if name == "guide"]
    assert len(guided) == 3 * sum(cycle.flying_up for cycle in result.cycles[:-1]) > 60
    _, ways, elapsed_s, spare_m = zip(*guided[:60], strict=True)
    np.testing.assert_allclose(elapsed_s, np.arange(60) / 30)
    assert ways[0] == result.flyups[0].situation.way_out
    assert spare_m[0] == min(spare_m) == 0 < max(spare_m)


@pytest.mark.parametrize("name", ["recovery", "altitude-floor", "time-to-impact", "sink"])
def test_every_trigger_is_quiet_when_high_and_warns_before_it_saves_a_dive(dive, examples, name):
    gcas.register_trigger("sink", examples["trigger"])
    keys = {"start__altitude_agl_m": 1500, "start__flight_path_deg": -20, "duration_s": 20}
    result = gcas.simulate(dive(**keys, gcas__trigger=name))
    verdicts = [cycle.verdict for cycle in result.cycles]
    assert all(verdict.warning for verdict in verdicts if verdict.fire)
    assert 0 < result.summary["first_warning_s"] < result.flyups[0].start_s - 2
    assert result.summary["outcome"] == "no_impact"


@pytest.fixture(scope="module")
def level():
    return gcas.Simulation("loop").state


@pytest.mark.parametrize("name", ["standard", "blended"])
def test_every_law_offers_a_way_out_and_guides_within_it_from_any_attitude(examples, f16, level, name):
    law = StandardRecovery(f16) if name == "standard" else examples["recovery"](f16)
    twin, angles = copy.deepcopy(law), st.floats(-math.pi, math.pi)

    @trying(max_examples=40)
    @given(angles, st.floats(-math.pi / 2, math.pi / 2), st.floats(60, 400), st.floats(0, 1e4))
    def check(bank_rad, pitch_rad, speed_mps, spare_m):
        north_mps, down_mps = speed_mps * math.cos(pitch_rad), -speed_mps * math.sin(pitch_rad)
        state = level._replace(bank_rad=bank_rad, pitch_rad=pitch_rad, heading_rad=0.0, airspeed_kcas=1.8 * speed_mps)
        state = state._replace(north_mps=north_mps, east_mps=0.0, down_mps=down_mps)
        ways = law.ways_out(state)
        assert len(set(ways)) == len(ways) > 0
        assert law.deepest_m(state) > 0
        for way in ways:
            wanted = law.guide(state, way, 0.5, spare_m)
            assert wanted == twin.guide(state, way, 0.5, spare_m)
            assert abs(wanted.roll_rad) < math.tau
            assert 0 <= wanted.load_factor_g <= law.guide(state, way, 0.5, 0.0).load_factor_g + 1e-9
            assert wanted.load_factor_g <= way.load_factor_g
            assert 0 <= wanted.throttle <= 1

    check()


@pytest.mark.parametrize(
    ("kind", "method", "answer"),
    [
        ("pilot", "controls", (0, math.nan, 0)),
        ("trigger", "assess", True),
        ("predictor", "predict", None),
        ("recovery", "guide", gcas.Guidance(0, math.inf, 0)),
        ("recovery", "guide", None),
        ("recovery", "ways_out", []),
    ],
)
def test_an_answer_that_breaks_the_protocol_gets_a_message(dive, examples, kind, method, answer):
    registry.register(kind, "broken", type("Broken", (examples[kind],), {method: lambda *_: answer}))
    with pytest.raises(gcas.InputError, match=r"must .* gcas\."):
        gcas.simulate(dive(**{"pilot.0.fly" if kind == "pilot" else f"gcas.{kind}": "broken"}))
