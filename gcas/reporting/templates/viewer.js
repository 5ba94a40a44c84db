// The slider, which moves the three views together.

const PLOT_OPTIONS = { displayModeBar: false, responsive: true, showTips: false };
// The values while a flag is up, and at the frame after, so that stretches join.
const during = (flags, values) => values.map((value, frame) => (flags[frame] || flags[frame - 1] ? value : null));

const byId = (id) => document.getElementById(id);
const flight = JSON.parse(byId("flight").textContent);
const times = flight.flown.time;
const [slider, play, moments] = ["time", "play", "moments"].map(byId);
const views = [sceneView(byId("scene"), flight), profileView(byId("profile"), flight), historiesView(byId("histories"), flight)];

function readout(frame) {
  const at = (name) => flight.flown[name][frame];
  const height = (name) => `${Math.round(at(name)).toLocaleString("en")} ${flight.units.height}`;
  let doing = at("flyup") ? "Automatic fly-up" : at("warning") ? "Warning" : "Pilot flying";
  if (at("stood_down")) doing += ", system stood down";
  if (flight.flown.hits && frame === times.length - 1) doing = "Impact";
  const parts = [doing, at("clearance") === null ? "off the map" : `${height("clearance")} above the ground`];
  parts.push(`${Math.round(at("speed"))} ${flight.units.speed} CAS`, `${at("load").toFixed(1)} g`);
  if (at("predicted") !== null && at("buffer") !== null) {
    parts.push(`predicted clearance ${height("predicted")} against a buffer of ${height("buffer")}`);
  }
  return parts.join("  ·  ");
}

let shown = null;
let drawing = false;

// Drawing may be slower than the slider, so only its latest position is drawn.
async function draw() {
  if (drawing) return;
  drawing = true;
  while (shown !== slider.value) {
    shown = slider.value;
    const frame = flight.stops.findLast((stop) => flight.rows[stop] <= Number(shown));
    await Promise.all(views.map((view) => view(frame, flight.checked_paths[frame])));
    byId("clock").textContent = `${times[frame].toFixed(1)} s`;
    byId("readout").textContent = readout(frame);
    await new Promise(requestAnimationFrame);
  }
  drawing = false;
}

let playing = null;

function pause() {
  clearInterval(playing);
  playing = null;
  play.textContent = "Play";
}

function seek(row) {
  slider.value = row;
  draw();
}

play.onclick = () => {
  if (playing) return pause();
  const [fromRow, fromMs] = [slider.value === slider.max ? 0 : Number(slider.value), performance.now()];
  play.textContent = "Pause";
  playing = setInterval(() => {
    seek(fromRow + Math.round(((performance.now() - fromMs) / 1000) * flight.rows_per_s));
    if (slider.value === slider.max) pause();
  }, 50);
};
slider.oninput = () => {
  pause();
  draw();
};
for (const [row, name] of flight.events) moments.add(new Option(name, row));
moments.onchange = () => {
  pause();
  seek(moments.value);
  moments.value = "";
};
slider.max = flight.rows.at(-1);
seek(flight.opening_row);
