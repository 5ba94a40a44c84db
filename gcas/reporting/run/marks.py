"""How each path and moment of a run looks, wherever it is drawn."""

from typing import Any

import numpy as np
from matplotlib.patheffects import withStroke

from gcas.core.compiled import Floats
from gcas.reporting.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, VERMILION

Mark = dict[str, Any]

PILOT: Mark = {"label": "Pilot flying", "color": BLUE, "linewidth": 1.8}
FLYUP: Mark = {"label": "Automatic fly-up", "color": ORANGE, "linewidth": 2.8}
PREDICTED: Mark = {"label": "Predicted recovery", "color": PURPLE, "linewidth": 1.8, "linestyle": (0, (1.2, 1))}
UNPROTECTED: Mark = {"label": "With the system off", "color": INK, "linewidth": 1.4, "linestyle": (0, (3, 1.5))}
FAULT: Mark = {"label": "Fault begins", "color": VERMILION, "linewidth": 1.2, "linestyle": "--"}
WINDS: tuple[Mark, Mark] = ({"color": GREY, "linewidth": 1}, {"color": GREEN, "linewidth": 1.2})

_POINT: Mark = {"linestyle": "none", "markeredgecolor": "white", "zorder": 6}
START: Mark = {**_POINT, "label": "Start", "color": BLUE, "marker": "o", "markersize": 7}
TRIGGER: Mark = {**_POINT, "label": "Fly-up begins", "color": ORANGE, "marker": "^", "markersize": 9}
IMPACT: Mark = {**_POINT, "label": "Impact", "color": VERMILION, "marker": "X", "markersize": 12}
AVOIDED_IMPACT: Mark = {**IMPACT, "label": "Impact with the system off", "color": INK}
AIRCRAFT: Mark = {**_POINT, "color": INK, "marker": "o", "markersize": 8}

ON_RELIEF: Mark = {"path_effects": [withStroke(linewidth=4, foreground="white", alpha=0.75)]}


def varied(mark: Mark, **changes: Any) -> Mark:
    return mark | changes


def during(flags: Floats, values: Floats) -> Floats:
    """The values while a flag is up, and at the row after, so that stretches join. NaN elsewhere."""
    raised = flags > 0
    return np.where(raised | np.append(False, raised[:-1]), values, np.nan)
