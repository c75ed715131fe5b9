// The sheet on one file.
"use strict";

// The list of a file's includers or of its includes. `found` are the edges, and `far` gives each one's other end.
function side(className, title, found, far) {
  const lines = { title: "Line", help: "In the includer", value: ({ edge }) => edges.line[edge] || null };
  const columns = [
    fileColumn("File", ({ edge }) => edgeMarks(edge)),
    found.some((edge) => edges.line[edge]) && { ...lines, cell: ({ edge }) => [linesOf(edge).join(", ")] },
  ].filter(Boolean);
  const rows = found.map((edge) => ({ edge, file: far[edge] }));
  // An unknown route is listed, but it is no direct include.
  const direct = found.filter((edge) => !isRoute(edge)).length;
  return listed(className, title, rows, (shown) => table(columns, shown), Math.max(direct, Math.min(found.length, 1)));
}

// It is a lower bound if the build recorded no time for some of the units.
function rebuildTime(impact) {
  if (impact.seconds === null) return "";
  return impact.untimed && isCertain ? timeTaken(impact.seconds, true) : bound(seconds)(impact.seconds);
}

function fileSheet() {
  const file = fileAt(address.get("file"));
  if (file === undefined || !isShown(file)) return missingSheet(address.get("file"));
  const impact = impactOf(file);
  const priced = showsSavings() && !isSource(file);
  const jump = (part) => () => find(`#file .${part} h3`).focus();
  const losses = () => openSheet({ cost: truePath(file) });
  const figures = tiles(
    {
      Size: totals.sized ? bytes(files.bytes[file]) || UNKNOWN : "",
      Dependents: count(files.dependents[file]),
      "Sources reaching it": totals.sources ? count(files.sources[file]) : "",
      "Rebuild time": rebuildTime(impact),
      Cost: priced ? saving(size)(costOf(file)) : "",
      "Cost in time": priced && report.timed ? savedSeconds(files.seconds[file], files.estimated[file]) : "",
      "Expands to": expansion(files.expanded[file]),
    },
    {
      Dependents: jump("dependents"),
      "Sources reaching it": jump("rebuilds"),
      "Rebuild time": jump("rebuilds"),
      Cost: losses,
      "Cost in time": losses,
    },
  );
  const includes = [...outward()[file]].sort((a, b) => edges.line[a] - edges.line[b]);
  return {
    hasEstimates: priced,
    title: [
      ...pathText(files.path[file]),
      mark(files.kind[file]),
      isOwn(file) ? "" : mark("external"),
      files.cycle[file] ? mark("in a cycle") : "",
    ],
    content: [
      el("dl", { className: "tiles" }, ...figures),
      el("div", { id: "unexplained", role: "status", hidden: true }),
      impact.anything ? warning("The build system reads this file, so anything may rebuild.") : "",
      ...declarationsPart(file),
      ...rebuildsPart(file, impact),
      el(
        "div",
        { className: "sides" },
        side("includers", "Included by", inward()[file], edges.from),
        side("includes", "Includes", includes, edges.to),
      ),
      listed("dependents", "Headers that include it transitively", impact.headers, (rows) =>
        dependentsTable(file, rows),
      ),
      files.url[file] ? el("a", { href: files.url[file], rel: "noreferrer" }, "Documentation") : "",
    ],
  };
}
