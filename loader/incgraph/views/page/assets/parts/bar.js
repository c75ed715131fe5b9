// The top bar: its links to the sections, and the room that it takes from them.
"use strict";

for (const link of document.querySelectorAll("header a[href^='#']")) {
  onPlainClick(link, () => {
    go({ ...without(SECTIONS), [link.hash.slice(1)]: "" });
    showSection();
  });
}

// It wraps, so its height depends on the width and on the graph's name.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--bar", `${target.offsetHeight}px`);
}).observe(find("header"));
