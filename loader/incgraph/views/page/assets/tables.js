// The summary, the hotspots, the cuts and the cycles.
"use strict";

const HALF_WIDTH_LETTERS = 72;

function showSummary() {
  const sign = report.overstated ? (report.complete ? "≤ " : "≈ ") : report.complete ? "" : "≥ ";
  find("#summary .tiles").append(
    ...tiles({
      Sources: number(totals.sources),
      Headers: number(totals.files - totals.externals - totals.sources),
      "External files": number(totals.externals),
      Includes: sign + number(totals.includes),
      "Unknown routes": totals.reaches ? number(totals.reaches) : "",
      // Not a lower bound: a missing include can join two cycles into one.
      [report.complete ? "Cycles" : "Known cycles"]: number(totals.cycles),
      "Sources expand to": totals.sources ? sign + size(totals.expanded) : "",
    }),
  );
  setNotes("#summary", report.sizeNotes);
  find("footer").textContent = `Made by incgraph from the graph as loaded at ${report.loaded}. Treemap by plotly.js.`;
}

function showHotspots() {
  const external = find("#hotspots input").checked;
  const figure = (key, title, help, format = number) => ({
    title,
    help,
    format,
    bar: true,
    value: (file) => files[key][file],
  });
  const dependents = figure("dependents", "Dependents", "Files that include it by any route");
  const columns = [
    { title: "Header", value: pathOf, cell: (file) => [fileLink(file)] },
    dependents,
    totals.sources && figure("sources", "Sources", "Sources that include it by any route"),
    figure("direct", "Direct", "Files that include it directly"),
    totals.sources && figure("cost", "Cost", "What all sources would lose if nothing included it", size),
    totals.sized && figure("bytes", "Size", "Its own size", bytes),
  ].filter(Boolean);
  const headers = everyFile.filter((file) => files.kind[file] === "header" || (external && !isOwn(file)));
  find("#hotspots .body").replaceChildren(
    headers.length ? table(columns, headers, dependents) : empty("There are no headers to rank."),
  );
}

function showCuts() {
  const { rows, notes, truncated } = report.cuts;
  const columns = [
    {
      title: "In",
      value: (cut) => pathOf(cut.from),
      cell: (cut) => [fileLink(cut.from), cut.line ? `:${cut.line}` : ""],
    },
    {
      title: "The include of",
      value: (cut) => pathOf(cut.to),
      cell: (cut) => [fileLink(cut.to), ...cut.marks.map(mark)],
    },
    { title: "Saves", value: (cut) => cut.saved_bytes, format: size, bar: true },
    { title: "Sources", help: "Sources that would shrink", value: (cut) => cut.sources, format: number },
  ];
  const nothing = totals.sources ? "No known include saves anything when removed alone." : "Cuts need sources.";
  find("#cuts .body").append(rows.length ? table(columns, rows) : empty(nothing));
  const isLong = (cut) => pathOf(cut.from).length + pathOf(cut.to).length > HALF_WIDTH_LETTERS;
  if (!rows.length || rows.slice(0, PAGE_ROWS).some(isLong)) {
    for (const section of ["#hotspots", "#cuts"]) find(section).classList.add("wide");
  }
  const rest = `These are the best ${rows.length}; \`incgraph cuts --limit 0\` gives all.`;
  setNotes("#cuts", [...notes, truncated ? rest : ""]);
}

function showCycles() {
  const { rows, notes } = report.cycles;
  const joined = (members, between) => members.flatMap((file) => [between(), fileLink(file)]).slice(1);

  function cell(cycle) {
    const chain = joined(cycle.chain, () => el("span", { className: "arrow" }, " → "));
    if (cycle.files.length < cycle.chain.length) return chain;
    const all = el("details", {}, el("summary", {}, `All ${number(cycle.files.length)} files`));
    const fill = () => joined(cycle.files, () => ", ").forEach((part) => all.append(part));
    all.addEventListener("toggle", fill, { once: true });
    return [...chain, all];
  }

  const members = { title: "Files", value: (cycle) => cycle.files.length, format: number };
  const columns = [members, { title: "Round trip", value: (cycle) => pathOf(cycle.chain[0]), cell }];
  const nothing = report.complete ? "No cycles." : "No cycles among the known includes.";
  find("#cycles .body").append(rows.length ? table(columns, rows, members) : empty(nothing));
  if (rows.length) setNotes("#cycles", notes);
}

showSummary();
showHotspots();
find("#hotspots input").onchange = showHotspots;
showCuts();
showCycles();
