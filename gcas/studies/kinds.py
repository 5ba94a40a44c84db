"""The names of the kinds of flight that a study can draw, and of their groups."""

from typing import Literal, get_args

StandardKind = Literal["steep_dive", "shallow_descent", "rising_ground", "loop", "steep_climbing_turn", "oblique_loop"]
WiderKind = Literal["sustained_roll", "hard_push", "split_s", "slow_start", "high_start", "already_recovering"]
MissionKind = Literal[
    "route_500_ft", "route_200_ft", "ridge_crossing", "strafe", "dive_attack", "display_loop", "circuit",
    "mountain_pass", "step_down_descent",
]  # fmt: skip
Kind = Literal[StandardKind, WiderKind, "random_stick", MissionKind]
Group = Literal["standard", "wider", "missions"]

GROUPS: dict[str, tuple[Kind, ...]] = {
    "standard": get_args(StandardKind),
    "wider": get_args(WiderKind),
    "missions": get_args(MissionKind),
}
AEROBATIC: tuple[Kind, ...] = ("loop", "oblique_loop", "sustained_roll", "split_s")


def is_over_once_saved(kind: Kind | None) -> bool:
    """Whether the flight is one approach to the ground. Any other is judged for its whole duration."""
    return kind in GROUPS["standard"] + GROUPS["wider"]
