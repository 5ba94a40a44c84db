"""A run as tables."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from gcas.core.compiled import Floats

if TYPE_CHECKING:
    import pandas as pd


class Tabulated:
    """The tables of a run, whether just flown or read from a folder. pandas is imported only when asked for."""

    if TYPE_CHECKING:

        @property
        def summary(self) -> dict[str, Any]: ...
        @property
        def columns(self) -> dict[str, Floats]: ...

    @cached_property
    def trajectory(self) -> "pd.DataFrame":
        """As trajectory.csv."""
        import pandas as pd

        return pd.DataFrame(self.columns)

    @property
    def flyup_table(self) -> "pd.DataFrame":
        """A row for each fly-up, with its buffer item by item."""
        import pandas as pd

        flyups = self.summary["flyups"]
        return pd.json_normalize(flyups, sep="_") if flyups else pd.DataFrame(columns=["start_s", "end_s"])

    def __repr__(self) -> str:
        shown = {key: self.summary[key] for key in ("title", "outcome", "end_s", "min_clearance_m")}
        facts = ", ".join(
            f"{key}={round(value, 1) if isinstance(value, float) else value!r}" for key, value in shown.items()
        )
        return f"<{type(self).__name__} {facts}, flyups={len(self.summary['flyups'])}>"
