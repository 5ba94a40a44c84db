import io
import warnings
from types import SimpleNamespace

import matplotlib
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from PIL import Image, ImageChops

import gcas
from gcas.reporting import fonts
from gcas.reporting.comparison_figures import flights_figure, series_style
from gcas.reporting.run import animation
from gcas.reporting.run.figures import run_figure
from gcas.reporting.style import AVIATION, SI, figure_bytes, literal, new_figure


def line(axes, label):
    return next(line for line in axes.lines if line.get_label() == label)


def test_the_map_marks_where_the_unprotected_flight_hits(dive, result):
    hit = gcas.simulate(dive({"gcas.enabled": False})).trajectory.iloc[-1]
    mark = line(result.plot("map").axes[0], "Impact with the system off")
    assert mark.get_xydata()[0] == pytest.approx([hit.longitude_deg, hit.latitude_deg])


def test_the_profile_shows_the_predicted_recovery_in_the_units_asked_for(result):
    axes = result.plot("profile", units="aviation").axes[0]
    lowest_ft = result.summary["flyups"][0]["predicted_lowest_msl_m"] / 0.3048
    assert line(axes, "Predicted recovery").get_ydata().min() == pytest.approx(lowest_ft, abs=10)
    assert line(axes, "Highest ground in corridor").get_ydata() == pytest.approx(100 / 0.3048)
    assert (axes.get_xlabel()[-4:], axes.get_ylabel()[-4:]) == ("(NM)", "(ft)")


@pytest.mark.parametrize(
    "overrides",
    [
        {"gcas.enabled": False, "start.flight_path_deg": -90},
        {"gcas.trigger": "altitude-floor", "duration_s": 3},
        {"sensors.dropouts": [{"start_s": 0, "duration_s": 9}], "duration_s": 3},
    ],
)
def test_a_run_without_a_predicted_recovery_is_drawn_all_the_same(dive, overrides):
    figure = gcas.simulate(dive(overrides)).plot()
    assert figure.axes[2].get_title("left").startswith("From the side at")
    assert not any(line.get_label() == "Predicted recovery" for axes in figure.axes for line in axes.lines)


def test_drawing_leaves_the_users_matplotlib_settings_alone(result):
    with matplotlib.rc_context({"font.size": 20}):
        assert figure_bytes(result.plot("histories"), "svg").startswith(b"<?xml")
        assert matplotlib.rcParams["font.size"] == 20


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"kind": "mop"}, "Did you mean 'map'"), ({"units": "metric"}, "aviation, si"), ({"flyup": 2}, "this run has 1")],
)
def test_a_figure_that_does_not_exist_is_refused(result, options, complaint):
    with pytest.raises(gcas.InputError, match=complaint):
        result.plot(**options)


def test_a_notebook_shows_the_verdict_the_picture_and_the_title_as_text(result):
    html = result._repr_html_()
    assert "No impact in 12.0 s" in html
    assert "data:image/png" in html
    assert "&lt;/script&gt;&lt;b id=" in html
    assert "<script" not in html
    assert result.flyup_table.loc[0, ["start_s", "buffer_minimum_m"]].tolist() == [2, 8]
    assert "outcome='no_impact'" in repr(result)


def test_the_animation_moves(result, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "_MOST_FRAMES", 3)
    animation.save_animation(result.recording, tmp_path / "flight.gif", SI)
    with Image.open(tmp_path / "flight.gif") as film:
        first = film.convert("RGB")
        film.seek(3)
        assert (film.n_frames, film.size) == (4, (1280, 720))
        assert ImageChops.difference(first, film.convert("RGB")).getbbox()


def test_the_clearance_panel_holds_the_whole_flight_and_spreads_the_buffer(result):
    clearance = result.plot("histories").axes[1]
    highest_m = result.trajectory["clearance_m"].max()
    shares = (clearance.transData - clearance.transAxes).transform([(0, 0), (0, 30), (0, highest_m)])[:, 1]
    assert shares[0] == pytest.approx(0)
    assert 0.15 < shares[1] < shares[2] < 1


def test_the_histories_show_the_wind_only_where_there_is_some(result, eventful):
    assert len(result.plot("histories").axes) == 4
    wind = run_figure(eventful, "histories", AVIATION).axes[4]
    assert line(wind, "Horizontal wind").get_ydata() == pytest.approx(19.44, abs=0.01)
    assert line(wind, "Rising air").get_ydata().min() == pytest.approx(-7.77, abs=0.01)


def test_a_title_is_drawn_in_whichever_installed_font_has_its_characters(result, tmp_path, monkeypatch):
    rare, pen, builder = "\U00020000", TTGlyphPen(None), FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder([".notdef", "rare"])
    builder.setupCharacterMap({ord(rare): "rare"})
    builder.setupGlyf({".notdef": pen.glyph(), "rare": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "rare": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Lone Glyph", "styleName": "Regular", "psName": "LoneGlyph"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(font := tmp_path / "lone.ttf")
    (damaged := tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(fonts, "_installed_fonts", lambda: [str(damaged), str(font)])
    monkeypatch.setattr(fonts, "_fallback_families", {})
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))

    figure = new_figure(2, 1)
    figure.suptitle(literal(f"Loop {rare}"))
    with warnings.catch_warnings(action="error"):
        figure.savefig(stream := io.StringIO(), format="svg")
    assert "LoneGlyph" in stream.getvalue()


def test_each_run_of_a_comparison_has_its_own_colour_and_a_place_in_the_key():
    assert len({series_style(index)["color"] for index in range(14)}) == 14
    names = {"_mine": "no_impact", "kinematic": "impact", "system off": "impact"}
    measures = {"end_s": 2.0, "flyups": [], "recovery_clearance_m": None, "reaction_time_s": None, "latest_flyup_s": 1}
    runs = {name: measures | {"outcome": outcome} for name, outcome in names.items()}
    flights = pd.DataFrame({"predictor": list(names), "time_s": 0, "clearance_m": 5, "flyup_active": 0})
    summary = {"title": "", "unprotected": runs.pop("system off"), "predictors": runs}
    (key,) = flights_figure(SimpleNamespace(summary=summary, trajectories=flights)).legends
    assert [text.get_text().strip("\u200b") for text in key.texts][:2] == ["_mine", "kinematic: impact at 2.0 s"]
