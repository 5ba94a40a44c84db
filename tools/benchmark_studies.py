"""Measure what studies cost, and check the rare-failure estimator. The figures are in docs/studies.md.

python tools/benchmark_studies.py speed-up --runs 10000     # needs an otherwise idle machine
python tools/benchmark_studies.py overhead --runs 60
python tools/benchmark_studies.py memory --rows 1000 100000
python tools/benchmark_studies.py reports
python tools/benchmark_studies.py closed-form --repeats 1000
python tools/benchmark_studies.py rare --runs 10000
python tools/benchmark_studies.py wind-noise
"""

import argparse
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy import stats

import gcas
from gcas.reporting.folder import ResultFolder
from gcas.studies import runner
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.rows import Flown, fly_case
from gcas.studies.subset import subset_simulation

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


def scenarios(study):
    (arm,) = arms_of(study)
    return (scenario_of(study, draw_case(study, number), arm) for number in range(study.runs))


def speed_up(options):
    study = gcas.load_study(PULL_OUT, {"runs": options.runs or 10_000})
    run_study(gcas.load_study(study, {"runs": 2}), 0)
    times_s = []
    for workers in (1, 2):
        began_s = time.perf_counter()
        run_study(study, workers)
        times_s.append(time.perf_counter() - began_s)
    print(f"{study.runs} runs: {times_s[0]:.1f} s on one worker, {times_s[1]:.1f} s on two")
    print(f"speed-up {times_s[0] / times_s[1]:.2f}")


def overhead(options):
    """Processor time of this process and its worker, less that of a study of one case, which is the start-up."""

    def processor_s(work):
        before_s = sum(os.times()[:4])
        work()
        return sum(os.times()[:4]) - before_s

    def fly_unprotected():
        return [gcas.UnprotectedFlight(scenario).recoverable for scenario in originals]

    study = gcas.load_study("standard_encounters", {"runs": options.runs or 60, "reaction_time": False})
    originals = list(scenarios(study))
    judged = [gcas.case_scenarios(study, number)[0][1] for number in range(study.runs)]
    gcas.simulate(judged[0])
    run_study(gcas.load_study(study, {"runs": 1}), 0)
    start_up_s = processor_s(lambda: run_study(gcas.load_study(study, {"runs": 1}), 1))
    study_s = (processor_s(lambda: run_study(study, 1)) - start_up_s) * study.runs / (study.runs - 1)
    protected_s = processor_s(lambda: [gcas.simulate(scenario).summary for scenario in judged])
    unprotected_s = processor_s(fly_unprotected)
    print(f"start-up {start_up_s:.1f} s; a case costs {1000 * study_s / study.runs:.0f} ms")
    print(f"{study_s / (protected_s + unprotected_s):.2f} times its flights alone, with the system on and off")
    print(f"{study_s / protected_s:.2f} times the flight with the system on alone")


def memory(options):
    for rows in options.rows:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(f"{rows:,} rows: peak {fresh.submit(peak_of_study_mb, rows, options.fly_all).result():.0f} MB")


def peak_of_study_mb(rows, fly_all):
    study = gcas.load_study(PULL_OUT, {"runs": rows})
    if not fly_all:
        repeat_cases(study)
    run_study(study, 0)
    return peak_mb()


def repeat_cases(study):
    """From now on, cases repeat the first 50, with their numbers disturbed so that none compress."""
    real, rng = [fly_case(study, number) for number in range(50)], np.random.default_rng(0)

    def repeat(study, number, cause_of_death=None):
        (row,), path_points = real[number % 50]
        row = {key: value + rng.random() if type(value) is float else value for key, value in row.items()}
        return Flown([row | {"case": number}], path_points if number < 50 else [])

    runner.fly_case = repeat


def reports(options):
    """The time includes importing the drawing libraries, as `gcas run` must."""
    with tempfile.TemporaryDirectory() as name:
        folder, result = Path(name), gcas.simulate("loop")
        began_s = time.process_time()
        result.save(folder / "run")
        print(f"loop: {time.process_time() - began_s:.1f} s for all its files")

        from gcas.reporting.run.report import run_page
        from gcas.reporting.study_files import figures_of, write_report
        from gcas.reporting.style import SI

        began_s = time.process_time()
        run_page(result.recording, SI).write(page := folder / "run" / "report.html")
        print(f"of which {time.process_time() - began_s:.1f} s for the page, of {page.stat().st_size / 1e6:.1f} MB")
        study = gcas.load_study(PULL_OUT, {"runs": options.runs or 100_000})
        repeat_cases(study)
        results = gcas.run_study(study, folder / "study", workers=0)
        write_report(ResultFolder(results.folder), results.summary, figures_of(results))
        print(f"a study of {study.runs:,} rows: {(results.folder / 'report.html').stat().st_size / 1e6:.1f} MB")


