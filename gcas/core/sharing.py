"""Marking what the branches of a flight may share."""

from typing import Self


class Shared:
    """Something that no flight changes, so that `copy.deepcopy` of a simulation need not copy it."""

    def __deepcopy__(self, memo: dict[int, object] | None = None) -> Self:
        return self
