// The three-dimensional view. Positions are in the page's unit of distance, and altitudes in its unit of height.

function sceneView(element, flight) {
  const { flown, unprotected, ground, colours, units } = flight;
  const heightPerDistance = units.distance_m / units.height_m;
  const width = ground.east.at(-1) - ground.east[0];
  const line = (name, path, color, more) => ({
    type: "scatter3d", mode: "lines", name, x: path.east, y: path.north, z: path.altitude, hoverinfo: "skip",
    line: { color, width: 5, ...more },
  });
  const impact = (name, path, color) => ({
    type: "scatter3d", mode: "markers", name, x: path.east.slice(-1), y: path.north.slice(-1),
    // Lifted a little, or the coarse surface may hide it.
    z: [path.altitude.at(-1) + 0.006 * width * heightPerDistance], marker: { color, symbol: "diamond", size: 5 },
  });
  const mesh = (name, color, opacity) => ({
    type: "mesh3d", name, color, opacity, hoverinfo: "skip", showlegend: true, flatshading: true,
  });
  const nowhere = { east: [], north: [], altitude: [] };

  const moving = [
    { ...line(flight.checked_name, nowhere, colours.predicted), showlegend: flight.enabled },
    { ...mesh("Scanned corridor", colours.predicted, 0.4), showlegend: flight.enabled },
    { ...mesh("Aircraft", colours.unprotected, 1), showlegend: false },
    { ...line("Height", nowhere, colours.quiet, { width: 2 }), showlegend: false },
  ];
  const still = [
    {
      type: "surface", x: ground.east, y: ground.north, z: ground.heights, showscale: false, hoverinfo: "skip",
      colorscale: ground.colours, cmin: ground.lowest, cmax: Math.max(ground.highest, ground.lowest + 50),
      lighting: { ambient: 0.55, diffuse: 0.6, specular: 0, fresnel: 0 },
      lightposition: { x: -10000, y: 10000, z: 5000 },
      contours: { x: { highlight: false }, y: { highlight: false }, z: { highlight: false } },
    },
    line("Pilot flying", { ...flown, altitude: during(flown.flyup.map((up) => !up), flown.altitude) }, colours.pilot),
  ];
  if (flown.flyup.includes(1)) {
    still.push(line("Automatic fly-up", { ...flown, altitude: during(flown.flyup, flown.altitude) }, colours.flyup));
  }
  if (unprotected) still.push(line("With the system off", unprotected, colours.unprotected, { width: 3 }));
  if (unprotected?.hits) still.push(impact("Impact with it off", unprotected, colours.unprotected));
  if (flown.hits) still.push(impact("Impact", flown, colours.impact));

  // Fixed ranges keep the view true to scale, and still while things move in it.
  const top = Math.max(ground.highest, ...flown.altitude, ...(unprotected?.altitude ?? [])) + 0.1 * width * heightPerDistance;
  const bottom = Math.min(ground.lowest, ...flown.altitude) - 1;
  const depth = (top - bottom) / heightPerDistance / width;
  const axis = (range) => ({ range, visible: false });
  const middle = (Math.max(...flown.altitude) + Math.min(ground.lowest, ...flown.altitude)) / 2;
  const lookAt = { x: 0, y: 0, z: ((middle - bottom) / (top - bottom) - 0.5) * depth };
  const away = 0.66 + 0.7 * depth;
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: "#eef4f9", font: { size: 11 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "top", bgcolor: "#eef4f9cc" },
    scene: {
      xaxis: axis([ground.east[0], ground.east.at(-1)]), yaxis: axis([ground.north.at(-1), ground.north[0]]),
      zaxis: axis([bottom, top]), aspectmode: "manual", aspectratio: { x: 1, y: 1, z: depth }, hovermode: false,
      uirevision: "kept",
      camera: {
        center: lookAt,
        eye: { x: away * Math.sin(flight.bearing), y: -away * Math.cos(flight.bearing), z: lookAt.z + 0.55 * away },
      },
    },
  };

  function aircraft(frame) {
    const [heading, pitch, bank] = ["heading", "pitch", "bank"].map((name) => (flown[name][frame] * Math.PI) / 180);
    const turn = (a, b, angle) => [a * Math.cos(angle) - b * Math.sin(angle), a * Math.sin(angle) + b * Math.cos(angle)];
    // Forward, right and down: the nose, the wing tips, the tail and the top of the fin.
    const corners = [[1, 0, 0], [-0.7, -0.7, 0], [-0.7, 0.7, 0], [-0.5, 0, 0], [-0.8, 0, -0.55], [0.1, 0, 0]];
    const size = 0.024 * width;
    const placed = corners.map(([x, y, z]) => {
      [y, z] = turn(y, z, bank);
      [z, x] = turn(z, x, pitch);
      [x, y] = turn(x, y, heading);
      return [flown.east[frame] + size * y, flown.north[frame] + size * x, flown.altitude[frame] - size * z * heightPerDistance];
    });
    const [x, y, z] = [0, 1, 2].map((along) => placed.map((corner) => corner[along]));
    return { x, y, z, i: [0, 0, 5], j: [1, 2, 3], k: [3, 3, 4] };
  }

  // The floor of the corridor, as a level strip under each stretch of the path.
  function corridor(checked) {
    const shape = { x: [], y: [], z: [], i: [], j: [], k: [] };
    for (let stretch = 0; stretch < checked.east.length - 1; stretch++) {
      const track = Math.atan2(checked.north[stretch + 1] - checked.north[stretch], checked.east[stretch + 1] - checked.east[stretch]);
      const first = shape.x.length;
      for (const [point, side] of [[stretch, 1], [stretch, -1], [stretch + 1, -1], [stretch + 1, 1]]) {
        shape.x.push(checked.east[point] - side * checked.half_width[point] * Math.sin(track));
        shape.y.push(checked.north[point] + side * checked.half_width[point] * Math.cos(track));
        shape.z.push(checked.floor[point]);
      }
      shape.i.push(first, first);
      shape.j.push(first + 1, first + 2);
      shape.k.push(first + 2, first + 3);
    }
    return shape;
  }

  return (frame, checked) => {
    const path = checked ?? nowhere;
    const twice = (name) => [flown[name][frame], flown[name][frame]];
    const shapes = [
      { x: path.east, y: path.north, z: path.altitude },
      corridor(path),
      aircraft(frame),
      { x: twice("east"), y: twice("north"), z: [flown.altitude[frame], flown.terrain[frame]] },
    ];
    const traces = [...still, ...moving.map((trace, index) => ({ ...trace, ...shapes[index] }))];
    return Plotly.react(element, traces, layout, PLOT_OPTIONS);
  };
}
