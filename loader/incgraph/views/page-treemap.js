// The treemap. plotly gets only the largest files of the open folder, which keeps it quick at any size.
"use strict";

const TREEMAP_FILES = 150;
const TREEMAP_LEVELS = 2;
const TREEMAP_COLOURS = ["#9cc3ee", "#a9dcb7", "#f5cf8a", "#c9b8ec", "#9fdadb", "#f2b3ab", "#d3da9a", "#c2ccd8"];
const chart = find("#treemap .body");
const measureChoice = find("#treemap select");

const MEASURES = {
  cost: {
    title: "cost",
    text: size,
    note:
      "A header's cost is what all sources would lose if nothing included it: itself, and what only it brings in. " +
      "Costs overlap, so a folder's area is no saving.",
  },
  dependents: {
    title: "dependents",
    text: (value) => counted(value, "dependent"),
    note: "A file's dependents include it by any route. They overlap, so a folder's area is no count of files.",
  },
  bytes: { title: "file size", text: bytes, note: "Each file's own size." },
};

// plotly reads a label as HTML.
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");

function treemapBoxes(top, key) {
  const value = (file) => files[key][file];
  const total = (members) => members.reduce((sum, file) => sum + value(file), 0);
  const largest = new Set([...top.all].sort((a, b) => value(b) - value(a)).slice(0, TREEMAP_FILES));
  const boxes = [];
  const add = (box) => String(boxes.push({ text: "", ...box }) - 1);

  function addContents(folder, parent, level, colour) {
    const rest = [];
    const subfolders = [...folder.folders.values()].sort((a, b) => total(b.all) - total(a.all));
    subfolders.forEach((sub, at) => {
      if (level > 0 && !sub.all.some((file) => largest.has(file))) return rest.push(sub.all);
      const own = colour ?? (subfolders.length > 1 ? TREEMAP_COLOURS[at % TREEMAP_COLOURS.length] : null);
      const opened = level < TREEMAP_LEVELS || subfolders.length === 1;
      const box = { label: `${sub.name}/`, hover: `${sub.path}/`, parent, value: total(sub.all), folder: sub };
      const id = add({ ...box, colour: opened ? "#f3f5f8" : (own ?? TREEMAP_COLOURS[0]) });
      if (opened) addContents(sub, id, level + Number(subfolders.length > 1), own);
    });
    const fill = colour ?? TREEMAP_COLOURS[subfolders.length > 1 ? TREEMAP_COLOURS.length - 1 : 0];
    for (const file of folder.files) {
      if (!largest.has(file)) {
        rest.push(file);
        continue;
      }
      const [hover, text] = [files.path[file], MEASURES[key].text(value(file))];
      add({ label: hover.split("/").at(-1), hover, text, parent, value: value(file), colour: fill, file });
    }
    if (rest.length) {
      const label = counted(rest.flat().length, "smaller file");
      add({ label, hover: label, parent, value: total(rest.flat()), colour: "#e1e6ec", folder });
    }
  }

  addContents(top, "", 0, null);
  return boxes;
}

async function showTreemap(top) {
  const key = measureChoice.value;
  setCrumbs("#treemap", top, showTreemap, "Click a folder or a file to open it.");
  setNotes("#treemap", [
    MEASURES[key].note,
    "External files are left out.",
    report.complete ? "" : "The graph is incomplete, so this picture is partial.",
  ]);
  const boxes = treemapBoxes(top, key);
  const trace = {
    type: "treemap",
    ids: boxes.map((_, at) => String(at)),
    parents: boxes.map((box) => box.parent),
    labels: boxes.map((box) => plain(box.label)),
    values: boxes.map((box) => box.value),
    text: boxes.map((box) => box.text),
    hovertext: boxes.map((box) => `${plain(box.hover)}<br>${box.text}`),
    hoverinfo: "text",
    hoverlabel: { bgcolor: "#1c2733", font: { color: "#fff" } },
    branchvalues: "total",
    textinfo: "label+text",
    pathbar: { visible: false },
    tiling: { pad: 2 },
    marker: { colors: boxes.map((box) => box.colour), pad: { t: 20, l: 3, r: 3, b: 3 }, line: { width: 1, color: "#fff" } },
    textfont: { color: "#1c2733", size: 12 },
  };
  const font = { family: getComputedStyle(document.body).fontFamily };
  const layout = { height: 420, margin: { t: 0, l: 0, r: 0, b: 0 }, font };
  await Plotly.newPlot(chart, [trace], layout, { displayModeBar: false, responsive: true });
  chart.on("plotly_treemapclick", ({ points: [point] }) => {
    const box = boxes[point.pointNumber];
    if (box?.folder) setTimeout(() => showTreemap(box.folder));
    else if (box) location.hash = `#file-${box.file}`;
    return false;
  });
}

const measured = (key) => everyFile.filter((file) => isOwn(file) && files[key][file] > 0);
const showMeasure = () => showTreemap(folderTree(measured(measureChoice.value)));

for (const [key, { title }] of Object.entries(MEASURES)) {
  if (measured(key).length) measureChoice.append(el("option", { value: key }, title));
}
measureChoice.onchange = showMeasure;
if (measureChoice.value) {
  showMeasure();
} else {
  measureChoice.parentElement.remove();
  chart.append(empty("No file of the project has a cost, a dependent or a size."));
}
