// The part of a header's sheet that lists its declarations, if `incgraph uses` has read them.
"use strict";

const USERS_SHOWN = 3;

function userLinks(users) {
  const links = (some) => some.flatMap((file) => [", ", fileLink(file)]).slice(1);
  if (users.length <= USERS_SHOWN) return links(users);
  return [el("details", {}, el("summary", {}, counted(users.length, "file")), ...links(users))];
}

function declarationsPart(file) {
  const found = report.declarations[file];
  if (!found) return [];
  const users = (row) => row.users.filter(isShown);
  const columns = [
    { title: "Name", value: (row) => row.name, cell: (row) => [row.name, mark(row.kind)] },
    { title: "Needed by", value: (row) => -users(row).length, cell: (row) => userLinks(users(row)) },
    { title: "Line", value: (row) => row.line, format: String },
    { title: "Sources", help: "The sources that need it", value: (row) => row.sources, format: count, bar: true },
  ];
  const unparsed = `${counted(found.unparsed, "source")} could not be parsed, and so count as needing everything.`;
  return [
    listed("declarations", "Declarations", found.rows, (rows) => table(columns, rows, { sort: "sources" })),
    found.unparsed ? warning(unparsed) : "",
  ];
}
