// The treemap. plotly lays out and draws the boxes; their labels and their keys are ours.
"use strict";

const TREEMAP_HEIGHT = 420;
const TREEMAP_LEAST_PIXELS = 2700;
const TREEMAP_HEADING = 24;
const WORD_ENDS = /(?<=[a-z])(?=[A-Z])|(?<=_)/;
const chart = find("#treemap .body");
const measureChoice = find("#treemap select");
let boxes = [];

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
    note: "A file's dependents include it by any route. They overlap, so a folder's area is no count of files.",
  },
  bytes: {
    title: "file size",
    known: () => true,
    value: (file) => files.bytes[file],
    text: bytes,
    note: "Each file's own size.",
  },
};

// plotly reads its texts as HTML.
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const measured = (key) => everyFile.filter((file) => isOwn(file) && MEASURES[key].value(file) > 0);
const openBox = (box) => (box.opens ? go(box.opens) : openSheet({ file: truePath(box.file) }));

// plotly shrinks a label until it fits, and its boxes take no focus.
function labelBoxes() {
  const slices = [...chart.querySelectorAll(".slice")].map((slice) => [slice, slice.querySelector("path").getBBox()]);
  for (const [slice, { x, y, width, height }] of slices) {
    const box = boxes[slice.__data__.data.id];
    if (!box) continue;
    const frame = document.createElementNS(slice.namespaceURI, "foreignObject");
    const place = { x, y, width, height: box.opened ? Math.min(height, TREEMAP_HEADING) : height };
    for (const [key, value] of Object.entries(place)) frame.setAttribute(key, value);
    const name = el("span", {}, ...box.label.split(WORD_ENDS).flatMap((word) => [word, el("wbr")]));
    const fit =
      Math.min(width, height) < 18 ? "cramped" : box.opened ? "heading" : width < 44 && height > 60 ? "upright" : "";
    frame.append(el("div", { className: `label ${fit}` }, name, el("span", {}, width < 60 ? "" : box.text)));
    slice.querySelector(".slicetext").replaceChildren(frame);
    slice.style.setProperty("--fill", `var(--${box.colour})`);
    Object.assign(slice, { tabIndex: 0, role: "button", ariaLabel: `${box.hover} ${box.text}`.trim() });
    slice.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      openBox(box);
    };
  }
}

async function plot() {
  const trace = {
    type: "treemap",
    ids: boxes.map((_, at) => String(at)),
    parents: boxes.map((box) => box.parent),
    labels: boxes.map((box) => plain(box.label)),
    values: boxes.map((box) => box.value),
    hovertext: boxes.map((box) => `${plain(box.hover)}<br>${plain(box.text)}`),
    hoverinfo: "text",
    hoverlabel: { bgcolor: "#1c2733", font: { color: "#fff" } },
    branchvalues: "total",
    textinfo: "none",
    pathbar: { visible: false },
    tiling: { pad: 2 },
    marker: { pad: { t: TREEMAP_HEADING, l: 3, r: 3, b: 3 } },
  };
  const font = { family: getComputedStyle(document.body).fontFamily };
  const layout = { height: TREEMAP_HEIGHT, margin: { t: 0, l: 0, r: 0, b: 0 }, font, paper_bgcolor: "#0000" };
  await Plotly.newPlot(chart, [trace], layout, { displayModeBar: false, responsive: true });
  labelBoxes();
  chart.on("plotly_afterplot", labelBoxes);
  chart.on("plotly_treemapclick", ({ points: [point] }) => {
    if (boxes[point.pointNumber]) setTimeout(openBox, 0, boxes[point.pointNumber]);
    return false;
  });
}

async function showTreemap() {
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
  boxes = treemapBoxes(
    top,
    skipped,
    measure,
    TREEMAP_LEAST_PIXELS / (TREEMAP_HEIGHT * Math.max(chart.clientWidth, 200)),
  );
  await plot();
}

measureChoice.onchange = () => go({ area: measureChoice.value, smaller: null });
follow(["area", "folder", "smaller", "estimates"], () =>
  keepingFocus(find("#treemap"), showTreemap, () => chart.querySelector(".slice[tabindex]")),
);
