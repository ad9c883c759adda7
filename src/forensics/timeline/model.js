// The ledger's data, and questions about it. The four scripts are joined into one, this one first.
"use strict";

/**
 * @typedef {[time: number, signer: number, kind: string | null, summary: string, effect: string | null]} LedgerEvent
 * @typedef {[position: number, truth: string, retrieval: string, security: string, freshness: string]} BeliefStep
 * @typedef {[position: number, source: string, belief: number | null, relation: string]} Ground
 * @typedef {[position: number, label: string | null, approved: boolean, version: string]} FileStep
 * @typedef {{id: string, statement: string, author: string, reason: string | null,
 *   steps: BeliefStep[], grounds: Ground[], events: number[]}} Belief
 * @typedef {{path: string, steps: FileStep[]}} ContextFile
 * @typedef {{ledger: string, made: number, ceiling: string, ok: boolean,
 *   findings: [position: number, rule: string, message: string, acknowledged: boolean][], caveats: string[],
 *   signers: string[], events: LedgerEvent[], beliefs: Belief[], files: ContextFile[]}} Data
 * @typedef {"beliefs" | "files" | "events"} Tab
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const lastPosition = Math.max(0, data.events.length - 1);
const AXES = /** @type {const} */ ([[1, "truth"], [2, "retrieval"], [3, "security"], [4, "freshness"]]);

/** The groups of the activity chart, from the bottom of a bar up. Any other kind is governance. */
const KINDS_BY_GROUP = {
  claims: ["claim", "evidence", "adopt", "task"],
  reads: ["receipt", "labels"],
  review: ["transition", "approve", "clear", "dismiss", "retire"],
  governance: ["genesis"],
  alarms: ["quarantine", "report", "refusal", "revoke", "withdraw"],
};
const groupOfKind = new Map(
  Object.entries(KINDS_BY_GROUP).flatMap(([group, kinds]) => kinds.map((kind) => [kind, group])),
);

/** For each belief, the beliefs that cite it. @type {Map<number, {belief: number, ground: Ground}[]>} */
const citedBy = new Map();
data.beliefs.forEach(({ grounds }, belief) => {
  for (const ground of grounds) {
    if (ground[2] === null) continue;
    const citing = citedBy.get(ground[2]) ?? [];
    citing.push({ belief, ground });
    citedBy.set(ground[2], citing);
  }
});

/** @param {LedgerEvent} event */
function groupOf([, , kind, , effect]) {
  return effect === "violation" ? "alarms" : (groupOfKind.get(kind ?? "") ?? "governance");
}

/**
 * The step in force just after the event at `position`.
 * @template {BeliefStep | FileStep} Step
 * @param {Step[]} steps
 * @param {number} position
 */
function stepAt(steps, position) {
  return steps.findLast((step) => step[0] <= position);
}

/** The one state that says most about a belief. @param {BeliefStep | undefined} step */
function headline(step) {
  if (!step) return "not yet";
  const [, truth, retrieval, security, freshness] = step;
  if (security !== "clean") return security;
  if (retrieval === "hidden" || retrieval === "blocked" || retrieval === "privileged_only") return retrieval;
  if (truth !== "supported") return truth;
  if (retrieval !== "normal") return retrieval;
  return freshness === "fresh" ? truth : freshness;
}

/** @param {FileStep | undefined} step */
function labelOf(step) {
  return step ? (step[1] ?? "gone") : "not yet";
}

/** As `replay --at` has it: the end of the longest start of the log with no later stamp. @param {number} time */
function positionAt(time) {
  const later = data.events.findIndex((event) => event[0] > time);
  return later < 0 ? lastPosition : Math.max(0, later - 1);
}

/** @param {Belief} belief */
function shortId(belief) {
  return belief.id.slice(-8);
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Swedish writes the year first and a 24-hour clock, as `--at` takes them.
const clock = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });

/** A signer can attest any number, so one beyond the calendar is shown as it is. @param {number} time */
function formatTime(time) {
  return Number.isNaN(new Date(time).getTime()) ? `${time} ms` : clock.format(time);
}

/** @type {Partial<Record<Tab, string[]>>} */
const searchable = {};

/** What the search box looks through for each row of a tab. @param {Tab} tab */
function searchTexts(tab) {
  const texts = {
    beliefs: () => data.beliefs.map((it) => [it.id, it.statement, it.author, ...it.grounds.map((ground) => ground[1])]),
    files: () => data.files.map((it) => [it.path, ...it.steps.map((step) => step[3])]),
    events: () => data.events.map(([, signer, kind, summary]) => [data.signers[signer], kind, summary]),
  };
  return (searchable[tab] ??= texts[tab]().map((parts) => parts.join(" ").toLowerCase()));
}

/** The words that the filter can pick a row by. @param {Tab} tab @param {number} index @param {number} position */
function statesOf(tab, index, position) {
  if (tab === "beliefs") return stepAt(data.beliefs[index].steps, position)?.slice(1) ?? [];
  if (tab === "files") return [labelOf(stepAt(data.files[index].steps, position))];
  return [data.events[index][2], data.events[index][4]];
}

/** Every word that `statesOf` ever gives. @param {Tab} tab */
function filterWords(tab) {
  const words = {
    beliefs: () => data.beliefs.flatMap((it) => it.steps.flatMap((step) => step.slice(1))),
    files: () => data.files.flatMap((it) => it.steps.map(labelOf)),
    events: () => data.events.flatMap((event) => [event[2], event[4]]),
  };
  return [...new Set(words[tab]())].filter(Boolean).map(String).sort();
}
