// What the build does again after a change to a file, as `impact` says with `--by binary` and `--by test`.
// `parts` is the build as a graph, which build.py describes. Its first entries are the units, by their numbers.
"use strict";

const isUnit = (part) => part < units.source.length;
const knowsTargets = parts.some((part) => "target" in part);
const knowsTests = parts.some((part) => "test" in part);

// The units that open a file. An exact graph lists them, as ranges. In a scan, any route counts.
function unitsOpening(file) {
  const ranges = files.units[file];
  if (!units.source.length) return [];
  if (!ranges) return [file, ...dependentsOf(file).map((row) => row.file)].flatMap((each) => unitsBySource()[each]);
  const ids = [];
  for (let at = 0; at < ranges.length; at += 2) {
    for (let id = ranges[at]; id <= ranges[at + 1]; id++) ids.push(id);
  }
  return ids;
}

// The parts that are made or run again after a change to the file. A part may generate a file, which sets off
// the units that open it.
function partsAfter(file) {
  const found = new Set([...unitsOpening(file), ...[...parts.keys()].filter((part) => parts[part].input === file)]);
  const changed = new Set([file]);
  for (const part of found) {
    for (const next of parts[part].next) found.add(next);
    for (const generated of parts[part].files.filter((each) => !changed.has(each))) {
      changed.add(generated);
      for (const unit of unitsOpening(generated)) found.add(unit);
    }
  }
  return found;
}

// An object is compiled again for all its architectures, even if only one of them opens the file.
function timeOf(ids) {
  const compiled = new Set(ids.flatMap((id) => units.siblings[id] ?? [id]));
  const known = [...compiled].map((id) => units.seconds[id]).filter((value) => value !== null);
  return known.length ? sum(known) : null;
}

// All that a file's sheet says of a change to it. `anything` is whether the build system itself reads the file.
function impactOf(file) {
  const dependents = dependentsOf(file);
  const anything = parts.some((part) => part.input === file && part.configures);
  const made = partsAfter(file);
  const [rebuilt, others] = [[...made].filter(isUnit), parts.filter((_, part) => anything || made.has(part))];
  const including = dependents.filter((row) => isSource(row.file));
  const listed = new Set([file, ...including.map((row) => row.file)]);
  const byGeneration = [...new Set(rebuilt.map((unit) => units.source[unit]))].filter((source) => !listed.has(source));
  const withBuild = (row) => {
    const own = unitsBySource()[row.file].filter((unit) => made.has(unit));
    const targets = own.flatMap((unit) => parts[unit].next).map((part) => parts[part].target);
    return { ...row, seconds: timeOf(own), targets: [...new Set(targets)].filter(Boolean).sort() };
  };
  const unchained = byGeneration
    .sort((a, b) => a - b)
    .map((source) => ({ file: source, distance: null, generated: true }));
  return {
    anything,
    sources: [...including, ...unchained].map(withBuild),
    headers: dependents.filter((row) => !isSource(row.file)),
    seconds: timeOf(rebuilt),
    untimed: rebuilt.some((unit) => units.seconds[unit] === null),
    binaries: others.filter((part) => "target" in part && !part.optional),
    optional: others.filter((part) => part.optional),
    tests: others.filter((part) => "test" in part),
  };
}
