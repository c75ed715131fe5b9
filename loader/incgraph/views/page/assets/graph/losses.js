// What each source would lose without some includes: the answer of `whatif`.
"use strict";

const weightOf = (file) => (totals.sized ? (files.bytes[file] ?? 0) : 1);

function sourcesAbove(removed) {
  const found = new Set(removed.map((edge) => edges.from[edge]));
  for (const file of found) for (const edge of inward()[file]) found.add(edges.from[edge]);
  return [...found].filter(isSource).sort((a, b) => a - b);
}

// Rows of {file, bytes}, for the sources that would shrink.
function lossesWithout(removed) {
  const gone = new Uint8Array(edges.from.length);
  for (const edge of removed) gone[edge] = 1;
  const [onward, skippedBy] = [outward(), edges.from.map((_, edge) => edges.skippedBy[edge])];
  const visitedBy = new Int32Array(files.path.length);
  const keptBy = new Int32Array(files.path.length).fill(-1);
  let search = 0;

  // The files that this search newly reaches. With `stops`, it notes the removed includes there instead.
  function spread(starts, variant, stops) {
    const queue = [];
    const visit = (file) => {
      if (visitedBy[file] !== search) queue.push(file);
      visitedBy[file] = search;
    };
    starts.forEach(visit);
    for (const file of queue) {
      for (const edge of onward[file]) {
        if (skippedBy[edge]?.includes(variant)) continue;
        if (stops && gone[edge]) stops.push(edges.to[edge]);
        else visit(edges.to[edge]);
      }
    }
    return queue;
  }

  function reachedOnlyByRemoved(source, variant) {
    const stops = [];
    search++;
    for (const file of spread([source], variant, stops)) keptBy[file] = source;
    return spread(stops, variant, null);
  }

  // A source that is compiled in several variants loses a file only if all of them do.
  return sourcesAbove(removed).flatMap((source) => {
    const lost = new Set(variantsOf(source).flatMap((variant) => reachedOnlyByRemoved(source, variant)));
    const total = sum([...lost].filter((file) => keptBy[file] !== source).map(weightOf));
    return total ? [{ file: source, bytes: total }] : [];
  });
}
