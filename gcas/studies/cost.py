"""What one prediction costs."""

import time
from statistics import median

from gcas.scenario.schema import Scenario
from gcas.simulation.loop import ClosedLoop

_MOST_CALLS = 200
_BUDGET_S = 0.2


def cost_per_call_us(scenario: Scenario) -> float | None:
    """The median time of a prediction from where the first fly-up began. None if no prediction triggers one."""
    if scenario.gcas.trigger != "recovery":
        return None
    simulation = ClosedLoop(scenario)
    while not (simulation.finished or simulation.flying_up):
        simulation.step()
    if not (flyups := simulation.flyups) or not (simulation.system and simulation.system.prepared):
        return None
    predictor = simulation.system.prepared.predictor
    times_s: list[float] = []
    while len(times_s) < 3 or (len(times_s) < _MOST_CALLS and sum(times_s) < _BUDGET_S):
        began_s = time.perf_counter()
        predictor.predict(flyups[0].situation)
        times_s.append(time.perf_counter() - began_s)
    return 1e6 * median(times_s)
