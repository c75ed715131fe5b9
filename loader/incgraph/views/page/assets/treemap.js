// The treemap. plotly gets only the boxes large enough to read, which keeps it quick at any size.
"use strict";

const TREEMAP_LEAST_SHARE = 0.005;
const TREEMAP_FIRST_BOXES = 30;
const TREEMAP_LEVELS = 2;
const TREEMAP_COLOURS = ["#9cc3ee", "#a9dcb7", "#f5cf8a", "#c9b8ec", "#9fdadb", "#f2b3ab", "#d3da9a"];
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
  const least = total(top.all) * TREEMAP_LEAST_SHARE;
  const boxes = [];
  const add = (box) => String(boxes.push({ text: "", ...box }) - 1);

  function addContents(folder, parent, level, inherited) {
    const parts = [
      ...[...folder.folders.values()].map((sub) => ({ sub, members: sub.all, area: total(sub.all) })),
      ...folder.files.map((file) => ({ file, members: [file], area: value(file) })),
    ].sort((a, b) => b.area - a.area);
    const large = parts.filter((part, at) => part.area >= least || (level === 0 && at < TREEMAP_FIRST_BOXES));
    const below = level + Number(parts.length > 1);
    let colours = 0;
    for (const { sub, file, area } of large) {
      if (sub) {
        const colour = inherited ?? (below ? TREEMAP_COLOURS[colours++ % TREEMAP_COLOURS.length] : null);
        const roomy = area >= least * Math.min(2 * sub.all.length, 8);
        const opened = parts.length === 1 || (level < TREEMAP_LEVELS && roomy);
        const box = { label: `${sub.name}/`, hover: `${sub.path}/`, parent, value: area, folder: sub };
        const id = add({ ...box, colour: opened ? "#f3f5f8" : colour });
        if (opened) addContents(sub, id, below, colour);
      } else {
        const [hover, text] = [files.path[file], MEASURES[key].text(area)];
        const colour = inherited ?? (folder.folders.size ? "#c2ccd8" : TREEMAP_COLOURS[0]);
        add({ label: hover.split("/").at(-1), hover, text, parent, value: area, colour, file });
      }
    }

    // The small parts share one box, which opens like a folder.
    const small = parts.slice(large.length);
    if (!small.length) return;
    const all = small.flatMap((part) => part.members);
    const rest = {
      name: counted(all.length, "smaller file"),
      parent: folder,
      folders: new Map(small.filter((part) => part.sub).map(({ sub }) => [sub.name, sub])),
      files: small.filter((part) => !part.sub).map((part) => part.file),
      all,
    };
    add({ label: rest.name, hover: rest.name, parent, value: total(all), colour: "#e1e6ec", folder: rest });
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
