// The run as html.c packs it, and the matrix that a choice of filters makes of it.

// rp_grade, in score.h.
const STANDINGS = ["passed", "neither", "broken", "bad-input", "failure"];
const fails = (result) => result.standing >= STANDINGS.indexOf("bad-input");

function readRun(data) {
  const results = data.results.map(([it, device, body, changes, command, setup, run, golden], id) => {
    const facts = data.values[body];
    return {
      id, facts, setup, run, golden,
      it: data.values[it],
      device: data.values[device],
      changes: data.values[changes],
      command: data.values[command],
      verdict: facts.verdict,
      standing: facts.standing,
      severity: (2 * facts.standing + Boolean(facts.disagrees)) * data.verdicts.length + data.verdicts.indexOf(facts.verdict),
    };
  });
  const devices = [...new Set(results.map(({ device }) => device))].filter(({ host }) => host);
  return { ...data, results, manyPlaces: countDistinct(devices, ({ host, rank }) => `${host} ${rank}`) > 1 };
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const countDistinct = (items, keyOf) => new Set(items.map(keyOf)).size;
const worstOf = (results) => results.reduce((a, b) => (b.severity > a.severity ? b : a));
const compareNames = new Intl.Collator("en", { numeric: true }).compare;
const caseName = (it) => it.archive ?? it.name ?? "";
const deviceName = ({ host, rank, target }) =>
  [host, rank !== undefined && `rank ${rank}`, target].filter(Boolean).join(" ");
const modelName = ({ target, device }) =>
  [target?.split(":")[0], device].filter(Boolean).join(" ") || "no device";

// Whether some of an object's fields hold every word of a query. Objects are shared, so each is
// searched once.
function matcher(query, ...fields) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const known = new Map();
  return (object) => {
    if (!known.has(object)) {
      const text = fields.map((field) => object[field] ?? "").join("\n").toLowerCase();
      known.set(object, words.every((word) => text.includes(word)));
    }
    return known.get(object);
  };
}

function makeColumns(results, byModel, manyPlaces) {
  const devices = [...groupBy(results, (result) => result.device)];
  const groups = groupBy(devices, ([device]) => (byModel ? modelName(device) : device));
  return [...groups.values()]
    .map((members) => {
      const [device] = members[0];
      const name = (manyPlaces ? deviceName(device) : device.target) || "no device";
      return {
        label: byModel ? modelName(device) : name,
        title: byModel ? modelName(device) : `${deviceName(device)}: ${device.device ?? "no device"}`,
        devices: members.map(([member]) => member),
        failures: members.reduce((sum, [, own]) => sum + own.filter(fails).length, 0),
      };
    })
    .sort((a, b) => compareNames(a.label, b.label));
}

// Filters choose rows, which keep all their cells: a failure is best read beside the passes.
function makeMatrix(run, filters) {
  const onDevice = matcher(filters.devices, "host", "target", "device");
  const named = matcher(filters.cases, "archive", "name");
  const explained = matcher(filters.cases, "reason", "kernel", "demangled", "finding");
  const wanted = (result) =>
    (!filters.verdicts.size || filters.verdicts.has(result.verdict)) &&
    (!filters.onlyFailures || fails(result)) &&
    (!filters.onlyOdd || result.facts.disagrees) &&
    (named(result.it) || explained(result.facts));

  const results = run.results.filter((result) => onDevice(result.device));
  const columns = makeColumns(results, filters.byModel, run.manyPlaces);
  const columnOf = new Map(columns.flatMap((column, at) => column.devices.map((device) => [device, at])));
  const rows = [...groupBy(results, (result) => result.it)]
    .filter(([, own]) => own.some(wanted))
    .map(([it, own]) => ({
      it,
      worst: worstOf(own),
      cells: groupBy(own, (result) => columnOf.get(result.device)),
    }))
    .sort((a, b) => b.worst.severity - a.worst.severity || compareNames(caseName(a.it), caseName(b.it)));
  return { columns, rows, columnOf };
}

// Each distinct change, with the results that ran after it; those with most failures first.
function stackChanges(run) {
  const uses = [...groupBy(run.results, (result) => result.changes)].flatMap(([changes, results]) =>
    (changes ?? []).map((change) => ({ change, results })));
  const same = groupBy(uses, ({ change }) => JSON.stringify([change.what, change.before, change.after]));
  return [...same.values()]
    .map((group) => {
      const results = group.flatMap((use) => use.results);
      const devices = [...new Set(results.map((result) => result.device))];
      return { ...group[0].change, devices, count: results.length, failures: results.filter(fails).length };
    })
    .sort((a, b) => b.failures - a.failures || b.count - a.count);
}
