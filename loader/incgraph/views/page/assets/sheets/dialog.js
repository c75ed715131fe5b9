// The dialog that shows whichever sheet the address names. A sheet is {title, content}.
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

function missingSheet(what) {
  const cause = "It may have gone since the link was made, or the page's filters leave it out.";
  return { title: ["Not on this page"], content: [el("p", { className: "path" }, `${what} is not here. ${cause}`)] };
}

function showSheet() {
  const key = Object.keys(SHEETS).find((each) => address.has(each));
  if (!key) return sheet.close();
  const { title, content } = SHEETS[key]();
  const heading = el("h2", { id: "sheet-title", tabIndex: -1 }, ...title);
  const partial = "The graph is incomplete, so these lists and counts are lower bounds.";
  sheet.replaceChildren(
    el(
      "div",
      {},
      el("div", { className: "top" }, heading, button(dismiss, "Close")),
      report.complete ? "" : warning(partial),
      ...content,
    ),
  );
  if (!sheet.open) sheet.showModal();
  heading.focus();
  sheet.scrollTop = 0;
  sheet.querySelector(".below:not([hidden])")?.scrollIntoView({ block: "nearest" });
}

function dismiss() {
  sheet.close();
  closeSheet();
}

sheet.onclick = (event) => event.target === sheet && dismiss();
sheet.oncancel = (event) => {
  event.preventDefault();
  dismiss();
};
follow(
  SHEET_KEYS.filter((key) => key !== "why"),
  showSheet,
);
// Only now have the parts their heights.
window.addEventListener("load", showSection);
