// The pictures of an output's survey, and of timings.

const swatch = (kind, text) => html("span", { class: "key" }, html("i", { class: kind }), text);
const power = (exponent) => `2${[...`${exponent}`].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]).join("")}`;
const binStart = (bin) => (bin === 0 ? "0" : bin <= 10 ? `${2 ** (bin - 1)}` : power(bin - 1));

function binRange(bin) {
  if (bin < 2) return `${bin} ULP`;
  return bin <= 10 ? `${2 ** (bin - 1)}–${2 ** bin - 1} ULP` : `${power(bin - 1)} up to ${power(bin)} ULP`;
}

function histogramBins({ survey, bad_nan: nans }) {
  const { good_by_ulp: good, bad_by_ulp: bad } = survey;
  const count = Math.max(good.length, bad.length, 8);
  const every = Math.ceil(count / 12);
  const bins = Array.from({ length: count }, (_, bin) => ({
    good: good[bin] ?? 0,
    bad: bad[bin] ?? 0,
    tick: bin === 0 || (bin % every === 0 && !(nans && bin > count - every)) ? binStart(bin) : "",
    range: binRange(bin),
  }));
  return nans ? [...bins, {}, { bad: nans, tick: "NaN", range: "NaN against a number" }] : bins;
}

// The scale is logarithmic, so that one bad element shows beside a billion good ones.
function histogram(output) {
  const [left, top, width, height] = [40, 8, 460, 110];
  const bins = histogramBins(output);
  const largest = Math.max(...bins.flatMap((bin) => [bin.good ?? 0, bin.bad ?? 0]));
  const decades = Math.max(Math.ceil(Math.log10(largest)), 1);
  const y = (count) => top + height * (1 - (Math.log10(count) + 0.4) / (decades + 0.4));
  const slot = width / bins.length;

  const grid = Array.from({ length: decades + 1 }, (_, decade) => decade)
    .filter((decade) => decades < 7 || decade % 2 === 0)
    .map((decade) => [
      svg("line", { x1: left, x2: left + width, y1: y(10 ** decade), y2: y(10 ** decade) }),
      svg("text", { x: left - 5, y: y(10 ** decade) + 4, "text-anchor": "end" },
        (10 ** decade).toLocaleString("en", { notation: "compact" })),
    ]);
  const bars = bins.map((bin, at) => {
    const kinds = ["good", "bad"].filter((kind) => bin[kind]);
    const each = (slot * 0.84) / kinds.length;
    return [
      kinds.map((kind, place) =>
        svg("rect", {
          class: kind, x: left + (at + 0.08) * slot + place * each, width: each,
          y: y(bin[kind]), height: top + height - y(bin[kind]),
        }, svg("title", {}, `${bin.range}: ${plural(bin[kind], "element")}`))),
      svg("text", { x: left + (at + 0.5) * slot, y: top + height + 15, "text-anchor": "middle" }, bin.tick),
    ];
  });
  const said = bins.filter((bin) => bin.bad).map((bin) => `${bin.range}: ${number(bin.bad)}`);
  return html("figure", { class: "histogram" },
    html("figcaption", {}, html("b", {}, "Elements by error in ULP"),
      swatch("good", "within tolerance"), swatch("bad", "beyond it")),
    svg("svg", { viewBox: "0 0 512 140", role: "img", "aria-label": `Bad elements. ${said.join("; ")}` },
      grid, svg("line", { class: "axis", x1: left, x2: left + width, y1: top + height, y2: top + height }), bars));
}

function coordinates(index, shape) {
  const places = shape.reduceRight(([rest, ...found], extent) =>
    [Math.floor(rest / extent), rest % extent, ...found], [index]);
  return `[${(shape.length ? places.slice(1) : [index]).join(", ")}]`;
}

function describeCell({ shape, width, cell, elements }, row, column, sign) {
  const first = row * cell[0] * width + column * cell[1];
  const lastRow = Math.min((row + 1) * cell[0], Math.ceil(elements / width)) - 1;
  const last = Math.min(lastRow * width + Math.min((column + 1) * cell[1], width), elements) - 1;
  const place = [...new Set([first, last])].map((index) => coordinates(index, shape)).join(" to ");
  if (sign === "-") return `${place}: within tolerance`;
  return first === last ? `${place}: bad` : `${place}: up to ${Math.ceil((sign * 100) / 9)}% bad`;
}

// Cells are square, but for a tall and narrow map, which is widened.
function errorMap({ survey }) {
  const [left, top, { map, cell, width }] = [52, 16, survey];
  const columns = map[0].length;
  const high = Math.min(448 / columns, 224 / map.length, 24);
  const wide = Math.min(448 / columns, 24);
  const box = (row, column, count) =>
    ({ x: left + column * wide, y: top + row * high, width: count * wide, height: high });
  const cells = map.map((signs, row) => [
    svg("rect", { class: "equal", ...box(row, 0, signs.length) }),
    [...signs].map((sign, column) => sign !== "." &&
      svg("rect", {
        class: sign === "-" ? "good" : "bad", ...box(row, column, 1),
        "fill-opacity": sign === "-" ? 0.45 : 0.55 + sign * 0.05,
      }, svg("title", {}, describeCell(survey, row, column, sign)))),
  ]);

  const folded = survey.shape.filter((extent) => extent > 1).length < 2;
  const short = (value) => (value < 1e6 ? `${value}` : value.toLocaleString("en", { notation: "compact" }));
  const rowTicks = map.map((_, row) => row % Math.ceil(24 / high) === 0 &&
    svg("text", { x: left - 5, y: top + (row + 0.5) * high + 4, "text-anchor": "end" },
      short(row * cell[0] * (folded ? width : 1))));
  const columnTicks = [...map[0]].map((_, column) => column % (wide < 24 ? 8 : 2) === 0 &&
    svg("text", { x: left + column * wide, y: top - 5 }, `${folded ? "+" : ""}${short(column * cell[1])}`));
  const layout = folded
    ? `Folded into rows of ${number(width)}; a cell is ${plural(cell[1], "element")}.`
    : `The last dimension runs across, and the others down; a cell is ${cell.map(number).join(" × ")}.`;
  return html("figure", { class: "map" },
    html("figcaption", {}, html("b", {}, "Where they lie"),
      swatch("equal", "equal"), swatch("good faint", "within tolerance"), swatch("bad", "beyond it")),
    svg("svg", { viewBox: `0 0 512 ${top + map.length * high + 4}`, role: "img", "aria-label": "Map of the bad elements" },
      cells, rowTicks, columnTicks),
    html("p", { class: "note" }, layout));
}

// Each row is a label, microseconds, and a remark.
function timeBars(rows) {
  const longest = Math.max(...rows.map(([, time]) => time), 1);
  return html("div", { class: "times" }, rows.map(([label, time, remark]) => [
    html("span", {}, label),
    html("span", {}, html("i", { style: `width: ${(100 * time) / longest}%` })),
    html("span", {}, duration(time), remark && html("b", {}, ` ${remark}`)),
  ]));
}
