import pytest

import gcas
from gcas.core.profile import load_profile
from gcas.system.coupling.handover import Handover

DIVE = {"start__flight_path_deg": -25, "start__altitude_agl_m": 1200}


def test_a_commanded_flyup_starts_on_its_cycle_and_is_held_for_the_look_ahead(over_flat):
    (flyup,) = gcas.simulate(over_flat(gcas__command_flyup_at_s=2.3)).summary["flyups"]
    assert (flyup["start_s"], flyup["end_s"], flyup["cause"]) == (2.3, 17.3, "commanded")


def test_nothing_fires_before_a_commanded_flyup(over_flat):
    summary = gcas.simulate(over_flat(**DIVE, gcas__command_flyup_at_s=15)).summary
    assert (summary["outcome"], summary["flyups"]) == ("impact", [])


def test_the_override_switch_keeps_the_system_out(over_flat):
    summary = gcas.simulate(over_flat(**DIVE, pilot=[{"fly": "hold", "override": True}])).summary
    assert (summary["outcome"], summary["flyups"]) == ("impact", [])
    assert summary["first_warning_s"] < summary["end_s"] - 5


def test_a_pilot_can_take_the_controls_back(over_flat):
    flyup = gcas.simulate(over_flat(**DIVE, reaction__override_after_s=0.5)).summary["flyups"][0]
    assert flyup["ended_by"] == "overridden"
    assert flyup["end_s"] - flyup["start_s"] == pytest.approx(0.5, abs=0.11)


def test_an_escape_is_held_for_three_seconds_before_it_is_changed():
    handover = Handover(load_profile("737"), None)
    keys = {"fire": True, "release": False, "override": False, "roll_direction": 1.0, "switch": True}
    changes = [handover.update(cycle, escape="right" if cycle else "left", **keys) for cycle in range(40)]
    assert {cycle: change for cycle, change in enumerate(changes) if change} == {0: "triggered", 30: "switched"}
    assert handover.autopilot.escape == "right"
