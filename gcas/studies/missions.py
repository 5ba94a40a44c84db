"""Missions: flights near the ground that a competent pilot makes safely, and in which the system should keep quiet."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from gcas.core.profile import Profile, load_profile
from gcas.studies import mission_passes, mission_routes
from gcas.studies.encounters import TURBULENCE
from gcas.studies.mission_sites import Briefing


class Mission(NamedTuple):
    aircraft: str
    plan: Callable[[Briefing], dict[str, Any]]
    """Gives the start, the pilot's script and the duration."""
    nuisance_clearance_m: float
    is_pass: bool = True
    """Whether it is counted by the pass. Otherwise it is counted by the hour."""
    strongest_wind_kt: float = 40
    turbulence: tuple[str, ...] = TURBULENCE

    def suits(self, profile: Profile) -> bool:
        """Any fighter can fly another's missions. Those of other aircraft are laid out for that one alone."""
        own = load_profile(self.aircraft)
        return own.jsbsim_model == profile.jsbsim_model or (own.limits.aerobatic and profile.limits.aerobatic)


_LIGHT_AIR: dict[str, Any] = {"strongest_wind_kt": 15, "turbulence": ("none", "light")}
MISSIONS: dict[str | None, Mission] = {
    "route_500_ft": Mission("f16", partial(mission_routes.route, height_ft=500, places=1), 60, is_pass=False),
    "route_200_ft": Mission("f16", partial(mission_routes.route, height_ft=200, places=40), 25, is_pass=False),
    "ridge_crossing": Mission("f16", mission_routes.ridge_crossing, 30),
    "strafe": Mission("f16", mission_passes.strafe, 10),
    "dive_attack": Mission("f16", mission_passes.dive_attack, 60),
    "display_loop": Mission("f16", mission_passes.display_loop, 60),
    "circuit": Mission("c172p", mission_routes.circuit, 40, **_LIGHT_AIR),
    "mountain_pass": Mission("c172p", mission_routes.mountain_pass, 60, **_LIGHT_AIR),
    "step_down_descent": Mission("737", mission_passes.step_down_descent, 60),
}
