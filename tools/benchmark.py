"""Time every feature, as ratios to baselines timed in the same run. It needs an otherwise idle machine.

python tools/benchmark.py                  # every part, in about 25 minutes
python tools/benchmark.py loop features    # some of them
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.features import features
from benchmarks.loop import closed_loop
from benchmarks.studies import speed_up, study_costs
from benchmarks.terrain import large_terrain
from benchmarks.tracks import long_tracks

PARTS = {
    "loop": closed_loop,
    "features": features,
    "studies": study_costs,
    "speed-up": speed_up,
    "terrain": large_terrain,
    "tracks": long_tracks,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--mountains", default="sierra", help="the terrain of the part named loop")
    options = parser.parse_args()
    PARTS["loop"], names = partial(closed_loop, source=options.mountains), options.parts or PARTS
    if unknown := set(names) - set(PARTS):
        parser.error(f"no part is named {', '.join(unknown)}")
    for name in names:
        print(f"# {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
