// The search box, and the sheet on one file. The sheet follows the address, so Back and links work.
"use strict";

const MATCHES_SHOWN = 12;
const lowered = files.path.map((path) => path.toLowerCase());
const [search, matches, sheet] = ["#search", "#matches", "#file"].map(find);
let chosen = 0;

// A whole name first, then the start of a name, then the most shared.
function matching(text) {
  const words = text.toLowerCase().trim().split(/\s+/);
  const last = "/" + words.at(-1);
  const rank = (path) => (path.endsWith(last) ? 2 : Number(path.startsWith(last, path.lastIndexOf("/"))));
  return everyFile
    .filter((file) => words.every((word) => lowered[file].includes(word)))
    .map((file) => [rank("/" + lowered[file]), file])
    .sort(([a, one], [b, other]) => b - a || files.dependents[other] - files.dependents[one])
    .map(([, file]) => file);
}

function showMatches() {
  matches.hidden = !search.value.trim();
  if (matches.hidden) return;
  const found = matching(search.value);
  matches.replaceChildren(...found.slice(0, MATCHES_SHOWN).map(fileLink));
  if (!found.length || found.length > MATCHES_SHOWN) {
    const rest = found.length ? `${number(found.length - MATCHES_SHOWN)} more. Type more of the path.` : "No file matches.";
    matches.append(el("p", { className: "notes" }, rest));
  }
  choose(0);
}

function choose(position) {
  const links = matches.querySelectorAll("a");
  chosen = (position + links.length) % (links.length || 1);
  links.forEach((link, at) => link.classList.toggle("chosen", at === chosen));
}

function side(title, file, near, far) {
  const found = [...near.keys()].filter((edge) => near[edge] === file);
  const marks = (edge) => (edges.mark[edge] ? [mark(report.marks[edges.mark[edge]])] : []);
  const line = { title: "Line", help: "In the includer", value: (edge) => edges.line[edge] || null, format: number };
  const columns = [
    { title: "File", value: (edge) => pathOf(far[edge]), cell: (edge) => [fileLink(far[edge]), ...marks(edge)] },
    ...(found.some(line.value) ? [line] : []),
  ];
  const outward = near === edges.from;
  if (outward) found.sort((a, b) => edges.line[a] - edges.line[b]);
  const hidden = files[outward ? "hiddenIncludes" : "hiddenIncluders"][file];
  return el(
    "div",
    { className: outward ? "includes" : "includers" },
    el("h3", {}, `${title} (${number(found.length + hidden)})`),
    found.length ? table(columns, found) : hidden ? "" : empty(report.complete ? "None." : "None known."),
    hidden ? el("p", { className: "notes" }, `The filters leave out ${number(hidden)} of them.`) : "",
  );
}

function showSheet() {
  const file = Number(/^#file-(\d+)$/.exec(location.hash)?.[1]);
  if (!(file < everyFile.length)) return sheet.close();
  matches.hidden = true;
  const source = files.kind[file] === "source";
  const labels = [files.kind[file], ...(files.cycle[file] ? ["in a cycle"] : [])];
  const figures = tiles({
    Size: bytes(files.bytes[file]),
    Dependents: number(files.dependents[file]),
    "Sources reaching it": totals.sources ? number(files.sources[file]) : "",
    Cost: totals.sources && !source ? size(files.cost[file]) : "",
    "Expands to": size(files.expanded[file]),
  });
  const title = el("h2", {}, files.path[file], ...labels.map(mark));
  const partial = "The graph is incomplete, so these lists and counts are lower bounds.";
  const sides = [side("Included by", file, edges.to, edges.from), side("Includes", file, edges.from, edges.to)];
  sheet.replaceChildren(
    el(
      "div",
      {},
      el("div", { className: "top" }, title, button(() => sheet.close(), "Close")),
      report.complete ? "" : el("p", { className: "warning" }, partial),
      el("dl", { className: "tiles" }, ...figures),
      el("div", { className: "sides" }, ...sides),
      files.url[file] ? el("a", { href: files.url[file], rel: "noreferrer" }, "Documentation") : "",
    ),
  );
  if (!sheet.open) sheet.showModal();
}

search.oninput = search.onclick = showMatches;
search.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) choose(chosen + step);
  else if (event.key === "Enter" && search.value.trim()) matches.querySelector(".chosen")?.click();
  else return;
  event.preventDefault();
};
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !sheet.open) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});
document.addEventListener("click", (event) => {
  if (event.target === sheet) sheet.close();
  if (event.target !== search) matches.hidden = true;
});
sheet.onclose = () => {
  if (!sheet.open && location.hash.startsWith("#file-")) history.pushState(null, "", "#");
};
window.onhashchange = showSheet;
showSheet();
