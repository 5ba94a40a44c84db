// What the views of a flight share.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const PLOT_OPTIONS = { displayModeBar: false, responsive: true, showTips: false, plotGlPixelRatio: clamp(devicePixelRatio, 1, 2) };

// The values while a flag is up, and at the frame after, so that stretches join.
const during = (flags, values) => values.map((value, frame) => (flags[frame] || flags[frame - 1] ? value : null));

const titled = (text) => ({
  gridcolor: "#e3e6ea", zeroline: false, linecolor: "#6b7280", showline: true, title: { text, standoff: 4, font: { size: 11 } },
});
const chartLayout = (margin) => ({
  margin: { l: 62, r: 8, t: 6, b: 36, ...margin }, font: { size: 11 }, showlegend: false,
  // A finger that drags across a chart means to scroll the page.
  dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
});
const curve = (name, x, y, color, line, more) => ({ name, x, y, mode: "lines", line: { color, width: 2, ...line }, ...more });

// Plotly's own legend takes a column of the chart on a narrow screen. This one wraps as text does.
function showKey(element, marks) {
  const named = new Map(marks.filter((mark) => mark.name).map((mark) => [mark.name, mark]));
  element.replaceChildren(...[...named].map(([name, { fillcolor, line }]) => {
    const entry = Object.assign(document.createElement("span"), { textContent: name });
    entry.style.setProperty("--mark", fillcolor ? `10px solid ${fillcolor}` : `2px ${line.dash ? "dashed" : "solid"} ${line.color}`);
    return entry;
  }));
}

// Drawing may be slower than the requests for it, so those that arrive meanwhile are served together.
function coalesced(draw) {
  let [wanted, drawing] = [false, false];
  return async () => {
    wanted = true;
    if (drawing) return;
    drawing = true;
    while (wanted) {
      wanted = false;
      await draw();
      await new Promise(requestAnimationFrame);
    }
    drawing = false;
  };
}
