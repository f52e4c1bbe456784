// Heat maps of a raster, and the controls that choose what they show.

/** A box of an array, in cells of four bytes: the levels of reference, candidate and error, then the state. */
class Raster {
  constructor(data, pictures) {
    Object.assign(this, data, {base: pictures.base, reversed: pictures.reversed});
    const text = atob(data.cells);
    this.bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    this.size = text.length / 4;
    this.counts = this.extent.map((length, axis) => Math.ceil(length / this.cell[axis]));
    this.strides = this.counts.map((_, axis) => this.counts.slice(axis + 1).reduce((a, b) => a * b, 1));
    this.focus = pictures.focus.map((index, axis) => Math.floor((index - this.start[axis]) / this.cell[axis]));
    this.anyFails = range(this.size).some((i) => this.fails(i));
  }

  level(i, side) { return this.bytes[4 * i + ["reference", "candidate", "error"].indexOf(side)]; }
  state(i) { return this.bytes[4 * i + 3]; }
  fails(i) { return this.state(i) > PASSING; }
  place(i, axis) { return Math.floor(i / this.strides[axis]) % this.counts[axis]; }

  badness(i) {
    const level = (side) => (this.level(i, side) > TOP ? 0 : this.level(i, side) + 1);
    const group = this.fails(i) && this.state(i) !== UNMATCHED ? DIFFERS : this.state(i);
    return (group * 256 + level("error")) * 256 + level("reference");
  }

  /** Null for what is on no scale. */
  value(i, side) {
    const share = this.level(i, side) / TOP;
    if (share > 1) return null;
    if (side !== "error") return this[side][0] * (1 - share) + this[side][1] * share;
    const [low, high] = this.fails(i) ? this.failing : this.passing;
    return Math.min(low ** (1 - share) * high ** share, high);
  }

  axisName(axis) { return `axis ${(this.reversed ? this.counts.length - 1 - axis : axis) + this.base}`; }

  /** The indices in a cell, as the caller writes them. */
  span(axis, place) {
    const first = this.start[axis] + place * this.cell[axis] + this.base;
    const last = Math.min(first + this.cell[axis], this.start[axis] + this.extent[axis] + this.base) - 1;
    return first === last ? `${first}` : `${first}..${last}`;
  }

  /** Cells are drawn alike, though the last may hold fewer elements. */
  scale(axis, count) {
    const first = this.start[axis] + this.base;
    const last = first + this.extent[axis] - 1;
    const at = (index) => (index - first + 0.5) / (this.cell[axis] * this.counts[axis]);
    const [indices, step] = roundNumbers(first, last, count, 1);
    return {at, ticks: indices.map((index) => [at(index), valueText(index, step)])};
  }

  describe(i) {
    const spans = this.counts.map((_, axis) => this.span(axis, this.place(i, axis)));
    const index = (this.reversed ? spans.reverse() : spans).join(", ");
    const shown = (side) => (this.value(i, side) === null ? OFF_SCALE[this.level(i, side)][0]
      : `\u2248 ${valueText(this.value(i, side), this[side][1] / 100 - this[side][0] / 100)}`);
    const error = this.value(i, "error") === null ? "" : `, error \u2248 ${errorText(this.value(i, "error"))}`;
    const state = ["in a block that passed", "equal", "passes", "too low", "too high", "differs", "does not match"];
    return `${this.base ? `(${index})` : `[${index}]`} ${state[this.state(i)]}: reference ${shown("reference")}` +
      (this.state(i) === UNSEEN ? "" : `, candidate ${shown("candidate")}${error}`);
  }
}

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
  const side = (share, count) => Math.round(clamp(MAP_SIDE * share, Math.max(LEAST_MAP_SIDE, count), MAP_SIDE));
  const hasFocus = held.every((axis) => fixed[axis] === raster.focus[axis]);
  return {raster, down, across, rows, columns, cells, width: side(1 / aspect, columns), height: side(aspect, rows),
          focus: hasFocus ? raster.focus[down] * columns + raster.focus[across] : null};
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
  return {[TOO_LOW]: ["too low", COLOURS.tooLow], [TOO_HIGH]: ["too high", COLOURS.tooHigh]}[state] ??
    ["differs", COLOURS.differs];
}

