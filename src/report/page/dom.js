// Building blocks. Strings only ever become text nodes, so no name can become markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("span", {class: "note"}, text);
const key = (colour, text) =>
  html("span", {class: "key"}, html("i", {style: `background:${css(colour)}`}), text);
const figure = (kind, caption, ...content) =>
  html("figure", {class: kind}, html("figcaption", {}, caption), content);

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

/** Buttons of which one is pressed. `choose` is told its position. */
function choice(labels, chosen, choose) {
  const buttons = labels.map((label, i) =>
    html(
      "button",
      {
        "aria-pressed": i === chosen,
        click: () => {
          buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === i));
          choose(i);
        },
      },
      label,
    ),
  );
  return html("span", {class: "choice"}, buttons);
}

const range = (count) => Array.from({length: count}, (_, i) => i);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const commas = (count) => count.toLocaleString("en-US");
const errorText = (error) => (error === 0 ? "0" : error.toExponential(1).replace(/e([+-])(\d)$/, "e$10$2"));

/** With enough digits to tell apart values that are `step` apart. */
function valueText(value, step) {
  if (value === 0) return "0";
  const size = Math.abs(value);
  const digits = step > 0 ? clamp(Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)) + 1, 1, 17) : 6;
  const rounded = Number(value.toPrecision(digits));
  if (!Number.isFinite(rounded)) return value.toExponential(2);
  return size >= 1e6 || size < 1e-3 ? rounded.toExponential() : String(rounded);
}
