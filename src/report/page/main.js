// The summary, the filters, and starting up.

const MOST_CHANGES = 100;

function drawSummary(run) {
  const { results } = run;
  const onDevices = results.filter(({ device }) => device.target);
  const extent = [
    plural(countDistinct(results, (result) => result.it), "case"),
    plural(countDistinct(onDevices, (result) => result.device), "device"),
    plural(countDistinct(results.filter(({ device }) => device.host), ({ device }) => device.host), "host"),
    plural(results.length, "result"),
    run.exact && "--exact",
    run.strict && "--strict",
    `exit status ${run.status}`,
    `reprise ${run.release}`,
  ];
  document.title = `reprise: ${run.outcome}`;
  fill(byId("outcome"), { class: run.status ? "red" : "green" }, [run.outcome]);
  byId("extent").textContent = extent.filter(Boolean).join(" · ");
}

function drawStack(run) {
  const changes = stackChanges(run);
  const where = ({ devices }) => {
    const names = devices.map(deviceName).sort(compareNames);
    const hosts = [...new Set(devices.map(({ host }) => host))];
    const many = `${plural(names.length, "device")} of ${hosts.length > 2 ? plural(hosts.length, "host") : hosts.join(", ")}`;
    return html("span", { title: names.join(", ") }, names.length > 2 ? many : names.join(", "));
  };
  const rows = changes.slice(0, MOST_CHANGES).map((change) =>
    [...changeCells(change), where(change), `${number(change.failures)} of ${number(change.count)}`]);
  const stack = byId("stack");
  stack.hidden = !run.results.some((result) => result.changes);
  stack.open = rows.length > 0;
  stack.firstElementChild.textContent = rows.length
    ? `What changed in the stack (${number(changes.length)})`
    : "Nothing changed in the stack";
  stack.append(html("div", { tabindex: 0 },
    rows.length ? table(["What", "Golden", "Now", "Where", "Failed"], rows)
      : "Each result that has a golden ran on that golden's stack.",
    changes.length > rows.length && html("p", { class: "note" }, "Each result lists the rest of its own.")));
}

function drawVerdicts(run, chosen, onChange) {
  const groups = groupBy(run.results, (result) => result.verdict);
  for (const verdict of run.verdicts.filter((name) => groups.has(name)).reverse()) {
    const results = groups.get(verdict);
    const button = html("button", { type: "button", "aria-pressed": false, value: verdict },
      html("i", { class: verdictClass(worstOf(results)), "aria-hidden": true }, SIGNS[verdict]),
      `${verdict} `, html("b", {}, number(results.length)));
    button.onclick = () => {
      if (!chosen.delete(verdict)) chosen.add(verdict);
      button.setAttribute("aria-pressed", chosen.has(verdict));
      onChange();
    };
    byId("verdicts").append(button);
  }
}

// Where the devices shared the cases out, a column for each would be mostly empty.
function isSparse({ results }) {
  const devices = countDistinct(results, (result) => result.device);
  return devices > MOST_WIDE_COLUMNS && 2 * results.length < devices * countDistinct(results, (result) => result.it);
}

function start() {
  const run = readRun(JSON.parse(byId("data").textContent));
  const view = new MatrixView(byId("matrix"));
  const verdicts = new Set();
  const refresh = (wanted) => view.show(makeMatrix(run, {
    verdicts,
    cases: byId("case-filter").value,
    devices: byId("device-filter").value,
    onlyFailures: byId("only-failures").checked,
    onlyOdd: byId("only-odd").checked,
    byModel: byId("by-model").checked,
  }), wanted);
  const followLink = () => refresh(run.results[location.hash.slice(1)]);

  drawSummary(run);
  drawStack(run);
  drawVerdicts(run, verdicts, refresh);
  byId("only-odd").parentNode.hidden = !run.results.some(({ facts }) => facts.disagrees);
  byId("by-model").checked = isSparse(run);
  for (const input of document.querySelectorAll("input")) input.oninput = () => refresh();
  window.onhashchange = followLink;
  document.onkeydown = (event) => {
    const action = {
      n: () => view.goToFailure(1),
      p: () => view.goToFailure(-1),
      "/": () => byId("case-filter").focus(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("[type=search], select")) return;
    event.preventDefault();
    action();
  };
  followLink();
}

start();
