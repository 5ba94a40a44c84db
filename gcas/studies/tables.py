"""Summaries as tables of plain text, for a terminal or a page."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Summary = Mapping[str, Any]
_LISTED = 3


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def arm_label(entry: Summary) -> str:
    return ", ".join([entry["predictor"], *(f"{key} = {value}" for key, value in entry.get("swept", {}).items())])


def number(value: float | None, form: str = ".1f") -> str:
    return "-" if value is None else format(value, form)


def study_tables(summary: Summary) -> list[Table]:
    results, header = summary["results"], ["Saved", "Protection, % (95% interval)", "Induced", "Nuisance"]
    header += ["Clearance, m: 5% / median", "Reaction time, s: median / 95%"]
    swept = list(results[0]["swept"])
    names = ["Predictor", *swept]

    def arm(entry: Summary) -> list[str]:
        return [entry["predictor"], *map(str, entry["swept"].values())]

    tables = [
        Table(
            f"{summary['title']}: {summary['cases']:,} cases",
            [*names, *header],
            [[*arm(entry), *_measures(entry)] for entry in results],
        )
    ]
    for name in ("kind", "turbulence") if not swept else ():
        parts = [(entry, *item) for entry in results for item in entry.get(f"by_{name}", {}).items()]
        rows = [[*arm(entry), label, *_measures(part)] for entry, label, part in parts]
        tables.append(Table(f"By {name}", [*names, name.capitalize(), *header], rows))
    tables += [
        Table(
            "Paired differences (95% interval)",
            [*names, "Less", "Protection, points", "Clearance, m", "Reaction time, s"],
            [[*arm(pair), pair["less"], *_differences(pair)] for pair in summary["differences"] if _is_shown(pair)],
        ),
        Table(
            "Cases to replay with --case",
            [*names, "Least clearance", "Lost", "Induced", "Nuisance", "What drives the clearance"],
            [[*arm(entry), *_traces(entry)] for entry in results],
        ),
        Table(
            "Runs that ended early, none of them a save",
            [*names, "Outcome", "Runs", "First cause"],
            [[*arm(entry), *failure] for entry in results for failure in _failures(entry)],
        ),
    ]
    return [_without_empty_columns(table) for table in tables if table.rows]


def _is_shown(pair: Summary) -> bool:
    return bool(pair["min_clearance_m"]["pairs"])


def _measures(entry: Summary) -> list[str]:
    protection, clearance, reaction = entry["protection"], entry["min_clearance_m"], entry["reaction_time_s"]
    return [
        _count(protection),
        _with_interval(protection["rate"], protection["interval"], 100, ".1f"),
        _count(entry["induced_impact"]),
        _count(entry["nuisance"]),
        f"{clearance['p05']:.0f} / {clearance['median']:.0f}" if clearance["count"] else "-",
        f"{reaction['median']:.1f} / {reaction['p95']:.1f}" if reaction["count"] else "-",
    ]


def _count(rate: Summary) -> str:
    return f"{rate['count']}/{rate['of']}"


def _with_interval(value: float | None, interval: list[float] | None, scale: float, form: str) -> str:
    if value is None or interval is None:
        return number(value, form)
    return f"{scale * value:{form}} ({scale * interval[0]:{form}} to {scale * interval[1]:{form}})"


def _differences(pair: Summary) -> list[str]:
    forms = (("protection", 100, "+.1f"), ("min_clearance_m", 1, "+.0f"), ("reaction_time_s", 1, "+.2f"))
    return [
        _with_interval(pair[name]["difference"], pair[name]["interval"], scale, form) for name, scale, form in forms
    ]


def _traces(entry: Summary) -> list[str]:
    first = entry["first_cases"]
    cases = [[row["case"] for row in entry["worst_cases"]], first["lost"], first["induced_impact"], first["nuisance"]]
    drivers = [f"{driver['key']} {driver['explained_share']:.0%}" for driver in entry["drivers"][:2]]
    return [", ".join(map(str, listed[:_LISTED])) or "-" for listed in (*cases, drivers)]


def _failures(entry: Summary) -> list[list[str]]:
    cause = next((f"case {row['case']}: {row['error']}" for row in entry["worst_cases"] if row["error"]), "-")
    return [
        [outcome, str(count), cause if outcome == "error" else "-"]
        for outcome, count in entry["outcomes"].items()
        if outcome not in ("impact", "no_impact")
    ]


def _without_empty_columns(table: Table) -> Table:
    kept = [index for index in range(len(table.header)) if any(row[index] != "-" for row in table.rows)]
    header, *rows = ([row[index] for index in kept] for row in (table.header, *table.rows))
    return Table(table.title, header, rows)
