// A file beside its approved version, with each finding at its line.
import { element } from "../../web/dom.js";
import { inline, marked } from "./text.js";

/** @typedef {import("./types.js").DiffLine} DiffLine */

/** @param {import("./types.js").FileContent} content @param {import("./types.js").Finding[]} findings */
export function drawContent({ type, base, hunks = [] }, findings) {
  if (type === "not_read") return [];
  if (type === "not_text") return [element("p", "notice waiting", "Its bytes are not text, and are not shown.")];
  const isCompared = base === "approved";
  if (!hunks.length) return [element("p", "notice waiting", isCompared ? "Only its encoding differs from the approved version." : "It is empty.")];
  const diff = element("div", isCompared ? "diff compared" : "diff");
  diff.append(element("div", "pair heads", isCompared && element("div", "", "Approved"), element("div", "", isCompared ? "Now" : "All of the file")));
  hunks.forEach((hunk, place) => {
    if (place > 0) diff.append(element("div", "gap", "Unchanged lines are left out"));
    for (const [old, now] of pairs(hunk)) {
      const found = findings.filter(({ line }) => line !== null && line === now?.number);
      diff.append(element("div", found.length ? "pair flagged" : "pair", isCompared && side(old, now, "old"), side(now, old, "now")));
      for (const { message } of found) diff.append(element("p", "notice bad", inline(message)));
    }
  });
  return [base === "unavailable" && element("p", "quiet", "The approved version is not on this machine, so here is all of it."), diff];
}

/** Each removed line beside the added line that took its place. @param {DiffLine[]} hunk */
function pairs(hunk) {
  /** @type {[DiffLine | undefined, DiffLine | undefined][]} */
  const rows = [];
  let unpaired = 0;
  for (const line of hunk) {
    if (line.change === "removed") rows.push([line, undefined]);
    else if (line.change === "kept") unpaired = rows.push([line, line]);
    else if (unpaired < rows.length) rows[unpaired++][1] = line;
    else unpaired = rows.push([undefined, line]);
  }
  return rows;
}

/** @param {DiffLine | undefined} line @param {DiffLine | undefined} other @param {string} version */
function side(line, other, version) {
  if (!line) return element("div", `line absent ${version}`);
  const text = inline(line.text, "block");
  if (other && line.change !== "kept") {
    const [before, changed, after] = splitAtChange(line.text, other.text).map(marked);
    text.replaceChildren(before, element(line.change === "added" ? "ins" : "del", "", changed), after);
  }
  const number = element("span", "number", version === "now" ? String(line.number) : "");
  const sign = element("span", "sign", { added: "+", removed: "−", kept: "" }[line.change]);
  return element("div", `line ${line.change} ${version}`, number, sign, text);
}

/** The words that both start with, those that differ, and those that both end with. @param {string} text @param {string} other */
function splitAtChange(text, other) {
  const [ours, theirs] = [text, other].map((it) => it.split(/(?<=\s)/));
  const most = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start++;
  while (start + end < most && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  return [ours.slice(0, start), ours.slice(start, ours.length - end), ours.slice(ours.length - end)].map((part) => part.join(""));
}
