// The elements that the page's parts share. Text enters the page only as text nodes.
"use strict";

const find = (selector) => document.querySelector(selector);

// Makes an element.
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (onclick, ...children) => el("button", { type: "button", onclick }, ...children);
const mark = (text, kind = "") => el("span", { className: `mark ${kind}` }, text);
const empty = (text) => el("p", { className: "empty" }, text);
const warning = (text) => el("p", { className: "warning" }, text);
const sentences = (notes) =>
  notes
    .filter(Boolean)
    .join(" ")
    .replace(/`([^`]*)`/g, "“$1”");
const note = (...notes) => el("p", { className: "notes" }, sentences(notes));
const setNotes = (section, notes) => (find(`${section} .notes`).textContent = sentences(notes));

function sheetLink(keys, ...children) {
  return onPlainClick(el("a", { href: hashOf(Object.entries(keys)) }, ...children), () => openSheet(keys));
}

function pathText(path) {
  const parts = path.split("/");
  const folder = el("bdi", { dir: "ltr" }, ...parts.slice(0, -1).flatMap((part) => [`${part}/`, el("wbr")]));
  // A table may shorten the folder, so the title has it whole.
  const dir = el("span", { className: "dir", title: folder.textContent }, folder);
  return [dir, el("span", { className: "name" }, parts.at(-1))];
}

function fileLink(file) {
  const text = pathText(pathOf(file));
  const link = isShown(file) ? sheetLink({ file: truePath(file) }, ...text) : el("span", {}, ...text);
  link.className = "path";
  return link;
}

// The includer and its line, as a compiler writes them.
function placeOf(edge, lines = linesOf(edge)) {
  return el("span", { className: "place" }, fileLink(edges.from[edge]), lines.length ? `:${lines.join(", ")}` : "");
}

function edgeMarks(edge) {
  const marks = [report.marks[edges.mark[edge]], edge in edges.byEnding ? "matched by its ending" : ""];
  return marks.filter(Boolean).map((text) => mark(text));
}

// A tile for each figure that is not "". `opens` has, by label, what a click on a figure does.
function tiles(figures, opens = {}) {
  const content = (label, value) =>
    value === UNKNOWN ? "not known" : opens[label] ? button(opens[label], value) : value;
  return Object.entries(figures)
    .filter(([, value]) => value !== "")
    .map(([label, value]) => el("div", {}, el("dt", {}, label), el("dd", {}, content(label, value))));
}

// Keeps the keyboard's place in `holder` while `draw` replaces the element that has the focus.
function keepingFocus(holder, draw, successor) {
  const had = holder.contains(document.activeElement);
  draw();
  if (had && !holder.contains(document.activeElement)) (successor() ?? holder).focus({ preventScroll: true });
}
