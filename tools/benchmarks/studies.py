"""What studies cost: their speed-up, memory and reports."""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np

import gcas
from benchmarks.timing import elapsed_s
from gcas.core.folder import ResultFolder
from gcas.reporting.run.report import run_page
from gcas.reporting.study_files import write_report
from gcas.reporting.style import SI
from gcas.studies import runner
from gcas.studies.rows import Flown, fly_case

# A pull-out from a shallow dive in rough air, over in three seconds.
PULL_OUT = {
    "scenario": {
        "duration_s": 3,
        "terrain": {"source": "flat"},
        "start": {"latitude_deg": 37, "longitude_deg": -119, "altitude_agl_m": 80, "airspeed_kcas": 400},
        "wind": {"turbulence": "severe", "noise_sigma_mps": 5},
        "gcas": {"predictor": "kinematic"},
    },
    "vary": {"start.flight_path_deg": {"normal": [-9, 1]}, "start.airspeed_kcas": {"normal": [400, 20]}},
}


def run_study(study, workers):
    with tempfile.TemporaryDirectory() as folder:
        return gcas.run_study(study, folder, workers=workers).summary


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def speed_up(scratch, runs=10_000):
    """Short, safe flights, which are the hardest to share out."""
    study = gcas.load_study(PULL_OUT, {"runs": runs, "start.altitude_agl_m": 400, "duration_s": 8})
    run_study(gcas.load_study(study, {"runs": 2}), 0)
    one_s, two_s = (elapsed_s(partial(run_study, study, workers)) for workers in (1, 2))
    print(f"{runs:,} runs: {one_s:.0f} s on one worker, {two_s:.0f} s on two, a speed-up of {one_s / two_s:.2f}")


def memory():
    for rows in (1000, 100_000):
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            print(f"{rows:,} rows: peak {fresh.submit(peak_of_study_mb, rows).result():.0f} MB")


def peak_of_study_mb(rows):
    study = gcas.load_study(PULL_OUT, {"runs": rows})
    with repeating_cases(study):
        run_study(study, 0)
    return peak_mb()


def repeating_cases(study):
    """Within this, cases repeat the first 50, with their numbers disturbed so that none compress."""
    real, rng = [fly_case(study, number) for number in range(50)], np.random.default_rng(0)

    def repeat(study, number, cause_of_death=None):
        (row,), path_points = real[number % 50]
        row = {key: value + rng.random() if type(value) is float else value for key, value in row.items()}
        return Flown([row | {"case": number}], path_points if number < 50 else [])

    return patch.object(runner, "fly_case", repeat)


def reports(folder):
    result = gcas.simulate("loop")
    result.save(folder / "run")
    page_s = elapsed_s(lambda: run_page(result.recording, SI).write(folder / "run" / "report.html"))
    print(f"The page of loop: {page_s:.1f} s, {(folder / 'run' / 'report.html').stat().st_size / 1e6:.1f} MB")
    study = gcas.load_study(PULL_OUT, {"runs": 100_000})
    with repeating_cases(study):
        results = gcas.run_study(study, folder / "study", workers=0)
    write_report(ResultFolder(results.folder), results)
    print(f"The page of {study.runs:,} rows: {(results.folder / 'report.html').stat().st_size / 1e6:.1f} MB")


def study_costs(scratch):
    memory()
    reports(scratch)
