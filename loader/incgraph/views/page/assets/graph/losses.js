// What each source would lose without some includes: the answer of `whatif`.
"use strict";

const weightOf = (file) => (totals.sized ? (files.bytes[file] ?? 0) : 1);

function sourcesAbove(removed) {
  const found = new Set(removed.map((edge) => edges.from[edge]));
  for (const file of found) for (const edge of inward()[file]) found.add(edges.from[edge]);
  return [...found].filter(isSource).sort((a, b) => a - b);
}

const knowsLostTime = report.timed && units.traces !== null;
const lostTime = (rows) =>
  savedSeconds(
    sum(rows.map((row) => row.seconds)),
    rows.some((row) => row.estimated),
  );

// A trace has each file's own time. Without one, a unit's time is shared among its files by size.
function timeLost(unit, kept, lost) {
  const [traced, microseconds] = units.traces[unit] ?? [];
  if (!traced) {
    const [stays, goes] = [kept, lost].map((some) => sum(some.map(weightOf)));
    const share = goes && (units.seconds[unit] * goes) / (stays + goes);
    return { seconds: share, estimated: share > 0 };
  }
  const gone = new Set(lost);
  return { seconds: sum(traced.map((file, at) => (gone.has(file) ? microseconds[at] : 0))) / 1e6, estimated: false };
}

// Rows of {file, bytes, seconds, estimated}, for the sources that would shrink.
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

  function lossOf(source) {
    const [lost, times] = [new Set(), []];
    for (const variant of variantsOf(source)) {
      const stops = [];
      search++;
      const kept = spread([source], variant, stops);
      const beyond = spread(stops, variant, null);
      for (const file of kept) keptBy[file] = source;
      for (const file of beyond) lost.add(file);
      const timed = knowsLostTime ? unitsBySource()[source].filter((unit) => units.variant[unit] === variant) : [];
      times.push(...timed.map((unit) => timeLost(unit, kept, beyond)));
    }
    return {
      file: source,
      // A source that is compiled in several variants loses a file only if all of them do.
      bytes: sum([...lost].filter((file) => keptBy[file] !== source).map(weightOf)),
      seconds: sum(times.map((time) => time.seconds)),
      estimated: times.some((time) => time.estimated),
    };
  }

  return sourcesAbove(removed)
    .map(lossOf)
    .filter((row) => row.bytes || row.seconds);
}
