import pytest

import gcas

DIVE = {"start__flight_path_deg": -25, "start__altitude_agl_m": 1200}


def test_a_commanded_flyup_starts_on_its_cycle_and_is_held_for_the_look_ahead(over_flat):
    summary = gcas.simulate(over_flat(gcas__command_flyup_at_s=2.3)).summary
    (flyup,) = summary["flyups"]
    assert summary["stood_down_s"] == 0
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
