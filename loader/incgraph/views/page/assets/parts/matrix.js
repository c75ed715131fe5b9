// The folder matrix: how many direct includes go from the row's folder into the column's.
"use strict";

const MATRIX_ROWS = 12;
const OTHER_FOLDERS = "others";
const ownFolders = folderTree(everyFile.filter(isOwn));

// A group is a row: a folder with all below it, or its own files alone. Its `key` names it in an address.
const wholeGroup = (folder) => ({ key: `${folder.path}/`, name: folder.path, files: folder.all, folder });
const ownGroup = (folder) => ({ key: `${folder.path || "."}/*`, name: folder.path || ".", files: folder.files });

function partsOf(folder) {
  const parts = [...folder.folders.values()].map(wholeGroup);
  return folder.files.length ? [ownGroup(folder), ...parts] : parts;
}

// Splits the largest folders while the parts fit, and in any case one that holds most of the files.
function splitGroups(top) {
  let groups = partsOf(top);
  for (;;) {
    groups.sort((a, b) => b.files.length - a.files.length);
    const fits = (folder) => groups.length + partsOf(folder).length - 1 <= MATRIX_ROWS;
    const dominates = (folder) => folder.all.length > top.all.length / 2;
    const split = groups.find(({ folder }) => folder?.folders.size && (fits(folder) || dominates(folder)));
    if (!split) return groups;
    groups = [...groups.filter((group) => group !== split), ...partsOf(split.folder)];
  }
}

// Folders that do not fit share the last row, and a click on it shows the next of them.
function matrixGroups() {
  const all = splitGroups(folderAt(ownFolders, address.get("matrix")));
  const wanted = Number(address.get("skip"));
  const skipped = wanted > 0 && wanted < all.length ? wanted : 0;
  const end = all.length - skipped > MATRIX_ROWS ? skipped + MATRIX_ROWS - 1 : all.length;
  const groups = all.slice(skipped, end).sort((a, b) => (a.name < b.name ? -1 : 1));
  const others = [...all.slice(0, skipped), ...all.slice(end)];
  if (!others.length) return groups;
  const next = () => go({ skip: end < all.length ? end : null });
  const members = others.flatMap((each) => each.files);
  return [...groups, { key: OTHER_FOLDERS, name: counted(others.length, "other folder"), files: members, next }];
}

function groupAt(key) {
  if (key === OTHER_FOLDERS) return matrixGroups().find((group) => group.key === key);
  const folder = folderAt(ownFolders, key);
  return [wholeGroup(folder), ownGroup(folder)].find((group) => group.key === key);
}

// The address of a cell. Which folders are the others depends on what the matrix shows, so then that is part of it.
function cellKeys(from, to) {
  const view = { matrix: address.get("matrix"), skip: address.get("skip") };
  return { ...([from.key, to.key].includes(OTHER_FOLDERS) ? view : {}), from: from.key, to: to.key };
}

function countsBetween(groups) {
  const groupOf = new Int32Array(files.path.length).fill(-1);
  groups.forEach((group, at) => group.files.forEach((file) => (groupOf[file] = at)));
  const counts = groups.map(() => groups.map(() => 0));
  edges.from.forEach((from, edge) => {
    const [row, column] = [groupOf[from], groupOf[edges.to[edge]]];
    if (row >= 0 && column >= 0 && !isRoute(edge)) counts[row][column]++;
  });
  return counts;
}

const openMatrix = (folder) => go({ matrix: folder.path || null, skip: null });

function matrixTable(groups) {
  const counts = countsBetween(groups);
  const most = greatest(counts.flatMap((line, row) => line.filter((_, column) => column !== row)));

  function cell(row, column) {
    const [value, from, to] = [counts[row][column], groups[row], groups[column]];
    const box = el("td", { className: row === column ? "self" : "" });
    if (!value) return box;
    const mutual = row !== column && counts[column][row] && !from.next && !to.next;
    const link = sheetLink(cellKeys(from, to), `${report.complete ? "" : "≥"}${value}`);
    const includes = `${report.complete ? "" : "≥"}${counted(value, "include")}`;
    link.title = link.ariaLabel = `${includes} from ${from.name} into ${to.name}${mutual ? ", and some back" : ""}`;
    if (row !== column) box.className = mutual ? "mutual" : "linked";
    box.style.setProperty("--strength", 0.14 + (0.4 * Math.log(1 + value)) / Math.log(2 + most));
    box.append(link);
    return box;
  }

  function line(group, row) {
    const open = group.next ?? (group.folder?.folders.size && (() => openMatrix(group.folder)));
    const name = open ? button(open, ...pathText(group.name)) : el("span", {}, ...pathText(group.name));
    const label = el("div", {}, el("b", {}, String(row + 1)), name);
    return el("tr", {}, el("th", { scope: "row", title: group.name }, label), ...groups.map((_, at) => cell(row, at)));
  }

  const headings = groups.map((group, at) =>
    el("th", { scope: "col", title: group.name }, el("b", {}, String(at + 1))),
  );
  const head = el("tr", {}, el("th", { scope: "col" }, "Folder"), ...headings);
  return el("table", { className: "matrix" }, head, ...groups.map(line));
}

function showMatrix() {
  const groups = matrixGroups();
  const hint = "A row includes from a column. A cell opens its lines.";
  setCrumbs("#folders", folderAt(ownFolders, address.get("matrix")), openMatrix, hint);
  const several = groups.length > 1;
  find("#folders .body").replaceChildren(
    several ? matrixTable(groups) : empty("The page's files are not in several folders."),
  );
  setNotes("#folders", [
    several && "Direct includes between the project's files. Red and bold: two folders include each other.",
    several && "Grey: within one folder.",
    several && groups.some((group) => group.name === ".") && "“.” holds the files whose known path names no folder.",
    several && !report.complete && "The graph is incomplete, so an empty cell may hide includes.",
  ]);
}

follow(["matrix", "skip"], () =>
  keepingFocus(find("#folders"), showMatrix, () => [...document.querySelectorAll("#folders button")].at(-1)),
);
