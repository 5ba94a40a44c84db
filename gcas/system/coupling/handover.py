"""Who has the controls."""

from typing import Literal

from gcas.core.profile import Profile
from gcas.core.state import cycle_at
from gcas.system.coupling.autopilot import Autopilot

Change = Literal["triggered", "commanded", "switched", "released", "overridden"]
_SHORTEST_ESCAPE_CYCLES = 30
"""Changing escapes faster than the aircraft can roll would fly none of them."""


class Handover:
    """The pilot's override beats everything. A commanded fly-up comes first and runs for the whole look-ahead."""

    def __init__(self, profile: Profile, command_at_s: float | None) -> None:
        self._profile = profile
        self._command_cycle = None if command_at_s is None else cycle_at(command_at_s)
        self._held_until_cycle = self._began_cycle = 0
        self.autopilot: Autopilot | None = None

    @property
    def is_engaged(self) -> bool:
        """Whether a fly-up is under way or has been commanded. If not, only the trigger can change who flies."""
        return self.autopilot is not None or self._command_cycle is not None

    def update(
        self,
        cycle: int,
        *,
        fire: bool,
        release: bool,
        override: bool,
        escape: str,
        roll_direction: float,
        switch: bool = False,
    ) -> Change | None:
        if self.autopilot is not None:
            if override or (release and cycle >= self._held_until_cycle):
                self.autopilot, self._held_until_cycle = None, 0
                return "overridden" if override else "released"
            settled = cycle >= max(self._held_until_cycle, self._began_cycle + _SHORTEST_ESCAPE_CYCLES)
            if switch and settled and escape != self.autopilot.escape:
                self.autopilot, self._began_cycle = Autopilot(self._profile, escape, roll_direction), cycle
                return "switched"
            return None
        commanded = self._command_cycle is not None
        if override or not (fire if self._command_cycle is None else cycle >= self._command_cycle):
            return None
        self.autopilot, self._command_cycle = Autopilot(self._profile, escape, roll_direction), None
        self._began_cycle = cycle
        if commanded:
            self._held_until_cycle = cycle + cycle_at(self._profile.recovery.look_ahead_s)
        return "commanded" if commanded else "triggered"
