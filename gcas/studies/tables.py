"""Summaries as tables of plain text, for a terminal or a page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gcas.studies.accuracy import AXES

Summary = Mapping[str, Any]
SYSTEM_OFF = "system off"
CLEARANCE_LABELS = {"min_clearance_m": "Least clearance", "recovery_clearance_m": "Recovery clearance"}
_FLOWN = ("impact", "no_impact")
_LISTED = 3
_COST = "cost_per_call_us"
_ACCURACY_TITLE = "The first predicted recovery against the one flown"
_ACCURACY = ["RMSE, m: north / east / up", "MAE, m: north / east / up", "Lowest point: error, m", "Cost: µs a call"]


class Table(NamedTuple):
    title: str
    header: list[str]
    """Where a heading has a colon, it may be broken into two lines."""
    rows: list[list[str]]


def arm_label(entry: Summary) -> str:
    return ", ".join([entry["predictor"], *(f"{key} = {value}" for key, value in entry.get("swept", {}).items())])


def number(value: float | None, form: str = ".1f") -> str:
    return "-" if value is None else format(value, form)


def study_tables(summary: Summary) -> list[Table]:
    results, header = summary["results"], ["Saved", "Protection, %: (95% interval)", "Induced", "Nuisance"]
    clearance = summary["clearance_shown"]
    header += [f"{CLEARANCE_LABELS[clearance]}, m: 5% / median", "Reaction time, s: median / 95%"]
    swept = list(results[0]["swept"])
    names = ["Predictor", *swept]

    def arm(entry: Summary) -> list[str]:
        return [entry["predictor"], *map(str, entry["swept"].values())]

    tables = [
        Table(
            f"{summary['title']}: {summary['cases']:,} cases",
            [*names, *header],
            [[*arm(entry), *_measures(entry, clearance)] for entry in results],
        )
    ]
    for name in ("kind", "turbulence") if not swept else ():
        parts = [(entry, *item) for entry in results for item in entry.get(f"by_{name}", {}).items()]
        rows = [[*arm(entry), label, *_measures(part, clearance)] for entry, label, part in parts]
        tables.append(Table(f"By {name}", [*names, name.capitalize(), *header], rows))
    tables += [
        Table(
            "Paired differences: the first predictor less the second (95% interval)",
            [*names, "Against", "Protection, points", "Clearance, m", "Reaction time, s"],
            [[*arm(pair), pair["less"], *_differences(pair, clearance)] for pair in summary["differences"]],
        ),
        Table(
            _ACCURACY_TITLE,
            [*names, *_ACCURACY[:2], "Lowest point: RMS error, m", _ACCURACY[-1]],
            [[*arm(entry), *_accuracy(entry["prediction_error"] | entry)] for entry in results if entry.get(_COST)],
        ),
        Table(
            "The numbers of cases to replay with --case",
            [*names, "Closest", "Lost", "Induced", "Nuisance", "What drives the clearance"],
            [[*arm(entry), *_traces(entry)] for entry in results],
        ),
        Table(
            "Runs that ended early, none of them a save",
            [*names, "Outcome", "Runs", "First cause"],
            [[*arm(entry), *failure] for entry in results for failure in _failures(entry)],
        ),
    ]
    return [_without_empty_columns(table) for table in tables if table.rows]


def comparison_tables(summary: Summary) -> list[Table]:
    off, runs = summary["unprotected"], summary["predictors"]
    forms = dict.fromkeys(CLEARANCE_LABELS, ".0f")
    forms |= dict.fromkeys(("first_flyup_s", "reaction_time_s", "peak_load_factor_g"), ".1f")
    header = [
        "Least: clearance, m",
        "Recovery: clearance, m",
        "Fly-up: at, s",
        "Reaction: time, s",
        "Peak g",
        "Fly-ups",
    ]
    rows = [
        [name, _outcome(run), *(number(run.get(key), form) for key, form in forms.items()), str(len(run["flyups"]))]
        for name, run in [*runs.items(), (SYSTEM_OFF, off)]
    ]
    accuracy = [[name, *_accuracy(run)] for name, run in runs.items() if run[_COST] is not None]
    tables = [
        Table(summary["title"], ["Predictor", "Outcome", *header], rows),
        Table(_ACCURACY_TITLE, ["Predictor", *_ACCURACY], accuracy),
    ]
    return [_without_empty_columns(table) for table in tables if table.rows]


def rare_tables(summary: Summary) -> list[Table]:
    event = f"coming within {summary['clearance_m']:g} m of the ground" if summary["clearance_m"] else "an impact"
    rows = [
        [
            arm_label(entry),
            f"{entry['probability']:.1e}" if entry["probability"] else "none found",
            "{:.1e} to {:.1e}".format(*entry["interval"]),
            f"{entry['runs']:,}",
            next((failure["scenario"] for failure in entry["failures"] if failure["scenario"]), "-"),
            next((run["error"] or run["outcome"] for run in entry["failures"] if run["outcome"] not in _FLOWN), "-"),
        ]
        for entry in summary["results"]
    ]
    header = ["Predictor", "Probability", "95% interval", "Runs", "A failure to replay", "Counted as failures too"]
    return [_without_empty_columns(Table(f"{summary['title']}: the probability of {event}", header, rows))]


def replay_table(case: int, runs: Sequence[Summary]) -> Table:
    rows = [
        [arm_label(run), _outcome(run), number(run["min_clearance_m"], ".0f"), str(len(run["flyups"])), run["folder"]]
        for run in runs
    ]
    return Table(f"Case {case}", ["Predictor", "Outcome", "Least: clearance, m", "Fly-ups", "Results"], rows)


def _outcome(run: Summary) -> str:
    words: str = run["outcome"].replace("_", " ")
    return words if run["outcome"] == "no_impact" else f"{words} at {run['end_s']:.1f} s"


def _accuracy(entry: Summary) -> list[str]:
    by_axis = [[entry[f"{measure}_{axis}_m"] for axis in AXES] for measure in ("rmse", "mae")]
    return [
        *("-" if None in sizes_m else " / ".join(map(number, sizes_m)) for sizes_m in by_axis),
        number(entry["lowest_point_error_m"]),
        number(entry[_COST], ",.0f"),
    ]


def _measures(entry: Summary, shown: str) -> list[str]:
    protection, clearance, reaction = entry["protection"], entry[shown], entry["reaction_time_s"]
    return [
        _count(protection),
        _with_interval(protection["rate"], protection["interval"], 100, ".1f"),
        _count(entry["induced_impact"]),
        _count(entry["nuisance"]),
        f"{clearance['p05']:.0f} / {clearance['median']:.0f}" if clearance["count"] else "-",
        f"{reaction['median']:.1f} / {reaction['p95']:.1f}" if reaction["count"] else "-",
    ]


def _count(rate: Summary) -> str:
    return f"{rate['count']}/{rate['of']}" if rate["of"] else "-"


def _with_interval(value: float | None, interval: list[float] | None, scale: float, form: str) -> str:
    if value is None or interval is None:
        return number(value, form)
    return f"{scale * value:{form}} ({scale * interval[0]:{form}} to {scale * interval[1]:{form}})"


def _differences(pair: Summary, clearance: str) -> list[str]:
    forms = (("protection", 100, "+.1f"), (clearance, 1, "+.0f"), ("reaction_time_s", 1, "+.2f"))
    return [
        _with_interval(pair[name]["difference"], pair[name]["interval"], scale, form) for name, scale, form in forms
    ]


def _traces(entry: Summary) -> list[str]:
    first = entry["first_cases"]
    cases = [[row["case"] for row in entry["worst_cases"]], first["lost"], first["induced_impact"], first["nuisance"]]
    shares = {driver["key"]: driver["explained_share"] for driver in entry["drivers"][:2]}
    drivers = [f"{key} {share:.0%}" for key, share in shares.items() if share >= 0.01]
    return [", ".join(map(str, listed[:_LISTED])) or "-" for listed in (*cases, drivers)]


def _failures(entry: Summary) -> list[list[str]]:
    cause = next((f"case {row['case']}: {row['error']}" for row in entry["worst_cases"] if row["error"]), "-")
    return [
        [outcome, str(count), cause if outcome == "error" else "-"]
        for outcome, count in entry["outcomes"].items()
        if outcome not in _FLOWN
    ]


def _without_empty_columns(table: Table) -> Table:
    kept = [index for index in range(len(table.header)) if any(row[index] != "-" for row in table.rows)]
    header, *rows = ([row[index] for index in kept] for row in (table.header, *table.rows))
    return Table(table.title, header, rows)
