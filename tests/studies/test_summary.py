import re

import pytest

from gcas.reporting.study_pages import study_page
from gcas.reporting.style import UNITS
from gcas.studies.summary import summarise


def test_the_summary_agrees_with_the_rows_and_finds_the_driver(brief, run):
    vary = {
        "start.altitude_agl_m": {"uniform": [4000, 6000]},
        "wind.from_deg": {"uniform": [0, 360]},
        "wind.turbulence": {"choice": ["none", "light"]},
    }
    result = run(brief | {"runs": 12, "predictors": ["kinematic", "altitude-floor"], "vary": vary})
    for entry, (_, rows) in zip(result.summary["results"], result.runs.groupby("arm"), strict=True):
        assert entry["min_clearance_m"]["median"] == pytest.approx(rows["min_clearance_m"].median())
        assert [row["case"] for row in entry["worst_cases"]] == rows.nsmallest(10, "min_clearance_m")["case"].tolist()
        counts = {name: part["runs"] for name, part in entry["by_turbulence"].items()}
        assert counts == rows["wind.turbulence"].value_counts().to_dict()
        assert entry["drivers"][0]["key"] == "start.altitude_agl_m"
        assert entry["drivers"][0]["rank_correlation"] > 0.99
    assert result.plot("drivers").axes[0].get_yticklabels()[0].get_text() == "start.altitude_agl_m"
    # Neither system acts, so in the same air the flights are the same.
    (pair,) = result.summary["differences"]
    assert pair["min_clearance_m"] == {"pairs": 12, "difference": 0, "interval": [0, 0]}


def test_the_page_leads_with_the_answer_and_lists_the_worst_first(brief, run):
    result = run(brief | {"runs": 4, "predictors": ["kinematic", "altitude-floor"], "require": {"nuisance": 0.1}})
    hours = {"flown_s": 1800.0, "flyups": 3, "nuisance_flyups": 1, "warnings": 4, "warning_s": 90.0, "pilot_s": 1500.0}
    rows = result.runs.assign(**hours, warning_lead_s=2.5, induced=False, loss=False, cause=None, bound_scale=1.0)
    rows["calibrated"] = rows["arm"] == 1
    lost = {"outcome": "impact", "min_clearance_m": 0.0}
    for row, changes in {
        0: {"outcome": "error", "error": "It broke", "min_clearance_m": None},
        2: lost | {"encounter": True, "recoverable": True, "loss": True, "cause": "map"},
        4: lost | {"encounter": True},
        7: lost | {"induced": True, "cause": "prediction error"},
    }.items():
        rows.loc[row, list(changes)] = list(changes.values())
    rows.to_parquet(result.folder / "runs.parquet")
    summary = summarise(result.study, result.folder / "runs.parquet", 4)

    first, second = summary.results
    assert (first.losses_by_cause, second.induced_by_cause) == ({"map": 1}, {"prediction error": 1})
    rates = {name: hourly.rate for name, hourly in first.per_hour.items()}
    assert rates == {"losses": 0.5, "flyups": 6, "nuisance_flyups": 2, "warnings": 8}
    assert (first.warning_share, first.warning_lead_s.median) == (0.06, 2.5)
    page = study_page(summary, [], UNITS["aviation"])
    sections = {section.title: section.blocks for section in page.sections}
    assert list(sections)[:3] == ["Requirements", "Losses and induced impacts, by cause", "The worst case"]
    commands = [str(row[-1]) for row in sections["The worst cases, worst first"][0].rows]
    assert commands[:3] == [f"gcas study . --case {case} --arm {arm}" for case, arm in ((3, 1), (1, 0), (0, 0))]
    assert "gcas study . --case 2 --arm 0" not in commands  # It was beyond saving.
    assert "The error bound of kinematic is not calibrated" in page.cautions[0]
    assert not re.search(r"[\d,] m\b", page.fragment().partition("</style>")[2])
