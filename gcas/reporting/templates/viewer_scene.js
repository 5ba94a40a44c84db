// The three-dimensional view. Positions are in the page's unit of distance, and altitudes in its unit of height.

function sceneView(flight) {
  const element = byId("view");
  const { flown, unprotected, ground, colours, units } = flight;
  const heightPerDistance = units.distance_m / units.height_m;
  const width = ground.east.at(-1) - ground.east[0];
  const line = (name, path, color, more) => ({
    type: "scatter3d", mode: "lines", name, x: path.east, y: path.north, z: path.altitude, hoverinfo: "skip",
    line: { color, width: 5, ...more },
  });
  // A label, which unlike a marker cannot be hidden by the coarse surface.
  const impact = (text, path, color, ay) => ({
    text, x: path.east.at(-1), y: path.north.at(-1), z: path.altitude.at(-1), ax: 0, ay,
    arrowcolor: color, arrowhead: 2, arrowwidth: 1.5, bgcolor: "#ffffffcc", font: { color, size: 12 },
  });
  const mesh = (name, color, opacity) => ({
    type: "mesh3d", name, color, opacity, hoverinfo: "skip", flatshading: true,
  });
  const nowhere = { east: [], north: [], altitude: [] };

  const moving = [
    line(flight.checked_name, nowhere, colours.predicted),
    mesh("Scanned corridor", colours.predicted, 0.4),
    mesh("Aircraft", colours.unprotected, 1),
    line("Height", nowhere, colours.quiet, { width: 2 }),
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
  const corridorKey = { name: "Scanned corridor", fillcolor: `${colours.predicted}66` };
  showKey(byId("scene-key"), [...still, ...(flight.enabled ? [moving[0], corridorKey] : [])]);
  const annotations = [];
  if (unprotected?.hits) annotations.push(impact("Impact with<br>the system off", unprotected, colours.unprotected, 45));
  if (flown.hits) annotations.push(impact("Impact", flown, colours.impact, -45));

  // Fixed ranges keep the view true to scale, and still while things move in it.
  const top = Math.max(ground.highest, ...flown.altitude, ...(unprotected?.altitude ?? [])) + 0.1 * width * heightPerDistance;
  const bottom = Math.min(ground.lowest, ...flown.altitude) - 1;
  const depth = (top - bottom) / heightPerDistance / width;
  const axis = (range) => ({ range, visible: false });
  const ranges = [[ground.east[0], ground.east.at(-1)], [ground.north.at(-1), ground.north[0]], [bottom, top]];
  const [xaxis, yaxis, zaxis] = ranges.map(axis);
  const layout = (camera) => ({
    margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: "#eef4f9", showlegend: false,
    scene: { xaxis, yaxis, zaxis, aspectmode: "manual", aspectratio: { x: 1, y: 1, z: depth }, hovermode: false, annotations, camera },
  });

  // A point of a path in the camera's terms, in which the scene is a box round the origin, one unit wide.
  const boxed = (path, frame, height = path.altitude) =>
    [path.east, path.north, height].map((values, along) => {
      const [low, high] = ranges[along];
      return (((values[frame] ?? low) - low) / (high - low) - 0.5) * (along === 2 ? depth : 1);
    });
  const landmarks = flown.time.flatMap((_, frame) => [boxed(flown, frame), boxed(flown, frame, flown.terrain)]);
  if (unprotected?.hits) landmarks.push(boxed(unprotected, unprotected.time.length - 1));

  function aircraft(frame, size) {
    const [heading, pitch, bank] = ["heading", "pitch", "bank"].map((name) => (flown[name][frame] * Math.PI) / 180);
    const turn = (a, b, angle) => [a * Math.cos(angle) - b * Math.sin(angle), a * Math.sin(angle) + b * Math.cos(angle)];
    // Forward, right and down: the nose, the wing tips, the tail and the top of the fin.
    const corners = [[1, 0, 0], [-0.7, -0.7, 0], [-0.7, 0.7, 0], [-0.5, 0, 0], [-0.8, 0, -0.55], [0.1, 0, 0]];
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

  let [stop, drawn] = [null, {}];

  function draw() {
    if (!stop) return;
    const { frame, checked } = stop;
    const { camera, distance } = viewpoint(boxed(flown, frame));
    if (stop === drawn.stop && distance === drawn.distance) return Plotly.relayout(element, { "scene.camera": camera });
    drawn = { stop, distance };
    const path = checked ?? nowhere;
    const twice = (name) => [flown[name][frame], flown[name][frame]];
    const shapes = [
      { x: path.east, y: path.north, z: path.altitude },
      corridor(path),
      aircraft(frame, 0.024 * distance * width),
      { x: twice("east"), y: twice("north"), z: [flown.altitude[frame], flown.terrain[frame]] },
    ];
    const traces = [...still, ...moving.map((trace, index) => ({ ...trace, ...shapes[index] }))];
    return Plotly.react(element, traces, layout(camera), PLOT_OPTIONS);
  }

  const viewpoint = orbitCamera(flight, landmarks, width, coalesced(draw));
  return (next) => {
    stop = next;
    return draw();
  };
}
