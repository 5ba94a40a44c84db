"""Runs as users meet them: the simulation's classes, with drawing and saving added.

The reports are imported only when they are asked for, because matplotlib takes longer to load than a run to fly.
"""

import os
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gcas.core.compiled import Floats
from gcas.reporting.run import recording as plain_recording
from gcas.scenario.files import ScenarioSource
from gcas.simulation.loop import ClosedLoop
from gcas.simulation.result import FlownRun
from gcas.system.assessment.verdict import Trigger
from gcas.world.own_pilot import Pilot

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Displayed:
    """How a run draws itself, whether just flown or read from a folder."""

    if TYPE_CHECKING:

        @property
        def recording(self) -> "RecordedRun": ...

    def plot(self, kind: str = "overview", *, units: str = "si", flyup: int | None = None) -> "Figure":
        """Draw one of the run's figures.

        Args:
            kind: "overview", "view", "map", "profile" or "histories".
            units: "si" or "aviation".
            flyup: The fly-up that the side profile shows, counted from 1. By default it is the first.

        Returns:
            A matplotlib figure.
        """
        from gcas.reporting.run.figures import run_figure
        from gcas.reporting.style import units_named

        return run_figure(self.recording, kind, units_named(units), flyup)

    def _repr_html_(self) -> str:
        from gcas.reporting.run.report import notebook_html

        return notebook_html(self.recording)


class RecordedRun(Displayed, plain_recording.Recording):
    """A run's summary and trajectory, with all that is needed to draw it again without flying."""

    @classmethod
    def of(cls, plain: plain_recording.Recording) -> Self:
        return cls(**{field.name: getattr(plain, field.name) for field in fields(plain)})

    @property
    def recording(self) -> Self:
        return self


class Result(Displayed, FlownRun):
    """The result of one run: its `summary`, `trajectory` and `flyup_table`, its figures and its files."""

    def save(self, folder: str | os.PathLike[str], *, units: str = "si") -> None:
        """Write the files that `gcas run` does, in place of any earlier run's.

        Args:
            folder: Where to write them. It is made if need be.
            units: "si" or "aviation", for the text and figures. Data files are always SI.
        """
        from gcas.core.folder import ResultFolder
        from gcas.reporting.run.files import save_run
        from gcas.reporting.style import units_named

        save_run(self, self.recording, ResultFolder(Path(folder)), units_named(units))

    @cached_property
    def recording(self) -> RecordedRun:
        """All that the figures need. Making it flies the scenario again with the system off."""
        from gcas.reporting.run.capture import capture

        return RecordedRun.of(capture(self))


class Simulation(ClosedLoop):
    """One run, flown a cycle of 0.1 s at a time.

    Args:
        scenario: A scenario, as `load_scenario` takes it.
        pilot: Flies in place of the scenario's script.
        trigger: Decides in place of the scenario's trigger.
        wind_draws: Standard normal draws for the air, five to a cycle, used before the seed's own.
        draws: The same for any source of chance, by its name: "wind", "sensors" or "pilot".
        world: For studies, which show one flight to several systems. By default, the scenario's own is made.
    """

    result_class = Result

    if TYPE_CHECKING:

        def run(self) -> Result: ...
        def result(self) -> Result: ...


def simulate(
    scenario: ScenarioSource,
    *,
    pilot: Pilot | None = None,
    trigger: Trigger | None = None,
    wind_draws: Floats | None = None,
) -> Result:
    """Fly a scenario to its end.

    Args:
        scenario: A scenario, as `load_scenario` takes it.
        pilot: Flies in place of the scenario's script.
        trigger: Decides in place of the scenario's trigger.
        wind_draws: Standard normal draws for the air, five to a cycle, used before the seed's own.

    Returns:
        The result, with its `summary` and `trajectory`.
    """
    return Simulation(scenario, pilot=pilot, trigger=trigger, wind_draws=wind_draws).run()


def load_recording(folder: str | os.PathLike[str]) -> RecordedRun:
    """Read the stored results of a run, to tabulate or plot them without flying.

    Args:
        folder: One that `gcas run` or `Result.save` wrote.

    Returns:
        The recording, which has `summary`, `trajectory`, `flyup_table` and `plot` as a result does.
    """
    return RecordedRun.of(plain_recording.load_recording(folder))
