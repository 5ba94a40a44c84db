"""Measure protection against reaction time as each trigger's buffer grows, and draw docs/images/protection.png."""

import argparse
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

import gcas
from gcas.learning.jobs import run_jobs
from gcas.reporting.style import new_figure, save_figure, styled
from gcas.simulation.judging import Judge
from gcas.studies.arm_names import arm_keys
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.findings import findings
from measured import FOLDER, write_measured

BUFFERS = {"gcas.bound_scale": [0, 0.3, 1], "gcas.minimum_clearance_m": [0, 3, 8]}
TRADE_OFFS = {
    "c-cla": BUFFERS,
    "kinematic": BUFFERS,
    "oracle": {key: values[-1:] for key, values in BUFFERS.items()},
    "time-to-impact": {"gcas.time_to_impact_s": [3, 6, 12]},
    "altitude-floor": {"gcas.floor_m": [150, 600, 2000]},
}


def fly_trade_offs(study, case):
    """One recoverable encounter with every trigger at every buffer."""
    scenario, judge, rows = (
        scenario_of(study, draw_case(study, case), arms_of(study)[0]),
        Judge(whole_duration=False),
        [],
    )
    for name, sweeps in TRADE_OFFS.items() if judge.unprotected(scenario).recoverable else ():
        for values in zip(*sweeps.values(), strict=True):
            keys = dict(zip(sweeps, values, strict=True))
            setting = ", ".join(f"`{key.removeprefix('gcas.')}` {value}" for key, value in keys.items())
            rows.append(
                {"name": name, "setting": setting}
                | findings(judge.judge(gcas.load_scenario(scenario, arm_keys(name) | keys)))
            )
    return rows


@styled
def trade_off_figure(curves):
    figure = new_figure(8, 4.4)
    axes = figure.subplots()
    for (name, points), marker in zip(curves.items(), "os^Dv", strict=True):
        axes.plot(*np.transpose(points), marker=marker, markerfacecolor="none", markersize=8, label=name)
    axes.set_xscale("log")
    axes.set_xticks(ticks := [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50], labels=map(str, ticks))
    axes.set(xlabel="Reaction time, 95th percentile (s): lower is later", ylabel="Recoverable encounters saved (%)")
    axes.set_title("Protection against reaction time, as each trigger's buffer grows")
    axes.legend(loc="lower left")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=120)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    study = gcas.load_study("standard_encounters", {"seed": 19500})
    jobs = [partial(fly_trade_offs, study, case) for case in range(options.cases)]
    flown, curves = pd.DataFrame(chain(*run_jobs(jobs, "Flying", options.workers))), {}
    table = [["Predictor or trigger", "Setting", "Saved", "Reaction time, median / 95th percentile"]]
    for (name, setting), arm in flown.groupby(["name", "setting"], sort=False):
        median_s, most_s = arm["reaction_time_s"].quantile([0.5, 0.95])
        curves.setdefault(name, []).append((max(most_s, 0.1), 100 * arm["saved"].mean()))
        table.append([f"`{name}`", setting, f"{arm['saved'].sum()} of {len(arm)}", f"{median_s:.1f} / {most_s:.1f} s"])
    save_figure(trade_off_figure(curves), FOLDER.parent / "images" / "protection.png", dpi=90)
    method = (
        "The same recoverable standard encounters of the F-16 over the Sierra, flown with each trigger at several "
        "buffers. So few encounters cannot show the rare losses that most of the default buffer is for."
    )
    write_measured("trade-off", method, table, timed=False)
