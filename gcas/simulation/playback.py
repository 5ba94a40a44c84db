"""Showing a finished flight to another system, which spares flying it again."""

from gcas.core.state import States, states_of
from gcas.simulation.result import FlownRun
from gcas.world.wind import Winds
from gcas.world.world import Flying, World


class PlayedBack(World):
    """A world that goes as one has gone, whoever flies. It is true only for as long as no fly-up begins."""

    def __init__(self, world: World, flown: FlownRun) -> None:
        vars(self).update(vars(world))
        self._cycles, self._states = flown.cycles, states_of(*(cycle.state for cycle in flown.cycles))
        self._show(0)

    @property
    def now(self) -> States:
        return self._states[self.cycle : self.cycle + 1]

    def advance(self, flying: Flying, winds: Winds | None = None) -> None:
        self._show(self.cycle + 1)

    def _show(self, cycle: int) -> None:
        self.cycle, self.state, self.contact = cycle, self._cycles[cycle].state, self._cycles[cycle].contact
        self.ground = self._ground_round(self.state)
