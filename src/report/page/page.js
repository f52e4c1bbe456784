// Puts the page together. Cards and plots are made a few at a time, since there may be thousands.

/** Shows the first few items, and a button for more. `show(item)` adds one to the page. */
function inBatches(items, size, what, show) {
  let shown = 0;
  const next = () => {
    items.slice(shown, (shown += size)).forEach(show);
    button.hidden = shown >= items.length;
    button.textContent = `show more ${what} (${commas(items.length - shown)} left)`;
  };
  const button = html("button", {click: next});
  next();
  return button;
}

function historiesOf(report, open) {
  const figures = html("div", {class: "figures"});
  const unlisted = report.fieldCount - report.fields.length;
  return html(
    "section",
    {class: "card", id: "steps"},
    html(
      "div",
      {class: "bar"},
      html("h2", {}, "Error by step"),
      html(
        "span",
        {},
        key(COLOURS.fails, "fails"),
        key(COLOURS.passes, "passes"),
        key(COLOURS.unmatched, "NaN, infinity, or no values to compare"),
      ),
      unlisted > 0 &&
        note(`${report.hasUncountedFields ? "at least " : ""}${commas(unlisted)} more fields do not fit this page`),
    ),
    figures,
    inBatches(report.fields, 9, "fields", (field) => figures.append(historyOf(field, open))),
  );
}

function showReport(report) {
  const byNumber = (items) => new Map(items.map((item) => [item.number, item]));
  const [rows, details, pictures] = [report.rows.map(rowFrom), report.details, report.pictures].map(byNumber);
  const cards = html("div", {id: "failures"});
  const cardFor = (row) =>
    document.getElementById(`entry-${row.number}`) ??
    cards.appendChild(cardOf(row, details.get(row.number), pictures.get(row.number)));
  const open = (number) => rows.has(number) && cardFor(rows.get(number)).scrollIntoView();
  const linkTo = (row) =>
    row.verdict === "same" && !details.has(row.number)
      ? row.name
      : html("a", {href: `#entry-${row.number}`, click: () => open(row.number)}, row.name);

  const inOrder = [...rows.values()].sort((a, b) => a.number - b.number);
  // The first divergence of a run leads. Each kernel's first failures follow, and then those with pictures.
  const ofKernels = new Set(report.kernels.flatMap(({failures}) => failures.map(({number}) => number)));
  const weight = ({number}) => (ofKernels.has(number) ? 2 : Number(pictures.has(number)));
  const [first, ...later] = inOrder.filter((row) => row.verdict !== "same");
  const failures = first ? [first, ...later.sort((a, b) => weight(b) - weight(a))] : [];
  const main = refill(
    document.querySelector("main"),
    report.kernels.length > 0 && gridOf(report, open),
    rows.size > 0 && tableOf(inOrder, report.entryCount - rows.size, linkTo),
    report.fields.length > 0 && historiesOf(report, open),
    cards,
  );
  main.append(inBatches(failures, 10, "failures", cardFor));
  const linked = location.hash.match(/^#entry-(\d+)$/);
  if (linked) open(Number(linked[1]));
}

showReport(JSON.parse(document.getElementById("data").textContent));
