// The size of all sources over time, as a chart whose steps open their commits, and the largest steps as a table.
"use strict";

const { commits } = report.history;
// The chart is drawn in a square of this side, which is then stretched to fit.
const CHART_SIDE = 1000;

const dayOf = (commit) => commit.date.slice(0, 10);
const growth = (value) => (value > 0 ? `+${bytes(value)}` : bytes(value));

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The lowest and the highest of `values`, and a function that maps that span onto the chart's side.
function chartScale(values) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  return { least, most, place: (value) => CHART_SIDE * (most > least ? (value - least) / (most - least) : 0.5) };
}

function historyChart() {
  const times = commits.map((commit) => Date.parse(commit.date));
  // Commits of the same second would hide each other, so where that is common they are spaced evenly.
  const moments = 2 * new Set(times).size > commits.length + 1 ? times : [...commits.keys()];
  const across = chartScale(moments);
  const up = chartScale(commits.flatMap((commit) => [commit.bytes - commit.growth, commit.bytes]));
  const steps = commits.map((commit, at) => ({
    commit,
    x: across.place(moments[at]),
    from: CHART_SIDE - up.place(commit.bytes - commit.growth),
    to: CHART_SIDE - up.place(commit.bytes),
    // Where the commits in between were not measured, or were so with other flags, the line is broken.
    joined: commit.parent === commits[at - 1]?.hash && commit.bytes - commit.growth === commits[at - 1].bytes,
  }));
  const line = steps.map(({ x, from, to, joined }) => `${joined ? `H${x}` : `M${x},${from}`}V${to}`).join("");
  // The largest step is drawn last, so that it gets the click where steps overlap.
  const links = steps
    .filter(({ commit }) => commit.growth)
    .sort((a, b) => Math.abs(a.commit.growth) - Math.abs(b.commit.growth))
    .map(stepLink);
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${CHART_SIDE} ${CHART_SIDE}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: line }),
    ...links,
  );
  const axis = (className, ...labels) => el("div", { className }, ...labels.map((label) => el("span", {}, label)));
  const days = axis("days", dayOf(commits[0]), dayOf(commits.at(-1)));
  return el("div", { className: "chart" }, axis("sizes", bytes(up.most), bytes(up.least)), drawing, days);
}

// The keyboard reaches the same commits through the table.
function stepLink({ commit, x, from, to }) {
  const keys = { commit: commit.hash };
  const title = svg("title", {}, `${dayOf(commit)}, ${growth(commit.growth)}: ${commit.subject}`);
  const step = svg("line", { x1: x, x2: x, y1: from, y2: to });
  const link = svg("a", { href: hashOf(Object.entries(keys)), tabindex: -1 }, title, step);
  return onPlainClick(link, () => openSheet(keys));
}

function historyTable(options) {
  const subject = (commit) => [sheetLink({ commit: commit.hash }, commit.subject || commit.hash.slice(0, 10))];
  const columns = [
    { title: "Commit", value: (commit) => commit.subject, cell: subject },
    { title: "Date", value: (commit) => commit.date, cell: (commit) => [dayOf(commit)] },
    { title: "Growth", value: (commit) => commit.growth, format: growth },
    { title: "Rebuilt", help: "The units that it rebuilt", value: (commit) => commit.rebuilt, format: number },
  ];
  return table(columns, commits, options);
}

if (commits.length) {
  for (const part of [find("#history"), find("nav a[href='#history']")]) part.hidden = false;
  find("#history .body").before(historyChart());
  followedTable("#history", "historysort", "growth", [], historyTable);
  setNotes("#history", report.history.notes);
}
