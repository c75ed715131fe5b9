// Which boxes the treemap has: only those large enough to read, which keeps it quick at any size.
"use strict";

const TREEMAP_FIRST_BOXES = 8;
const TREEMAP_LEVELS = 2;
const TREEMAP_COLOURS = 7;

// A chain of folders that each hold only the next is one box, since every heading takes area from the files.
function endOfChain(folder) {
  return !folder.files.length && folder.folders.size === 1 ? endOfChain([...folder.folders.values()][0]) : folder;
}

// A folder's subfolders and files, largest first.
function partsBySize(folder, value) {
  return [
    ...[...folder.folders.values()].map(endOfChain).map((sub) => ({ sub, members: sub.all, area: sum(sub.all.map(value)) })),
    ...folder.files.map((file) => ({ file, members: [file], area: value(file) })),
  ].sort((a, b) => b.area - a.area);
}

const smallerFiles = (parts) => counted(sum(parts.map((part) => part.members.length)), "smaller file");

// The boxes of `top` without its `skipped` largest parts. A box is a `file`, or `opens` another view.
function treemapBoxes(top, skipped, measure, leastShare) {
  const made = [];
  const add = (box) => made[made.push({ text: "", ...box }) - 1];
  const first = partsBySize(top, measure.value).slice(skipped);
  const least = sum(first.map((part) => part.area)) * leastShare;

  function addParts(folder, parts, parent, level, inherited) {
    const large = parts.filter((part, at) => part.area >= least || (level === 0 && at < TREEMAP_FIRST_BOXES));
    const below = level + Number(parts.length > 1);
    let colours = 0;
    for (const { sub, file, area } of large) {
      if (sub) {
        const colour = inherited ?? (below ? `box-${colours++ % TREEMAP_COLOURS}` : null);
        const roomy = area >= least * Math.min(2 * sub.all.length, 8);
        const opened = parts.length === 1 || (level < TREEMAP_LEVELS && roomy);
        const label = `${sub.path.slice(folder.path && folder.path.length + 1)}/`;
        const box = { label, hover: `${sub.path}/`, opens: { folder: sub.path, smaller: null } };
        const added = add({ ...box, parent, value: area, opened, colour: opened ? "page" : colour });
        if (opened) addParts(sub, partsBySize(sub, measure.value), added, below, colour);
      } else {
        const [hover, text] = [files.path[file], measure.text(area, file)];
        const colour = inherited ?? (folder.folders.size ? "box-loose" : "box-0");
        add({ label: hover.split("/").at(-1), hover, text, parent, value: area, colour, file });
      }
    }

    // The small parts share one box, which opens like a folder.
    const small = parts.slice(large.length);
    if (!small.length) return;
    const label = smallerFiles(small);
    const opens = { folder: folder.path || null, smaller: large.length + (folder === top ? skipped : 0) };
    add({ label, hover: label, parent, value: sum(small.map((part) => part.area)), colour: "rule", opens });
  }

  addParts(top, first, null, 0, null);
  return made;
}
