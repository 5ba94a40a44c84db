"""Check the rare-failure estimator, and run the wind-noise studies. Each writes a table to docs/measured.

python tools/measure_studies.py closed-form --repeats 1000
python tools/measure_studies.py rare --runs 10000
python tools/measure_studies.py wind-noise
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats

import gcas
from benchmarks.studies import PULL_OUT, peak_mb, scenarios
from gcas.studies.subset import subset_simulation

MEASURED = Path(__file__).parents[1] / "docs" / "measured"


def write_table(topic, method, header, rows):
    lines = [f"{method} Written by `python tools/measure_studies.py {' '.join(sys.argv[1:])}`.", ""]
    lines += [f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows)]
    MEASURED.mkdir(exist_ok=True)
    (MEASURED / f"{topic}.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(*lines, sep="\n")


def closed_form(options):
    """The sum of 100 standard normal draws exceeds its quantile of 1e-5."""
    truth, dimensions = 1e-5, 100

    def margins(draws, labels):
        return stats.norm.isf(truth) - draws.sum(axis=1) / dimensions**0.5

    generators = map(np.random.default_rng, range(10_000, 10_000 + options.repeats))
    found = [subset_simulation(margins, dimensions, 1000, 8, rng)[:4] for rng in generators]
    estimates, _, intervals, runs = map(np.array, zip(*found, strict=True))
    error = np.sqrt(np.mean((estimates / truth - 1) ** 2))
    rows = [
        ["Mean estimate", f"{estimates.mean():.2e}"],
        ["Relative error (root mean square)", f"{error:.2f}"],
        ["Runs in one search", f"{runs.mean():,.0f}"],
        ["Runs that plain sampling needs for the same error", f"{(1 - truth) / (truth * error**2):,.0f}"],
        ["Searches whose 95% interval holds the truth", f"{np.mean((intervals - truth).prod(axis=1) <= 0):.1%}"],
    ]
    method = "The search for rare failures was repeated on a sum of 100 normal draws, whose true probability is 1e-5."
    write_table("rare-closed-form", method, ["Measure", "Result"], rows)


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
    search = gcas.load_study(study, {"seed": 2, "rare.clearance_m": threshold_m, "rare.samples": options.samples})
    with tempfile.TemporaryDirectory() as folder:
        (found,) = gcas.estimate_rare_failures(search, folder, workers=0).summary["results"]
    ways = [
        ("Plain sampling", rank / study.runs, low, high, study.runs),
        ("The search", found["probability"] or 0, *found["interval"], found["runs"]),
    ]
    write_table(
        "rare-pull-out",
        f"A 3 s pull-out in severe turbulence, and the chance that it comes within {threshold_m:.1f} m of the ground.",
        ["Method", "Probability (95% interval)", "Runs"],
        [[name, "{:.1e} ({:.1e} to {:.1e})".format(*estimate), f"{runs:,}"] for name, *estimate, runs in ways],
    )


def wind_noise(options):
    """The table of the three bundled studies, as Markdown. Their results stay in gcas-results, and resume."""
    forms = (
        "{protection[count]}/{protection[of]}",
        "{recovery_clearance_m[median]:.0f} ({recovery_clearance_m[min]:.0f})",
        "{reaction_time_s[median]:.1f}",
    )
    rows = []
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
            rows.append(cells)
        for rate in ("nuisance", "induced_impact", "impact"):
            print(f"{rate}:", *("{count}/{of}".format_map(entry[rate]) for entry in entries))
    write_table(
        "wind-noise",
        "Three manoeuvres in wind noise, with a steady wind of 0 to 40 kt from any direction. Where a cell has two "
        "figures, they are for `kinematic` and `c-cla`.",
        [
            *("Manoeuvre", "Noise, m/s", "Saved", "Recovery clearance, m: median (least)", "Median reaction time, s"),
            "Mean reaction time of `c-cla` less that of `kinematic`, s (95% interval)",
        ],
        rows,
    )


if __name__ == "__main__":
    functions = (closed_form, rare, wind_noise)
    measures = {each.__name__.replace("_", "-"): each for each in functions}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--workers", type=int, help="for wind-noise")
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--samples", type=int, default=500, help="for rare: runs at each level of the search")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
