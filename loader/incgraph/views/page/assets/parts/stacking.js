// The hotspots and the cuts stand side by side if both fit, and otherwise one above the other.
"use strict";

const rankings = ["#hotspots", "#cuts"].map(find);
const rankingBodies = rankings.map((card) => card.querySelector(".body"));
let fittedWidth = null;

// Only another width brings them side by side again, so that the page does not jump while a filter is typed.
function fitRankings() {
  if (fittedWidth !== window.innerWidth) for (const card of rankings) card.classList.remove("wide");
  fittedWidth = window.innerWidth;
  const overflows = rankingBodies.some((body) => body.scrollWidth > body.clientWidth);
  if (overflows || report.fixes || !report.cuts.rows.length) for (const card of rankings) card.classList.add("wide");
}

fitRankings();
window.addEventListener("resize", fitRankings);
for (const body of rankingBodies) new MutationObserver(fitRankings).observe(body, { childList: true, subtree: true });
