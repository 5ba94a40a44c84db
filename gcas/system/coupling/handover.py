"""Who has the controls."""

from typing import Literal

from gcas.core.exchange import WayOut
from gcas.core.profile import Profile
from gcas.core.state import cycle_at
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import RecoveryLaw

Change = Literal["triggered", "commanded", "switched", "released", "overridden"]


class Handover:
    """The pilot's override beats everything. A commanded fly-up comes first and runs for the whole look-ahead."""

    def __init__(self, profile: Profile, law: RecoveryLaw, command_at_s: float | None) -> None:
        self._profile, self._law = profile, law
        self._command_cycle = None if command_at_s is None else cycle_at(command_at_s)
        self._held_until_cycle = 0
        self.autopilot: Autopilot | None = None

    @property
    def is_engaged(self) -> bool:
        """Whether a fly-up is under way or has been commanded. If not, only the trigger can change who flies."""
        return self.autopilot is not None or self._command_cycle is not None

    @property
    def awaits_command(self) -> bool:
        return self._command_cycle is not None

    def update(
        self, cycle: int, way_out: WayOut, *, fire: bool, release: bool, override: bool, switch: bool = False
    ) -> Change | None:
        if self.autopilot is not None:
            is_free = cycle >= self._held_until_cycle
            if override or (release and is_free):
                self.autopilot, self._held_until_cycle = None, 0
                return "overridden" if override else "released"
            if switch and is_free and way_out != self.autopilot.way_out:
                self.autopilot.change_to(way_out)
                return "switched"
            return None
        commanded = self._command_cycle is not None
        if override or not (fire if self._command_cycle is None else cycle >= self._command_cycle):
            return None
        self.autopilot, self._command_cycle = Autopilot(self._profile, self._law, way_out), None
        if commanded:
            self._held_until_cycle = cycle + cycle_at(self._profile.recovery.look_ahead_s)
        return "commanded" if commanded else "triggered"
