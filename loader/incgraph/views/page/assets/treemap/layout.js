// Where the treemap's boxes go, in pixels. Rows are squarified, as by Bruls, Huizing and van Wijk.
"use strict";

const TREEMAP_HEADING = 22;
const TREEMAP_MARGIN = 3;

// Fills the rectangle with `siblings`, largest first. A row grows while that makes its boxes squarer.
function squarify(siblings, { x, y, width, height }) {
  let left = [...siblings].sort((a, b) => b.value - a.value);
  const total = (some) => sum(some.map((box) => box.value));
  while (left.length) {
    const [upright, whole] = [width >= height, total(left)];
    const [along, across] = upright ? [height, width] : [width, height];
    const thickness = (row) => (across * total(row)) / whole;
    const length = (box, row) => (along * box.value) / total(row);
    const stretch = (row) =>
      greatest(row.map((box) => length(box, row) / thickness(row)).map((ratio) => Math.max(ratio, 1 / ratio)));
    let taken = 1;
    while (taken < left.length && stretch(left.slice(0, taken + 1)) <= stretch(left.slice(0, taken))) taken++;
    const row = left.slice(0, taken);
    const thick = thickness(row);
    let at = 0;
    for (const box of row) {
      const long = length(box, row);
      box.place = upright ? { x, y: y + at, width: thick, height: long } : { x: x + at, y, width: long, height: thick };
      at += long;
    }
    if (upright) [x, width] = [x + thick, width - thick];
    else [y, height] = [y + thick, height - thick];
    left = left.slice(taken);
  }
}

// Gives each box its `place`, and returns those that have one: a folder with no room shows nothing inside.
function layOut(boxes, parent, room) {
  const siblings = boxes.filter((box) => box.parent === parent);
  if (room.width < 1 || room.height < 1) return [];
  squarify(siblings, room);
  return siblings.flatMap((box) => {
    const { x, y, width, height } = box.place;
    const inside = {
      x: x + TREEMAP_MARGIN,
      y: y + TREEMAP_HEADING,
      width: width - 2 * TREEMAP_MARGIN,
      height: height - TREEMAP_HEADING - TREEMAP_MARGIN,
    };
    return [box, ...(box.opened ? layOut(boxes, box, inside) : [])];
  });
}
