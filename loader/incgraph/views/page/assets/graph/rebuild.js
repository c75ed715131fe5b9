// What the build does again after a change to a file: the answers of `impact --by binary` and `--by test`.
"use strict";

const unitsBySource = once(() => grouped(units.source, files.path.length));

// An exact graph lists them, as ranges. In a scan, any route counts.
function unitsOpening(file, dependents) {
  const ranges = files.units[file];
  if (!ranges) return [file, ...dependents.map((row) => row.file)].flatMap((each) => unitsBySource()[each]);
  const ids = [];
  for (let at = 0; at < ranges.length; at += 2) {
    for (let id = ranges[at]; id <= ranges[at + 1]; id++) ids.push(id);
  }
  return ids;
}

function timeOf(ids) {
  const known = ids.map((id) => units.seconds[id]).filter((value) => value !== null);
  return known.length ? sum(known) : null;
}

function impactOf(file) {
  const dependents = dependentsOf(file);
  const rebuilt = new Set(unitsOpening(file, dependents));
  const targetsOf = (ids) => new Set(ids.flatMap((id) => units.targets[id]));
  const relinked = targetsOf([...rebuilt]);
  for (const target of relinked) for (const next of report.targets[target].into) relinked.add(next);
  const inOrder = (targets) => [...targets].sort((a, b) => a - b).map((target) => report.targets[target]);
  const withBuild = (row) => {
    const own = unitsBySource()[row.file].filter((id) => rebuilt.has(id));
    return { ...row, seconds: timeOf(own), targets: inOrder(targetsOf(own)).map((target) => target.name) };
  };
  return {
    sources: dependents.filter((row) => isSource(row.file)).map(withBuild),
    headers: dependents.filter((row) => !isSource(row.file)),
    seconds: timeOf([...rebuilt]),
    untimed: [...rebuilt].filter((id) => units.seconds[id] === null).length,
    binaries: inOrder(relinked),
    tests: report.tests.filter((test) => test.runs.some((target) => relinked.has(target))),
  };
}
