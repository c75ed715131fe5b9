// The page's data, as content.py gathers it. A file, an edge and a translation unit are numbers, and their
// properties are columns, as in `files.bytes[file]`. An edge is a direct include, or else says that one file
// reaches another by a route that the input does not show.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const { files, edges, units, parts, totals } = report;

// The files that the filters leave out keep their numbers, so that chains and savings pass through them.
const isShown = (file) => !(file in files.hidden);
const everyFile = [...files.path.keys()].filter(isShown);
const isOwn = (file) => !files.external[file];
const isSource = (file) => files.kind[file] === "source";
const isWrapper = (file) => files.role[file] === "pch-wrapper";
// Whether the edge stands for an unknown route, and so is no direct include.
const isRoute = (edge) => report.marks[edges.mark[edge]] === "unknown route";
const linesOf = (edge) => edges.lines[edge] ?? (edges.line[edge] ? [edges.line[edge]] : []);

const pathOf = (file) => files.path[file] ?? "(left out by the filters)";
// For addresses. As shown, a name with a line break and one with `\n` would be the same.
const truePath = (file) => files.unprintable[file] ?? files.path[file];
const edgeName = (edge) => `${truePath(edges.from[edge])}:${truePath(edges.to[edge])}`;

const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const sum = (values) => values.reduce((total, value) => total + value, 0);

// A function that calls `make` the first time, and gives the same result from then on.
function once(make) {
  let made;
  return () => (made ??= make());
}

// For each number below `count`, the positions at which `keys` has it.
function grouped(keys, count) {
  const groups = Array.from({ length: count }, () => []);
  keys.forEach((key, at) => groups[key].push(at));
  return groups;
}

// By file: the edges that leave it, the edges that lead to it, and the units that compile it.
const outward = once(() => grouped(edges.from, files.path.length));
const inward = once(() => grouped(edges.to, files.path.length));
const unitsBySource = once(() => grouped(units.source, files.path.length));
const filesByPath = once(() => new Map(files.path.map((_, file) => [truePath(file), file])));
const fileAt = (path) => (path === null ? undefined : filesByPath().get(path));

// The reverse of `edgeName`. A path may hold a colon too.
function edgeNamed(name) {
  for (const { index } of name.matchAll(/:/g)) {
    const [from, to] = [name.slice(0, index), name.slice(index + 1)].map(fileAt);
    const edge = outward()[from]?.find((each) => edges.to[each] === to && !isRoute(each));
    if (edge !== undefined) return edge;
  }
}
