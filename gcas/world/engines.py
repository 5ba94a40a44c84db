"""Starting a model's engines, and bringing its propellers to the speed that they would have in steady flight."""

from typing import Any

_SETTLING_STEPS, _SETTLING_STEP_S = 240, 1 / 60
_RESTING_MODELS = ("FGPropagate", "FGAerodynamics", "FGAccelerations")


class Engines:
    """The engines of an executive that has run its initial condition. Making this starts them."""

    def __init__(self, executive: Any, have_propellers: bool) -> None:
        self._executive, self._propulsion = executive, executive.get_propulsion()
        self._numbers = range(self._propulsion.get_num_engines())
        self._are_governed = have_propellers and any(
            executive[f"propulsion/engine[{number}]/constant-speed-mode"] for number in self._numbers
        )
        if not self._are_governed:
            executive["propulsion/set-running"] = -1
            return
        # The lever starts fully back, where the governor holds the engine at little more than idle.
        for number in self._numbers:
            executive[f"fcs/advance-cmd-norm[{number}]"] = 1

    def settle_propellers(self) -> None:
        """A propeller's speed cannot be set, only settled."""
        if self._are_governed:
            self._run_in_place()
        else:
            self._propulsion.get_steady_state()

    def _run_in_place(self) -> None:
        """JSBSim settles in steps of half a second, in which a governor hunts until the engine stalls."""
        executive = self._executive
        for number in self._numbers:
            if not executive[f"propulsion/engine[{number}]/set-running"]:
                self._propulsion.get_engine(number).init_running()
        for model in _RESTING_MODELS:
            executive[f"simulation/models/{model}/enabled"] = 0
        step_s = executive.get_delta_t()
        executive.set_dt(_SETTLING_STEP_S)
        for _ in range(_SETTLING_STEPS):
            executive.run()
        executive.set_dt(step_s)
        for model in _RESTING_MODELS:
            executive[f"simulation/models/{model}/enabled"] = 1
