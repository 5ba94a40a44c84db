// The side profile and the time histories.

const CHART_AXIS = { gridcolor: "#e3e6ea", zeroline: false, linecolor: "#6b7280", showline: true };
const titled = (text) => ({ ...CHART_AXIS, title: { text, standoff: 4, font: { size: 11 } } });
const chartLayout = (margin) => ({
  margin: { l: 78, r: 8, b: 36, ...margin }, font: { size: 11 },
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
});
const curve = (name, x, y, color, line, more) => ({
  name, x, y, mode: "lines", showlegend: Boolean(name), line: { color, width: 2, ...line }, ...more,
});

function profileView(element, flight) {
  const { flown, colours, units } = flight;

  return (frame, checked) => {
    // A predicted recovery goes another way than the flight does, so only one of them is shown ahead.
    const [from, to] = [flown.time[frame] - flight.behind_s, flown.time[frame] + (checked?.is_recovery ? 0 : flight.ahead_s)];
    const near = (values) => values.filter((_, other) => flown.time[other] >= from && flown.time[other] <= to);
    const x = near(flown.distance).map((distance) => distance - flown.distance[frame]);
    const [altitude, terrain] = [near(flown.altitude), near(flown.terrain)];
    // The climb away runs off the top, or it would flatten what matters.
    const heights = [altitude, terrain, checked?.ground].flat().filter(Number.isFinite);
    const [lowest, highest] = [Math.min(...heights, ...(checked?.floor ?? [])), Math.max(...heights)];
    const span = Math.max(highest - lowest, 200 / units.height_m);
    const range = [lowest - 0.08 * span, lowest + 1.25 * span];
    const band = (name, along, under, over, fillcolor, shape) => [
      curve("", along, under, fillcolor, { width: 0, shape }),
      curve(name, along, over, fillcolor, { width: 0, shape }, { fill: "tonexty", fillcolor }),
    ];
    const earth = (name, along, over, colour, shape) =>
      band(name, along, along.map(() => range[0]), over.map((height) => height ?? range[0]), colour, shape);

    const reachesAhead = checked?.ahead.at(-1) > 0;
    const traces = earth(reachesAhead ? "" : "Ground beneath", x, terrain, colours.ground);
    if (checked && !reachesAhead) {
      traces.unshift(...earth("Floor", x, terrain.map((height) => height + checked.margin), `${colours.impact}66`));
    } else if (checked) {
      const buffered = checked.ground.map((height) => (height === null ? range[0] : height + checked.margin));
      traces.unshift(
        ...earth("Buffer", checked.ahead, buffered, `${colours.impact}66`, "hv"),
        ...earth("Highest ground in corridor", checked.ahead, checked.ground, colours.ground, "hv"),
      );
      if (checked.is_recovery) traces.push(...band("Error bound", checked.ahead, checked.floor, checked.altitude, `${colours.predicted}55`));
      traces.push(curve(flight.checked_name, checked.ahead, checked.altitude, colours.predicted));
    }
    traces.push(
      curve("", x, altitude, colours.pilot),
      curve("", x, during(near(flown.flyup), altitude), colours.flyup, { width: 3 }),
      { x: [0], y: [flown.altitude[frame]], showlegend: false, marker: { color: colours.unprotected, size: 9 } },
    );
    const layout = {
      ...chartLayout({ t: 26 }), showlegend: true,
      xaxis: titled(`Distance ahead (${units.distance})`),
      yaxis: { ...titled(`Altitude (${units.height})`), range, tickformat: ",d" },
    };
    return Plotly.react(element, traces, layout, { ...PLOT_OPTIONS, staticPlot: true });
  };
}

function historiesView(element, flight) {
  const { flown, unprotected, colours, units } = flight;
  const on = (panel, name, path, column, colour, line, more) =>
    curve(name, path.time, path[column], colour, line, { yaxis: `y${panel}`, hoverinfo: "x+y", ...more });
  const traces = [
    on("", "", flown, "terrain", colours.ground, {}, { fill: "tozeroy", fillcolor: colours.ground }),
    on("", "Flown", flown, "altitude", colours.pilot),
    on(2, "", flown, "clearance", colours.pilot),
    on(3, "", flown, "load", colours.pilot),
    on(4, "", flown, "speed", colours.pilot),
  ];
  if (unprotected) {
    const dashed = { dash: "4px,3px", width: 1.5 };
    traces.push(on("", "System off", unprotected, "altitude", colours.unprotected, dashed));
    traces.push(on(2, "", unprotected, "clearance", colours.unprotected, dashed));
  }
  if (flown.buffer.some(Number.isFinite)) {
    traces.push(on(2, "Predicted", flown, "predicted", colours.predicted, { dash: "3px,2px" }));
    traces.push(on(2, "Buffer", flown, "buffer", colours.impact, { width: 1 }));
  }
  const shaded = (name, spans, fillcolor) =>
    spans.map(([x0, x1], index) => ({
      type: "rect", x0, x1, y0: 0, y1: 1, yref: "paper", fillcolor, line: { width: 0 }, layer: "below",
      name, showlegend: index === 0,
    }));
  const panel = (index, text, more) => ({
    ...titled(text), domain: [0.775 - 0.258 * index, 1 - 0.258 * index].map((edge) => Math.max(edge, 0)),
    fixedrange: true, nticks: 4, ...more,
  });
  const heights = [flown.terrain, flown.altitude, unprotected?.altitude].flat().filter(Number.isFinite);
  const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
  const drawn = Plotly.newPlot(element, traces, {
    ...chartLayout({ t: 26 }), showlegend: true, hovermode: "closest",
    xaxis: { ...titled("Time (s)"), anchor: "y4", range: [0, flown.time.at(-1)] },
    yaxis: panel(0, `Altitude<br>(${units.height})`, { range: [lowest - 30, highest + 0.08 * (highest - lowest)], tickformat: ",d" }),
    yaxis2: panel(1, `Clearance<br>(${units.height})`, { range: [0, flight.clearance_ceiling], tickformat: ",d" }),
    yaxis3: panel(2, "Load<br>(g)", { autorangeoptions: { include: [0, 2] } }),
    yaxis4: panel(3, `CAS<br>(${units.speed})`, { autorangeoptions: { include: [0.95, 1.05].map((share) => share * flown.speed[0]) } }),
    shapes: [
      { type: "line", x0: 0, x1: 0, y0: 0, y1: 1, yref: "paper", line: { color: colours.unprotected, width: 1.5 } },
      ...shaded("Warning", flight.warnings, `${colours.warning}44`),
      ...shaded("Fly-up", flight.flyups, `${colours.flyup}4d`),
    ],
  }, PLOT_OPTIONS);

  return (frame) =>
    drawn.then(() => Plotly.relayout(element, { "shapes[0].x0": flown.time[frame], "shapes[0].x1": flown.time[frame] }));
}
