// The headers, ranked. Each figure opens the files or the lines behind it.
"use strict";

function hotspotColumns() {
  const sheet = (file) => ({ file: truePath(file) });
  const losses = (file) => ({ cost: truePath(file) });
  const figure = (title, help, value, format, open) => ({ title, help, value, format, open, bar: true });
  const stored = (key) => (file) => files[key][file];
  const time = (value, file) => savedSeconds(value, files.estimated[file]);
  return [
    { title: "Header", value: pathOf, cell: (file) => [fileLink(file)] },
    figure("Dependents", "Files that include it transitively", stored("dependents"), count, sheet),
    totals.sources && figure("Sources", "Sources that include it transitively", stored("sources"), count, sheet),
    figure("Direct", "Files that include it directly", directOf, count, sheet),
    showsSavings() &&
      figure("Cost", "What all sources would lose if nothing included it", costOf, saving(size), losses),
    showsSavings() && report.timed && figure("Seconds", "Its cost in compile time", stored("seconds"), time, losses),
    totals.sized && figure("Size", "Its own size", stored("bytes"), bytes),
  ].filter(Boolean);
}

addressToggle(find("#hotspots input"), "external");
followedTable("#hotspots", "sort", "dependents", ["external", "estimates"], (options) => {
  const external = address.has("external");
  const headers = everyFile.filter((file) => !isSource(file) && !isWrapper(file) && (external || isOwn(file)));
  return headers.length ? table(hotspotColumns(), headers, options) : empty("There are no headers to rank.");
});
