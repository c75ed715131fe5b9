// The files that a change to one file touches, each with its include chain on request.
"use strict";

function chainList(start, end) {
  const hops = chainOf(start, end);
  const hop = (edge) => el("li", {}, ...placeOf(edge), " includes ", fileLink(edges.to[edge]), ...edgeMarks(edge));
  return el("ol", { className: "chain" }, ...hops.map(hop));
}

// A missing include can only make a chain shorter.
function distanceText(distance) {
  if (distance === null) return UNKNOWN;
  return report.complete || distance === 1 ? `${distance}` : `≤ ${distance}`;
}

// `rows` are {file, distance}. The chain that was opened last is in the address.
function dependentsTable(end, rows, extraColumns = []) {
  const columns = [
    {
      title: "File",
      value: ({ file }) => file,
      cell: (row) => [fileLink(row.file), row.generated ? mark("through a generated file") : ""],
    },
    ...extraColumns,
    {
      title: "Distance",
      help: "Includes between the two, by a shortest chain",
      value: ({ distance }) => distance,
      format: (value, row) => (row.generated ? "" : distanceText(value)),
    },
    { title: "Chain", value: ({ distance }) => distance, cell: () => [] },
  ];

  function below({ file, generated }, line) {
    if (generated) return null;
    const cell = el("td", { colSpan: columns.length });
    const extra = el("tr", { className: "below" }, cell);
    const toggle = button(() => {
      show(extra.hidden);
      go({ why: extra.hidden ? null : truePath(file) }, { replace: true });
    }, "Why");
    const show = (open) => {
      extra.hidden = !open;
      toggle.ariaExpanded = String(open);
      cell.replaceChildren(open ? chainList(file, end) : "");
    };
    toggle.ariaLabel = `Why ${pathOf(file)} includes it`;
    Object.assign(line.lastChild, { className: "number" }).append(toggle);
    show(address.get("why") === truePath(file));
    return extra;
  }

  const made = table(columns, rows, { below });
  made.querySelector("th:last-child").className = "number";
  const asked = rows.find(({ file }) => truePath(file) === address.get("why"));
  if (asked) made.reveal(asked);
  return made;
}

// A titled list of rows that each have a `file`. A `total` of null leaves the count out of the title.
function listed(className, title, all, makeTable, total = all.length) {
  const rows = all.filter(({ file }) => isShown(file));
  return el(
    "div",
    { className },
    el("h3", { tabIndex: -1 }, total === null ? title : `${title} (${count(total)})`),
    rows.length ? makeTable(rows) : all.length ? "" : empty(report.complete ? "None." : "None known."),
    rows.length < all.length ? note(`The filters leave out ${number(all.length - rows.length)} of them.`) : "",
  );
}
