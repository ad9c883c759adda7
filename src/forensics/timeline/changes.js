// What differs between two moments.
import { NOT_YET, data, refs, stateOf, stepAt } from "./model.js";

const GOVERNANCE = ["enrol", "revoke", "policy", "upgrade"];

/**
 * @param {import("./model.js").Moment} from
 * @param {import("./model.js").Moment} to
 * @returns {import("./rows.js").Item[]}
 */
export function changesBetween(from, to) {
  /** @param {import("./model.js").Ref} ref @param {import("./model.js").Moment} moment */
  const parts = (ref, moment) => {
    const [subject, place] = ref;
    const rest =
      subject === "belief"
        ? (stepAt(data.beliefs[place].steps, moment.position)?.[1].axes ?? [])
        : [`version ${stepAt(data.sources[place].steps, moment.position)?.[2] || "unknown"}`];
    return [stateOf(ref, moment), ...rest];
  };
  const things = [...refs("belief", data.beliefs.keys()).reverse(), ...refs("source", data.sources.keys())];
  const changed = things.flatMap((ref) => {
    const [before, after] = [parts(ref, from), parts(ref, to)];
    if (String(before) === String(after)) return [];
    const moved = before.flatMap((part, place) => (part === after[place] ? [] : [`${part} → ${after[place]}`]));
    const note = before[0] === NOT_YET ? "new" : after[0] === NOT_YET ? moved[0] : moved.join(", ");
    const [was, is] = [before[0] === "served", after[0] === "served"];
    const state = was !== is ? (is ? "began to be served" : "ceased to be served") : before[0] === NOT_YET ? "new" : "changed";
    return [{ ref, state, note: note.replaceAll("_", " ") }];
  });
  const [first, last] = [from.position, to.position].sort((one, other) => one - other);
  const governance = refs("event", data.events.keys())
    .slice(first + 1, last + 1)
    .filter(([, position]) => !data.events[position].effect && GOVERNANCE.includes(data.events[position].kind ?? ""))
    .map((ref) => ({ ref, state: "keys and policy" }));
  const order = ["ceased to be served", "began to be served", "changed", "new"];
  return [...changed.sort((one, other) => order.indexOf(one.state) - order.indexOf(other.state)), ...governance];
}
