// The data, and the pieces that the page's parts share. Text enters the page only as text nodes.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const { files, edges, totals } = report;
const everyFile = [...files.path.keys()];
const PAGE_ROWS = 10;
const MORE_ROWS = 100;

const find = (selector) => document.querySelector(selector);
const number = (value) => (value === null ? "" : value.toLocaleString("en"));
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const isOwn = (file) => files.kind[file] !== "external";
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (onclick, ...children) => el("button", { type: "button", onclick }, ...children);
const mark = (text) => el("span", { className: "mark" }, text);
const empty = (text) => el("p", { className: "empty" }, text);

function bytes(value) {
  if (value === null) return "";
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), 5);
  const scaled = value / 1000 ** power;
  return power ? `${scaled.toFixed(scaled < 100 ? 1 : 0)} ${"kMGTP"[power - 1]}B` : `${value} B`;
}

// A cost or a saving, which counts files where the input gives no sizes.
const size = (value) => (totals.sized || value === null ? bytes(value) : counted(value, "file"));

// A file is its number, or its path if the filters left it off the page.
const pathOf = (file) => (typeof file === "string" ? file : files.path[file]);

function fileLink(file) {
  const path = pathOf(file);
  if (typeof file === "string") return el("span", { className: "path" }, path);
  const parts = path.split("/");
  const folder = el("span", { className: "dir" }, ...parts.slice(0, -1).flatMap((part) => [`${part}/`, el("wbr")]));
  return el("a", { className: "path", href: `#file-${file}` }, folder, parts.at(-1));
}

function tiles(figures) {
  return Object.entries(figures)
    .filter(([, value]) => value !== "")
    .map(([label, value]) => el("div", {}, el("dt", {}, label), el("dd", {}, value)));
}

function setNotes(section, notes) {
  find(`${section} .notes`).textContent = notes.join(" ").replace(/`([^`]*)`/g, "“$1”");
}

// A sortable table, which makes elements only for the rows in view.
// A column is {title, value, help?} and either `cell` for content or `format` for a number.
function table(columns, rows, sortedBy = null) {
  const holder = el("div");
  let shown = PAGE_ROWS;
  let descending = true;
  let ordered = rows;

  function sort(column) {
    descending = column === sortedBy && ordered !== rows ? !descending : Boolean(column.format);
    sortedBy = column;
    const keyed = rows.map((row) => [column.value(row) ?? -1, row]);
    keyed.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0) * (descending ? -1 : 1));
    ordered = keyed.map(([, row]) => row);
  }

  function heading(column) {
    const resort = () => {
      sort(column);
      draw();
      holder.querySelector("[aria-sort] button").focus({ preventScroll: true });
    };
    const properties = { className: column.format ? "number" : "", title: column.help ?? "" };
    const cell = el("th", properties, button(resort, column.title));
    if (column === sortedBy) cell.setAttribute("aria-sort", descending ? "descending" : "ascending");
    return cell;
  }

  function draw() {
    const barred = sortedBy?.bar ? sortedBy : !sortedBy && columns.find((column) => column.bar);
    const most = barred && greatest(rows.map(barred.value));
    const cell = (column, row) => {
      if (!column.format) return el("td", {}, ...column.cell(row));
      const value = column.value(row);
      const figure = el("td", { className: "number", title: number(value) }, column.format(value));
      if (column === barred && most) {
        figure.classList.add("bar");
        figure.style.setProperty("--share", `${(100 * value) / most}%`);
      }
      return figure;
    };
    const body = ordered.slice(0, shown).map((row) => el("tr", {}, ...columns.map((each) => cell(each, row))));
    const head = el("thead", {}, el("tr", {}, ...columns.map(heading)));
    holder.replaceChildren(el("table", {}, head, el("tbody", {}, ...body)));
    if (shown < rows.length) {
      const more = button(() => ((shown += MORE_ROWS), draw()), "Show more");
      holder.append(el("p", { className: "more" }, `${number(shown)} of ${number(rows.length)}. `, more));
    }
  }

  if (sortedBy) sort(sortedBy);
  draw();
  return holder;
}

// The folders of these files, as a tree. Each has its own `files`, and `all` that lie below it.
function folderTree(members) {
  const folder = (name, parent) => ({
    name,
    parent,
    path: parent?.path ? `${parent.path}/${name}` : name,
    folders: new Map(),
    files: [],
    all: [],
  });
  const root = folder("", null);
  for (const file of members) {
    let at = root;
    at.all.push(file);
    for (const name of files.path[file].split("/").slice(0, -1)) {
      if (!at.folders.has(name)) at.folders.set(name, folder(name, at));
      at = at.folders.get(name);
      at.all.push(file);
    }
    at.files.push(file);
  }
  return root;
}

function setCrumbs(section, folder, open, hint) {
  const parts = [folder.name || "All folders", `. ${hint}`];
  for (let above = folder.parent; above; above = above.parent) {
    const target = above;
    parts.unshift(button(() => open(target), target.name || "All folders"), " / ");
  }
  find(`${section} .crumbs`).replaceChildren(...parts);
}
