// The time histories.

function historiesView(flight) {
  const { flown, unprotected, colours, units, clearance_axis: scale } = flight;
  const element = byId("histories");
  const on = (panel, name, path, values, colour, line, more) =>
    curve(name, path.time, values, colour, line, { yaxis: `y${panel}`, hoverinfo: "x+y", ...more });
  // Plotly has no scale that is even near zero and logarithmic beyond, so the values are put on one here.
  const stretched = (height) => (height === null ? null : Math.asinh(height / scale.knee));
  const clearance = (name, path, values, colour, line) =>
    on(2, name, path, values.map(stretched), colour, line, { customdata: values, hovertemplate: "(%{x}, %{customdata:,})<extra></extra>" });

  const traces = [
    on("", "", flown, flown.terrain, colours.ground, {}, { fill: "tozeroy", fillcolor: colours.ground }),
    on("", "", flown, flown.altitude, colours.pilot),
    clearance("Flown", flown, flown.clearance, colours.pilot),
    on(3, "", flown, flown.load, colours.pilot),
    on(4, "", flown, flown.speed, colours.pilot),
  ];
  if (unprotected) {
    const dashed = { dash: "4px,3px", width: 1.5 };
    traces.push(on("", "", unprotected, unprotected.altitude, colours.unprotected, dashed));
    traces.push(clearance("System off", unprotected, unprotected.clearance, colours.unprotected, dashed));
  }
  if (flown.buffer.some(Number.isFinite)) {
    traces.push(clearance("Predicted", flown, flown.predicted, colours.predicted, { dash: "3px,2px" }));
    traces.push(clearance("Buffer", flown, flown.buffer, colours.impact, { width: 1 }));
  }
  traces.push(...flown.winds.map(([name, colour, values]) => on(5, name, flown, values, colour, { width: 1.2 })));

  const across = { y0: 0, y1: 1, yref: "paper" };
  const shapes = [
    { ...across, type: "line", x0: 0, x1: 0, line: { color: colours.unprotected, width: 1.5 } },
    ...flight.shadings.flatMap(({ label, colour, spans_s, lane }) => {
      const strip = { y0: 0.98 - 0.02 * lane, y1: 1 - 0.02 * lane, fillcolor: colour };
      const look = lane === null ? { fillcolor: `${colour}48`, layer: "below" } : strip;
      return spans_s.map(([x0, x1]) => ({ ...across, name: label, type: "rect", x0, x1, line: { width: 0 }, ...look }));
    }),
    ...flight.faults_s.map((x) => (
      { ...across, name: "Fault begins", type: "line", x0: x, x1: x, line: { color: colours.fault, width: 1.5, dash: "6px,3px" } })),
  ];

  const heights = [flown.terrain, flown.altitude, unprotected?.altitude].flat().filter(Number.isFinite);
  const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
  const panels = [
    [`Altitude<br>(${units.height})`, { range: [lowest - 30, highest + 0.08 * (highest - lowest)], tickformat: ",d" }],
    [`Clearance<br>(${units.height})`, {
      range: [0, stretched(scale.top)], tickvals: scale.ticks.map(stretched), ticktext: scale.ticks.map((tick) => tick.toLocaleString("en")),
    }],
    ["Load<br>(g)", { autorangeoptions: { include: [0, 2] } }],
    [`CAS<br>(${units.speed})`, { autorangeoptions: { include: [0.95, 1.05].map((share) => share * flown.speed[0]) } }],
    [`Wind<br>(${units.speed})`, {}],
  ];
  const [GAP, count] = [0.16, flight.panel_heights.length];
  const layout = {
    ...chartLayout({ l: 78 }), hovermode: "closest", shapes,
    xaxis: { ...titled("Time (s)"), anchor: `y${count}`, range: [0, flown.time.at(-1)] },
  };
  const whole = flight.panel_heights.reduce((sum, height) => sum + GAP + height);
  let top = whole;
  flight.panel_heights.forEach((height, index) => {
    const [title, more] = panels[index];
    const domain = [Math.max(top - height, 0) / whole, top / whole];
    layout[`yaxis${index ? index + 1 : ""}`] = { ...titled(title), domain, fixedrange: true, nticks: 4, ...more };
    top -= height + GAP;
  });
  showKey(byId("histories-key"), [...traces, ...shapes]);
  const drawn = Plotly.newPlot(element, traces, layout, PLOT_OPTIONS);

  return ({ frame }) =>
    drawn.then(() => Plotly.relayout(element, { "shapes[0].x0": flown.time[frame], "shapes[0].x1": flown.time[frame] }));
}
