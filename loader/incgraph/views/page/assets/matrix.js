// The folder matrix: how many direct includes go from the row's folder into the column's.
"use strict";

const MATRIX_ROWS = 12;

// The parts of a folder: its subfolders, and its own files as one more.
function partsOf(folder) {
  const parts = [...folder.folders.values()].map((each) => ({ name: each.path, files: each.all, folder: each }));
  return folder.files.length ? [{ name: folder.path || ".", files: folder.files }, ...parts] : parts;
}

// Splits the largest folders while the parts fit, and in any case one that holds most of the files.
function matrixGroups(top) {
  let groups = partsOf(top);
  for (;;) {
    groups.sort((a, b) => b.files.length - a.files.length);
    const fits = (folder) => groups.length + partsOf(folder).length - 1 <= MATRIX_ROWS;
    const dominates = (folder) => folder.all.length > top.all.length / 2;
    const split = groups.find(({ folder }) => folder?.folders.size && (fits(folder) || dominates(folder)));
    if (!split) break;
    groups = [...groups.filter((group) => group !== split), ...partsOf(split.folder)];
  }
  return groups;
}

// Folders that do not fit share the last row, and a click on it shows the next of them.
function showMatrix(top, skipped = 0) {
  const hint = "A row includes from a column.";
  setCrumbs("#folders", top, showMatrix, hint);
  const all = matrixGroups(top);
  const end = all.length - skipped > MATRIX_ROWS ? skipped + MATRIX_ROWS - 1 : all.length;
  const groups = all.slice(skipped, end).sort((a, b) => (a.name < b.name ? -1 : 1));
  const others = [...all.slice(0, skipped), ...all.slice(end)];
  if (others.length) {
    const next = () => showMatrix(top, end < all.length ? end : 0);
    groups.push({ name: counted(others.length, "other folder"), files: others.flatMap((each) => each.files), next });
  }

  const groupOf = new Int32Array(everyFile.length).fill(-1);
  groups.forEach((group, at) => group.files.forEach((file) => (groupOf[file] = at)));
  const counts = groups.map(() => groups.map(() => 0));
  edges.from.forEach((from, edge) => {
    const [row, column] = [groupOf[from], groupOf[edges.to[edge]]];
    if (row >= 0 && column >= 0 && report.marks[edges.mark[edge]] !== "unknown route") counts[row][column]++;
  });
  const most = greatest(counts.flatMap((line, row) => line.filter((_, column) => column !== row)));

  function cell(row, column) {
    const value = counts[row][column];
    const title = `${groups[row].name} → ${groups[column].name}: ${counted(value, "include")}`;
    const box = el("td", { title, className: row === column ? "self" : "" }, value ? String(value) : "");
    if (value && row !== column) {
      const mutual = counts[column][row] && !groups[row].next && !groups[column].next;
      const strength = 0.14 + (0.46 * Math.log(1 + value)) / Math.log(1 + most);
      box.style.background = `rgba(${mutual ? "214, 69, 55" : "53, 114, 184"}, ${strength})`;
    }
    return box;
  }

  function line(group, row) {
    const open = group.next ?? (group.folder?.folders.size && (() => showMatrix(group.folder)));
    const name = open ? button(open, group.name) : group.name;
    const heading = el("th", { scope: "row", title: group.name }, el("b", {}, String(row + 1)), name);
    return el("tr", {}, heading, ...groups.map((_, column) => cell(row, column)));
  }

  if (groups.length < 2) {
    find("#folders .body").replaceChildren(empty("The page's files are not in several folders."));
    return;
  }
  const headings = groups.map((group, at) => el("th", { scope: "col", title: group.name }, el("b", {}, String(at + 1))));
  const className = groups.length <= 11 ? "matrix roomy" : "matrix";
  find("#folders .body").replaceChildren(
    el("table", { className }, el("tr", {}, el("th"), ...headings), ...groups.map(line)),
  );
  setNotes("#folders", [
    "Direct includes between the project's files. Red: two folders include each other. Grey: within one folder.",
    groups.some((group) => group.name === ".") ? "“.” holds the files whose known path names no folder." : "",
    report.complete ? "" : "The graph is incomplete, so these counts are lower bounds.",
  ]);
}

showMatrix(folderTree(everyFile.filter(isOwn)));
