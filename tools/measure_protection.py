"""Measure how the system protects, in the bundled studies over several kinds of ground.

python tools/measure_protection.py f16 --alps oetztal_alps.tif
python tools/measure_protection.py others --alps oetztal_alps.tif
python tools/measure_protection.py missions

Rows are kept in --work, so an interrupted command resumes. Empty that folder after changing code or models.
"""

import argparse
import hashlib
from functools import partial
from pathlib import Path

import pandas as pd

import gcas
from gcas.core.storage import replacing
from gcas.learning.jobs import run_jobs
from gcas.studies.missions import MISSIONS
from gcas.studies.rows import fly_case
from measured import write_measured

BATCH_CASES = 25
GROUNDS = {
    "Flat": {"terrain.source": "flat"},
    "Sierra": {"terrain.source": "sierra"},
    "Alps": {},
    "Tall": {"terrain.source": "sierra", "terrain.scale": 2.5},
}
# The Cessna's ceiling is 5,000 m, so its tall ground is lower.
LOW_CEILING_SCALE = 1.25
OTHERS = {"t38": "T-38", "a4": "A-4", "737": "737", "c172p": "Cessna"}
HEADER = [
    "Flights",
    "Losses",
    "Induced impacts",
    "Reaction time, median / 95th percentile",
    "Safe flights with a nuisance",
]


def fly_batch(study, numbers, path):
    with replacing(path) as scratch:
        pd.DataFrame([row for case in numbers for row in fly_case(study, case).rows]).to_parquet(scratch)


def rows_of(options, name, cases, keys=None, grounds=None):
    """So many cases of a bundled study, shared among the kinds of ground, each with a seed of its own."""
    jobs, paths, grounds = [], [], grounds or options.grounds
    for index, ground in enumerate(grounds):
        where = GROUNDS[ground] or {"terrain.source": str(options.alps)}
        if ground == "Tall" and (keys or {}).get("aircraft.model") == "c172p":
            where = where | {"terrain.scale": LOW_CEILING_SCALE}
        study = gcas.load_study(name, where | {"seed": options.seed + index} | (keys or {}) | options.set)
        folder = options.work / hashlib.sha256(study.model_dump_json().encode()).hexdigest()[:12]
        for start in range(0, max(round(options.share * cases / len(grounds)), 1), BATCH_CASES):
            paths.append((ground, study.seed, path := folder / f"{start}.parquet"))
            if not path.exists():
                jobs.append(partial(fly_batch, study, range(start, start + BATCH_CASES), path))
    run_jobs(jobs, name, options.workers)
    rows = pd.concat(
        [pd.read_parquet(path).assign(ground=ground, seed=seed) for ground, seed, path in paths], ignore_index=True
    )
    failed = rows[
        rows["loss"] | rows["induced_impact"] | rows["stalled"] | rows["overstressed"] | (rows["outcome"] == "error")
    ]
    shown = "ground seed case kind turbulence outcome end_s flyups induced_impact stalled overstressed cause error"
    if len(failed):
        print(name, keys or "", failed.reindex(columns=shown.split()).to_string(), sep="\n", flush=True)
    return rows


def cells(rows, by_the_hour=False):
    safe, times_s = rows[~rows["encounter"]], rows["reaction_time_s"].dropna()
    unsaved = (rows["recoverable"] & ~rows["saved"]).sum()
    return [
        f"{rows['flown_s'].sum() / 3600:.1f} hours" if by_the_hour else f"{rows['recoverable'].sum():,} recoverable",
        unsaved,
        f"{rows['induced_impact'].sum()} in {len(safe):,}",
        f"{times_s.median():.1f} / {times_s.quantile(0.95):.1f} s" if len(times_s) else "",
        "" if by_the_hour or safe.empty else f"{safe['nuisance'].mean():.1%}",
    ]


def by_ground(label, rows):
    tall = rows["ground"] == "Tall"
    return [
        [label + suffix, *cells(rows[among])] for suffix, among in (("", ~tall), (", tall ground", tall)) if among.any()
    ]


