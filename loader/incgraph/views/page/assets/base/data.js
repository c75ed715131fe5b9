// The page's data. A file, an include ("edge") and a unit are numbers, and their properties are columns.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const { files, edges, units, parts, totals } = report;

// The files that the filters leave out keep their numbers, so that chains and savings pass through them.
const isShown = (file) => !(file in files.hidden);
const everyFile = [...files.path.keys()].filter(isShown);
const isOwn = (file) => !files.external[file];
const isSource = (file) => files.kind[file] === "source";
const isWrapper = (file) => files.role[file] === "pch-wrapper";
const isRoute = (edge) => report.marks[edges.mark[edge]] === "unknown route";
const linesOf = (edge) => edges.lines[edge] ?? (edges.line[edge] ? [edges.line[edge]] : []);

const pathOf = (file) => files.path[file] ?? "(left out by the filters)";
// For addresses. As shown, a name with a line break and one with `\n` would be the same.
const truePath = (file) => files.unprintable[file] ?? files.path[file];
const edgeName = (edge) => `${truePath(edges.from[edge])}:${truePath(edges.to[edge])}`;

const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function once(make) {
  let made;
  return () => (made ??= make());
}

function grouped(keys, count) {
  const groups = Array.from({ length: count }, () => []);
  keys.forEach((key, at) => groups[key].push(at));
  return groups;
}

const outward = once(() => grouped(edges.from, files.path.length));
const inward = once(() => grouped(edges.to, files.path.length));
const unitsBySource = once(() => grouped(units.source, files.path.length));
const numbers = once(() => new Map(files.path.map((_, file) => [truePath(file), file])));
const fileAt = (path) => (path === null ? undefined : numbers().get(path));

// The reverse of `edgeName`. A path may hold a colon too.
function edgeNamed(name) {
  for (const { index } of name.matchAll(/:/g)) {
    const [from, to] = [name.slice(0, index), name.slice(index + 1)].map(fileAt);
    const edge = outward()[from]?.find((each) => edges.to[each] === to && !isRoute(each));
    if (edge !== undefined) return edge;
  }
}
