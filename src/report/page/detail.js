// The panel that explains one result.

const section = (title, ...children) => html("section", {}, html("h3", {}, title), children);

function commandBox(command) {
  const code = html("code", { id: "command" },
    command.split(/(\s+)/).map((word, at) => (at % 2 ? word : html("span", {}, word))));
  const button = html("button", { type: "button" }, "Copy");
  button.onclick = async () => {
    // Where the clipboard is out of reach, the selection is ready for Ctrl-C.
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(command).then(() => (button.textContent = "Copied"), () => {});
  };
  return section("To reproduce", html("div", { class: "command" }, code, button));
}

function differences(output) {
  const shape = output.survey?.shape ?? [];
  const value = (text, bits) => [text, html("small", {}, bits)];
  const rows = ["first", "worst"].filter((which) => output[which]).map((which) => {
    const it = output[which];
    const place = it.inputs ? value(it.inputs.join(", "), it.input_bits.join(", ")) : coordinates(it.index, shape);
    return [which, place, value(it.expected, it.expected_bits), value(it.actual, it.actual_bits)];
  });
  return rows.length > 0 && table(["Element", "At", "Expected", "Actual"], rows, { class: "plain numbers" });
}

function outputSection(output, reasonAbove, noun = "Output") {
  const { survey, name, reason } = output;
  const kind = survey ? `${survey.type}[${survey.shape.join(", ")}], ` : "";
  return section([`${noun} `, html("code", {}, name), html("small", {}, ` ${kind}${output.verdict}`)],
    reason && reasonAbove !== `${name}: ${reason}` && html("p", {}, reason),
    !reason && html("p", {}, `At most ${number(output.max_ulp)} ULP from what was expected.`),
    output.read_in && html("p", {}, `Read in ${output.read_in}.`),
    output.rms_error !== undefined && html("p", {},
      `Errors are at most ${output.max_abs_error.toPrecision(3)} absolute and ` +
      `${output.max_rel_error.toPrecision(3)} relative, and ${output.rms_error.toPrecision(3)} in RMS.`),
    differences(output),
    survey && [histogram(output), errorMap(output)]);
}

function timings({ setup, run, golden, facts: { slowdown } }) {
  if (!setup && !run) return null;
  const pair = (label, now, before) => [
    [`${label}, golden`, before],
    [`${label}, now`, now, before > 0 && `${(now / before).toFixed(2)}×`],
  ];
  const rows = golden === null ? [["Run", run]] : pair("Run", run, golden);
  if (slowdown) {
    const label = slowdown.all_steps ? "Kernels" : `Step ${slowdown.step}`;
    rows.push(...pair(label, slowdown.seconds * 1e6, slowdown.golden * 1e6));
  }
  return section("Timings", timeBars(rows), html("p", { class: "note" },
    `Setting up took ${duration(setup)}.`,
    golden === null ? " There is no golden's time to set beside this."
      : !slowdown && " A first run is often slow; only --max-slowdown allows for noise."));
}

function repeats({ reproducibility }) {
  const rows = (reproducibility ?? []).map((it) => [
    `${it.step}`, [it.operator, it.algorithm].filter(Boolean).join(", "),
    `${it.differing} of ${it.compared}`, it.differing > 0 && `${number(it.max_ulp ?? 0)} ULP`,
  ]);
  return rows.length > 0 && section("Repeats", table(["Step", "Operator", "Differed", "By at most"], rows));
}

function coverageText({ checked, total, changed, wrong, checked_share: share }) {
  const time = share === undefined ? "" : `, ${Math.floor(100 * share)}% of the time`;
  return `${checked} of ${total} calls${time}; ${changed ? `${changed} changed, ` : ""}${wrong} wrong`;
}

function factList({ it, device, facts }) {
  const rows = Object.entries({
    Program: it.archive && it.name,
    Target: device.target,
    Host: device.host + (device.rank === undefined ? "" : `, rank ${device.rank}`),
    Device: device.device,
    Disagrees: facts.disagrees && `with ${facts.disagrees.with} of the ${facts.disagrees.of} devices of its model`,
    ...Object.fromEntries((facts.libraries ?? []).map(({ what, value }) => [what, value])),
    Baseline: facts.baseline,
    Step: facts.step,
    Kernel: facts.demangled ?? facts.kernel,
    Call: facts.call && `${facts.call.index}: ${facts.call.name}`,
    Scope: facts.call?.scope,
    Source: facts.call?.source,
    Checked: facts.calls && coverageText(facts.calls),
  }).filter(([, value]) => value || value === 0);
  return html("dl", {}, rows.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

// A cell of a model's column holds the results of several devices.
function chooser(shown, results) {
  const list = html("select", { "aria-label": "Device" }, results.map((result) =>
    html("option", {}, `${deviceName(result.device)}: ${result.verdict}`)));
  list.selectedIndex = results.indexOf(shown);
  list.onchange = () => {
    showDetail(results, results[list.selectedIndex]);
    byId("detail").querySelector("select").focus();
  };
  return list;
}

let addressTimer;

function showDetail(results, result = results && worstOf(results)) {
  const panel = byId("detail");
  panel.replaceChildren();
  if (!result) return void panel.append(html("p", { class: "note" }, "No result is selected."));
  const { facts, changes } = result;
  fill(panel, {}, [
    html("h2", {}, badge(result), " ", caseName(result.it)),
    results.length > 1 && chooser(result, results),
    facts.reason && html("p", { class: "reason" }, facts.reason),
    [facts.details, facts.finding].map((text) => text && html("pre", {}, text)),
    (facts.warnings ?? []).map((text) => html("p", {}, `Warning: ${text}`)),
    callSection({ ...facts, verdict: result.verdict }),
    facts.calls?.tensor && outputSection(facts.calls.tensor, "", "Tensor"),
    factList(result),
    result.command && commandBox(result.command),
    facts.outputs.map((output) => outputSection(output, facts.reason)),
    facts.outputs_left_out > 0 &&
      html("p", { class: "note" }, `The JSON has ${plural(facts.outputs_left_out, "more output")}.`),
    facts.stacks && section("Stacks tried", table(["Stack", "Verdict", "Reason"],
      facts.stacks.map(({ name, verdict, reason }) => [name, verdict, reason]))),
    repeats(facts),
    timings(result),
    changes && section("Stack", changes.length
      ? table(["What", "Golden", "Now"], changes.map(changeCells))
      : html("p", {}, "The same as the golden's.")),
  ]);
  panel.scrollTop = 0;
  // Browsers limit how often the address may change, and a held key goes faster.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${result.id}`), 300);
}
