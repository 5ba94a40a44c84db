"""A flight's page in Chromium. The tests share one page, since WebGL is slow to start."""

import math
import re

import numpy as np
import pytest

from gcas.reporting.run.report import run_page
from gcas.reporting.style import SI

# Where Plotly's own matrices put the aircraft, moved by so many km east and north, in pixels from the top left.
PROJECT = """([east, north]) => {
  const scene = document.getElementById("view");
  const { glplot, dataScale } = scene._fullLayout.scene._scene;
  const { x, y, z } = scene.data.find((trace) => trace.name === "Height");
  let point = [x[0] + east, y[0] + north, z[0]].map((value, axis) => value * dataScale[axis]).concat(1);
  for (const matrix of ["model", "view", "projection"].map((name) => glplot.cameraParams[name])) {
    point = point.map((_, row) => point.reduce((sum, value, column) => sum + matrix[4 * column + row] * value, 0));
  }
  return [(1 + point[0] / point[3]) * scene.clientWidth / 2, (1 - point[1] / point[3]) * scene.clientHeight / 2];
}"""
VIEWPOINT = """() => {
  const { eye, center } = document.getElementById("view")._fullLayout.scene._scene.getCamera();
  return ["x", "y", "z"].map((axis) => eye[axis] - center[axis]);
}"""
# Plotly glides to each new viewpoint, and has arrived when its matrix takes the eye to the origin.
HAS_ARRIVED = """() => {
  const { camera, _scene } = document.getElementById("view")._fullLayout.scene;
  const [{ x, y, z }, { view }] = [camera.eye, _scene.glplot.cameraParams];
  return Math.hypot(...[0, 1, 2].map((i) => view[i] * x + view[4 + i] * y + view[8 + i] * z + view[12 + i])) < 1e-4;
}"""
POSITIONS = """() => {
  const trace = (plot, name) => document.getElementById(plot).data.find((each) => each.name === name);
  return {
    aircraft: trace("view", "Height").z[0],
    corridor: trace("view", "Scanned corridor").x[0],
    profile: trace("profile", "Predicted recovery").y[0],
    cursor: document.getElementById("histories").layout.shapes[0].x0,
  };
}"""


@pytest.fixture(scope="module")
def page(tab, eventful, tmp_path_factory):
    run_page(eventful, SI).write(path := tmp_path_factory.mktemp("eventful") / "report.html")
    assert path.stat().st_size < 10e6
    tab.goto(path.as_uri())
    tab.locator("#clock", has_text="2.0 s").wait_for()
    assert tab.locator("#injected").count() == 0
    return tab


def settle(page):
    page.evaluate("async () => { for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame); }")
    page.wait_for_function(HAS_ARRIVED)


def go(page, time_s):
    page.fill("#time", str(round(10 * time_s)))
    page.locator("#clock", has_text=re.compile(f"^{time_s:.1f} s")).wait_for()


def drag(page, selector, start, end):
    """Between two points, each given as shares of the element's width and height."""
    box = page.locator(selector).bounding_box()
    for (across, down), press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        press()


def axis_range(page, chart, axis):
    return page.evaluate(f"document.getElementById('{chart}')._fullLayout.{axis}.range")


def on_screen(page, east_km=0, north_km=0):
    return np.array(page.evaluate(PROJECT, [east_km, north_km]))


def aircraft_is_in_view(page):
    settle(page)
    box = page.locator("#view").bounding_box()
    return (abs(on_screen(page) / [box["width"], box["height"]] - 0.5) < 0.48).all()


def test_the_slider_moves_every_view(page, eventful):
    go(page, 2)
    before = page.evaluate(POSITIONS)
    go(page, 7.5)
    after, altitude_m = page.evaluate(POSITIONS), eventful.columns["altitude_msl_m"][75]
    # During a fly-up the system checks its path only every third cycle.
    checked_m = eventful.checked_paths[75].altitude_msl_m[0]
    assert abs(eventful.columns["altitude_msl_m"][73:76] - checked_m).min() < 0.1
    assert [after["cursor"], after["aircraft"], after["profile"]] == pytest.approx(
        [7.5, altitude_m, checked_m], abs=0.1
    )
    assert after["corridor"] - before["corridor"] > 1
    assert "(escape: steep left at 7 g), coasting" in page.inner_text("#readout")


