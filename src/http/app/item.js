// All that there is to read of one item of the inbox.
import { chip, element } from "../../web/dom.js";
import { capitalised, counted, shortId } from "../../web/format.js";
import { drawClaim, drawEvidence, warning } from "./claim.js";
import { drawContent } from "./diff.js";
import { inline, marked, prose, quoted } from "./text.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("../../web/dom.js").Child} Child */
/** @typedef {(choice: import("./types.js").Choice) => Child} Offer Gives the button of a numbered choice. */

const ROUTINE_FINDINGS = ["unapproved", "changed"];
const ALARMING_REASONS = ["flagged", "reported", "quarantined", "contradicted", "overruled"];
/** @type {Record<string, string>} */
const CONCERNS = {
  reported: "Reported", quarantined: "Quarantined", screened: "Screened when written", contradicted: "Contradicted",
  stale: "Marked stale", lowered: "Lowered",
};
/** @type {Record<string, string>} */
const LIKENESS = { repeat: "It repeats", variant: "It differs from", related: "It is related to" };

/** @param {string} reason */
export function reasonChip(reason) {
  return chip(reason === "waiting" ? "needs votes" : reason, ALARMING_REASONS.includes(reason) ? "bad" : ["pending", "new"].includes(reason) ? "info" : "waiting");
}

/** @param {import("./types.js").Subject} subject */
export function nameOf({ kind, path = "", repo, belief_id = "", beliefs = [] }) {
  if (kind === "belief") return `Belief ${shortId(belief_id)}`;
  if (kind === "conflict") return `Beliefs ${beliefs.map(shortId).join(", ")}`;
  return kind === "vote" ? `${path} in ${repo ?? "every repository"}` : path;
}

/** @param {Item} item @param {Offer} offer @returns {Child[]} */
export function drawItem(item, offer = () => null) {
  const { belief, file, vote, conflict } = item;
  return [
    element("div", "bar", element("h2", "", inline(nameOf(item.subject))), reasonChip(item.reason)),
    ...(belief ? drawBelief(belief, offer) : []),
    ...(file ? [drawOrigin(file), ...drawFile(file, isOnlyMoved(file) ? { type: "not_read" } : file.content, item)] : []),
    ...(vote ? drawVote(vote, item) : []),
    conflict && element("p", "", "These approved beliefs disagree about ", inline(`${conflict.subject} ${conflict.relation}`, "source"), "."),
    conflict && element("ol", "stack", ...conflict.sides.map((side, place) => element("li", "", ...drawClaim(side, ""), offer({ keep: place + 1 })))),
  ];
}

/** @param {import("./types.js").BeliefItem} belief @param {Offer} offer */
function drawBelief(belief, offer) {
  const { reading, repeats, compared, rivals } = belief;
  const replaced = compared.find(({ belief_id }) => belief_id === belief.replaces);
  const isScreened = belief.signals.length > 0 || belief.concerns.some(({ kind }) => kind === "screened");
  return [
    replaced && element("p", "notice info", `Approving it replaces belief ${shortId(replaced.belief_id)}, of scope `, inline(replaced.scope), "."),
    ...drawClaim(belief, isScreened ? "statement flagged" : "statement"),
    ...belief.concerns.map(({ kind, by, reason }) => element("div", "notice bad", `${CONCERNS[kind] ?? kind} by `, inline(by), ":", quoted(reason))),
    belief.tainted_by && element("p", "notice bad", "It rests on ", inline(belief.tainted_by), ", which is quarantined."),
    ...belief.changes.map(({ reason, diff }) => warning(inline(capitalised(reason)), diff && quoted(diff.trimEnd(), "code"))),
    (reading.actions.length > 0 || reading.is_incomplete) && warning(
      `Its session ${reading.is_uncertain ? "may have" : "had"} taken in content from outside:`,
      reading.actions.length > 0 && quoted(reading.actions.map(({ name }) => name).join("\n"), "code"),
      reading.is_incomplete && element("p", "small", "Part of that record is not in this copy."),
    ),
    drawVotes(belief.votes),
    ...drawEvidence(belief, belief.excerpts),
    endOfSigned(),
    ...section("Said again, and decided with it", repeats.map(({ statement }) => [quoted(statement ?? "")])),
    ...section("Similar beliefs", compared.map((other, place) => [...drawCompared(other, belief), offer({ replace: place + 1 })])),
    ...section("It conflicts with", rivals.map((rival) => drawClaim(rival, ""))),
  ];
}

