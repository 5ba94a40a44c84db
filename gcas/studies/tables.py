"""Tables of plain text, for a terminal or a page."""

from typing import NamedTuple

SYSTEM_OFF = "system off"


class TitledTable(NamedTuple):
    title: str
    header: list[str]
    """Where a heading has a colon, it may be broken into two lines."""
    rows: list[list[str]]

    def without_empty_columns(self) -> "TitledTable":
        kept = [index for index in range(len(self.header)) if any(row[index] != "-" for row in self.rows)]
        header, *rows = ([row[index] for index in kept] for row in (self.header, *self.rows))
        return TitledTable(self.title, header, rows)


def number(value: float | None, form: str = ".1f") -> str:
    return "-" if value is None else format(value, form)
