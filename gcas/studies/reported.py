"""How the results of a study, a comparison or a rare-failure search show themselves."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Reported:
    """Drawing is imported only when asked for."""

    summary: dict[str, Any]

    def plot(self, kind: str | None = None, *, units: str = "si") -> "Figure":
        """Draw a figure of the report, by the name of its file, in "si" or "aviation" units. By default, the first."""
        from gcas.reporting.study_files import named_figure

        return named_figure(self, kind, units)

    def _repr_html_(self) -> str:
        from gcas.reporting.study_files import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} title={self.summary['title']!r}>"
