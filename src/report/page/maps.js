// Heat maps of one plane of a raster.

const MAP_SIDE = 320;
const LEAST_MAP_SIDE = 128;
/** Failing cells are drawn at least this many pixels wide, and ringed if there are no more than `RINGED`. */
const LEAST_MARK = 3;
const RINGED = 12;

/** The cell for each point of a plane: the worst in the slices that `fixed` allows. Null there allows all. */
function planeOf(raster, down, across, fixed) {
  const [rows, columns] = [raster.counts[down], raster.counts[across]];
  const cells = new Int32Array(rows * columns).fill(-1);
  const held = range(fixed.length).filter((axis) => axis !== down && axis !== across && fixed[axis] !== null);
  for (let i = 0; i < raster.size; ++i) {
    if (held.some((axis) => raster.place(i, axis) !== fixed[axis])) continue;
    const point = raster.place(i, down) * columns + raster.place(i, across);
    if (cells[point] < 0 || raster.badness(i) > raster.badness(cells[point])) cells[point] = i;
  }
  const aspect = raster.extent[down] / raster.extent[across];
  const side = (share, count) =>
    Math.round(clamp(MAP_SIDE * share, Math.max(LEAST_MAP_SIDE, count), MAP_SIDE));
  const hasFocus = held.every((axis) => fixed[axis] === raster.focus[axis]);
  return {
    raster,
    down,
    across,
    rows,
    columns,
    cells,
    width: side(1 / aspect, columns),
    height: side(aspect, rows),
    focus: hasFocus ? raster.focus[down] * columns + raster.focus[across] : null,
  };
}

/** A name for the legend, if no ramp explains it, and a colour. */
function errorColour(raster, i, bySign) {
  const state = raster.state(i);
  const level = raster.level(i, "error");
  if (state === UNSEEN) return ["block passed", COLOURS.unseen];
  if (state === EQUAL) return ["equal", COLOURS.equal];
  if (state === UNMATCHED) return ["NaN, infinity or fill", COLOURS.unmatched];
  if (state === PASSING && bySign) return ["passes", PASSING_RAMP[TOP >> 1]];
  if (state === PASSING) return [null, (raster.anyFails ? PASSING_RAMP : FAILING_RAMP)[level]];
  if (!bySign && level <= TOP) return [null, FAILING_RAMP[level]];
  return (
    {[TOO_LOW]: ["too low", COLOURS.tooLow], [TOO_HIGH]: ["too high", COLOURS.tooHigh]}[state] ?? [
      "differs",
      COLOURS.differs,
    ]
  );
}

function paintPlane(plane, colourOf, enlarged) {
  const {rows, columns, cells, width, height} = plane;
  const canvas = html("canvas", {width, height, style: `left:${MARGIN.left}px;top:${MARGIN.top}px`});
  const context = canvas.getContext("2d");
  const image = context.createImageData(width, height);
  const colours = Array.from(cells, colourOf);
  image.data.fill(255);
  for (let y = 0; y < height; ++y) {
    const row = Math.floor(((y + 0.5) * rows) / height) * columns;
    for (let x = 0; x < width; ++x)
      image.data.set(colours[row + Math.floor(((x + 0.5) * columns) / width)], 4 * (y * width + x));
  }
  context.putImageData(image, 0, 0);
  const extent = (place, count, pixels) => {
    const size = Math.max(LEAST_MARK, Math.floor(pixels / count));
    return [clamp(Math.round(((place + 0.5) * pixels) / count - size / 2), 0, pixels - size), size];
  };
  for (const point of Math.min(width / columns, height / rows) < LEAST_MARK ? enlarged : []) {
    const [[x, wide], [y, tall]] = [
      extent(point % columns, columns, width),
      extent(Math.floor(point / columns), rows, height),
    ];
    context.fillStyle = css(colours[point]);
    context.fillRect(x, y, wide, tall);
  }
  return canvas;
}

