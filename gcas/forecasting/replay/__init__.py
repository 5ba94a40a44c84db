"""Running prediction, scan and assessment along a recorded flight."""

from gcas.forecasting.replay.assessing import replay

__all__ = ["replay"]
