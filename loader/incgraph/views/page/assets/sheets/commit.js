// The sheet on one commit of the history.
"use strict";

// A file as it was called in that commit, which is a link if the graph still has it.
function oldFile(path) {
  const file = fileAt(path);
  return file === undefined ? el("span", { className: "path" }, ...pathText(path)) : fileLink(file);
}

function blamedLine(blamed) {
  const effect = `${blamed.growth > 0 ? "brought in" : "no longer brought in"} ${bytes(Math.abs(blamed.growth))}`;
  const [includer, included] = [blamed.from, blamed.to].map(oldFile);
  return el("p", { className: "blame" }, includer, `:${blamed.line} → `, included, ` ${effect}.`);
}

function commitSheet() {
  const commit = commits.find((each) => each.hash === address.get("commit"));
  if (!commit) return missingSheet(`The commit ${address.get("commit")}`);
  const figures = tiles({
    Growth: growth(commit.growth),
    "From new and deleted sources": growth(commit.source_growth),
    "Sources expand to": bytes(commit.bytes),
    "Units rebuilt": number(commit.rebuilt),
    "Rebuild time": seconds(commit.seconds),
  });
  const columns = [
    { title: "Changed file", value: pathOf, cell: (file) => [fileLink(file)] },
    { title: "Sources", help: "Sources that include it today", value: (file) => files.sources[file], format: count },
  ];
  const changedFiles = commit.files.filter(isShown);
  return {
    title: [commit.subject || "A commit with no subject"],
    content: [
      el("p", { className: "lead" }, `${commit.author}, ${dayOf(commit)}, ${commit.hash}`),
      commit.incomplete ? warning("These figures may lack includes or sources. “incgraph history” says why.") : "",
      el("dl", { className: "tiles" }, ...figures),
      commit.blamed ? blamedLine(commit.blamed) : "",
      changedFiles.length ? table(columns, changedFiles, { sort: "sources" }) : empty("It changed no file of this page."),
    ],
  };
}
