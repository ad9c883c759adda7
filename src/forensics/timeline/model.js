// The ledger's data, and questions about it. Every verdict is the gate's own: this only looks it up.
import { searchForm } from "../../web/format.js";

/**
 * @typedef {"belief" | "source" | "session" | "event" | "audit"} Subject
 * @typedef {[subject: Subject, place: number]} Ref
 * @typedef {{position: number, time: number}} Moment Position -1 is before the first event.
 * @typedef {{id: string, time: number, stamp?: number, signer: number, kind: string | null, text: string,
 *   effect?: string}} LedgerEvent
 * @typedef {[position: number, {axes: string[], verdict: number, later?: [time: number, verdict: number][]}]} BeliefStep
 * @typedef {[position: number, typed: string, relation: string, cited: Ref | null]} Ground
 * @typedef {{id: string, claim: string, statement: string, author: string, steps: BeliefStep[], grounds: Ground[],
 *   events: number[]}} Belief
 * @typedef {[position: number, state: string, version: string, signals: string[]]} SourceStep
 * @typedef {{name: string, kind: string, steps: SourceStep[], events: number[]}} Source
 * @typedef {[position: number, time: number, verb: string, name: string, source: number | null]} Action
 * @typedef {{name: string | null, signer: number, served: [position: number, beliefs: number[], files: number[]][],
 *   wrote: number[], actions: Action[], events: number[]}} Session
 * @typedef {{ledger: string, made: number, ceiling: string, ok: boolean,
 *   findings: [position: number, rule: string, message: string, acknowledged: boolean][], caveats: string[],
 *   signers: string[], verdicts: [reason: string | null, sentence: string][], events: LedgerEvent[],
 *   beliefs: Belief[], sources: Source[], sessions: Session[], reports: number[]}} Data
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const lastPosition = data.events.length - 1;
/** The whole log, when the page was made. @type {Moment} */
export const latest = { position: lastPosition, time: data.made };
export const NOT_YET = "not yet";

/** @type {Record<string, string[]>} */
const STATES_BY_TONE = {
  good: ["served", "approved", "supported", "normal", "clean", "fresh"],
  waiting: ["unverified", "restricted", "stale", "suspicious", "not reviewed", "changed since review", "void"],
  bad: ["quarantined", "malicious", "tainted", "flagged", "blocked", "external", "violation", "quarantine", "report",
    "refusal", "revoke", "withdraw"],
};
const tones = new Map(Object.entries(STATES_BY_TONE).flatMap(([tone, states]) => states.map((state) => [state, tone])));

/** @param {string} state */
export function toneOf(state) {
  return /** @type {import("../../web/dom.js").Tone} */ (tones.get(state) ?? "off");
}

