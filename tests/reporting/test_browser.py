import re
import shlex

import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.reporting.page import Command, Page, Section, Table, Text

MARKUP = '</script><b id="injected">'


@pytest.fixture
def opened(tab):
    """Open a report. The test fails if it is wider than the window, or obeys a user's markup."""

    def open_report(folder, title=MARKUP, width_px=1280):
        tab.set_viewport_size({"width": width_px, "height": 720})
        tab.goto((folder / "report.html").as_uri())
        assert title in tab.inner_text("h1")
        assert tab.evaluate("document.documentElement.scrollWidth") <= width_px
        assert tab.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert tab.locator("#injected").count() == 0
        return tab

    return open_report


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def assert_readable_in_feet(page):
    """No figure is shrunk far or captioned with its file's name, and no length is in metres."""
    assert page.evaluate("[...document.images].every((image) => image.width > 0.6 * image.naturalWidth)")
    assert not any(caption.endswith(".png") for caption in page.locator("figcaption").all_inner_texts())
    assert re.findall(r".*\b(?:m|km|metres)\b.*", page.inner_text("article")) == []


def test_a_study_names_a_command_that_replays_its_worst_case(opened, dive, tmp_path, monkeypatch):
    scenario = dive({"duration_s": 2.5}).model_dump(mode="json", exclude_none=True)
    study = {
        "title": MARKUP,
        "scenario": scenario,
        "runs": 3,
        "vary": {"start.altitude_agl_m": {"uniform": [900, 1100]}},
    }
    runs = gcas.run_study(study, tmp_path, workers=0).runs
    command("report", tmp_path, "--units", "aviation")
    assert_readable_in_feet(page := opened(tmp_path, width_px=400))
    replay = shlex.split(page.locator("td code").first.inner_text())
    monkeypatch.chdir(tmp_path)
    assert command(*replay[1:]).exit_code == 0
    (replayed,) = tmp_path.glob("case-*/*/summary.json")
    assert gcas.load_recording(replayed.parent).summary["min_clearance_m"] == runs["min_clearance_m"].min()


def test_a_comparison_shows_its_verdict_table_and_figures(opened, dive, tmp_path):
    gcas.compare(dive(), ["kinematic", "altitude-floor"]).save(tmp_path)
    command("report", tmp_path, "--units", "aviation")
    page = opened(tmp_path, width_px=400)
    assert_readable_in_feet(page)
    assert re.search("Reaction time is how much later", page.inner_text("article"))
    assert "No impact in 2 of 2 runs" in page.inner_text(".verdict")
    assert "--set gcas.trigger=altitude-floor" in page.inner_text("article")
    assert page.locator("img").count() == len(list(tmp_path.glob("*.png"))) > 0


def test_a_rare_failure_search_shows_its_estimate_and_a_failure_to_replay(opened, dive, tmp_path):
    study = {
        "title": MARKUP,
        "scenario": dive({"duration_s": 0.1, "gcas": {"enabled": False}}),
        "vary": {"start.altitude_agl_m": {"normal": [100, 10]}},
        "rare": {"samples": 50, "clearance_m": 85},
    }
    (entry,) = gcas.estimate_rare_failures(study, tmp_path, workers=0).summary["results"]
    command("report", tmp_path)
    page = opened(tmp_path)
    assert f"within 85 m of the ground is {entry['probability']:.1e}" in page.inner_text(".verdict")
    assert (tmp_path / shlex.split(page.locator("td code").first.inner_text())[-1]).is_file()


def test_a_forecast_shows_its_table_and_figures(opened, tmp_path):
    rows = [f"{time_s},{time_s / 1000},{(time_s / 3000) ** 2},1000" for time_s in range(400)]
    (track := tmp_path / "track.csv").write_text("\n".join(["time_s,latitude_deg,longitude_deg,altitude_m", *rows]))
    command("forecast", track, "--predictors", "constant-velocity", "--horizon", 5, "--out", tmp_path / "out")
    page = opened(tmp_path / "out", title=track.stem)
    assert "constant-velocity" in page.inner_text("table")
    assert page.locator("img").count() == len(list(tmp_path.glob("out/*.png"))) > 0


def test_every_block_keeps_markup_as_text(opened, tmp_path):
    blocks = [Text(MARKUP), Command([MARKUP]), Table([MARKUP], [[MARKUP], [Command([MARKUP])]])]
    page = Page(MARKUP, MARKUP, MARKUP, findings=[MARKUP], cautions=[MARKUP], sections=[Section(MARKUP, blocks)])
    page.write(tmp_path / "report.html")
    assert opened(tmp_path).inner_text("article").count(MARKUP) == 11


def test_the_keyboard_reaches_a_command_and_copies_it(opened, tmp_path):
    blocks = [Command(["gcas", "run", "a b.toml"]), Table(["Replay"], [[Command(["gcas", "study", "."])]])]
    Page(MARKUP, "", sections=[Section("", blocks)]).write(tmp_path / "report.html")
    page = opened(tmp_path)
    for copied in (blocks[0], blocks[1].rows[0][0]):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.evaluate("navigator.clipboard.readText()") == str(copied)
