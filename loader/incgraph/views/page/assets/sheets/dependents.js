// The files that a change to one file touches, each with its include chain on request.
"use strict";

const isAskedWhy = ({ file }) => address.getAll("why").includes(truePath(file));

function chainList(start, end) {
  const hops = chainOf(start, end);
  const hop = (edge) => el("li", {}, placeOf(edge), " includes ", fileLink(edges.to[edge]), ...edgeMarks(edge));
  return el("ol", { className: "chain" }, ...hops.map(hop));
}

// A missing include can only make a chain shorter.
function distanceText(distance) {
  if (distance === null) return UNKNOWN;
  return report.complete || distance === 1 ? `${distance}` : `≤ ${distance}`;
}

// `rows` are {file, distance}. The open chains are those that the address names under `why`.
function dependentsTable(end, rows, extraColumns = []) {
  const columns = [
    fileColumn("File", (row) => (row.generated ? [mark("through a generated file")] : [])),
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
    extra.dataset.file = file;
    const toggle = button(() => {
      const others = address.getAll("why").filter((path) => path !== truePath(file));
      go({ why: extra.hidden ? [...others, truePath(file)] : others }, { replace: true });
    }, "Why");
    toggle.ariaLabel = `Why ${pathOf(file)} includes it`;
    Object.assign(line.lastChild, { className: "number" }).append(toggle);
    extra.update = () => {
      extra.hidden = !isAskedWhy({ file });
      toggle.ariaExpanded = String(!extra.hidden);
      cell.replaceChildren(extra.hidden ? "" : chainList(file, end));
    };
    extra.update();
    return extra;
  }

  const made = table(columns, rows, { below });
  made.querySelector("th:last-child").className = "number";
  made.classList.add("chains");
  return made;
}

// Opens and closes the chains of a file's sheet as the address says, and names those that do not exist.
// It scrolls to one that is not among the `earlier` ones.
function showChains(earlier) {
  const notice = find("#file[open] #unexplained");
  if (!notice) return;
  for (const list of document.querySelectorAll("#file .chains")) list.reveal(isAskedWhy);
  for (const row of document.querySelectorAll("#file .below")) row.update();
  const opened = address.getAll("why").findLast((path) => !earlier.includes(path));
  find(`#file .below[data-file="${fileAt(opened)}"]`)?.scrollIntoView({ block: "nearest" });
  const end = fileAt(address.get("file"));
  const unexplained = sentences(address.getAll("why").map((path) => whyNoChain(path, end)));
  notice.replaceChildren(unexplained && warning(unexplained));
  notice.hidden = !unexplained;
}

function whyNoChain(path, end) {
  const start = fileAt(path);
  if (start === undefined || !isShown(start)) return `${path} is not on this page.`;
  if (chainOf(start, end).length) return "";
  return `No ${report.complete ? "" : "known "}chain of includes leads from ${pathOf(start)} to ${pathOf(end)}.`;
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
