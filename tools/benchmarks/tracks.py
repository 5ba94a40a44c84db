"""Reading and cleaning a million rows."""

import time

import numpy as np
import pandas as pd

from gcas.tracks import clean_track, read_track


def long_flight(rows):
    """A noisy holding circle at 1 Hz, with a height spike every thousand rows."""
    rng, time_s = np.random.default_rng(0), np.arange(rows)
    angle = time_s / 200
    return pd.DataFrame(
        {
            "timestamp": 1_700_000_000 + time_s,
            "icao24": "3c0001",
            "callsign": "TEST1",
            "latitude": (47 + 0.36 * np.sin(angle) + rng.normal(0, 1e-4, rows)).round(6),
            "longitude": (8 - 0.527 * np.cos(angle)).round(6),
            "altitude": 20_000 + 25 * rng.integers(0, 2, rows) + 9_000 * (time_s % 1000 == 500),
            "groundspeed": 389,
            "track": (np.degrees(angle) % 360).round(2),
            "vertical_rate": 0,
        }
    )


def long_tracks(scratch):
    flight, path = long_flight(1_000_000), scratch / "flight"
    clean_track(read_track(flight[:100]))
    iso = flight.assign(timestamp=np.datetime_as_string(flight["timestamp"].to_numpy("datetime64[s]")))
    forms = {
        "CSV": lambda: flight.to_csv(path, index=False),
        "CSV, ISO times, decimal commas": lambda: iso.to_csv(path, index=False, sep=";", decimal=","),
        "Parquet": lambda: flight.to_parquet(path),
    }
    for name, write in forms.items():
        write()
        started_s = time.process_time()
        track = read_track(path)
        read_s = time.process_time()
        dropped = clean_track(track).report.dropped
        print(f"{name}: read {read_s - started_s:.1f} s, clean {time.process_time() - read_s:.1f} s CPU; {dropped}")
