// A table that can be sorted and filtered, and which makes elements only for the rows in view.
"use strict";

const PAGE_ROWS = 10;
const MORE_ROWS = 100;

// The words to look for. A line number after a path is dropped, with all that a compiler writes after it.
const wordsOf = (text) =>
  text
    .replace(/(?<=\S):(\d.*|\s*)$/, "")
    .toLowerCase()
    .split(/\s+/)
    .filter(Boolean);
const hasWords = (text, words) => words.every((word) => text.includes(word));

// A column for rows that have a `file`.
function fileColumn(title, marks = () => []) {
  return { title, value: ({ file }) => pathOf(file), cell: (row) => [fileLink(row.file), ...marks(row)] };
}

// A column is {title, value, help?} and either `cell` for content, or `format` for a number, which may have a
// `bar` and may `open` a sheet. `sort` is a column's key, with a minus for the reverse of its natural order.
// The filter looks in the values that are texts. `below(row)` may give content for a row of its own under that one.
function table(columns, rows, { sort = null, onsort = null, below = null } = {}) {
  const keyOf = (column) => column.key ?? column.title.toLowerCase();
  const headings = columns.map(heading);
  const [body, position, more] = [el("tbody"), el("span", { role: "status" }), button(showMore, "Show more")];
  const foot = el("p", { className: "more" }, position, more);
  const filter = el("input", { className: "filter", type: "search", placeholder: "Filter", oninput: refilter });
  filter.ariaLabel = `Filter these ${number(rows.length)} rows`;
  const holder = el(
    "div",
    { className: "rows" },
    rows.length > PAGE_ROWS ? filter : "",
    el("table", {}, el("thead", {}, el("tr", {}, ...headings)), body),
    foot,
  );
  let [shown, ordered, barred, most] = [PAGE_ROWS, rows, null, 0];
  let revealed = new Set();

  function heading(column) {
    const resort = () => (onsort ?? sortBy)(sort === keyOf(column) ? `-${sort}` : keyOf(column));
    const properties = { scope: "col", className: column.format ? "number" : "", title: column.help ?? "" };
    return el("th", properties, button(resort, column.title));
  }

  function passingRows() {
    const words = wordsOf(filter.value);
    const text = (row) => columns.map((column) => column.value(row)).filter((value) => typeof value === "string");
    return words.length ? rows.filter((row) => hasWords(text(row).join(" ").toLowerCase(), words)) : rows;
  }

  function refilter() {
    shown = PAGE_ROWS;
    sortBy(sort);
    showRevealed();
  }

  function sortBy(wanted) {
    sort = wanted;
    const column = columns.find((each) => keyOf(each) === sort?.replace(/^-/, ""));
    const descending = Boolean(column?.format) !== Boolean(sort?.startsWith("-"));
    const keyed = passingRows().map((row) => [column?.value(row) ?? -1, row]);
    keyed.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0) * (descending ? -1 : 1));
    ordered = keyed.map(([, row]) => row);
    const order = descending ? "descending" : "ascending";
    headings.forEach((cell, at) => (cell.ariaSort = columns[at] === column ? order : null));
    barred = column ? column.bar && column : columns.find((each) => each.bar);
    most = barred && greatest(rows.map(barred.value));
    draw();
  }

  function cell(column, row) {
    if (!column.format) return el("td", {}, ...column.cell(row));
    const value = column.value(row);
    const [text, keys] = [column.format(value, row), value && column.open?.(row)];
    const exact = text === UNKNOWN ? "Not known" : column.bar && isCertain && value ? number(value) : "";
    const figure = el("td", { className: "number", title: exact }, keys ? sheetLink(keys, text) : text);
    if (column === barred && most) {
      figure.classList.add("bar");
      figure.style.setProperty("--share", `${(100 * value) / most}%`);
    }
    return figure;
  }

  function lines(row) {
    const line = el("tr", {}, ...columns.map((column) => cell(column, row)));
    const extra = below?.(row, line);
    return extra ? [line, extra] : [line];
  }

  function draw() {
    body.replaceChildren(...ordered.slice(0, shown).flatMap(lines));
    sayPosition();
  }

  function sayPosition() {
    const isFiltered = ordered.length < rows.length;
    const total = isFiltered ? `${number(ordered.length)} that match, among ${number(rows.length)}` : number(rows.length);
    position.textContent = ordered.length ? `${number(Math.min(shown, ordered.length))} of ${total}. ` : "No row matches.";
    more.hidden = shown >= ordered.length;
    foot.hidden = more.hidden && !isFiltered;
  }

  function showMore() {
    const added = ordered.slice(shown, (shown += MORE_ROWS)).flatMap(lines);
    body.append(...added);
    sayPosition();
    (added[0].querySelector("input, a, button") ?? Object.assign(added[0], { tabIndex: -1 })).focus();
  }

  // Brings the wanted rows into view. The filter gives way to one that is newly wanted.
  function reveal(isWanted) {
    const earlier = revealed;
    revealed = new Set(rows.filter(isWanted));
    if ([...revealed].every((row) => earlier.has(row) || ordered.includes(row))) return showRevealed();
    filter.value = "";
    refilter();
  }

  function showRevealed() {
    const needed = ordered.findLastIndex((row) => revealed.has(row)) + 1;
    if (needed <= shown) return;
    shown = needed;
    draw();
  }

  // What the reader has done to the table. `resume` takes it up again in a table of the same rows.
  const progress = () => ({ sort, shown, filter: filter.value });

  function resume(earlier) {
    [shown, filter.value] = [earlier.shown, earlier.filter];
    sortBy(earlier.sort);
  }

  sortBy(sort);
  return Object.assign(holder, { sortBy, reveal, progress, resume });
}

// A part's table, whose sort is in the address under `key`. `make(options)` runs when one of `keys` changes.
function followedTable(section, key, usual, keys, make) {
  const sort = () => address.get(key) ?? usual;
  let made;
  follow(keys, () => {
    made = make({ sort: sort(), onsort: (wanted) => go({ [key]: wanted === usual ? null : wanted }) });
    find(`${section} .body`).replaceChildren(made);
  });
  let sorted = sort();
  follow([key], () => sorted !== sort() && made.sortBy?.((sorted = sort())));
}
