// Which files lead to a file, and by which chain: the answers of `impact` and `why`.
//
// A variant is a group of units that never disagree on an include. A route is real if, for one variant of its
// first file, none of its edges is skipped. A scan has variant 0 alone, which skips nothing.
// The searches are breadth-first, and follow all variants at once: a mask is a set of variants, one bit each.
"use strict";

const variantsOf = (file) => files.variants[file] ?? [0];
const maskOf = (variants) => variants.reduce((mask, variant) => mask | (1n << BigInt(variant)), 0n);
const skipMasks = once(() => new Map(Object.entries(edges.skippedBy).map(([edge, each]) => [+edge, maskOf(each)])));
// Those variants of the mask that take the edge.
const taking = (mask, edge) => (skipMasks().has(edge) ? mask & ~skipMasks().get(edge) : mask);

// For each distance from `end`, the files that are that far, each with the variants in which it is.
function levelsAbove(end, follows) {
  const levels = [new Map([[end, maskOf([0, ...variantsOf(end)])]])];
  const seen = new Map(levels[0]);
  while (levels.at(-1).size) {
    const next = new Map();
    for (const [file, mask] of levels.at(-1)) {
      for (const edge of inward()[file]) {
        const includer = edges.from[edge];
        const fresh = follows(edge) ? taking(mask, edge) & ~(seen.get(includer) ?? 0n) : 0n;
        if (!fresh) continue;
        seen.set(includer, (seen.get(includer) ?? 0n) | fresh);
        next.set(includer, (next.get(includer) ?? 0n) | fresh);
      }
    }
    levels.push(next);
  }
  return levels;
}

// The variants in which a file is on this level, of those that open the file.
const ownVariants = (level, file) => (level.has(file) ? level.get(file) & maskOf(variantsOf(file)) : 0n);
// Direct includes first. Only what they do not reach is reached by unknown routes.
const SEARCHES = [(edge) => !isRoute(edge), ...(totals.reaches ? [() => true] : [])];

// Rows of {file, distance}, nearest first. The distance is null where the route is unknown.
function dependentsOf(end) {
  const found = new Map([[end, 0]]);
  for (const follows of SEARCHES) {
    const isDirect = follows === SEARCHES[0];
    levelsAbove(end, follows).forEach((level, distance) => {
      for (const file of level.keys()) {
        if (!found.has(file) && ownVariants(level, file)) found.set(file, isDirect ? distance : null);
      }
    });
  }
  found.delete(end);
  const rows = [...found].map(([file, distance]) => ({ file, distance }));
  return rows.sort((a, b) => (a.distance ?? 1e9) - (b.distance ?? 1e9) || a.file - b.file);
}

// The edges of a shortest chain. Of several, the one whose paths sort first, as the files' numbers do.
function chainOf(start, end) {
  for (const follows of SEARCHES) {
    const levels = levelsAbove(end, follows);
    const length = levels.findIndex((level) => ownVariants(level, start));
    if (length < 0) continue;
    let [at, mask] = [start, ownVariants(levels[length], start)];
    return levels
      .slice(0, length)
      .reverse()
      .map((level) => {
        const onward = (edge) => (follows(edge) ? taking(mask, edge) & (level.get(edges.to[edge]) ?? 0n) : 0n);
        const edge = outward()[at].find(onward);
        [at, mask] = [edges.to[edge], onward(edge)];
        return edge;
      });
  }
  return [];
}
