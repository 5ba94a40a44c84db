"""What a run keeps of each cycle."""

from typing import NamedTuple

from gcas.core.exchange import WayOut
from gcas.core.state import State
from gcas.system.assessment.verdict import Verdict
from gcas.world.contact import Contact


class Cycle(NamedTuple):
    """What was known and decided at the start of one cycle."""

    time_s: float
    state: State
    """The true state."""
    contact: Contact
    """How the flight met the ground on its way here."""
    verdict: Verdict
    way_out: WayOut | None = None
    """The one being flown, during a fly-up."""
    override: bool = False
    """Whether the pilot held the override switch."""
    coasting: bool = False
    """Whether the sensors were out, and the system was carrying its last state forward."""
    height_doubt_m: float = 0.0
    """How much lower than it read the system believed the height to be."""
    disagreement: tuple[str, float] | None = None
    """What the sensed height disagreed with, and how much too high it read."""

    @property
    def flying_up(self) -> bool:
        """Whether the system had the controls."""
        return self.way_out is not None
