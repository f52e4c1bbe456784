// Line plots of an array with one axis, the histogram of errors, and each field's error by step.

const LINE_WIDTH = 1110;

function linesOf(raster, axis) {
  const cells = range(raster.size);
  const across = raster.scale(axis, 10);
  const middle = (area, i) => area.x((i + 0.5) / raster.size);
  const tip = (i) => raster.describe(i);

  // A wild candidate is pinned to the border, so that it does not flatten the reference.
  const [low, high] = raster.reference;
  const up = linearScale(low, high, 5);
  const values = plot({
    width: LINE_WIDTH,
    height: 170,
    across,
    up,
    acrossTitle: "",
    upTitle: "value",
    below: -14,
  });
  const point = (i, side) =>
    raster.value(i, side) !== null && [
      middle(values, i),
      values.y(clamp(up.at(raster.value(i, side)), -0.03, 1.03)),
    ];
  values.add(
    polyline(
      cells.map((i) => point(i, "reference")),
      COLOURS.reference,
      4,
    ),
    polyline(
      cells.map((i) => point(i, "candidate")),
      COLOURS.candidate,
      1,
    ),
    cells
      .filter((i) => raster.fails(i) && point(i, "candidate"))
      .map((i) => dot(...point(i, "candidate"), 2.2, COLOURS.fails, tip(i))),
  );

  const sized = cells.filter((i) => raster.value(i, "error") !== null);
  const sizes = scaleForSizes(
    sized.map((i) => raster.value(i, "error")),
    4,
  );
  const errors = plot({
    width: LINE_WIDTH,
    height: 110,
    across,
    up: sizes,
    acrossTitle: raster.axisName(axis),
    upTitle: "|c \u2212 r|",
  });
  const unsized = cells.filter((i) => raster.fails(i) && raster.value(i, "error") === null);
  errors.add(
    sized.map((i) =>
      dot(
        middle(errors, i),
        errors.y(sizes.at(raster.value(i, "error"))),
        ...(raster.fails(i) ? [3, COLOURS.fails] : [1.6, COLOURS.passes]),
        tip(i),
      ),
    ),
    unsized.map((i) => dot(middle(errors, i), errors.y(1), 3, COLOURS.unmatched, tip(i))),
  );
  return {
    figures: html(
      "div",
      {class: "figures"},
      figure(
        "wide values",
        ["Values ", key(COLOURS.reference, "reference"), key(COLOURS.candidate, "candidate")],
        values.node,
      ),
      figure(
        "wide error",
        [
          "Error ",
          key(COLOURS.fails, "fails"),
          key(COLOURS.passes, "passes"),
          unsized.length > 0 && key(COLOURS.unmatched, "fails with no size"),
        ],
        errors.node,
      ),
    ),
  };
}

const MOST_BARS = 70;

/** Bars from one binary exponent to another. None crosses the limit. */
function barsOf({firstExponent, passing, failing, ofLimit}) {
  const ends = [firstExponent, firstExponent + passing.length, ...(ofLimit ? [0] : [])];
  const width = Math.ceil((Math.max(...ends) - Math.min(...ends)) / MOST_BARS);
  const bars = new Map();
  passing.forEach((count, i) => {
    if (count + failing[i] === 0) return;
    const from = Math.floor((firstExponent + i) / width) * width;
    if (!bars.has(from)) bars.set(from, {from, to: from + width, passing: 0, failing: 0});
    bars.get(from).passing += count;
    bars.get(from).failing += failing[i];
  });
  return [...bars.values()];
}

