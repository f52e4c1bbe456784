// The grid of kernels by steps, with which the page of a run with scopes opens.

/** The bits of a cell, as html_grid.cpp sets them. */
const [RAN, WRONG_INPUT, WRONG_OUTPUT, UNCOMPARED] = [1, 2, 4, 8];
/** A cell has the colour of the first of these whose bit it has. */
const CELL_KINDS = [
  {bit: WRONG_OUTPUT, colour: COLOURS.fails, text: "an output fails"},
  {bit: WRONG_INPUT, colour: [240, 170, 40], text: "an input fails"},
  {bit: UNCOMPARED, colour: [110, 90, 160], text: "an array was not compared"},
  {bit: RAN, colour: [186, 222, 198], text: "passes"},
];

const stepName = (step) => (step === null ? "start" : String(step));
const columnName = ([first, last]) =>
  first === last ? (first === null ? "the start" : `step ${first}`) : `steps ${stepName(first)} to ${last}`;

/** One kernel's cells. Neighbours that look alike are drawn as one, which keeps a large grid quick. */
function stripOf(kernel, columns, open) {
  const cells = [...kernel.cells].map((digit) => parseInt(digit, 16));
  const stretches = [];
  cells.forEach((bits, i) => {
    if (bits === cells[i - 1]) stretches.at(-1).end = i + 1;
    else stretches.push({bits, start: i, end: i + 1});
  });
  const markOf = ({bits, start, end}) => {
    const kinds = CELL_KINDS.filter(({bit}) => bits & bit && (bit !== RAN || bits === RAN));
    const failure = kernel.failures.find(({bit}) => bit === kinds[0].bit);
    const steps = columnName([columns[start][0], columns[end - 1][1]]);
    const share = (count) => `${(100 * count) / columns.length}%`;
    return html("i", {
      style: `left:${share(start)};width:${share(end - start)};background:${css(kinds[0].colour)}`,
      title: `${kernel.name}, ${steps}: ${kinds.map(({text}) => text).join(", and ")}`,
      ...(failure && {class: "failing", click: () => open(failure.number)}),
    });
  };
  return html("div", {class: "strip"}, stretches.filter(({bits}) => bits > 0).map(markOf));
}

function stepAxisOf(columns) {
  const every = Math.ceil(columns.length / 6);
  return html(
    "div",
    {class: "strip axis"},
    columns.map(
      ([first], i) =>
        i % every === 0 && html("span", {style: `left:${(100 * i) / columns.length}%`}, stepName(first)),
    ),
  );
}

/** `open` is told the number of the entry to show. */
function gridOf({kernels, kernelCount, columns, isolated}, open) {
  const rowOf = (kernel) => {
    const [first] = kernel.failures;
    const number = (text) => html("td", {class: "number"}, text);
    return html(
      "tr",
      {},
      html(
        "td",
        {class: "name"},
        first
          ? html("a", {href: `#entry-${first.number}`, click: () => open(first.number)}, kernel.name)
          : kernel.name,
      ),
      html("td", {class: "steps"}, stripOf(kernel, columns, open)),
      number(commas(kernel.calls)),
      number(first && commas(kernel.failedCalls)),
      number(first && stepName(kernel.firstStep)),
      number(kernel.largestError),
      html("td", {}, kernel.failed),
    );
  };
  const inOrder = [...kernels].sort((a, b) => a.position - b.position);
  const failures = inOrder.flatMap((kernel) => kernel.failures).sort((a, b) => a.number - b.number);
  const blameOf = ({blame, number}) =>
    html("p", {class: "blame"}, html("a", {href: `#entry-${number}`, click: () => open(number)}, blame));
  const unlisted = kernelCount - kernels.length;
  return html(
    "section",
    {class: "card", id: "kernels"},
    html(
      "div",
      {class: "bar"},
      html("h2", {}, "Kernels by step"),
      html(
        "span",
        {},
        CELL_KINDS.map(({colour, text}) => key(colour, text)),
      ),
      unlisted > 0 && note(`${commas(unlisted)} more kernels do not fit this page, and --json has them`),
    ),
    html(
      "table",
      {},
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          html("th", {}, "kernel"),
          html("th", {class: "steps"}, stepAxisOf(columns)),
          ["calls", "failed", "first step", "largest error"].map((text) => html("th", {class: "number"}, text)),
          html("th", {}, "what failed"),
        ),
      ),
      html("tbody", {}, inOrder.map(rowOf)),
    ),
    isolated
      ? failures.slice(0, 30).map(blameOf)
      : failures.length > 1 &&
          html(
            "p",
            {class: "note"},
            "In a free run, the first fault can cause every later failure. --resync tests each kernel on its own.",
          ),
  );
}