/** How many of `length` items, from the first on, pass a test that fails for all the rest. @param {number} length @param {(place: number) => boolean} passes */
function countWhile(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {number} position @returns {Moment} */
export function atPosition(position) {
  const within = Math.min(lastPosition, Math.max(0, Math.floor(position) || 0));
  return { position: within, time: data.events[within]?.time ?? data.made };
}

/** @param {number} time @returns {Moment} */
export function atTime(time) {
  return { position: countWhile(data.events.length, (place) => data.events[place].time <= time) - 1, time };
}

/**
 * The step in force just after the event at `position`.
 * @template {BeliefStep | SourceStep} Step
 * @param {Step[]} steps
 * @param {number} position
 * @returns {Step | undefined}
 */
export function stepAt(steps, position) {
  return steps[countWhile(steps.length, (place) => steps[place][0] <= position) - 1];
}

/** The gate's reason and sentence, unless the belief was not there yet. @param {Belief} belief @param {Moment} moment */
export function verdictAt(belief, { position, time }) {
  const step = stepAt(belief.steps, position)?.[1];
  return step && data.verdicts[step.later?.findLast(([from]) => from <= time)?.[1] ?? step.verdict];
}

/** "served", or the reason that recall gives for withholding it. @param {Belief} belief @param {Moment} moment */
export function beliefState(belief, moment) {
  const verdict = verdictAt(belief, moment);
  return verdict ? (verdict[0] ?? "served") : NOT_YET;
}

/** Each position at which the belief's state changed, by an event or by the clock. @param {Belief} belief */
export function beliefCourse(belief) {
  const deadlines = belief.steps.flatMap(([, { later }]) => later ?? []);
  const positions = [...belief.steps.map(([position]) => position), ...deadlines.map(([time]) => atTime(time - 1).position + 1)];
  return positions
    .filter((position) => position <= lastPosition)
    .sort((first, second) => first - second)
    .map((position) => /** @type {[number, string]} */ ([position, beliefState(belief, atPosition(position))]))
    .filter(([, state], place, all) => state !== (all[place - 1]?.[1] ?? NOT_YET));
}

/** @param {Ref} ref @param {Moment} moment */
export function stateOf([subject, place], moment) {
  if (subject === "belief") return beliefState(data.beliefs[place], moment);
  if (subject === "event") return data.events[place].effect ?? data.events[place].kind ?? "malformed";
  if (subject === "audit") return data.ok ? "passed" : "violation";
  if (subject === "session") return data.sessions[place].events[0] <= moment.position ? "session" : NOT_YET;
  const { steps, events } = data.sources[place];
  return stepAt(steps, moment.position)?.[1] ?? ((events[0] ?? actionsOn([subject, place])[0]?.action[0]) > moment.position ? NOT_YET : "no decision");
}

/**
 * Lists of values by `Ref`, which `fill` adds when one is first asked for.
 * @template Value
 * @param {(add: (ref: Ref, value: Value) => void) => void} fill
 * @returns {(ref: Ref) => Value[]}
 */
function lazyIndex(fill) {
  /** @type {Map<string, Value[]> | undefined} */
  let lists;
  return (ref) => {
    if (!lists) {
      const made = (lists = new Map());
      fill((key, value) => made.get(String(key))?.push(value) ?? made.set(String(key), [value]));
    }
    return lists.get(String(ref)) ?? [];
  };
}

/** The beliefs whose evidence names exactly this belief or source. @type {(ref: Ref) => {belief: number, ground: Ground}[]} */
export const citing = lazyIndex((add) => {
  for (const [belief, { grounds }] of data.beliefs.entries()) {
    for (const ground of grounds) if (ground[3]) add(ground[3], { belief, ground });
  }
});

/** The receipts for a belief or file. @type {(ref: Ref) => {session: number, position: number}[]} */
export const receiptsFor = lazyIndex((add) => {
  for (const [session, { served }] of data.sessions.entries()) {
    for (const receipt of served) servedBy(receipt).forEach((ref) => add(ref, { session, position: receipt[0] }));
  }
});

/** The fetches of a URL, or the writes to a file. @type {(ref: Ref) => {session: number, action: Action}[]} */
export const actionsOn = lazyIndex((add) => {
  for (const [session, { actions }] of data.sessions.entries()) {
    for (const action of actions) if (action[4] !== null) add(["source", action[4]], { session, action });
  }
});

/** @param {Session["served"][number]} receipt @returns {Ref[]} */
export function servedBy([, beliefs, files]) {
  return [...refs("belief", beliefs), ...refs("source", files)];
}

/** All that an event names. @type {(ref: Ref) => Ref[]} */
export const namedBy = lazyIndex((add) => {
  for (const subject of /** @type {const} */ (["session", "belief", "source"])) {
    data[`${subject}s`].forEach(({ events }, place) => events.forEach((at) => add(["event", at], [subject, place])));
  }
  for (const receipt of data.sessions.flatMap(({ served }) => served)) {
    servedBy(receipt).forEach((ref) => add(["event", receipt[0]], ref));
  }
});

/** @param {Subject} subject @param {Iterable<number>} places @returns {Ref[]} */
export function refs(subject, places) {
  return Array.from(places, (place) => [subject, place]);
}

/** @param {Ref} ref @returns {string} */
export function nameOf([subject, place]) {
  if (subject === "belief") return data.beliefs[place].statement;
  if (subject === "source") return data.sources[place].name;
  if (subject === "event") return data.events[place].text;
  if (subject === "audit") return data.ok ? "The log is intact" : "The log fails its audit";
  const { name, signer } = data.sessions[place];
  return name === null ? `${data.signers[signer]}, in no known session` : `Session ${name}`;
}

/** @type {Map<string, string>} */
const searchTexts = new Map();

/** All that the search box finds a row by. @param {Ref} ref */
export function searchText(ref) {
  const text = searchTexts.get(String(ref)) ?? searchForm([nameOf(ref), ...otherNames(ref)].join(" "));
  searchTexts.set(String(ref), text);
  return text;
}

/** @param {Ref} ref @returns {string[]} */
function otherNames(ref) {
  const [subject, place] = ref;
  const signers = (/** @type {number[]} */ events) => events.map((at) => data.signers[data.events[at].signer]);
  if (subject === "belief") {
    const { id, claim, grounds, events } = data.beliefs[place];
    return [id, claim, ...grounds.map((ground) => ground[1]), ...signers(events)];
  }
  if (subject === "source") {
    const { steps, events } = data.sources[place];
    return [...steps.flatMap((step) => [step[2], ...step[3]]), ...signers(events)];
  }
  if (subject === "session") return [data.signers[data.sessions[place].signer], ...data.sessions[place].actions.map((it) => it[3])];
  if (subject === "audit") return data.findings.map((finding) => finding[2]);
  const { id, kind, effect } = data.events[place];
  return [id, kind ?? "", effect ?? "", ...signers([place]), ...namedBy(ref).map(nameOf)];
}
