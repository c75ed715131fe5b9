// The best cuts, their verdicts, and the joint saving of those that the reader ticks.
"use strict";

const tickedCuts = () => [...new Set(address.getAll("cut").map(edgeNamed))].filter((edge) => edge !== undefined);

// The address may name cuts that the graph does not have.
function missingCutsText() {
  const missing = [...new Set(address.getAll("cut"))].filter((name) => edgeNamed(name) === undefined);
  return missing.length ? `Not in this graph, and so left out of the saving: ${missing.join(", ")}.` : "";
}

function tickBox(edge) {
  const box = el("input", { type: "checkbox", value: edgeName(edge), checked: tickedCuts().includes(edge) });
  box.ariaLabel = `Cut the include of ${pathOf(edges.to[edge])} in ${pathOf(edges.from[edge])}`;
  box.onchange = () => {
    const others = tickedCuts().filter((each) => each !== edge);
    go({ cut: [...others, ...(box.checked ? [edge] : [])].map(edgeName) });
  };
  return box;
}

function verdictOf(edge) {
  const { verdict, action, reason, saved_bytes: saved } = report.fixes?.[edge] ?? { verdict: "untried" };
  const proved = verdict === "proved" && saved !== null ? `saves ${bytes(saved)}` : "";
  const edit = verdict === "untried" ? "" : [action, proved].filter(Boolean).join(", ");
  return [mark(verdict, verdict), edit ? ` ${edit}` : "", reason ? el("span", { className: "reason" }, reason) : ""];
}

function cutColumns() {
  const open = ({ edge }) => ({ saves: edgeName(edge) });
  const figure = (title, help, key, format) => ({ title, help, format, open, bar: true, value: (cut) => cut[key] });
  const time = (value, cut) => savedSeconds(value, cut.estimated_seconds);
  return [
    {
      title: "In",
      value: ({ edge }) => pathOf(edges.from[edge]),
      cell: ({ edge }) => {
        const place = placeOf(edge, edges.line[edge] ? [edges.line[edge]] : []);
        return [el("div", { className: "tickable" }, showsSavings() ? tickBox(edge) : "", place)];
      },
    },
    {
      title: "The include of",
      key: "of",
      value: ({ edge }) => pathOf(edges.to[edge]),
      cell: ({ edge, marks }) => [fileLink(edges.to[edge]), ...marks.map((text) => mark(text))],
    },
    showsSavings() && figure("Saves", "What all sources would lose without it", "saved_bytes", saving(size)),
    showsSavings() && report.timed && figure("Seconds", "The same in compile time", "saved_seconds", time),
    showsSavings() && figure("Sources", "Sources that would shrink", "sources", saving(number)),
    report.fixes && {
      title: "Verdict",
      help: "What the compiler said when incgraph fix tried it",
      value: ({ edge }) => report.fixes[edge]?.verdict ?? "untried",
      cell: ({ edge }) => verdictOf(edge),
    },
  ].filter(Boolean);
}

function cutsTable(options) {
  const { rows, truncated } = report.cuts;
  const caveat = "The includer may need the line, and files that relied on it may need includes of their own.";
  const withheld = "Lines that are the only known way to some file. What their removal saves is not known.";
  find("#cuts .lead").textContent =
    report.complete || showsSavings() ? "The include lines whose removal saves most." : withheld;
  const rest = `These are the best; \`incgraph cuts --limit 0\` gives all.`;
  setNotes("#cuts", [rows.length && caveat, truncated && rest]);
  const nothing = totals.sources ? "No known include saves anything when removed alone." : "Cuts need sources.";
  return rows.length ? table(cutColumns(), rows, options) : empty(nothing);
}

function showJointSaving() {
  const ticked = tickedCuts();
  const names = new Set(ticked.map(edgeName));
  find("#cuts .rows")?.reveal(({ edge }) => ticked.includes(edge));
  for (const box of document.querySelectorAll("#cuts td input")) box.checked = names.has(box.value);
  const line = find("#joint");
  line.hidden = !showsSavings() || !report.cuts.rows.length;
  line.classList.toggle("ticked", ticked.length > 0);
  const missing = missingCutsText() && el("span", { className: "warning" }, missingCutsText());
  const invitation = "Tick several lines to see what they save together.";
  if (line.hidden || !ticked.length) return line.replaceChildren(missing, invitation);
  const lost = lossesWithout(ticked);
  const total = sheetLink({ joint: "", cut: address.getAll("cut") }, saving(size)(sum(lost.map((row) => row.bytes))));
  const untick = () => {
    go({ cut: null });
    (find("#cuts td input") ?? find("#cuts .filter")).focus();
  };
  line.replaceChildren(
    missing,
    `${counted(ticked.length, "cut saves", "cuts save")} `,
    total,
    knowsLostTime && lostTime(lost) ? ` and ${lostTime(lost)}` : "",
    ` in ${saving((value) => counted(value, "source"))(shrinking(lost))}. `,
    button(untick, "Untick all"),
  );
}

followedTable("#cuts", "cutsort", null, ["estimates"], cutsTable);
follow(["cut", "estimates"], showJointSaving);
