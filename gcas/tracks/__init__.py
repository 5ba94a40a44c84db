"""Recorded flights: reading, cleaning, and sampling them for a forecast."""

from gcas.tracks.cleaning.cleaner import clean_track
from gcas.tracks.plane import to_geographic
from gcas.tracks.reading.reader import read_track
from gcas.tracks.sampling import forecast_rows, future_displacements_m, past_displacements_m, past_values
from gcas.tracks.track import CleaningReport, CleanTrack, Track

__all__ = [
    "CleanTrack",
    "CleaningReport",
    "Track",
    "clean_track",
    "forecast_rows",
    "future_displacements_m",
    "past_displacements_m",
    "past_values",
    "read_track",
    "to_geographic",
]