/** Marks how far a reviewer must scroll before they can vouch. */
function endOfSigned() {
  return element("div", "end-of-signed");
}

/** @param {string} title @param {Child[][]} entries */
function section(title, entries) {
  return entries.length ? [element("h3", "", title), element("ul", "stack", ...entries.map((entry) => element("li", "", ...entry)))] : [];
}

/** @param {import("./types.js").Compared} other @param {import("./types.js").BeliefItem} note */
function drawCompared(other, note) {
  const relation = note.replaces === other.belief_id ? "Approving it replaces" : LIKENESS[other.likeness];
  const text = inline(other.statement ?? "", "block");
  if (other.likeness === "variant") {
    text.replaceChildren(...other.words.map((run) => element({ other: "del", note: "ins" }[run.in] ?? "span", "", marked(run.text))));
  }
  return [
    element("p", "quiet small", `${relation} ${other.approved ? "approved belief" : "note"} ${shortId(other.belief_id)}`),
    element("blockquote", "", text),
    other.scope !== note.scope && warning("That one has another scope: ", inline(other.scope)),
  ];
}

/** @param {import("./types.js").FileItem} file */
function isOnlyMoved(file) {
  return file.renamed_from !== null && file.approved_digest === file.digest;
}

/** @param {import("./types.js").FileItem} file */
function drawOrigin(file) {
  const change = isOnlyMoved(file) ? ", with the same bytes." : ", and has changed.";
  return file.renamed_from && element("p", "", "It was approved as ", inline(file.renamed_from, "source"), change);
}

/** @param {import("./types.js").PlanEntry} entry @param {import("./types.js").FileContent} content @param {Item} item */
function drawFile(entry, content, { choices }) {
  const findings = entry.findings.filter(({ code }) => !ROUTINE_FINDINGS.includes(code));
  const shown = new Set(content.hunks?.flat().map(({ number }) => number));
  const elsewhere = findings.filter(({ line }) => line === null || !shown.has(line));
  const canBeSettled = choices.some(({ choice }) => choice === "approve" || choice === "clear");
  return [
    ...elsewhere.map(({ line, message }) => warning(inline(line === null ? capitalised(message) : `Line ${line}: ${message}`))),
    findings.length > elsewhere.length && warning(`${counted(findings.length - elsewhere.length, "finding")} marked in the text below.`),
    !canBeSettled && entry.findings.length > 0 && element("p", "", "Next: ", prose(entry.findings[0].fix)),
    drawVotes(entry.votes),
    ...drawContent(content, findings),
    ...section("You also sign how it loads", entry.loading.map((way) => [inline(way)])),
    endOfSigned(),
    entry.digest && element("p", "code", `${counted(entry.bytes, "byte")}, sha256 ${entry.digest}`),
  ];
}

/** @param {import("./types.js").VoteItem} vote @param {Item} item */
function drawVote(vote, item) {
  const needed = element("p", "", `It takes ${vote.needed} votes.`);
  if (vote.entry) return [needed, ...drawFile(vote.entry, vote.content, item)];
  const next = warning("To approve it, check out the branch that has this version, and review there.");
  return [needed, drawVotes(vote.votes), next, ...drawContent(vote.content, []), element("p", "code", `sha256 ${vote.digest}`)];
}

/** @param {string[]} votes */
function drawVotes(votes) {
  return votes.length > 0 && element("p", "notice info", "Signed so far by ", inline(votes.join(", ")), ".");
}
