// The treemap. Its boxes are buttons, so they take the focus, and their labels keep the page's size.
"use strict";

const TREEMAP_HEIGHT = 420;
const TREEMAP_LEAST_PIXELS = 2700;
const WORD_ENDS = /(?<=[a-z])(?=[A-Z])|(?<=[_/])/;
const chart = find("#treemap .body");
const measureChoice = find("#treemap select");
let [boxes, drawnWidth] = [[], 0];

const COSTS_OVERLAP = "Costs overlap, so a folder's area is no saving.";
const MEASURES = {
  cost: {
    title: "cost",
    known: showsSavings,
    value: costOf,
    text: saving(size),
    note: `A header's cost is what all sources would lose if nothing included it. ${COSTS_OVERLAP}`,
  },
  seconds: {
    title: "seconds",
    known: () => showsSavings() && report.timed,
    value: (file) => files.seconds[file],
    text: (value, file) => savedSeconds(value, files.estimated[file]),
    note: `The compile time that the build would lose if nothing included a header. ${COSTS_OVERLAP}`,
  },
  dependents: {
    title: "dependents",
    known: () => true,
    value: (file) => files.dependents[file],
    text: bound((value) => counted(value, "dependent")),
    note: "A file's dependents include it transitively. They overlap, so a folder's area is no count of files.",
  },
  bytes: {
    title: "file size",
    known: () => true,
    value: (file) => files.bytes[file],
    text: bytes,
    note: "Each file's own size.",
  },
};

const measured = (key) => everyFile.filter((file) => isOwn(file) && MEASURES[key].value(file) > 0);
const openBox = (box) => (box.opens ? go(box.opens) : openSheet({ file: truePath(box.file) }));

function boxButton(box) {
  const { x, y, width, height } = box.place;
  const upright = width < 44 && height > 60;
  const fit = Math.min(width, height) < 18 ? "cramped" : box.opened ? "heading" : upright ? "upright" : "";
  const name = el("span", {}, ...box.label.split(WORD_ENDS).flatMap((word) => [word, el("wbr")]));
  const label = el("span", { className: `slicetext ${fit}` }, name, el("span", {}, width < 60 ? "" : box.text));
  const made = Object.assign(
    button(() => openBox(box), label),
    { className: "slice" },
  );
  made.title = made.ariaLabel = `${box.hover} ${box.text}`.trim();
  Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  made.style.background = `var(--${box.colour})`;
  return made;
}

function showTreemap() {
  drawnWidth = chart.clientWidth;
  const keys = Object.keys(MEASURES).filter((key) => MEASURES[key].known() && measured(key).length);
  const key = keys.includes(address.get("area")) ? address.get("area") : keys[0];
  measureChoice.replaceChildren(
    ...keys.map((value) => el("option", { value, selected: value === key }, MEASURES[value].title)),
  );
  measureChoice.parentElement.hidden = !key;
  if (!key) return chart.replaceChildren(empty("No file of the project has a cost, a dependent or a size."));

  const measure = MEASURES[key];
  const top = folderAt(folderTree(measured(key)), address.get("folder"));
  const smaller = address.has("smaller") ? partsBySize(top, measure.value).slice(Number(address.get("smaller"))) : [];
  const here = smaller.length ? { name: smallerFiles(smaller), parent: top } : top;
  setCrumbs(
    "#treemap",
    here,
    (folder) => go({ folder: folder.path || null, smaller: null }),
    "A box opens its folder or its file.",
  );
  setNotes("#treemap", [
    measure.note,
    "External files are left out.",
    !report.complete && "The graph is incomplete, so this picture is partial.",
  ]);
  const skipped = smaller.length ? top.folders.size + top.files.length - smaller.length : 0;
  const room = { x: 0, y: 0, width: drawnWidth, height: TREEMAP_HEIGHT };
  boxes = layOut(treemapBoxes(top, skipped, measure, TREEMAP_LEAST_PIXELS / (room.width * room.height)), null, room);
  const area = el("div", { className: "area" }, ...boxes.map(boxButton));
  area.style.height = `${room.height}px`;
  chart.replaceChildren(area);
}

const redrawTreemap = () => keepingFocus(find("#treemap"), showTreemap, () => chart.querySelector(".slice"));

measureChoice.onchange = () => go({ area: measureChoice.value, smaller: null });
follow(["area", "folder", "smaller", "estimates"], redrawTreemap);
new ResizeObserver(() => chart.clientWidth === drawnWidth || redrawTreemap()).observe(chart);
