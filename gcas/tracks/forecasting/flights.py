"""A simulated flight as a track."""

from dataclasses import replace

from gcas.simulation.result import FlownRun
from gcas.tracks import CleanTrack, clean_track, read_track


def as_track(result: FlownRun) -> CleanTrack:
    """A run, read as its trajectory.csv would be."""
    return clean_track(replace(read_track(result.trajectory), source=result.scenario.title))