def closed_form(options):
    """The sum of 100 standard normal draws exceeds its quantile of 1e-5."""
    truth, dimensions = 1e-5, 100

    def margins(draws, labels):
        return stats.norm.isf(truth) - draws.sum(axis=1) / dimensions**0.5

    generators = map(np.random.default_rng, range(10_000, 10_000 + options.repeats))
    found = [subset_simulation(margins, dimensions, 1000, 8, rng)[:4] for rng in generators]
    estimates, _, intervals, runs = map(np.array, zip(*found, strict=True))
    error = np.sqrt(np.mean((estimates / truth - 1) ** 2))
    print(f"mean {estimates.mean():.3g}, relative RMS error {error:.2f}, {runs.mean():.0f} runs")
    print(f"plain sampling needs {(1 - truth) / (truth * error**2) / runs.mean():.0f} times as many")
    print(f"the 95% interval covers in {np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])):.1%}")


def rare(options):
    """Plain sampling finds the clearance that one run in 1,000 comes within. The search then estimates that share."""
    study, clearances_m = gcas.load_study(PULL_OUT, {"runs": options.runs or 10_000}), []
    for scenario in scenarios(study):
        clearances_m.append(gcas.simulate(scenario).summary["min_clearance_m"])
        if len(clearances_m) in (1000, study.runs):
            print(f"after {len(clearances_m):,} runs: peak {peak_mb():.0f} MB")
    rank = max(study.runs // 1000, 1)
    threshold_m = sorted(clearances_m)[rank - 1]
    low, high = stats.beta(rank, study.runs - rank + 1).interval(0.95)
    print(f"plain sampling, within {threshold_m:.2f} m: {rank / study.runs:.1e} ({low:.1e} to {high:.1e})")
    search = gcas.load_study(study, {"seed": 2, "rare.clearance_m": threshold_m, "rare.samples": options.samples})
    with tempfile.TemporaryDirectory() as folder:
        (found,) = gcas.estimate_rare_failures(search, folder, workers=0).summary["results"]
    print("search: {:.1e} ({:.1e} to {:.1e}), {} runs".format(found["probability"], *found["interval"], found["runs"]))


def wind_noise(options):
    """The table of the three bundled studies, as Markdown. Their results stay in gcas-results, and resume."""
    forms = (
        "{protection[count]}/{protection[of]}",
        "{recovery_clearance_m[median]:.0f} ({recovery_clearance_m[min]:.0f})",
        "{reaction_time_s[median]:.1f}",
    )
    for name in ("loop", "steep_climbing_turn", "oblique_loop"):
        study = gcas.load_study(f"{name}_wind_noise", {"runs": options.runs} if options.runs else {})
        summary = gcas.run_study(study, f"gcas-results/{name}_wind_noise", workers=options.workers).summary
        entries = summary["results"]
        for *pair, difference in zip(entries[::2], entries[1::2], summary["differences"], strict=True):
            cells = [f"`{name}`", str(difference["swept"]["wind.noise_sigma_mps"])]
            cells += [", ".join(form.format_map(entry) for entry in pair) for form in forms]
            cells.append(
                "{difference:+.2f} ({interval[0]:+.2f} to {interval[1]:+.2f})".format_map(difference["reaction_time_s"])
            )
            print("|", " | ".join(cells), "|", flush=True)
        for rate in ("nuisance", "induced_impact", "impact"):
            print(f"{rate}:", *("{count}/{of}".format_map(entry[rate]) for entry in entries))


if __name__ == "__main__":
    functions = (speed_up, overhead, memory, reports, closed_form, rare, wind_noise)
    measures = {each.__name__.replace("_", "-"): each for each in functions}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--fly-all", action="store_true", help="for memory: fly every row, which takes an hour or two")
    parser.add_argument("--workers", type=int, help="for wind-noise")
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--samples", type=int, default=500, help="for rare: runs at each level of the search")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