def f16(options):
    exact = rows_of(options, "wider_encounters", 2400)
    real = rows_of(options, "real_world", 1600)
    stick = rows_of(options, "random_stick", 1600)
    leads_s = exact["warning_lead_s"][exact["first_flyup_s"] >= 2]
    kinds = [[str(kind).replace("_", " ").capitalize(), *cells(rows)] for kind, rows in exact.groupby("kind")]
    write(
        options,
        "protection-f16",
        "The F-16 with default settings, over flat ground, the Sierra, the Ötztal Alps, and the Sierra at 2.5 times "
        "its size, which is the tall ground. A loss here is any recoverable encounter that was not saved. "
        f"In the standard and wider encounters, {(leads_s >= 2).mean():.1%} of first fly-ups that came 2 s or more "
        f"after the start had 2 s of warning. In all, {harm(pd.concat([exact, real, stick]))}.",
        [
            ["Study", *HEADER],
            *by_ground("`wider_encounters`", exact),
            *by_ground("`real_world`", real),
            ["`random_stick`", *cells(stick, True)],
        ],
        [["Kind of encounter, with exact sensors", *HEADER], *kinds],
    )


def harm(rows):
    return f"a fly-up stalled in {rows['stalled'].sum()} flights and passed the g limit in {rows['overstressed'].sum()}"


def others(options):
    table = [["Aircraft", *HEADER, "Stalled", "Past the g limit"]]
    for aircraft in options.aircraft:
        keys, title = {"aircraft.model": aircraft}, OTHERS[aircraft]
        met, stick = rows_of(options, "wider_encounters", 400, keys), rows_of(options, "random_stick", 100, keys)
        groups = [(title, met, False), (f"{title}, random stick", stick, True)]
        if aircraft == "c172p":
            groups[1:1] = [
                (f"{title}, {name} turbulence", met[met["turbulence"] == name], False) for name in ("light", "moderate")
            ]
        table += [
            [label, *cells(rows, hourly), rows["stalled"].sum(), rows["overstressed"].sum()]
            for label, rows, hourly in groups
        ]
    method = "The other aircraft in `wider_encounters` and `random_stick`, over the same four kinds of ground. "
    write(
        options,
        "protection-others",
        method + f"The Cessna's tall ground is the Sierra at {LOW_CEILING_SCALE} times its size.",
        table,
    )


def missions(options):
    table = [["Mission", "Conditions", "Flown", "Fly-ups", "Nuisance fly-ups", "Impacts", "Warning share"]]
    grounds = [ground for ground in ("Sierra", "Alps") if ground in options.grounds]
    for conditions, name in (("Exact", "missions"), ("`real_world`", "real_world")):
        for kind, rows in rows_of(options, name, 150, {"encounters": "missions"}, grounds).groupby("kind", sort=False):
            flown = f"{len(rows)} passes" if MISSIONS[kind].is_pass else f"{rows['flown_s'].sum() / 3600:.1f} hours"
            counts = rows["flyups"].sum(), rows["nuisance_flyups"].sum(), (rows["outcome"] == "impact").sum()
            share = rows["warning_s"].sum() / rows["pilot_s"].sum()
            table.append([f"`{kind}`", conditions, flown, *map(int, counts), f"{share:.1%}"])
    write(options, "missions", f"The bundled missions with the system on, over the {' and the '.join(grounds)}.", table)


def write(options, topic, method, *tables):
    if options.write:
        write_measured(topic, method, *tables, timed=False)
    else:
        print(method, *(" | ".join(map(str, row)) for table in tables for row in table), sep="\n")


def setting(text):
    key, _, value = text.partition("=")
    return key, value if value[0].isalpha() else float(value)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (f16, others, missions)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--alps", type=Path, help="a raster of the Ötztal Alps; without it they are left out")
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of cases")
    parser.add_argument("--aircraft", nargs="+", default=list(OTHERS), choices=OTHERS)
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seed", type=int, default=19000)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--work", type=Path, default=Path("gcas-results/protection"))
    parser.add_argument("--no-write", dest="write", action="store_false", help="only print the tables")
    arguments = parser.parse_args()
    arguments.set, arguments.grounds = (
        dict(arguments.set),
        [name for name in GROUNDS if name != "Alps" or arguments.alps],
    )
    parts[arguments.part](arguments)
