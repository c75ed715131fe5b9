// What each source would lose without some includes: the answer of `whatif`.
//
// For each source above a removed include, one search finds the files that it still reaches, and stops at the
// removed includes. A second goes on from there, and whatever it newly finds is lost.
"use strict";

const weightOf = (file) => (totals.sized ? (files.bytes[file] ?? 0) : 1);

// A root is a file that the compiler is run on, and only a root has an expanded size.
const isRoot = (file) => files.expanded[file] !== null;

// The roots that reach any of these edges.
function rootsAbove(removed) {
  const found = new Set(removed.map((edge) => edges.from[edge]));
  for (const file of found) for (const edge of inward()[file]) found.add(edges.from[edge]);
  return [...found].filter(isRoot).sort((a, b) => a - b);
}

const knowsLostTime = report.timed && units.traces !== null;
const shrinking = (rows) => rows.filter((row) => row.bytes >= 0).length;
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

// The ways in which a root is compiled: a variant, a precompiled header if any, and the units that have both.
function readingsOf(root) {
  if (!unitsBySource()[root].length) return variantsOf(root).map((variant) => ({ variant, ids: [] }));
  const readings = new Map();
  for (const unit of unitsBySource()[root]) {
    const [variant, header] = [units.variant[unit], units.precompiled[unit]];
    const key = `${variant} ${header}`;
    if (!readings.has(key)) readings.set(key, { variant, header, ids: [] });
    readings.get(key).ids.push(unit);
  }
  return [...readings.values()];
}

// Rows of {file, bytes, seconds, estimated}, for the roots whose size would change. The bytes are negative for one
// that would have to read files that it now gets from a precompiled header.
function lossesWithout(removed) {
  const gone = new Uint8Array(edges.from.length);
  for (const edge of removed) gone[edge] = 1;
  const [onward, skippedBy] = [outward(), edges.from.map((_, edge) => edges.skippedBy[edge])];
  const visitedBy = new Int32Array(files.path.length);
  const [readBy, keptBy] = [0, 1].map(() => new Int32Array(files.path.length).fill(-1));
  let searchNumber = 0; // It marks the files in `visitedBy`, which so never has to be cleared.

  // The files that this search newly reaches. With `stops`, it notes the removed includes there instead.
  function spread(starts, variant, stops) {
    const queue = [];
    const visit = (file) => {
      if (visitedBy[file] !== searchNumber) queue.push(file);
      visitedBy[file] = searchNumber;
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

  // The files that `start` would still reach, and those that it reaches only through the removed includes.
  function split(start, variant) {
    const stops = [];
    searchNumber++;
    const kept = spread([start], variant, stops);
    return [kept, spread(stops, variant, null)];
  }

  // Of the files that a root reads now, those that it would keep and lose; and those that it would begin to read.
  function changesOf(root, { variant, header }) {
    const [kept, lost] = split(root, variant);
    if (header === undefined) return { kept, lost, gained: [] };
    const [stillHeld, released] = split(header, variant);
    const held = new Set([...stillHeld, ...released]);
    const isDropped = onward[root].some((edge) => gone[edge] && edges.to[edge] === header && !isRoute(edge));
    const unheld = isDropped ? held : new Set(released);
    const isRead = (file) => !held.has(file);
    return { kept: kept.filter(isRead), lost: lost.filter(isRead), gained: kept.filter((file) => unheld.has(file)) };
  }

  // The size of those of `some` that `marks` has not seen for this root. A root counts each file once.
  function newBytes(some, marks, root) {
    const fresh = some.filter((file) => marks[file] !== root);
    for (const file of fresh) marks[file] = root;
    return sum(fresh.map(weightOf));
  }

  function lossOf(root) {
    const times = [];
    let bytes = 0;
    for (const reading of readingsOf(root)) {
      const { kept, lost, gained } = changesOf(root, reading);
      bytes += newBytes([...kept, ...lost], readBy, root) - newBytes([...kept, ...gained], keptBy, root);
      if (knowsLostTime) times.push(...reading.ids.map((unit) => timeLost(unit, kept, lost)));
    }
    return {
      file: root,
      bytes,
      seconds: sum(times.map((time) => time.seconds)),
      estimated: times.some((time) => time.estimated),
    };
  }

  return rootsAbove(removed)
    .map(lossOf)
    .filter((row) => row.bytes || row.seconds);
}
