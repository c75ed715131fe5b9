// The search box. It keeps the focus, and the arrow keys choose among its results.
"use strict";

const MATCHES_SHOWN = 50;
const lowered = once(() => files.path.map((path) => path?.toLowerCase()));
const [search, matches, results] = ["#search", "#matches", "#results"].map(find);
let chosen = 0;

// How well a path's file name fits a word: it is the word, it is with its suffix aside, or it starts with it.
function nameFit(path, word) {
  if (`/${path}`.endsWith(`/${word}`)) return 3;
  const name = path.slice(path.lastIndexOf("/") + 1);
  return name.startsWith(`${word}.`) ? 2 : Number(name.startsWith(word));
}

// The best fit first, then the project's own files, then the most shared.
function matching(text) {
  const [words, paths] = [wordsOf(text), lowered()];
  // A compiler's path may start higher up than the graph's.
  const isLongerPathOf = (path) => words.length === 1 && words[0].endsWith(`/${path}`);
  return everyFile
    .filter((file) => hasWords(paths[file], words) || isLongerPathOf(paths[file]))
    .map((file) => [nameFit(paths[file], words.at(-1)), file])
    .sort(([a, one], [b, other]) => b - a || isOwn(other) - isOwn(one) || files.dependents[other] - files.dependents[one])
    .map(([, file]) => file);
}

function showMatches() {
  matches.hidden = !search.value.trim();
  const found = matches.hidden ? [] : matching(search.value);
  const option = (file, at) => Object.assign(fileLink(file), { id: `match-${at}`, role: "option", tabIndex: -1 });
  results.replaceChildren(...found.slice(0, MATCHES_SHOWN).map(option));
  results.hidden = !found.length;
  search.ariaExpanded = String(found.length > 0);
  const rest =
    found.length > MATCHES_SHOWN ? `${number(found.length - MATCHES_SHOWN)} more. Type more of the path.` : "";
  setNotes("#matches", [found.length ? rest : "No file matches."]);
  choose(0);
}

function choose(position) {
  const options = [...results.children];
  chosen = (position + options.length) % (options.length || 1);
  options.forEach((option, at) => (option.ariaSelected = String(at === chosen)));
  options[chosen]?.scrollIntoView({ block: "nearest" });
  if (options.length) search.setAttribute("aria-activedescendant", options[chosen].id);
  else search.removeAttribute("aria-activedescendant");
}

function clearSearch() {
  search.value = "";
  showMatches();
}

search.oninput = showMatches;
// The query outlasts a look at another window.
search.onblur = () => document.activeElement === search || clearSearch();
matches.onmousedown = (event) => event.preventDefault();
results.onclick = clearSearch;
search.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) choose(chosen + step);
  else if (event.key === "Enter") results.children[chosen]?.click();
  else if (event.key === "Escape") clearSearch();
  else return;
  event.preventDefault();
};
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("#search, .filter");
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !isTyping && !hasSheet()) {
    event.preventDefault();
    search.focus();
  }
});
