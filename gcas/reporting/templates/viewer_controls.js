// The slider, which moves all the views together.

const flight = JSON.parse(byId("flight").textContent);
const [slider, play, moments] = ["time", "play", "moments"].map(byId);
const views = [sceneView(flight), profileView(flight), historiesView(flight)];

const draw = coalesced(async () => {
  const stop = flight.stops.findLast(({ row }) => row <= Number(slider.value));
  const time = `${flight.flown.time[stop.frame].toFixed(1)} s`;
  await Promise.all(views.map((view) => view(stop)));
  byId("readout").textContent = stop.readout;
  byId("clock").textContent = slider.ariaValueText = time;
});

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
  moments.value = "";
  playing = setInterval(() => {
    seek(fromRow + Math.round(((performance.now() - fromMs) / 1000) * flight.rows_per_s));
    if (slider.value === slider.max) pause();
  }, 50);
};
slider.oninput = () => {
  pause();
  moments.value = "";
  draw();
};
// The choice stays showing, so that the arrow keys step on from it.
for (const [row, name] of flight.bookmarks) moments.add(new Option(name, row));
moments.onchange = () => {
  pause();
  seek(moments.value);
};
slider.max = flight.stops.at(-1).row;
seek(flight.opening_row);
