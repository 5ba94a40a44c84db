"""The Sine-SSA-BP paper: three ways of starting a small network, on the climb, cruise and descent of one flight."""

from typing import cast

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.learning.backprop import BackpropFit, Start, fit_backprop
from gcas.learning.problem import SHALLOW_NETWORKS
from gcas.papers.protocol import MOST_SEEDS, PROTOCOLS, Split, Trial, gather, require_seeds, split
from gcas.simulation.loop import simulate
from gcas.tracks import CleanTrack
from gcas.tracks.forecasting.findings import Findings
from gcas.tracks.forecasting.flights import as_track

STARTS = SHALLOW_NETWORKS | {"random-bp": "random-search"}
"""The last is the control: the best of as many random starts as the sparrows try."""
TRAINING_SHARE, CRUISE_ABOVE_M = 0.6, 8000.0
HIDDEN_UNITS = range(3, 13)
_FEWEST_ROWS, _LONGEST_S = 60, 24 * 3600
_EXAMPLE = {
    "title": "a simulated F-16 flight",
    "duration_s": 1500,
    "terrain": {"source": "flat"},
    "start": {"latitude_deg": 37, "longitude_deg": -119, "altitude_msl_m": 500, "airspeed_kcas": 280}
    | {"heading_deg": 60, "flight_path_deg": 5},
    "pilot": [
        {"fly": "hold", "duration_s": 500},
        {"fly": "dive", "flight_path_deg": 0, "duration_s": 400},
        {"fly": "dive", "flight_path_deg": -4},
    ],
    "wind": {"speed_kt": 25, "from_deg": 270, "turbulence": "light"},
    "gcas": {"enabled": False},
}


def phases(track: CleanTrack) -> dict[str, Floats]:
    """The longest leg as rows of time, longitude, latitude and altitude, interpolated to 1 Hz and cut at 8,000 m."""
    leg = track.table[track.table["leg"] == track.table["leg"].mode()[0]]
    leg = leg[(leg["phase"] != "ground") & ~leg["height_bridged"]]
    if not _FEWEST_ROWS <= np.nan_to_num(leg["time_s"].max() - leg["time_s"].min()) <= _LONGEST_S:
        raise InputError(f"{track.source}: the paper's experiment needs one flight of between a minute and a day.")
    time_s = np.arange(leg["time_s"].iloc[0], leg["time_s"].iloc[-1])
    coordinates = np.unwrap(leg["longitude_deg"], period=360), leg["latitude_deg"], leg["altitude_m"]
    series = np.column_stack([time_s, *(np.interp(time_s, leg["time_s"], values) for values in coordinates)])
    high = np.flatnonzero(series[:, 3] >= CRUISE_ABOVE_M)
    parts = np.split(series, [high[0], high[-1] + 1]) if high.size else [series[:0]] * 3
    if min(map(len, parts)) < _FEWEST_ROWS:
        raise InputError(
            f"{track.source}: the paper's experiment needs a minute each of climb to {CRUISE_ABOVE_M:,.0f} m, of "
            "flight above it and of descent from it. Name a whole flight, or none to use a simulated one."
        )
    return dict(zip(("climb", "cruise", "descent"), parts, strict=True))


def reproduce_sine_ssa_bp(track: CleanTrack | None = None, seeds: int = 5) -> Findings:
    """By default, on a flight simulated in JSBSim. The three starts share the hidden units that suit `bp` best."""
    require_seeds(seeds)
    track = as_track(simulate(_EXAMPLE)) if track is None else track
    cases, trials, chosen = phases(track), [], {}
    for case, series in cases.items():
        for protocol in PROTOCOLS:
            parts = split(series, protocol, 1, TRAINING_SHARE, lowest=-1.0)
            units = chosen[f"{case}, {protocol}"] = _hidden_units(parts, protocol)
            for name, start in STARTS.items():
                for fit in (_fit(parts, protocol, units, start, seed) for seed in range(seeds)):
                    predicted = parts.restore(fit.predict(parts.test_x[:, 0]))
                    trials.append(Trial(case, protocol, name, predicted, fit.train_loss))
    summary = {
        "paper": "sine-ssa-bp",
        "axes": ["longitude_deg", "latitude_deg", "altitude_m"],
        "source": track.source,
        "seeds": seeds,
        "hidden_units": chosen,
    }
    return gather(summary, cases, TRAINING_SHARE, trials)


def _hidden_units(parts: Split, protocol: str) -> int:
    """Chosen by the training error as published, where no rows but the test's are held out, or else by validation."""

    def loss(units: int) -> float:
        # On a seed of its own, so that `bp` gains nothing from the choice.
        fit = _fit(parts, protocol, units, "uniform", MOST_SEEDS)
        return min(fit.train_loss if protocol == "published" else fit.valid_loss)

    return min(HIDDEN_UNITS, key=loss)


def _fit(parts: Split, protocol: str, hidden_units: int, start: str, seed: int) -> BackpropFit:
    """As published, the test rows enter the fitness of a search for starting weights, but never stop the training."""
    rows = parts.train_x[:, 0], parts.train_y, parts.valid_x[:, 0], parts.valid_y
    rng = np.random.default_rng(seed)
    return fit_backprop(*rows, hidden_units, cast(Start, start), rng, keep_last=protocol == "published")
