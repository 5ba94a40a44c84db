// The side profile, and beside it a close-up of the place where the checked path is nearest the ground.

function profileView(flight) {
  const { flown, colours, units } = flight;
  const FAR_BELOW = -20000 / units.height_m;
  const band = (name, along, under, over, fillcolor, shape) => [
    curve("", along, under, fillcolor, { width: 0, shape }),
    curve(name, along, over, fillcolor, { width: 0, shape }, { fill: "tonexty", fillcolor }),
  ];
  const earth = (name, along, over, colour, shape) =>
    band(name, along, along.map(() => FAR_BELOW), over.map((height) => height ?? FAR_BELOW), colour, shape);
  const raised = (heights, margin) => heights.map((height) => (height === null ? null : height + margin));

  // A chart that keeps the reader's zoom from one moment to the next, until a double click.
  function zoomable(element, title) {
    let [zoom, latest] = [{}, null];
    function draw(traces, [xRange, yRange]) {
      latest = [traces, [xRange, yRange]];
      const layout = {
        ...chartLayout({ t: 20 }), hovermode: false, title: { text: title, font: { size: 12 }, x: 0, xref: "paper", y: 0.98 },
        xaxis: { ...titled(`Distance ahead (${units.distance})`), range: [...(zoom.xaxis ?? xRange)] },
        yaxis: { ...titled(`Altitude (${units.height})`), range: [...(zoom.yaxis ?? yRange)], tickformat: ",d" },
      };
      return Plotly.react(element, traces.map((trace) => ({ ...trace })), layout, { ...PLOT_OPTIONS, doubleClick: false });
    }
    Plotly.newPlot(element, [], chartLayout(), PLOT_OPTIONS);
    element.on("plotly_relayout", (change) => {
      for (const axis of ["xaxis", "yaxis"]) {
        if (Object.keys(change).some((key) => key.startsWith(`${axis}.range`))) zoom[axis] = [...element.layout[axis].range];
      }
    });
    element.on("plotly_doubleclick", () => {
      zoom = {};
      draw(...latest);
    });
    return draw;
  }

  function layers(frame, checked, x, near) {
    const [altitude, terrain] = [near(flown.altitude), near(flown.terrain)];
    const reachesAhead = checked?.ahead.at(-1) > 0;
    const traces = earth(reachesAhead ? "" : "Ground beneath", x, terrain, colours.ground);
    if (checked && !reachesAhead) {
      traces.unshift(...earth("Floor", x, raised(terrain, checked.margin), `${colours.impact}66`));
    } else if (checked) {
      const name = checked.is_recovery ? "Buffer: the rest" : "Buffer";
      traces.unshift(
        ...earth(name, checked.ahead, raised(checked.ground, checked.margin), `${colours.impact}66`, "hv"),
        ...earth("Highest ground in corridor", checked.ahead, checked.ground, colours.ground, "hv"),
      );
      if (checked.is_recovery) {
        traces.push(...band("Buffer: prediction error", checked.ahead, checked.floor, checked.altitude, `${colours.predicted}55`));
      }
      traces.push(curve(flight.checked_name, checked.ahead, checked.altitude, colours.predicted));
    }
    return [
      ...traces,
      curve("", x, altitude, colours.pilot),
      curve("", x, during(near(flown.flyup), altitude), colours.flyup, { width: 3 }),
      { x: [0], y: [flown.altitude[frame]], marker: { color: colours.unprotected, size: 9 } },
    ];
  }

  function heightRange(heights, leastSpanM, below, above) {
    const known = heights.flat().filter(Number.isFinite);
    const lowest = Math.min(...known);
    const span = Math.max(Math.max(...known) - lowest, leastSpanM / units.height_m);
    return [lowest - below * span, lowest + above * span];
  }

  function closeUpRanges(frame, checked) {
    if (!(checked?.ahead.at(-1) > 0)) {
      const heights = [flown.altitude[frame], flown.terrain[frame], flown.terrain[frame] + (checked?.margin ?? 0)];
      return [[-300 / units.distance_m, 300 / units.distance_m], heightRange(heights, 30, 0.3, 1.3)];
    }
    const { ground, altitude, margin, tightest } = checked;
    const heights = [raised([ground[tightest]], margin), ground[tightest], Math.min(...altitude.slice(tightest, tightest + 2))];
    return [checked.close_up, heightRange(heights, 20, 0.7, 1.9)];
  }

  const [whole, closeUp] = [zoomable(byId("profile"), "From the side"), zoomable(byId("close-up"), "Close-up")];
  return ({ frame, checked }) => {
    // A predicted recovery goes another way than the flight does, so only one of them is shown ahead.
    const [from, to] = [flown.time[frame] - flight.behind_s, flown.time[frame] + (checked?.is_recovery ? 0 : flight.ahead_s)];
    const near = (values) => values.filter((_, other) => flown.time[other] >= from && flown.time[other] <= to);
    const x = near(flown.distance).map((distance) => distance - flown.distance[frame]);
    const traces = layers(frame, checked, x, near);
    // The climb away runs off the top, or it would flatten what matters.
    const heights = [near(flown.altitude), near(flown.terrain), checked?.ground, checked && Math.min(...checked.floor)];
    const reach = Math.max(x.at(-1), checked?.ahead.at(-1) ?? 0, 300 / units.distance_m);
    showKey(byId("profile-key"), traces.toReversed());
    return Promise.all([whole(traces, [[x[0], reach], heightRange(heights, 200, 0.08, 1.25)]), closeUp(traces, closeUpRanges(frame, checked))]);
  };
}
