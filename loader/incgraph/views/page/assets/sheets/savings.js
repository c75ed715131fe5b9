// The sheets behind a saving or a cost: the lines that would go, and the sources that would shrink.
"use strict";

function savingSheet(title, removed) {
  const lines = el("div", {}, el("h3", {}, `Without ${counted(removed.length, "include")}`), linesTable([...removed]));
  if (!showsSavings()) return { title: [title], content: [empty("The saving is not known."), lines] };
  const lost = lossesWithout(removed);
  const columns = [
    fileColumn("Source"),
    { title: "Loses", value: (row) => row.bytes, format: saving(size), bar: true },
    knowsLostTime && { title: "Seconds", value: (row) => row.seconds, format: (_, row) => lostTime([row]), bar: true },
  ].filter(Boolean);
  const figures = {
    Saves: saving(size)(sum(lost.map((row) => row.bytes))),
    "Saves in time": knowsLostTime ? lostTime(lost) : "",
    Sources: saving(number)(shrinking(lost)),
  };
  const untimed =
    report.timed && !knowsLostTime && "The traces are too large for a page. `incgraph whatif` gives the seconds.";
  const shrunk = listed(
    "losses",
    shrinking(lost) < lost.length ? "Sources that would shrink or grow" : "Sources that would shrink",
    lost,
    (rows) => table(columns, rows, { sort: "loses" }),
    null,
  );
  return {
    title: [title],
    hasEstimates: true,
    hasBounds: false,
    content: [el("dl", { className: "tiles" }, ...tiles(figures)), shrunk, note(untimed), lines],
  };
}

function costSheet() {
  const file = fileAt(address.get("cost"));
  if (file === undefined) return missingSheet(address.get("cost"));
  return savingSheet(`The cost of ${pathOf(file)}`, inward()[file]);
}

function cutSheet() {
  const edge = edgeNamed(address.get("saves"));
  if (edge === undefined) return missingSheet(`The include ${address.get("saves")}`);
  return savingSheet(`Cutting ${pathOf(edges.to[edge])} from ${pathOf(edges.from[edge])}`, [edge]);
}

function jointSheet() {
  const missing = missingCutsText();
  if (missing && !tickedCuts().length) return { title: ["Not on this page"], content: [warning(missing)] };
  const made = savingSheet("The ticked cuts together", tickedCuts());
  return { ...made, content: [missing && warning(missing), ...made.content] };
}
