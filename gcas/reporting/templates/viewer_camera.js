// The camera of the three-dimensional view, with its compass and scale.
// Plotly's own camera is put back by every redraw, so the page keeps the viewpoint and hands it over each time.

const HALF_VIEW_RAD = Math.PI / 8; // Plotly's, from the middle of the view to its top.
const [LEAST_REACH, MOST_REACH] = [0.04, 2];

// `landmarks` are the points that the opening view must hold. They are in Plotly's box, one unit of which is `width` long.
function orbitCamera(flight, landmarks, width, onChange) {
  const opening = { bearing: flight.bearing, tilt: 0.5, reach: 1 };
  const view = { ...opening };
  const grip = byId("grip");
  const along = (axis) => landmarks.map((point) => point[axis]);
  const middle = [0, 1, 2].map((axis) => (Math.min(...along(axis)) + Math.max(...along(axis))) / 2);
  const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);

  function directions({ bearing, tilt }) {
    const [east, north] = [Math.sin(bearing), -Math.cos(bearing)];
    return {
      right: [-north, east, 0],
      up: [-east * Math.sin(tilt), -north * Math.sin(tilt), Math.cos(tilt)],
      back: [east * Math.cos(tilt), north * Math.cos(tilt), Math.sin(tilt)],
    };
  }

  // How far back the opening view must stand to hold every landmark, with a margin.
  function fullDistance() {
    const { right, up, back } = directions(opening);
    const [tall, wide] = [0.74, (0.84 * grip.clientWidth) / grip.clientHeight].map((share) => share * Math.tan(HALF_VIEW_RAD));
    return Math.max(0.5, ...landmarks.map((point) => {
      const offset = point.map((value, axis) => value - middle[axis]);
      return dot(offset, back) + Math.max(Math.abs(dot(offset, right)) / wide, Math.abs(dot(offset, up)) / tall);
    }));
  }

  function move(turn, rise, zoom = 1) {
    view.bearing += turn;
    view.tilt = clamp(view.tilt + rise, 0.03, 1.55);
    view.reach = clamp(view.reach * zoom, LEAST_REACH, MOST_REACH);
    onChange();
  }

  let held = null;
  grip.onpointerdown = (event) => {
    held = event;
    grip.setPointerCapture(event.pointerId);
  };
  grip.onlostpointercapture = () => (held = null);
  grip.onpointermove = (event) => {
    if (!held) return;
    move((held.clientX - event.clientX) / 150, (event.clientY - held.clientY) / 150);
    held = event;
  };
  grip.addEventListener("wheel", (event) => {
    event.preventDefault();
    move(0, 0, Math.exp(clamp(event.deltaY, -150, 150) / 500));
  }, { passive: false });
  const keys = {
    ArrowLeft: [0.15, 0], ArrowRight: [-0.15, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1], "+": [0, 0, 0.7], "-": [0, 0, 1 / 0.7],
  };
  grip.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(...keys[event.key]);
  };
  byId("zoom-in").onclick = () => move(...keys["+"]);
  byId("zoom-out").onclick = () => move(...keys["-"]);
  byId("zoom-reset").onclick = () => {
    Object.assign(view, opening);
    onChange();
  };
  addEventListener("resize", onChange);

  function showCompass() {
    const northDeg = (view.bearing * 180) / Math.PI;
    byId("north-arrow").setAttribute("transform", `rotate(${northDeg})`);
    byId("north-letter").setAttribute("transform", `translate(${27 * Math.sin(view.bearing)} ${-27 * Math.cos(view.bearing)})`);
    if (!flight.wind) return;
    byId("wind-arrow").removeAttribute("display");
    byId("wind-arrow").setAttribute("transform", `rotate(${northDeg + flight.wind.from_deg})`);
    byId("wind").textContent = `Wind ${flight.wind.text}`;
  }

  // In perspective a scale holds at only one distance from the eye.
  function showScale(aircraftDistance) {
    const perPixel = (2 * aircraftDistance * Math.tan(HALF_VIEW_RAD) * width) / grip.clientHeight;
    const decade = 10 ** Math.floor(Math.log10(120 * perPixel));
    const length = [5, 2, 1].map((step) => step * decade).find((round) => round <= 120 * perPixel);
    byId("scale-bar").style.width = `${length / perPixel}px`;
    byId("scale-length").textContent = `${Number(length.toPrecision(1))} ${flight.units.distance} at the aircraft`;
  }

  // Zooming in moves the middle of the view towards the aircraft, which therefore never leaves it.
  return (aircraft) => {
    const { back } = directions(view);
    const distance = view.reach * fullDistance();
    const center = aircraft.map((value, axis) => value + (middle[axis] - value) * Math.min(view.reach, 1) ** 2);
    const eye = center.map((value, axis) => value + distance * back[axis]);
    showCompass();
    showScale(dot(eye, back) - dot(aircraft, back));
    const named = ([x, y, z]) => ({ x, y, z });
    return { distance, camera: { center: named(center), eye: named(eye), up: named([0, 0, 1]) } };
  };
}