function paintPlane(plane, colourOf, enlarged) {
  const {rows, columns, cells, width, height} = plane;
  const canvas = html("canvas", {width, height, style: `left:${MARGIN.left}px;top:${MARGIN.top}px`});
  const context = canvas.getContext("2d");
  const image = context.createImageData(width, height);
  const colours = Array.from(cells, colourOf);
  image.data.fill(255);
  for (let y = 0; y < height; ++y) {
    const row = Math.floor((y + 0.5) * rows / height) * columns;
    for (let x = 0; x < width; ++x)
      image.data.set(colours[row + Math.floor((x + 0.5) * columns / width)], 4 * (y * width + x));
  }
  context.putImageData(image, 0, 0);
  const extent = (place, count, pixels) => {
    const size = Math.max(LEAST_MARK, Math.floor(pixels / count));
    return [clamp(Math.round((place + 0.5) * pixels / count - size / 2), 0, pixels - size), size];
  };
  for (const point of Math.min(width / columns, height / rows) < LEAST_MARK ? enlarged : []) {
    const [[x, wide], [y, tall]] = [extent(point % columns, columns, width), extent(Math.floor(point / columns), rows, height)];
    context.fillStyle = css(colours[point]);
    context.fillRect(x, y, wide, tall);
  }
  return canvas;
}

function colourBar(area, row, colours, [low, high], name) {
  const top = area.y(0) + MARGIN.bottom + 2 + 28 * row;
  const shown = low === high ? [colours[TOP]] : colours.filter((_, level) => level % 3 === 0 || level === TOP);
  return [shown.map((colour, i) => svg("rect", {
            x: MARGIN.left + i * MAP_SIDE / shown.length, y: top, width: MAP_SIDE / shown.length, height: 9,
            fill: css(colour), "shape-rendering": "crispEdges"})),
          area.label("start", MARGIN.left, top + 21, low), area.label("middle", MARGIN.left + MAP_SIDE / 2, top + 21, name),
          area.label("end", MARGIN.left + MAP_SIDE, top + 21, high)];
}

/** The ramps that a map uses, each with the labels of its ends and its name. */
function rampsOf(raster, side, bySign) {
  if (side !== "error") {
    const [low, high] = raster[side];
    const own = String(raster.reference) !== String(raster.candidate);
    return [[VALUE_RAMP, [low, high].map((end) => valueText(end, high / 200 - low / 200)), own ? "its own scale" : ""]];
  }
  const ramps = [[FAILING_RAMP, raster.failing, "fails (log scale)"],
                 raster.anyFails ? [PASSING_RAMP, raster.passing, "passes (log scale)"] : [FAILING_RAMP, raster.passing, "log scale"]];
  return bySign ? [] : ramps.filter(([, ends]) => ends[1] > 0).map(([colours, ends, name]) => [colours, ends.map(errorText), name]);
}

