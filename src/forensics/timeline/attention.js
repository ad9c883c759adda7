// What an investigator should look at first, most urgent first.
import { counted } from "../../web/format.js";
import { actionsOn, data, namedBy, receiptsFor, refs, stateOf, toneOf } from "./model.js";

/** @param {import("./model.js").Moment} moment @returns {import("./rows.js").Item[]} */
export function needsAttention(moment) {
  /** @typedef {import("./model.js").Ref} Ref */
  const isContained = (/** @type {Ref} */ ref) => toneOf(stateOf(ref, moment)) === "bad";
  const readers = (/** @type {Ref} */ ref) =>
    new Set(receiptsFor(ref).filter((it) => it.position <= moment.position).map((it) => it.session));
  /** @param {Ref} ref */
  const contained = (ref) => {
    const { size } = readers(ref);
    return { ref, state: "contained", note: size ? `had been served to ${counted(size, "session")}` : undefined };
  };

  const audit = refs("audit", data.ok ? [] : [0]).map((ref) => ({ ref, state: "audit" }));
  const reports = refs("event", data.reports.filter((position) => position <= moment.position));
  const reported = [...new Map(reports.flatMap(namedBy).map((ref) => [String(ref), ref])).values()]
    .filter((ref) => stateOf(ref, moment) === "served")
    .map((ref) => ({ ref, state: "reported", note: "reported, and still served" }));
  const [sources, beliefs] = [refs("source", data.sources.keys()), refs("belief", data.beliefs.keys())];
  // A belief with no text to read is no place to start.
  const hasText = (/** @type {Ref} */ [, place]) => !/^\((erased|withheld)\)$/.test(data.beliefs[place].statement);
  const held = beliefs.filter(isContained);
  const all = [...sources.filter(isContained), ...held.filter(hasText), ...held.filter((ref) => !hasText(ref))];
  const fetchers = (/** @type {Ref} */ ref) =>
    actionsOn(ref).filter(({ action }) => action[0] <= moment.position && action[2] === "fetched").map((it) => it.session);
  const contacts = Map.groupBy(all.flatMap((ref) => [...new Set([...readers(ref), ...fetchers(ref)])]), (session) => session);
  const exposed = refs("session", contacts.keys()).map((ref) => {
    const count = counted(contacts.get(ref[1])?.length ?? 0, "item");
    return { ref, state: "exposed", note: `read ${count} now contained: check what it wrote` };
  });
  const changed = sources.filter((ref) => stateOf(ref, moment) === "changed since review").map((ref) => ({ ref, state: "changed" }));
  const lost = refs("event", data.events.keys())
    .filter(([, position]) => position <= moment.position && data.events[position].effect === "void")
    .map((ref) => ({ ref, state: "void", note: "lost a race in a merge, and has no effect" }));
  return [...audit, ...reported, ...all.map(contained), ...exposed, ...changed, ...lost];
}
