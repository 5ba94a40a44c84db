"""Check the rare-failure estimator, and run the wind-noise studies. Each writes a table to docs/measured.

python tools/measure_studies.py closed-form
python tools/measure_studies.py planted
python tools/measure_studies.py wind-noise
"""

import argparse

import numpy as np
from scipy import stats

import gcas
import planted_fault
from gcas.studies.schema import RareSettings
from gcas.studies.statistics import rate
from gcas.studies.subset import subset_simulation
from measured import write_measured


def closed_form(options):
    """The sum of 100 standard normal draws exceeds its quantile of 1e-5."""
    truth, dimensions = 1e-5, 100

    def margins(draws, labels):
        return stats.norm.isf(truth) - draws.sum(axis=1) / dimensions**0.5

    def column(samples):
        generators = map(np.random.default_rng, range(10_000, 10_000 + (options.repeats or 300)))
        found = [subset_simulation(margins, dimensions, samples, 8, rng)[:4] for rng in generators]
        estimates = np.array([each[0] or 0.0 for each in found])
        intervals, runs = np.array([each[2] for each in found]), np.mean([each[3] for each in found])
        error = np.sqrt(np.mean((estimates / truth - 1) ** 2))
        return {
            "Samples at each level": f"{samples:,}",
            "Mean estimate": f"{estimates.mean():.2e}",
            "Relative error (root mean square)": f"{error:.2f}",
            "Runs in one search": f"{runs:,.0f}",
            "Runs that plain sampling needs for the same error": f"{(1 - truth) / (truth * error**2):,.0f}",
            "Searches whose 95% interval holds the truth": f"{np.mean((intervals - truth).prod(axis=1) <= 0):.1%}",
        }

    usual, larger = column(RareSettings().samples), column(1000)
    method = "The search for rare failures was repeated on a sum of 100 normal draws, whose true probability is 1e-5."
    write_measured("rare-closed-form", method, [[name, usual[name], larger[name]] for name in usual])


def planted(options):
    """How often plain sampling would meet a planted fault, and how soon each of some searches does."""
    planted_fault.plant()
    study = gcas.load_study(planted_fault.STUDY)
    corner_share, depths = planted_fault.losses_in_corner(study, flights := options.runs or 500)
    plain = rate(len(depths), flights)
    low, share, high = (corner_share * each for each in (plain.interval[0], len(depths) / flights, plain.interval[1]))
    print(f"{len(depths)} losses, so {share:.1e}", flush=True)
    found = [planted_fault.runs_to_find(study, seed) for seed in range(101, 101 + (options.repeats or 10))]
    most = planted_fault.MOST_RUNS
    rows = [
        ["Chance that one plain run meets the fault (95% interval)", f"{share:.1e} ({low:.1e} to {high:.1e})"],
        [f"Chance that {most:,} plain runs meet it", f"{1 - (1 - share) ** most:.0%}"],
        [f"Searches that found it within {most:,} runs", f"{sum(map(bool, found))} of {len(found)}"],
        ["Runs that each took", ", ".join(str(runs or "not found") for runs in found)],
    ]
    method = (
        "A fault was planted in the point mass: on a hot day, in a heavy F-16 and a steep dive, it leaves out some of "
        "the height that is lost. Its depth is the product of how far those three lie along their ranges. It begins at "
        f"a depth of {planted_fault.ONSET}, and grows evenly to {planted_fault.WORST_SHARE:.0%} of the height. So it "
        "has near misses, without which no search does better than plain sampling. The flights are short dives over "
        "flat ground in light turbulence, judged until 5 s after the fly-up begins. The plain chance is from "
        f"{flights} flights deeper than {planted_fault.DEEP}, times the chance of that depth. Losses at less depth "
        f"are not counted; the shallowest seen was at {min(depths):.2f}."
    )
    write_measured("rare-planted-fault", method, [["Measure", "Result"], *rows])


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
        for name_of_rate in ("nuisance", "induced_impact", "impact"):
            print(f"{name_of_rate}:", *("{count}/{of}".format_map(entry[name_of_rate]) for entry in entries))
    write_measured(
        "wind-noise",
        "Three manoeuvres in wind noise, with a steady wind of 0 to 40 kt from any direction. Where a cell has two "
        "figures, they are for `kinematic` and `c-cla`.",
        [
            [
                *(
                    "Manoeuvre",
                    "Noise, m/s",
                    "Saved",
                    "Recovery clearance, m: median (least)",
                    "Median reaction time, s",
                ),
                "Mean reaction time of `c-cla` less that of `kinematic`, s (95% interval)",
            ],
            *rows,
        ],
    )


if __name__ == "__main__":
    functions = (closed_form, planted, wind_noise)
    measures = {each.__name__.replace("_", "-"): each for each in functions}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--workers", type=int, help="for wind-noise")
    parser.add_argument("--repeats", type=int)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
