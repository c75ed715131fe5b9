// The totals, and the choice to see estimates where the graph is incomplete.
"use strict";

find("#summary .tiles").append(
  ...tiles({
    Sources: atLeast(totals.sources),
    Headers: atLeast(files.kind.filter((_, file) => isOwn(file) && !isSource(file)).length),
    "External files": atLeast(totals.externals),
    Includes: atLeast(totals.includes),
    "Unknown routes": totals.reaches ? number(totals.reaches) : "",
    // Not a lower bound: a missing include can join two cycles into one.
    [report.complete ? "Cycles" : "Known cycles"]: number(report.cycles.length),
    "Sources expand to": totals.sources ? expansion(totals.expanded) : "",
    "Compile time": report.timed ? timeTaken(sum(units.seconds), units.seconds.includes(null)) : "",
  }),
);
setNotes("#summary", report.notes);
find("footer").textContent = `Made by incgraph from the graph as loaded at ${report.loaded}.`;

function addressToggle(box, key) {
  box.onchange = () => go({ [key]: box.checked ? "" : null });
  follow([key], () => (box.checked = address.has(key)));
}

find("#estimating").hidden = report.complete || !totals.sources;
addressToggle(find("#estimating input"), "estimates");
follow(["estimates"], () => (find("#estimating span").hidden = address.has("estimates")));
