// The page's state is in its address, as in `#cuts&sort=cost&file=base/log.h`, so any view can be linked to.
// A click changes the address with `go`, and each section redraws when the keys that it `follow`s change.
// A sheet is the dialog with the details of one file, cut, cycle or commit.
"use strict";

const SHEET_KEYS = ["file", "why", "cost", "saves", "joint", "cycle", "from", "to", "commit"];
const SECTIONS = [...document.querySelectorAll("main > section")].map((section) => section.id);
// Browsers keep about 50 entries, and cannot go back past those.
const DEEPEST_SHEET = 30;

let address = new URLSearchParams();
let returning = null; // While the history goes back: what to do once it is there.
const followers = [];

// The address for these [key, value] pairs.
// A value is a text, a list of texts, "" for a bare key, or null for no key.
function hashOf(entries) {
  const escaped = (text) => encodeURIComponent(text).replace(/%2F|%3A/g, decodeURIComponent);
  const part = (key, value) => escaped(key) + (value === "" ? "" : `=${escaped(value)}`);
  return `#${entries.flatMap(([key, values]) => [values ?? []].flat().map((value) => part(key, value))).join("&")}`;
}

const changed = (changes) => hashOf([...[...address].filter(([key]) => !(key in changes)), ...Object.entries(changes)]);

const without = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
const hasSheet = () => SHEET_KEYS.some((key) => address.has(key));
const sheetDepth = () => history.state?.sheets ?? 0;

// Calls `draw` now, and whenever one of `keys` changes.
function follow(keys, draw) {
  let seen;
  const check = () => {
    const now = JSON.stringify(keys.map((key) => address.getAll(key)));
    if (now === seen) return;
    seen = now;
    draw();
  };
  followers.push(check);
  check();
}

function readAddress() {
  // Pages of the first release numbered their files.
  const numbered = everyFile[/^#file-(\d+)$/.exec(location.hash)?.[1]];
  if (numbered !== undefined) history.replaceState(history.state, "", hashOf([["file", truePath(numbered)]]));
  address = new URLSearchParams(location.hash.slice(1));
  for (const check of followers) check();
}

// Sets some keys of the address. With `replace`, the history gets no new entry. `sheets` gives the number of
// sheets that have then been opened in a row, which is how far `closeSheet` goes back.
function go(changes, { replace = false, sheets = sheetDepth } = {}) {
  if (returning) return returning.push(() => go(changes, { replace, sheets }));
  const hash = changed(changes);
  if (hash === changed({})) return;
  if (replace || sheets() > DEEPEST_SHEET) history.replaceState({ sheets: sheetDepth() }, "", hash);
  else history.pushState({ sheets: sheets() }, "", hash);
  readAddress();
}

const openSheet = (keys) => go({ ...without(SHEET_KEYS), ...keys }, { sheets: () => sheetDepth() + 1 });

// Goes back to where the first sheet was opened, so that Back does not open the closed ones again.
function closeSheet() {
  if (returning) return;
  const forget = () => go(without(SHEET_KEYS), { replace: true });
  if (!sheetDepth()) return forget();
  returning = [forget];
  history.go(-sheetDepth());
}

// A link's own address names only its target, for passing on. A plain click keeps the rest of the view.
function onPlainClick(link, act) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    act();
  };
  return link;
}

function showSection() {
  const section = document.getElementById(SECTIONS.find((id) => address.has(id)) ?? "");
  section?.scrollIntoView();
  if (!hasSheet()) section?.focus({ preventScroll: true });
}

window.onpopstate = () => {
  const waiting = returning ?? [];
  returning = null;
  readAddress();
  for (const act of waiting) act();
};
readAddress();
