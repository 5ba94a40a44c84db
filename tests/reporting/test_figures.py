import matplotlib
import pytest
from PIL import Image, ImageChops

import gcas
from gcas.reporting.run import animation
from gcas.reporting.style import SI, figure_bytes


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