function heatMap(plane, side, bySign, readout) {
  const {raster, rows, columns, cells, width, height} = plane;
  const keys = new Map();
  const colourOf = (i) => {
    const [name, colour] = side === "error" ? errorColour(raster, i, bySign)
      : OFF_SCALE[raster.level(i, side)] ?? [null, VALUE_RAMP[raster.level(i, side)]];
    if (name) keys.set(name, colour);
    return colour;
  };
  const failing = side === "error" ? range(cells.length).filter((point) => raster.fails(cells[point])) : [];
  const sparse = failing.length * 10 < cells.length ? failing : [];
  const canvas = paintPlane(plane, colourOf, sparse.sort((a, b) => raster.badness(cells[a]) - raster.badness(cells[b])));

  const ramps = rampsOf(raster, side, bySign);
  const up = {ticks: raster.scale(plane.down, Math.ceil(height / 55)).ticks.map(([share, text]) => [1 - share, text])};
  const area = plot({width, height, up, across: raster.scale(plane.across, Math.ceil(width / 65)), grid: false,
                     acrossTitle: raster.axisName(plane.across), upTitle: raster.axisName(plane.down), below: 28 * ramps.length});
  const ring = (point, stroke) => svg("circle", {
    class: "ring", cx: area.x((point % columns + 0.5) / columns), cy: area.y(1 - (Math.floor(point / columns) + 0.5) / rows),
    r: 8, fill: "none", stroke, "stroke-width": 1.5});
  area.add(ramps.map((scale, row) => colourBar(area, row, ...scale)),
           sparse.length <= RINGED && sparse.map((point) => ring(point, css(COLOURS.fails))));
  if (side === "error" && plane.focus !== null) area.add(ring(plane.focus, "black"));

  const point = (event) => {
    const box = canvas.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const inside = x >= 0 && x < 1 && y >= 0 && y < 1;
    readout.textContent = inside ? raster.describe(cells[Math.floor(y * rows) * columns + Math.floor(x * columns)]) : "";
  };
  const title = {reference: "Reference", candidate: "Candidate", error: "Error"}[side];
  return figure(side, [title, side === "error" && note(bySign ? "sign of c \u2212 r" : "|c \u2212 r|")],
    html("div", {class: "map", style: `width:${MARGIN.left + MAP_SIDE + MARGIN.right}px`, mousemove: point}, canvas, area.node),
    html("div", {style: `margin-left:${MARGIN.left}px`}, [...keys].map(([name, colour]) => key(colour, name)),
         side === "error" && plane.focus !== null && html("span", {class: "key"}, html("i", {class: "round"}), "worst")));
}

/** Picks a slice along an axis, or all of them. A strip below it shows which slices have failures. */
function sliceControl(raster, axis, fixed, draw) {
  const count = raster.counts[axis];
  const failing = new Set(range(raster.size).filter((i) => raster.fails(i)).map((i) => raster.place(i, axis)));
  const shown = html("output");
  const show = () => { shown.textContent = fixed[axis] === null ? "all" : raster.span(axis, fixed[axis]); };
  const update = () => {
    fixed[axis] = all.checked ? null : Number(slider.value);
    show();
    draw();
  };
  const slider = html("input", {type: "range", min: 0, max: count - 1, value: fixed[axis] ?? raster.focus[axis],
                                "aria-label": raster.axisName(axis), input: () => { all.checked = false; update(); }});
  const all = html("input", {type: "checkbox", change: update});
  all.checked = fixed[axis] === null;
  show();
  const strip = svg("svg", {height: 4, viewBox: `0 0 ${Math.max(count - 1, 1)} 1`, preserveAspectRatio: "none"},
    [...failing].map((place) => svg("rect", {x: place - 0.5, width: Math.max(1, count / 80), height: 1, fill: css(COLOURS.fails)})));
  return [html("label", {}, raster.axisName(axis), html("span", {class: "slider"}, slider, strip), shown),
          html("label", {}, all, "worst of all slices")];
}

/** The maps of one raster, on two of `axes`. `view` outlives them. */
function mapsOf(raster, axes, view) {
  const controls = html("span", {style: "display:contents"});
  const figures = html("div", {class: "figures"});
  const readout = html("p", {class: "line readout"});
  const fixed = [...raster.focus];
  const draw = () => {
    const plane = planeOf(raster, view.down, view.across, fixed);
    refill(figures, ["reference", "candidate", "error"].map((side) => heatMap(plane, side, view.bySign, readout)));
  };
  const axisControl = (role, other) => {
    const menu = html("select", {name: role, change: () => {
      if (Number(menu.value) === view[other]) view[other] = view[role];
      view[role] = Number(menu.value);
      arrange();
    }}, axes.map((axis) => html("option", {value: axis}, raster.axisName(axis))));
    menu.value = view[role];
    return html("label", {}, role, menu);
  };
  const arrange = () => {
    const others = axes.filter((axis) => axis !== view.down && axis !== view.across);
    refill(controls, choice(["size", "sign"], Number(view.bySign), (i) => { view.bySign = i === 1; draw(); }),
           others.length > 0 && [axisControl("down", "across"), axisControl("across", "down")],
           others.map((axis) => sliceControl(raster, axis, fixed, draw)));
    draw();
  };
  arrange();
  return {controls, figures, readout};
}
