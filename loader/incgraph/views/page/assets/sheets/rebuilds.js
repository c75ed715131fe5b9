// The part of a file's sheet that says what is compiled, linked and tested again.
"use strict";

function partsList(className, title, key, found, certain) {
  const cell = (part) => [part[key], part.type ? mark(part.type) : ""];
  const columns = [{ title: "Name", value: (part) => part[key], cell }];
  const content = found.length ? table(columns, found) : empty(certain ? "None." : "None known.");
  const total = certain || !report.complete ? count(found.length) : found.length ? `≥ ${found.length}` : UNKNOWN;
  return el("div", { className }, el("h3", {}, `${title} (${total})`), content);
}

function rebuildsPart(file, impact) {
  if (!totals.sources) return [];
  const columns = [
    knowsTargets && {
      title: "Built into",
      value: (row) => row.targets.join(),
      cell: (row) => [row.targets.join(", ")],
    },
    report.timed && {
      title: "Seconds",
      help: "As the build recorded",
      value: (row) => row.seconds,
      format: seconds,
      bar: true,
    },
  ].filter(Boolean);
  const sources = listed("rebuilds", "Sources that it rebuilds", impact.sources, (rows) =>
    dependentsTable(file, rows, columns),
  );
  sources.append(
    note(isSource(file) && "Its own compilation is not in this list, but counts for the rest of the sheet."),
  );
  if (!knowsTargets) return [sources, ...report.buildGaps.map((text) => note(text))];
  const binaries = partsList("binaries", "Binaries linked again", "target", impact.binaries, report.complete);
  const optional = impact.optional.map((part) => part.target).join(", ");
  binaries.append(note(optional && `Outside the default build: ${optional}.`));
  const tests = knowsTests
    ? partsList("tests", "Tests to run", "test", impact.tests, report.complete && !report.buildGaps.length)
    : "";
  return [sources, el("div", { className: "sides" }, binaries, tests), note(...report.buildGaps)];
}