function histogramOf(histogram) {
  const {ofLimit} = histogram;
  const bars = barsOf(histogram);
  const others = [
    [histogram.equal, "equal"],
    [histogram.unmatched, "with NaN, infinity or fill on one side"],
    [histogram.unsized, ofLimit ? "failing where the tolerance is 0" : "differing in their bits alone"],
    [histogram.unseen, "in blocks that passed"],
  ]
    .filter(([count]) => count > 0)
    .map(([count, what]) => `${commas(count)} ${what}`);
  const rest = others.length > 0 && html("p", {class: "note"}, `Not in the bars: ${others.join("; ")}.`);
  if (bars.length === 0) return null;

  const decades = (exponent) => exponent * Math.log10(2);
  const ends = [decades(bars[0].from), decades(bars.at(-1).to), ...(ofLimit ? [-0.5, 0.5] : [])];
  const across = logScale(Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends)), 7);
  const tallest = Math.max(...bars.map((bar) => bar.passing + bar.failing));
  const up = logScale(-0.5, Math.max(1, Math.ceil(Math.log10(tallest))), 5);
  const area = plot({
    width: 480,
    height: 150,
    across,
    up,
    upTitle: "elements",
    acrossTitle: ofLimit ? "error \u00f7 tolerance" : "|c \u2212 r|",
  });
  const x = (exponent) => area.x(across.power(decades(exponent)));
  const column = (bar, count, colour) =>
    count > 0 &&
    svg(
      "rect",
      {
        class: "column",
        x: x(bar.from),
        width: Math.max(x(bar.to) - x(bar.from) - 1, 2),
        y: area.y(up.at(count)),
        height: area.y(0) - area.y(up.at(count)),
        fill: css(colour),
      },
      svg(
        "title",
        {},
        `${errorText(2 ** bar.from)} to ${errorText(Math.min(2 ** bar.to, Number.MAX_VALUE))}: ${commas(bar.failing)} fail, ${commas(bar.passing)} pass`,
      ),
    );
  area.add(
    bars.map((bar) => [
      column(bar, bar.passing + bar.failing, COLOURS.passes),
      column(bar, bar.failing, COLOURS.fails),
    ]),
    ofLimit && [
      svg("line", {
        x1: x(0),
        x2: x(0),
        y1: area.y(0),
        y2: area.y(1),
        stroke: "black",
        "stroke-dasharray": "4 3",
      }),
      area.label("middle", x(0), area.y(1) - 3, "tolerance"),
    ],
  );
  return figure(
    "histogram",
    [
      ofLimit ? "Errors against the tolerance " : "Sizes of the errors ",
      key(COLOURS.fails, "fail"),
      key(COLOURS.passes, "pass"),
    ],
    area.node,
    rest,
  );
}

/** `open` is told the number of the entry whose point is clicked. */
function historyOf(field, open) {
  const {points} = field;
  const sizes = scaleForSizes(
    points.map(([, error]) => error).filter((error) => error > 0),
    3,
  );
  // An error of 0 lies below the scale, and a failure with no size above it.
  const within = (share) => 0.16 + 0.68 * share;
  const height = (error) => (error === null ? 0.98 : error === 0 ? 0.02 : within(sizes.at(error)));
  const up = {ticks: [[height(0), "0"], ...sizes.ticks.map(([share, text]) => [within(share), text])]};
  const across = linearScale(points[0][0], points.at(-1)[0], 5, 1);
  const area = plot({
    width: MAP_SIDE,
    height: 110,
    across,
    up,
    acrossTitle: "step",
    upTitle: field.estimated ? "rel L2, estimated" : "max |c \u2212 r|",
  });
  const place = ([step, error]) => [area.x(across.at(step)), area.y(height(error))];
  area.add(
    polyline(points.map(place), [200, 206, 216], 1),
    points.map((point) => {
      const [step, error, fails, number] = point;
      const mark = dot(
        ...place(point),
        fails ? 3 : 2,
        error === null ? COLOURS.unmatched : fails ? COLOURS.fails : COLOURS.passes,
        `step ${step}: ${error === null ? "fails with no finite error" : errorText(error)}`,
      );
      return fails ? filled(mark, {cursor: "pointer", click: () => open(number)}, []) : mark;
    }),
  );
  const summary =
    field.failures === 0
      ? `passes all ${commas(field.steps)} steps`
      : `fails ${commas(field.failures)} of ${commas(field.steps)}, ` +
        `${field.partial ? "counted from" : "first at"} step ${field.firstFailure}`;
  return figure("history", [html("span", {class: "name"}, field.name), note(summary)], area.node);
}
