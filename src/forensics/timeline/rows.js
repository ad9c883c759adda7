// One thing in two lines, for the lists and for links in the detail.
import { chip, element, userText } from "../../web/dom.js";
import { counted, formatTime, shortId } from "../../web/format.js";
import { lane } from "./chart.js";
import { beliefCourse, citing, data, nameOf, servedBy, stateOf, stepAt, toneOf } from "./model.js";

/** @typedef {import("./model.js").Ref} Ref */
/** @typedef {import("./model.js").Moment} Moment */
/** @typedef {{ref: Ref, state: string, note?: string}} Item A row of a list. The filter picks by `state`. */

/** @param {string} state */
export function stateChip(state) {
  return chip(state.replaceAll("_", " "), toneOf(state));
}

/** An event's line is ours up to the first colon, and its signer's after it. @param {Ref} ref */
export function titleOf(ref) {
  const name = nameOf(ref);
  const colon = ref[0] === "event" ? name.indexOf(": ") : -1;
  if (colon < 0) return userText(name, "block title");
  return element("span", "block title", name.slice(0, colon + 2), userText(name.slice(colon + 2)));
}

/** @param {Ref} ref @param {Moment} moment @param {string} [note] Stands in for the usual facts. */
export function twoLines(ref, moment, note) {
  const title = titleOf(ref);
  title.classList.add("clamped");
  const facts = (note ? [note] : factsOf(ref, moment)).filter(Boolean).map((fact) => userText(fact));
  const state = stateOf(ref, moment);
  const id = ref[0] === "belief" && element("span", "code", shortId(data.beliefs[ref[1]].id));
  return [title, element("span", "bar facts", !["session", "no decision"].includes(state) && stateChip(state), id, ...facts)];
}

/** @param {Item} item @param {Moment} moment */
export function drawRow({ ref, note }, moment) {
  const [subject, place] = ref;
  const course = subject === "belief" ? beliefCourse(data.beliefs[place]) : subject === "source" ? data.sources[place].steps : [];
  return [...twoLines(ref, moment, note), course.length > 0 && lane(course)];
}

/** What a session had been served by a moment, each once. @param {number} session @param {Moment} moment */
export function servedTo(session, { position }) {
  const served = data.sessions[session].served.filter(([at]) => at <= position).flatMap(servedBy);
  return [...new Map(served.map((ref) => [String(ref), ref])).values()];
}

/** The beliefs that a session had written by a moment. @param {number} session @param {Moment} moment */
export function writtenBy(session, { position }) {
  return data.sessions[session].wrote.filter((belief) => data.beliefs[belief].steps[0][0] <= position);
}

/** @param {Ref} ref @param {Moment} moment @returns {string[]} */
function factsOf(ref, moment) {
  const [subject, place] = ref;
  if (subject === "belief") return [`by ${data.beliefs[place].author}`];
  if (subject === "source") {
    const { kind, steps } = data.sources[place];
    const beliefs = new Set(citing(ref).filter((it) => it.ground[0] <= moment.position).map((it) => it.belief));
    return [kind, stepAt(steps, moment.position)?.[2] ?? "", beliefs.size ? `cited by ${counted(beliefs.size, "belief")}` : ""];
  }
  if (subject === "session") {
    const { signer, events } = data.sessions[place];
    const did = `was served ${counted(servedTo(place, moment).length, "item")}, wrote ${counted(writtenBy(place, moment).length, "belief")}`;
    return [data.signers[signer], formatTime(data.events[events[0]].time), did];
  }
  if (subject === "audit") return [];
  const { signer, time, effect, kind } = data.events[place];
  return [`#${place}`, effect ? (kind ?? "") : "", data.signers[signer], formatTime(time), place > moment.position ? "after the moment shown" : ""];
}