def test_one_wheel_notch_outlasts_a_step_of_the_slider_and_a_turn_outlasts_playing(page):
    opening = np.array(page.evaluate(VIEWPOINT))
    page.hover("#grip")
    page.mouse.wheel(0, -100)
    go(page, 1)
    settle(page)
    zoomed = np.array(page.evaluate(VIEWPOINT))
    assert np.linalg.norm(zoomed) < 0.9 * np.linalg.norm(opening)

    page.click("#play")
    drag(page, "#grip", (0.3, 0.5), (0.6, 0.5))
    go(page, 0)
    settle(page)
    turned = np.array(page.evaluate(VIEWPOINT))
    assert np.linalg.norm(turned) == pytest.approx(np.linalg.norm(zoomed), rel=1e-3)
    assert turned @ zoomed < 0.8 * zoomed @ zoomed
    assert aircraft_is_in_view(page)
    page.click("#zoom-reset")
    settle(page)
    assert page.evaluate(VIEWPOINT) == pytest.approx(opening, abs=1e-3)


def test_the_compass_and_the_scale_agree_with_the_picture(page):
    page.press("#grip", "ArrowLeft")
    settle(page)
    turn_rad = math.radians(float(page.get_attribute("#north-arrow", "transform")[len("rotate(") : -1]))
    length_km = float(page.inner_text("#scale-length").split()[0])
    # If the compass is right, this step is level and straight to the right, and as long as the bar.
    step_px = on_screen(page, length_km * math.cos(turn_rad), length_km * math.sin(turn_rad)) - on_screen(page)
    assert step_px == pytest.approx([page.locator("#scale-bar").bounding_box()["width"], 0], abs=1.5)
    assert page.inner_text("#wind") == "Wind 10 m/s"


def test_the_keyboard_steps_through_every_moment(page, eventful):
    names = page.locator("#moments option:not([hidden])").all_inner_texts()
    assert f"{eventful.unprotected.end_s:.1f} s: Impact with the system off" in names
    assert {"1.0 s: Altitude step (size 60 m)", "5.0 s: Change to steep left at 7 g"} < set(names)
    go(page, 0)
    for name in names:
        page.press("#moments", "ArrowDown")
        assert int(page.input_value("#time")) / 10 == pytest.approx(float(name.split()[0]), abs=0.11)


def test_the_buffer_is_thick_in_the_close_up_and_a_zoom_is_kept(page, eventful):
    go(page, 2)
    low_m, high_m = axis_range(page, "close-up", "yaxis")
    assert low_m < 100 < eventful.checked_paths[20].altitude_msl_m.min() < high_m
    whole = axis_range(page, "profile", "yaxis")
    drag(page, "#profile", (0.4, 0.3), (0.7, 0.6))
    settle(page)
    zoomed = axis_range(page, "profile", "yaxis")
    assert np.ptp(zoomed) < np.ptp(whole) / 2
    go(page, 2.1)
    assert axis_range(page, "profile", "yaxis") == zoomed
    page.dblclick("#profile")
    go(page, 2)
    assert axis_range(page, "profile", "yaxis") == whole


def test_the_clearance_panel_holds_the_whole_flight(page):
    flown = page.evaluate("document.getElementById('histories').data.find((trace) => trace.name === 'Flown')")
    assert max(flown["customdata"]) > 900
    assert max(flown["y"]) < axis_range(page, "histories", "yaxis2")[1]


def test_a_value_is_rounded_only_once(page):
    go(page, 4)
    assert "least clearance was 22 m" in page.inner_text(".verdict")
    assert "· 22 m above the ground ·" in page.inner_text("#readout")


def test_the_page_tells_of_the_impact_the_air_and_the_faults(page, eventful):
    assert f"{eventful.unprotected_columns['longitude_deg'][-1]:.4f}°E" in page.inner_text(".verdict")
    assert "Impact with" in page.locator("#view").text_content()
    assert "The wind blew from 270° at 10 m/s" in page.inner_text("article")
    assert {"Rising air", "Fault begins", "Coasting"} < set(page.locator("#histories-key span").all_inner_texts())


def test_on_a_phone_the_controls_and_the_aircraft_are_on_the_screen(page):
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("() => document.querySelector('#view svg').clientHeight === 400")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    slider = page.locator("#time").bounding_box()
    assert 200 < slider["width"] < 400 - slider["x"]
    for time_s in (0, 12):
        go(page, time_s)
        assert aircraft_is_in_view(page)
