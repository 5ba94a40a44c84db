"""Checking a scenario against what its aircraft can do, and the parts that there are."""

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.scenario.schema import Scenario


def check_parts(scenario: Scenario) -> None:
    """Refuse a trigger, law or pilot that nobody has registered. A predictor may yet be a model's folder."""
    for kind, name in scenario.own_parts:
        try:
            if kind != "predictor":
                registry.check_known(kind, name)
        except InputError as error:
            entries = [entry.fly for entry in scenario.pilot]
            key = f"pilot.{entries.index(name)}.fly" if kind == "pilot" else f"gcas.{kind}"
            raise InputError(f"{key}: {error}") from None


def check_limits(scenario: Scenario, profile: Profile) -> None:
    limits = profile.limits
    for index, entry in enumerate(scenario.pilot):
        if entry.fly in ("loop", "oblique_loop") and not limits.aerobatic:
            raise InputError(
                f"pilot.{index}.fly: the {profile.title} cannot fly a {entry.fly}. It is not aerobatic: within its "
                f"limit of {limits.max_load_factor_g:g} g it would stall on the way up or overspeed on the way down."
            )
    for escape in scenario.gcas.escapes or ():
        if escape not in profile.recovery.escapes:
            names = ", ".join(profile.recovery.escapes)
            raise InputError(f"gcas.escapes: the {profile.title} has no escape named '{escape}'. It has: {names}.")
    checks = [
        ("start.airspeed_kcas", scenario.start.airspeed_kcas, limits.min_airspeed_kcas, limits.max_airspeed_kcas),
        ("aircraft.mass_kg", scenario.aircraft.mass_kg, limits.min_mass_kg, limits.max_mass_kg),
        ("gcas.load_factor_g", scenario.gcas.load_factor_g, 1.2, limits.max_load_factor_g),
        ("gcas.full_load_factor_g", scenario.gcas.full_load_factor_g, 1.2, limits.max_load_factor_g),
    ]
    for index, entry in enumerate(scenario.pilot):
        checks.append((f"pilot.{index}.load_factor_g", entry.load_factor_g, 1.0, limits.max_load_factor_g))
        speeds_kcas = limits.min_airspeed_kcas, limits.max_airspeed_kcas
        checks.append((f"pilot.{index}.airspeed_kcas", entry.airspeed_kcas, *speeds_kcas))
    for key, value, lowest, highest in checks:
        if value is not None and not lowest <= value <= highest:
            raise InputError(f"{key} is {value:g}, outside the {profile.title}'s range of {lowest:g} to {highest:g}.")
