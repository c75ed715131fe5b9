// The dialog that shows whichever sheet the address names.
// A sheet is {title, content}, and may say whether it `hasBounds` (by default) or `hasEstimates` on a partial graph.
"use strict";

const SHEETS = {
  file: fileSheet,
  cost: costSheet,
  saves: cutSheet,
  joint: jointSheet,
  cycle: cycleSheet,
  from: cellSheet,
  commit: commitSheet,
};
const sheet = find("#file");
let press = null; // The latest single press of the mouse since this sheet was drawn.

function missingSheet(what) {
  const cause = "It may have gone since the link was made, or the page's filters leave it out.";
  return { title: ["Not on this page"], content: [el("p", { className: "path" }, `${what} is not here. ${cause}`)] };
}

function partialWarning({ hasBounds = true, hasEstimates = false }) {
  const bounds = hasBounds && "These lists and counts are lower bounds.";
  const estimates = hasEstimates && "Costs and savings are estimates, which may be off either way.";
  return warning(sentences(["The graph is incomplete.", bounds, estimates]));
}

function showSheet() {
  const key = Object.keys(SHEETS).find((each) => address.has(each));
  if (!key) return sheet.close();
  const made = SHEETS[key]();
  const heading = el("h2", { id: "sheet-title", tabIndex: -1 }, ...made.title);
  const top = el("div", { className: "top" }, heading, button(dismiss, "Close"));
  sheet.replaceChildren(el("div", {}, top, report.complete ? "" : partialWarning(made), ...made.content));
  if (!sheet.open) sheet.showModal();
  press = null;
  heading.focus();
  sheet.scrollTop = 0;
  showChains([]);
  if (history.state?.place) resumePlace(history.state.place);
}

// The reader's place in a sheet goes into its entry of the history, so that Back finds it again.
function rememberPlace() {
  const lists = [...sheet.querySelectorAll(".rows")].map((list) => list.progress());
  const focus = [...sheet.querySelectorAll("a")].indexOf(document.activeElement);
  history.replaceState({ ...history.state, place: { lists, focus, scrolled: sheet.scrollTop } }, "");
}

function resumePlace({ lists, focus, scrolled }) {
  sheet.querySelectorAll(".rows").forEach((list, at) => lists[at] && list.resume(lists[at]));
  sheet.querySelectorAll("a")[focus]?.focus({ preventScroll: true });
  sheet.scrollTop = scrolled;
}

function dismiss() {
  sheet.close();
  closeSheet();
}

function onSheetClick(event) {
  if (event.detail > 1 && !press) {
    // It is the second half of the double click that opened this sheet.
    event.preventDefault();
    event.stopPropagation();
  } else if (event.target === sheet) {
    // The dialog itself is hit only on its backdrop, or by a selection that is dragged out of it.
    if (press?.target === sheet) dismiss();
  } else if (event.target.closest("a")) rememberPlace();
}

sheet.onmousedown = (event) => {
  if (event.detail <= 1) press = event;
  else if (!press) event.preventDefault(); // That double click is to select no word either.
};
sheet.addEventListener("click", onSheetClick, { capture: true });
sheet.oninput = rememberPlace;
sheet.oncancel = (event) => {
  event.preventDefault();
  dismiss();
};
// Beside its own keys, a sheet may depend on the ticks, the estimates and the matrix's "other folders".
follow([...SHEET_KEYS.filter((key) => key !== "why"), "cut", "estimates", "matrix", "skip"], showSheet);
let askedWhy = address.getAll("why");
follow(["why"], () => {
  showChains(askedWhy);
  askedWhy = address.getAll("why");
});
// Only now have the parts their heights.
window.addEventListener("load", showSection);
