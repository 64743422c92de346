// Building elements. Text from results only ever becomes a text node or an attribute's value.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function table(headings, rows, attributes = {}) {
  return html("table", { class: "plain", ...attributes },
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))))));
}

const number = (value) => Number(value).toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function duration(microseconds) {
  if (microseconds < 1e3) return `${Math.round(microseconds)} µs`;
  const [value, unit] = microseconds < 1e6 ? [microseconds / 1e3, "ms"] : [microseconds / 1e6, "s"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

// Colour is never the only sign of a verdict.
const SIGNS = {
  identical: "=", close: "≈", drift: "~", unchecked: "?", skipped: "–", slower: "S",
  unstable: "U", mismatch: "M", error: "E", hang: "H", crash: "C", invalid: "!",
};

const verdictClass = ({ verdict, standing }) => `${verdict} ${STANDINGS[standing]}`;
const badge = (result) => html("span", { class: `badge ${verdictClass(result)}` }, result.verdict);

// Marks the words of `text` that `other` lacks.
function markDifference(text, other) {
  if (text === null) return html("i", {}, "none");
  const words = (whole) => whole.split(/([\s,]+)/);
  const shared = new Set(words(other ?? ""));
  return words(text).map((word, at) => (at % 2 || !word || shared.has(word) ? word : html("mark", {}, word)));
}

const changeCells = ({ what, before, after }) =>
  [what, markDifference(before, after), markDifference(after, before)];
