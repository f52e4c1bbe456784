// The table of arrays.

const percent = (share) => (share > 0 && share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);

/** After `number`, in the order of a row's values. Those with a `format` are numbers. */
const COLUMNS = [
  {key: "name", title: "name"},
  {key: "verdict", title: "verdict"},
  {key: "form", title: "type and shape"},
  {key: "causes", title: "why"},
  {key: "mismatches", title: "mismatches", format: commas},
  {key: "maxAbs", title: "max abs", format: errorText},
  {key: "maxRel", title: "max rel", format: errorText},
  {key: "relL2", title: "rel L2", format: errorText},
  {key: "limitUsed", title: "tolerance used", format: percent},
];
const ROWS_AT_ONCE = 200;

const rowFrom = ([number, ...values]) => ({
  number,
  ...Object.fromEntries(COLUMNS.map(({key}, i) => [key, values[i]])),
});

function orderBy({key, format}, direction) {
  const {compare} = new Intl.Collator("en", {numeric: true});
  const missing = (row) => Number(row[key] === null);
  return (a, b) =>
    missing(a) - missing(b) || direction * (format ? a[key] - b[key] : compare(a[key], b[key]));
}

/** `linkTo(row)` gives a link to its card, or just its name. */
function tableOf(rows, unlisted, linkTo) {
  let order = (a, b) => (a.verdict === "same") - (b.verdict === "same");
  let verdicts = 0;
  let limit = ROWS_AT_ONCE;
  const body = html("tbody");
  const count = note("");
  const more = html(
    "button",
    {
      click: () => {
        limit *= 3;
        draw();
      },
    },
    "show more",
  );
  const cellOf = (row, {key, format}) => {
    if (key === "name") return html("td", {class: "name"}, linkTo(row));
    if (key === "verdict") return html("td", {class: `verdict ${row.verdict}`}, VERDICTS[row.verdict]);
    return format
      ? html("td", {class: "number"}, row[key] !== null && format(row[key]))
      : html("td", {}, row[key]);
  };
  const draw = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (text) => words.every((word) => text.includes(word));
    const chosen = rows
      .filter(
        (row) =>
          [true, row.verdict !== "same", row.verdict === "same"][verdicts] &&
          matches(`${row.name} ${row.form} ${row.causes}`.toLowerCase()),
      )
      .sort(order);
    refill(
      body,
      chosen.slice(0, limit).map((row) =>
        html(
          "tr",
          {},
          COLUMNS.map((column) => cellOf(row, column)),
        ),
      ),
    );
    more.hidden = chosen.length <= limit;
    count.textContent =
      `${commas(chosen.length)} of ${commas(rows.length)}` +
      (unlisted > 0 ? `; ${commas(unlisted)} more do not fit this page, and --json has them` : "");
  };
  const filter = html("input", {type: "search", placeholder: "filter", "aria-label": "filter", input: draw});
  const heads = COLUMNS.map((column, i) =>
    html(
      "th",
      {class: column.format ? "number" : ""},
      html(
        "button",
        {
          click: () => {
            const before = heads[i].getAttribute("aria-sort");
            const descending = before ? before === "ascending" : Boolean(column.format);
            heads.forEach((head) => head.removeAttribute("aria-sort"));
            heads[i].setAttribute("aria-sort", descending ? "descending" : "ascending");
            order = orderBy(column, descending ? -1 : 1);
            draw();
          },
        },
        column.title,
      ),
    ),
  );
  draw();
  return html(
    "section",
    {class: "card", id: "arrays"},
    html(
      "div",
      {class: "bar"},
      html("h2", {}, "Arrays"),
      filter,
      choice(["all", "failed", "passed"], 0, (i) => {
        verdicts = i;
        draw();
      }),
      count,
    ),
    html("div", {class: "scroll"}, html("table", {}, html("thead", {}, html("tr", {}, heads)), body), more),
  );
}
