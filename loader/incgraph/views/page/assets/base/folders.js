// Folders as a tree, and the way back up from an open one.
"use strict";

// The folders of these files. Each has its own `files`, and `all` that lie below it.
function folderTree(members) {
  const folder = (name, parent) => ({
    name,
    parent,
    path: parent?.path ? `${parent.path}/${name}` : name,
    folders: new Map(),
    files: [],
    all: [],
  });
  const root = folder("", null);
  for (const file of members) {
    let at = root;
    at.all.push(file);
    for (const name of files.path[file].split("/").slice(0, -1)) {
      if (!at.folders.has(name)) at.folders.set(name, folder(name, at));
      at = at.folders.get(name);
      at.all.push(file);
    }
    at.files.push(file);
  }
  return root;
}

// The folder of that path, or the nearest above it that the tree has.
function folderAt(root, path) {
  let at = root;
  for (const name of path?.split("/") ?? []) {
    if (!at.folders.has(name)) break;
    at = at.folders.get(name);
  }
  return at;
}

function setCrumbs(section, folder, open, hint) {
  const parts = [folder.name || "All folders", `. ${hint}`];
  for (let above = folder.parent; above; above = above.parent) {
    const target = above;
    parts.unshift(
      button(() => open(target), target.name || "All folders"),
      " / ",
    );
  }
  find(`${section} .crumbs`).replaceChildren(...parts);
}
