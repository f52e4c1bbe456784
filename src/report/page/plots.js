// Scales and axes. A scale has `at`, which turns a value into a share of its length, and `ticks`.

/** About `count` round numbers from `low` to `high`, and the step between them. */
function roundNumbers(low, high, count, leastStep = 0) {
  const rough = Math.max(high / count - low / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  if (!(step > 0 && step < Infinity)) return [[low], 0];
  const first = Math.ceil(low / step);
  return [
    [...new Set(range(count + 1).map((i) => (first + i) * step))].filter((value) => value <= high),
    step,
  ];
}

function linearScale(low, high, count, leastStep = 0) {
  const [values, step] = roundNumbers(low, high, count, leastStep);
  const at = (value) => (high / 2 > low / 2 ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5);
  return {at, ticks: values.map((value) => [at(value), valueText(value, step)])};
}

/** From one power of ten to another. */
function logScale(lowPower, highPower, count) {
  const power = linearScale(lowPower, highPower, count).at;
  const text = (exponent) => (Math.abs(exponent) > 3 ? `1e${exponent}` : String(Number(`1e${exponent}`)));
  return {
    at: (value) => power(Math.log10(value)),
    power,
    ticks: roundNumbers(lowPower, highPower, count, 1)[0].map((exponent) => [
      power(exponent),
      text(exponent),
    ]),
  };
}

/** Between the powers of ten around some positive sizes. */
function scaleForSizes(sizes, count) {
  if (sizes.length === 0) return {at: () => 0, ticks: []};
  const low = Math.floor(Math.log10(Math.min(...sizes)));
  return logScale(low, Math.max(Math.ceil(Math.log10(Math.max(...sizes))), low + 1), count);
}

const MARGIN = {left: 56, top: 10, right: 10, bottom: 36};

/** An SVG with axes around an area of `width` by `height`. Marks go in by `add`, at `x(share)` and `y(share)`. */
function plot({width, height, across, up, acrossTitle, upTitle, grid = true, below = 0}) {
  const x = (share) => MARGIN.left + share * width;
  const y = (share) => MARGIN.top + (1 - share) * height;
  const line = (x1, y1, x2, y2, stroke) =>
    svg("line", {x1, y1, x2, y2, stroke, "shape-rendering": "crispEdges"});
  const size = [MARGIN.left + width + MARGIN.right, MARGIN.top + height + MARGIN.bottom + below];
  const label = (anchor, left, top, text) => svg("text", {x: left, y: top, "text-anchor": anchor}, text);
  // Long labels would run out of the margin, so they go inside.
  const inside = up.ticks.some(([, text]) => text.length > 8) && grid;
  const node = svg(
    "svg",
    {width: size[0], height: size[1], viewBox: `0 0 ${size.join(" ")}`},
    up.ticks.map(([share, text]) => [
      line(x(0) - 4, y(share), x(grid ? 1 : 0), y(share), grid ? "#e9ecf1" : "#9aa3b2"),
      inside ? label("start", x(0) + 4, y(share) - 3, text) : label("end", x(0) - 6, y(share) + 4, text),
    ]),
    across.ticks.map(([share, text]) => [
      line(x(share), y(0), x(share), y(0) + 4, "#9aa3b2"),
      label("middle", x(share), y(0) + 16, text),
    ]),
    svg("rect", {
      x: x(0) - 0.5,
      y: y(1) - 0.5,
      width: width + 1,
      height: height + 1,
      fill: "none",
      stroke: "#c9cfd9",
    }),
    label("middle", x(0.5), y(0) + 30, acrossTitle),
    svg("text", {transform: `translate(10 ${y(0.5)}) rotate(-90)`, "text-anchor": "middle"}, upTitle),
  );
  return {node, x, y, label, add: (...marks) => filled(node, {}, marks)};
}

const dot = (cx, cy, r, colour, title) =>
  svg("circle", {cx, cy, r, fill: css(colour)}, title && svg("title", {}, title));

/** A line through the points, broken at each null. */
function polyline(points, colour, width) {
  const d = points.map((point, i) => (point ? `${points[i - 1] ? "L" : "M"}${point}h0` : "")).join("");
  return svg("path", {
    d,
    fill: "none",
    stroke: css(colour),
    "stroke-width": width,
    "stroke-linejoin": "round",
    "stroke-linecap": "round",
  });
}
