// The points or cells of a mesh by their positions, seen along each axis.

/** Each position is x, y, z and an error, which is 0 where it passes and null where it has no size. */
function positionsOf(positions) {
  const SIDE = 240;
  const ends = range(3).map((axis) => [Math.min, Math.max].map((end) => end(...positions.map((at) => at[axis]))));
  const spread = range(3).filter((axis) => ends[axis][1] > ends[axis][0]);
  const views =
    spread.length === 3 ? [[0, 1], [0, 2], [1, 2]] : [[...new Set([...spread, 0, 1])].slice(0, 2)];
  const sizes = positions.map((at) => at[3]).filter((error) => error > 0);
  const errors = scaleForSizes(sizes, 4);
  const colourOf = (error) =>
    error === 0
      ? PASSING_RAMP[TOP]
      : error === null
        ? COLOURS.unmatched
        : FAILING_RAMP[Math.round(clamp(errors.at(error), 0, 1) * TOP)];
  const worstLast = [...positions].sort((a, b) => (a[3] ?? Number.MAX_VALUE) - (b[3] ?? Number.MAX_VALUE));
  const viewOf = (axes) => {
    const [across, up] = axes.map((axis) => linearScale(...ends[axis], 4));
    const [acrossTitle, upTitle] = axes.map((axis) => "xyz"[axis]);
    const area = plot({width: SIDE, height: SIDE, across, up, acrossTitle, upTitle, grid: false});
    area.add(
      worstLast.map((at) =>
        dot(
          area.x(across.at(at[axes[0]])),
          area.y(up.at(at[axes[1]])),
          at[3] === 0 ? 1.5 : 3.5,
          colourOf(at[3]),
          at[3] !== 0 && `(${at.slice(0, 3).join(", ")})${at[3] === null ? "" : `: ${errorText(at[3])}`}`,
        ),
      ),
    );
    return figure("positions", `Errors by ${acrossTitle} and ${upTitle}`, area.node);
  };
  const extremes = sizes.length > 0 ? [...new Set([Math.min(...sizes), Math.max(...sizes)])] : [];
  return [
    html(
      "div",
      {class: "bar controls"},
      key(colourOf(0), "passes"),
      extremes.map((error) => key(colourOf(error), `fails by ${errorText(error)}`)),
      positions.some((at) => at[3] === null) && key(colourOf(null), "fails by no finite amount"),
      note("Of a large mesh, this shows a sample."),
    ),
    html("div", {class: "figures"}, views.map(viewOf)),
  ];
}
