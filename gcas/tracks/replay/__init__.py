"""Running prediction, scan and assessment along a recorded flight."""

from gcas.tracks.replay.assessing import replay

__all__ = ["replay"]