function colourBar(area, row, colours, [low, high], name) {
  const top = area.y(0) + MARGIN.bottom + 2 + 28 * row;
  const shown =
    low === high ? [colours[TOP]] : colours.filter((_, level) => level % 3 === 0 || level === TOP);
  return [
    shown.map((colour, i) =>
      svg("rect", {
        x: MARGIN.left + (i * MAP_SIDE) / shown.length,
        y: top,
        width: MAP_SIDE / shown.length,
        height: 9,
        fill: css(colour),
        "shape-rendering": "crispEdges",
      }),
    ),
    area.label("start", MARGIN.left, top + 21, low),
    area.label("middle", MARGIN.left + MAP_SIDE / 2, top + 21, name),
    area.label("end", MARGIN.left + MAP_SIDE, top + 21, high),
  ];
}

/** The ramps that a map uses, each with the labels of its ends and its name. */
function rampsOf(raster, side, bySign) {
  if (side !== "error") {
    const [low, high] = raster[side];
    const own = String(raster.reference) !== String(raster.candidate);
    return [
      [
        VALUE_RAMP,
        [low, high].map((end) => valueText(end, high / 200 - low / 200)),
        own ? "its own scale" : "",
      ],
    ];
  }
  const ramps = [
    [FAILING_RAMP, raster.failing, "fails (log scale)"],
    raster.anyFails
      ? [PASSING_RAMP, raster.passing, "passes (log scale)"]
      : [FAILING_RAMP, raster.passing, "log scale"],
  ];
  return bySign
    ? []
    : ramps
        .filter(([, ends]) => ends[1] > 0)
        .map(([colours, ends, name]) => [colours, ends.map(errorText), name]);
}

function heatMap(plane, side, bySign, readout) {
  const {raster, rows, columns, cells, width, height} = plane;
  const keys = new Map();
  const colourOf = (i) => {
    const [name, colour] =
      side === "error"
        ? errorColour(raster, i, bySign)
        : (OFF_SCALE[raster.level(i, side)] ?? [null, VALUE_RAMP[raster.level(i, side)]]);
    if (name) keys.set(name, colour);
    return colour;
  };
  const failing = side === "error" ? range(cells.length).filter((point) => raster.fails(cells[point])) : [];
  const sparse = failing.length * 10 < cells.length ? failing : [];
  const canvas = paintPlane(
    plane,
    colourOf,
    sparse.sort((a, b) => raster.badness(cells[a]) - raster.badness(cells[b])),
  );

  const ramps = rampsOf(raster, side, bySign);
  const up = {
    ticks: raster.scale(plane.down, Math.ceil(height / 55)).ticks.map(([share, text]) => [1 - share, text]),
  };
  const area = plot({
    width,
    height,
    up,
    across: raster.scale(plane.across, Math.ceil(width / 65)),
    grid: false,
    acrossTitle: raster.axisName(plane.across),
    upTitle: raster.axisName(plane.down),
    below: 28 * ramps.length,
  });
  const ring = (point, stroke) =>
    svg("circle", {
      class: "ring",
      cx: area.x(((point % columns) + 0.5) / columns),
      cy: area.y(1 - (Math.floor(point / columns) + 0.5) / rows),
      r: 8,
      fill: "none",
      stroke,
      "stroke-width": 1.5,
    });
  area.add(
    ramps.map((scale, row) => colourBar(area, row, ...scale)),
    sparse.length <= RINGED && sparse.map((point) => ring(point, css(COLOURS.fails))),
  );
  if (side === "error" && plane.focus !== null) area.add(ring(plane.focus, "black"));

  const point = (event) => {
    const box = canvas.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const inside = x >= 0 && x < 1 && y >= 0 && y < 1;
    readout.textContent = inside
      ? raster.describe(cells[Math.floor(y * rows) * columns + Math.floor(x * columns)])
      : "";
  };
  const title = {reference: "Reference", candidate: "Candidate", error: "Error"}[side];
  return figure(
    side,
    [title, side === "error" && note(bySign ? "sign of c \u2212 r" : "|c \u2212 r|")],
    html(
      "div",
      {class: "map", style: `width:${MARGIN.left + MAP_SIDE + MARGIN.right}px`, mousemove: point},
      canvas,
      area.node,
    ),
    html(
      "div",
      {style: `margin-left:${MARGIN.left}px`},
      [...keys].map(([name, colour]) => key(colour, name)),
      side === "error" &&
        plane.focus !== null &&
        html("span", {class: "key"}, html("i", {class: "round"}), "worst"),
    ),
  );
}
