// The card of one entry: its words, findings and pictures.

const VERDICTS = {same: "ok", different: "FAIL", error: "ERROR"};

function findingOf({kind, member, text, cause, unexplained, nextStep, rule}) {
  return html(
    "div",
    {class: "finding"},
    html("span", {class: "kind"}, kind),
    html(
      "div",
      {},
      html("p", {}, member && `${member}: `, text),
      unexplained && html("p", {}, unexplained),
      cause && html("p", {class: "cause"}, cause),
      nextStep && html("p", {class: "note"}, `next: ${nextStep}`),
    ),
    rule.length > 0 && html("pre", {title: "Keys for a rules file that accept it"}, rule.join("\n")),
  );
}

function worstOf(worst) {
  const numbers = ["reference", "candidate", "abs", "rel"];
  return figure(
    "rest worst",
    "Worst elements",
    html(
      "table",
      {},
      html(
        "tr",
        {},
        html("th", {}, "index"),
        numbers.map((name) => html("th", {class: "number"}, name)),
      ),
      worst.map((element) =>
        html(
          "tr",
          {},
          html("td", {}, element.index, element.coordinates && [" ", note(element.coordinates)]),
          numbers.map((name) => html("td", {class: "number"}, element[name])),
        ),
      ),
    ),
  );
}

function captionOf(raster, pictures) {
  const sides = raster.cell.filter((_, axis) => pictures.overview.extent[axis] > 1);
  return [
    sides.some((side) => side > 1) &&
      `Each cell shows the worst of its ${(raster.reversed ? sides.reverse() : sides).map(commas).join(" \u00d7 ")} elements.`,
    pictures.member && `This is the member ${pictures.member}.`,
    pictures.complex && "Values are real parts; errors are moduli.",
    pictures.moved && "Positions are those after the rules moved the elements.",
    pictures.histogram.unseen > 0 && "Blocks that passed are drawn from the golden.",
  ]
    .filter(Boolean)
    .join(" ");
}

function picturesOf(pictures) {
  const sizes = html("div", {class: "figures"}, histogramOf(pictures.histogram), worstOf(pictures.worst));
  if (pictures.positions) return [positionsOf(pictures.positions), sizes];
  const rasters = [pictures.overview, pictures.closeUp]
    .filter(Boolean)
    .map((data) => new Raster(data, pictures));
  const {extent} = rasters[0];
  const axes = range(extent.length).filter((axis) => extent[axis] > 1);
  const [down, across] = [...axes]
    .sort((a, b) => extent[b] - extent[a] || b - a)
    .slice(0, 2)
    .sort((a, b) => a - b);
  const view = {down, across, bySign: false};
  const controls = html("span", {style: "display:contents"});
  const drawing = html("div");
  const show = (raster) => {
    const parts = axes.length === 1 ? linesOf(raster, axes[0]) : mapsOf(raster, axes, view);
    refill(controls, parts.controls, note(captionOf(raster, pictures)));
    refill(drawing, parts.figures, parts.readout);
  };
  show(rasters[0]);
  return [
    html(
      "div",
      {class: "bar controls"},
      rasters.length > 1 && choice(["whole array", "around the worst"], 0, (i) => show(rasters[i])),
      controls,
    ),
    drawing,
    sizes,
  ];
}

/** `detail` and `pictures` may be missing. */
function cardOf(row, detail, pictures) {
  return html(
    "section",
    {class: `card failure ${row.verdict}`, id: `entry-${row.number}`},
    html(
      "div",
      {class: "bar"},
      html("span", {class: "verdict"}, VERDICTS[row.verdict]),
      html("h3", {}, row.name),
      html(
        "span",
        {class: "headline"},
        detail ? detail.headline : `${row.causes}; the page has no room for more, and --json has it all`,
      ),
    ),
    detail && [
      detail.lines.map((line) => html("p", {class: "line"}, line)),
      detail.hints.map((hint) => html("p", {class: "line"}, `hint: ${hint}`)),
      detail.findings.map(findingOf),
    ],
    pictures
      ? picturesOf(pictures)
      : detail?.drawable &&
          html(
            "p",
            {class: "note"},
            "Not every failure gets pictures. To see this one, select it with --only or --steps.",
          ),
  );
}
