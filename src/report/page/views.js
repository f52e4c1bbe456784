// The controls that choose which plane the heat maps show.

/** Picks a slice along an axis, or all of them. A strip below it shows which slices have failures. */
function sliceControl(raster, axis, fixed, draw) {
  const count = raster.counts[axis];
  const failing = new Set(
    range(raster.size)
      .filter((i) => raster.fails(i))
      .map((i) => raster.place(i, axis)),
  );
  const shown = html("output");
  const show = () => {
    shown.textContent = fixed[axis] === null ? "all" : raster.span(axis, fixed[axis]);
  };
  const update = () => {
    fixed[axis] = all.checked ? null : Number(slider.value);
    show();
    draw();
  };
  const slider = html("input", {
    type: "range",
    min: 0,
    max: count - 1,
    value: fixed[axis] ?? raster.focus[axis],
    "aria-label": raster.axisName(axis),
    input: () => {
      all.checked = false;
      update();
    },
  });
  const all = html("input", {type: "checkbox", change: update});
  all.checked = fixed[axis] === null;
  show();
  const strip = svg(
    "svg",
    {height: 4, viewBox: `0 0 ${Math.max(count - 1, 1)} 1`, preserveAspectRatio: "none"},
    [...failing].map((place) =>
      svg("rect", {x: place - 0.5, width: Math.max(1, count / 80), height: 1, fill: css(COLOURS.fails)}),
    ),
  );
  return [
    html("label", {}, raster.axisName(axis), html("span", {class: "slider"}, slider, strip), shown),
    html("label", {}, all, "worst of all slices"),
  ];
}

/** The maps of one raster, on two of `axes`. `view` outlives them. */
function mapsOf(raster, axes, view) {
  const controls = html("span", {style: "display:contents"});
  const figures = html("div", {class: "figures"});
  const readout = html("p", {class: "line readout"});
  const fixed = [...raster.focus];
  const draw = () => {
    const plane = planeOf(raster, view.down, view.across, fixed);
    refill(
      figures,
      ["reference", "candidate", "error"].map((side) => heatMap(plane, side, view.bySign, readout)),
    );
  };
  const axisControl = (role, other) => {
    const menu = html(
      "select",
      {
        name: role,
        change: () => {
          if (Number(menu.value) === view[other]) view[other] = view[role];
          view[role] = Number(menu.value);
          arrange();
        },
      },
      axes.map((axis) => html("option", {value: axis}, raster.axisName(axis))),
    );
    menu.value = view[role];
    return html("label", {}, role, menu);
  };
  const arrange = () => {
    const others = axes.filter((axis) => axis !== view.down && axis !== view.across);
    refill(
      controls,
      choice(["size", "sign"], Number(view.bySign), (i) => {
        view.bySign = i === 1;
        draw();
      }),
      others.length > 0 && [axisControl("down", "across"), axisControl("across", "down")],
      others.map((axis) => sliceControl(raster, axis, fixed, draw)),
    );
    draw();
  };
  arrange();
  return {controls, figures, readout};
}
