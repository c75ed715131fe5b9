// The sheets that list include lines: those behind a cell of the matrix, and those of a cycle.
"use strict";

function linesTable(found) {
  const columns = [
    { title: "In", value: (edge) => pathOf(edges.from[edge]), cell: (edge) => [placeOf(edge)] },
    {
      title: "The include of",
      value: (edge) => pathOf(edges.to[edge]),
      cell: (edge) => [fileLink(edges.to[edge]), ...edgeMarks(edge)],
    },
  ];
  found.sort((a, b) => edges.from[a] - edges.from[b] || edges.line[a] - edges.line[b]);
  return el("div", { className: "lines" }, found.length ? table(columns, found) : empty("None."));
}

function edgesBetween(includers, included) {
  const ends = new Set(included);
  return includers.flatMap((file) => outward()[file]).filter((edge) => ends.has(edges.to[edge]));
}

function cellSheet() {
  const [from, to] = ["from", "to"].map((key) => groupAt(address.get(key)));
  if (!from || !to) return missingSheet(address.get(from ? "to" : "from"));
  const between = (row, column) => edgesBetween(row.files, column.files).filter((edge) => !isRoute(edge));
  const [found, back] = [between(from, to), from.key === to.key ? [] : between(to, from)];
  const reverse = sheetLink(
    cellKeys(to, from),
    `${bound((value) => counted(value, "include"))(back.length)} the other way`,
  );
  return {
    title: [`${from.name} → ${to.name}`],
    content: [
      el("dl", { className: "tiles" }, ...tiles({ Includes: atLeast(found.length) })),
      linesTable(found),
      back.length ? el("p", {}, reverse) : "",
    ],
  };
}

function cycleSheet() {
  const member = fileAt(address.get("cycle"));
  const cycle = report.cycles.find((each) => each.files.includes(member));
  if (!cycle) return missingSheet(`A cycle through ${address.get("cycle")}`);
  return {
    title: [`The cycle through ${pathOf(member)}`],
    content: [
      el("dl", { className: "tiles" }, ...tiles({ Files: count(cycle.files.length) })),
      linesTable(edgesBetween(cycle.files, cycle.files)),
    ],
  };
}
