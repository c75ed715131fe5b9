// The cycles that hold a file of the project, each with the lines of one round trip.
"use strict";

function roundTrip(cycle) {
  const joined = (members, between) => members.flatMap((file) => [between(), fileLink(file)]).slice(1);
  const chain = joined(cycle.chain, () => el("span", { className: "arrow" }, " → "));
  if (cycle.files.length < cycle.chain.length) return chain;
  const all = el("details", {}, el("summary", {}, `All ${number(cycle.files.length)} files`));
  const fill = () => joined(cycle.files, () => ", ").forEach((part) => all.append(part));
  all.addEventListener("toggle", fill, { once: true });
  return [...chain, all];
}

followedTable("#cycles", "cyclesort", "files", [], (options) => {
  const columns = [
    {
      title: "Files",
      value: (cycle) => cycle.files.length,
      format: count,
      open: (cycle) => ({ cycle: truePath(cycle.chain[0]) }),
    },
    { title: "Round trip", key: "trip", value: (cycle) => cycle.chain.map(pathOf).join(" "), cell: roundTrip },
  ];
  const nothing = report.complete ? "No cycles." : "No cycles among the known includes.";
  return report.cycles.length ? table(columns, report.cycles, options) : empty(nothing);
});
setNotes("#cycles", [
  report.cycles.length && totals.reaches && "A hop of a round trip may be by a route that the input does not show.",
  totals.foreignCycles && `Left out: ${counted(totals.foreignCycles, "cycle")} wholly outside the project.`,
]);
