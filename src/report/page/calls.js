// The error along a capture's calls, above the tree of their scopes.

const scopeParts = (scope) => scope.split(/[./]/).filter(Boolean);
const percent = (error) => (error >= 1e-3 ? `${Number((100 * error).toPrecision(2))}%` : error.toExponential(1));

// Stretches of neighbouring calls that share the first `depth` + 1 parts of their scopes.
function scopeStretches(calls, depth) {
  const stretches = [];
  calls.forEach(({ scope, error }, at) => {
    const parts = scopeParts(scope);
    if (parts.length <= depth) return;
    const path = parts.slice(0, depth + 1).join(".");
    const last = stretches.at(-1);
    if (last?.path === path && last.end === at) Object.assign(last, { end: at + 1, error: Math.max(last.error, error) });
    else stretches.push({ path, name: parts[depth], first: at, end: at + 1, error });
  });
  return stretches;
}

// Each call has a column. The scale is logarithmic, with a line of its own for no error.
function callPlot(sampled, own, wrong) {
  const [left, top, width, height, rowHeight] = [40, 8, 464, 130, 15];
  const calls = [...new Map([...sampled, ...own].map((it) => [it.index, it])).values()].sort((a, b) => a.index - b.index);
  const columns = new Map(calls.map(({ index }, at) => [index, at]));
  const x = (at) => left + (at * width) / calls.length;
  const middle = ({ index }) => x(columns.get(index) + 0.5);
  const decades = [...sampled, ...own].filter(({ error }) => error > 0).map(({ error }) => Math.log10(error));
  const highest = Math.ceil(Math.max(...decades, -18));
  const lowest = Math.max(Math.min(Math.floor(Math.min(...decades)), highest - 1), highest - 18);
  const y = (error) => (error > 0
    ? top + (height - 16) * Math.min((highest - Math.log10(error)) / (highest - lowest), 1) : top + height);

  const every = Math.ceil((highest - lowest) / 6);
  const ticks = Array.from({ length: Math.floor((highest - lowest) / every) + 1 }, (_, at) => highest - at * every);
  const grid = [...ticks.map((decade) => [10 ** decade, decade ? `1e${decade}` : "1"]), [0, "0"]].map(([error, text]) => [
    svg("line", { class: error ? "" : "axis", x1: left, x2: left + width, y1: y(error), y2: y(error) }),
    svg("text", { x: left - 5, y: y(error) + 4, "text-anchor": "end" }, text),
  ]);
  const dots = (points, kind, radius) => points.map((it) =>
    svg("circle", { class: kind, cx: middle(it), cy: y(it.error), r: radius },
      svg("title", {}, `${it.scope} (${it.name}), call ${it.index}: ${percent(it.error)} RMS`,
        it.noise_ratio && `, ${number(it.noise_ratio.toPrecision(2))} times its noise`)));

  const depths = Math.min(Math.max(...calls.map(({ scope }) => scopeParts(scope).length)), 6);
  const treeTop = top + height + 8;
  const tree = Array.from({ length: depths }, (_, depth) => scopeStretches(calls, depth).map((it) => {
    const room = x(it.end) - x(it.first);
    const holdsWrong = columns.get(wrong) >= it.first && columns.get(wrong) < it.end;
    const rowTop = treeTop + depth * rowHeight;
    return svg("g", {}, svg("title", {}, `${it.path}: at most ${percent(it.error)} RMS`),
      svg("rect", {
        class: holdsWrong ? "scope blamed" : "scope", x: x(it.first), y: rowTop,
        width: Math.max(room - 0.7, 0.5), height: rowHeight - 1,
      }),
      room > 6 * it.name.length + 2 &&
        svg("text", { class: "name", x: x(it.first) + room / 2, y: rowTop + 10.5, "text-anchor": "middle" }, it.name));
  }));
  const blamed = calls[columns.get(wrong)];
  const bottom = treeTop + depths * rowHeight;
  return html("figure", { class: "calls" },
    html("figcaption", {},
      sampled.length > 0 && swatch("sampled", "sampled, with all that it inherits"),
      own.length > 0 && swatch("good", "its own, on the baseline's inputs"),
      blamed && swatch("bad", "wrong")),
    svg("svg", { viewBox: `0 0 512 ${bottom + 2}`, role: "img", "aria-label": "RMS error along the calls" },
      grid, tree, dots(sampled, "sampled", 1.4), dots(own.filter(({ index }) => index !== wrong), "good", 2.2),
      blamed && svg("line", { class: "blamed", x1: middle(blamed), x2: middle(blamed), y1: top, y2: treeTop }),
      blamed && dots([blamed], "bad", 4)));
}

function callSection({ sampled_errors: sampled = [], calls, call, verdict }) {
  const own = calls?.errors ?? [];
  const wrong = calls && verdict === "mismatch" ? call?.index : undefined;
  return sampled.length + own.length > 0 && section("Error along the calls", callPlot(sampled, own, wrong));
}
