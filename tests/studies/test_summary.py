import pytest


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
