// Figures as text, each with the sign that says how well the graph knows it. A format is a function from a
// number to its text. `signed`, `bound` and `saving` wrap a format in one that adds such a sign.
"use strict";

const UNKNOWN = "?";

const number = (value) => (value === null ? "" : value.toLocaleString("en"));
const counted = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

function bytes(value) {
  if (value === null) return "";
  if (value < 0) return `−${bytes(-value)}`;
  if (value < 1000) return `${value} B`;
  // The limits are where rounding would give 1000 and 100.0.
  let [scaled, power] = [value / 1000, 0];
  while (scaled >= 999.5 && power < 4) [scaled, power] = [scaled / 1000, power + 1];
  return `${scaled.toFixed(scaled < 99.95 ? 1 : 0)} ${"kMGTP"[power]}B`;
}

function seconds(value) {
  if (value === null) return "";
  if (value < 0.9995) return value > 0 && value < 0.0005 ? "< 1 ms" : `${Math.round(value * 1000)} ms`;
  return `${value < 99.95 ? value.toFixed(1) : number(Math.round(value))} s`;
}

// Counts files where the input gives no sizes.
const size = (value) => (totals.sized || value === null ? bytes(value) : counted(value, "file"));

const signed = (sign, format) => (value) => (value === null ? "" : sign + format(value));

// An incomplete graph may lack includes. An overstated one may have routes that no unit takes.
function boundSign() {
  if (report.overstated) return report.complete ? "≤ " : "≈ ";
  return report.complete ? "" : "≥ ";
}

// For a figure that only grows with more includes.
function bound(format) {
  const withSign = signed(boundSign(), format);
  return (value) => {
    if (value !== 0) return withSign(value);
    return report.complete ? format(0) : UNKNOWN; // "At least 0" would say nothing.
  };
}

// A count of files or of include lines, which joining the units' includes does not overstate.
const atLeast = (value) => (report.complete ? number(value) : value ? `≥ ${number(value)}` : UNKNOWN);
const count = bound(number);

// A cost or a saving is no bound: a missing include can add to it, or be a second route that undoes it.
const isCertain = report.complete && !report.overstated;
const saving = (format) => signed(isCertain ? "" : "≈ ", format);
const showsSavings = () => totals.sources > 0 && (report.complete || address.has("estimates"));
// Where some units have no recorded time, a time of 0 is unknown.
const knownTime = (value) => (value === 0 && units.seconds.includes(null) ? null : value);
const savedSeconds = (value, estimated) => signed(isCertain && !estimated ? "" : "≈ ", seconds)(knownTime(value));
const timeTaken = (value, lacksRecords) => signed(lacksRecords ? "≥ " : "", seconds)(value);
// A scan counts too much, so what it lacks makes no lower bound of a size.
const expansion = report.scanned ? saving(size) : bound(size);

// A file that has dependents has a direct includer, even if the graph does not show which.
const directOf = (file) => Math.max(files.direct[file], Math.min(files.dependents[file], 1));
// A file of unknown size costs more than what it brings in, by an unknown amount.
const costOf = (file) => (isWrapper(file) || (totals.sized && files.bytes[file] === null) ? null : files.cost[file]);
