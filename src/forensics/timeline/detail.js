// The panel beside the list: one thing, as it stood at the chosen moment.
import { button, element, userText } from "../../web/dom.js";
import { capitalised, formatTime } from "../../web/format.js";
import { lane } from "./chart.js";
import { actionsOn, beliefCourse, citing, data, namedBy, receiptsFor, refs, stateOf, stepAt, toneOf, verdictAt } from "./model.js";
import { servedTo, stateChip, titleOf, twoLines, writtenBy } from "./rows.js";

/**
 * @typedef {import("./model.js").Ref} Ref
 * @typedef {import("../../web/dom.js").Child} Child
 * @typedef {object} Context
 * @property {import("./model.js").Moment} moment
 * @property {(ref: Ref) => void} select
 * @property {(position: number) => void} moveTo
 */

const FIRST_ENTRIES = 30;
const GRAPH_DEPTH = 3;
const AXES = ["truth", "retrieval", "security", "freshness"];
/** A history shows these however long it is. */
const DECISIONS = ["adopt", "transition", "quarantine", "clear", "revoke", "erase", "withdraw", "retire"];

/** @type {Record<string, string | undefined>} */
const SOURCE_MEANINGS = {
  approved: "Reviewers approved this version.",
  quarantined: "It is under quarantine, so what cites it is withheld.",
  flagged: "It has poisoning signals that no reviewer has cleared.",
  "changed since review": "This version differs from every approved one.",
  "not reviewed": "No reviewer has approved it.",
  retired: "This version was retired.",
  gone: "A scan found it gone.",
  cleared: "Its quarantine has been lifted.",
  "no decision": "The ledger holds no decision about it.",
};

/** @param {Ref} ref @param {Context} context @returns {Child[]} */
export function describe(ref, context) {
  const parts = { belief: describeBelief, source: describeSource, session: describeSession, event: describeEvent, audit: describeAudit };
  const [caption, ...rest] = parts[ref[0]](ref, context);
  return [element("p", "code", caption), element("h2", "", titleOf(ref)), ...rest];
}

/** @param {Ref} ref @param {Context} context @returns {Child[]} */
function describeBelief(ref, context) {
  const [belief, { moment }] = [data.beliefs[ref[1]], context];
  const [state, verdict] = [stateOf(ref, moment), verdictAt(belief, moment)];
  const said = verdict ? `${verdict[0] ? "Withheld" : "Served"}: ${verdict[1]}.` : "It had not been adopted yet.";
  const axes = stepAt(belief.steps, moment.position)?.[1].axes;
  const axisLanes = AXES.flatMap((name, axis) => [
    element("span", "quiet", name),
    lane(belief.steps.map(([position, step]) => [position, step.axes[axis]])),
    element("span", "", axes?.[axis].replaceAll("_", " ") ?? ""),
  ]);
  const recall = [element("span", "quiet", "recall"), lane(beliefCourse(belief)), stateChip(state)];
  return [
    `belief ${belief.id}, by ${belief.author}`,
    element("p", `notice ${toneOf(state)}`, said),
    element("h3", "", "Along the log"),
    element("div", "lanes", ...recall, ...axisLanes),
    ...graph("Rests on", ref, context, sourcesOf),
    ...graph("Cited by", ref, context, dependantsOf),
    ...readersOf(ref, context),
    ...historyOf(belief.events, context),
  ];
}

/** @param {Ref} ref @param {Context} context @returns {Child[]} */
function describeSource(ref, context) {
  const { kind, steps, events } = data.sources[ref[1]];
  const state = stateOf(ref, context.moment);
  const done = actionsOn(ref).filter(({ action }) => action[0] <= context.moment.position);
  /** @param {import("./model.js").SourceStep} step */
  const change = ([position, state, version, signals]) => {
    const what = [version && `version ${version}`, signals.length > 0 && `signals: ${signals.join(", ")}`].filter(Boolean);
    const facts = element("span", "bar facts", stateChip(state), `#${position}`, userText(what.join(" · ")));
    return entry(`step ${position}`, () => context.moveTo(position), facts);
  };
  return [
    kind,
    element("p", `notice ${toneOf(state)}`, SOURCE_MEANINGS[state] ?? `${capitalised(state)}.`),
    ...section("States, newest first", steps.toReversed(), change),
    ...section(kind === "file" ? "Written by" : "Fetched by", done, ({ session, action }) => link(["session", session], context, formatTime(action[1]))),
    ...graph("Cited by", ref, context, dependantsOf),
    ...readersOf(ref, context),
    ...historyOf(events, context),
  ];
}

/** @param {Ref} ref @param {Context} context @returns {Child[]} */
function describeSession([, place], context) {
  const { signer, actions, events } = data.sessions[place];
  /** @param {import("./model.js").Action} action */
  const did = ([, time, verb, name, source]) => {
    const note = `${verb}, ${formatTime(time)}`;
    return source === null ? element("p", "entry", userText(name, "block"), element("span", "facts", note)) : link(["source", source], context, note);
  };
  const isContained = (/** @type {Ref} */ ref) => Number(toneOf(stateOf(ref, context.moment)) === "bad");
  const served = servedTo(place, context.moment).sort((one, other) => isContained(other) - isContained(one));
  return [
    `signed by ${data.signers[signer]}`,
    ...section("Fetches and writes, by its own account", actions.filter(([at]) => at <= context.moment.position), did),
    ...section("Noted", refs("belief", writtenBy(place, context.moment)), (ref) => link(ref, context)),
    ...section("Was served", served, (ref) => link(ref, context)),
    ...historyOf(events, context),
  ];
}

/** @param {Ref} ref @param {Context} context @returns {Child[]} */
function describeEvent(ref, context) {
  const { id, time, stamp, signer, kind, effect } = data.events[ref[1]];
  const when = stamp === undefined ? `at ${formatTime(time)}` : `with the stamp ${formatTime(stamp)}. It entered the log by ${formatTime(time)}`;
  return [
    `${kind ?? "malformed event"} ${id}, at position ${ref[1]}`,
    effect && element("p", `notice ${toneOf(effect)}`, `It has no effect: its group ${effect === "void" ? "lost a race in a merge" : "broke a rule"}.`),
    element("p", "quiet", "Signed by ", userText(data.signers[signer]), ` ${when}.`),
    element("p", "", button("", () => context.moveTo(ref[1]), "Show the ledger just after it")),
    ...section("It names", namedBy(ref), (named) => link(named, context)),
  ];
}

/** @param {Ref} _ref @param {Context} context @returns {Child[]} */
function describeAudit(_ref, context) {
  /** @param {import("./model.js").Data["findings"][number]} finding */
  const finding = ([position, rule, message, acknowledged]) => {
    const open = () => position < data.events.length && context.select(["event", position]);
    const facts = element("span", "facts block", `#${position} ${rule}${acknowledged ? ", acknowledged by an owner" : ""}`);
    return entry(`finding ${position}`, open, userText(message, "block"), facts);
  };
  const checked = `Signatures, roots, rules and projections were checked at ${formatTime(data.made)}.`;
  return [
    `ledger ${data.ledger}`,
    element("p", "", `${checked} That shows whether the record was altered, and not whether what it records is harmless.`),
    ...section("Findings", data.findings, finding),
    ...section("Not ruled out", data.caveats, (caveat) => element("p", "", caveat)),
  ];
}

/** @param {Ref} ref @param {Context} context */
function readersOf(ref, context) {
  const receipts = receiptsFor(ref).filter((it) => it.position <= context.moment.position);
  const firsts = [...Map.groupBy(receipts, (it) => it.session).values()].map(([first]) => first);
  return section("Served to", firsts, ({ session, position }) =>
    link(["session", session], context, `first at #${position}, ${formatTime(data.events[position].time)}`),
  );
}

/** @param {number[]} positions @param {Context} context */
function historyOf(positions, context) {
  /** @param {number} position */
  const line = (position) => entry(`event ${position}`, () => context.moveTo(position), ...twoLines(["event", position], context.moment));
  return section("History, newest first", positions.toReversed(), line, (position) => DECISIONS.includes(data.events[position].kind ?? ""));
}

/** @typedef {{ref: Ref | null, ground: import("./model.js").Ground}} Edge */

/** @param {Ref} ref @returns {Edge[]} */
function sourcesOf([subject, place]) {
  return subject === "belief" ? data.beliefs[place].grounds.map((ground) => ({ ref: ground[3], ground })) : [];
}

/** @param {Ref} ref @returns {Edge[]} */
function dependantsOf(ref) {
  return citing(ref).map(({ belief, ground }) => ({ ref: ["belief", belief], ground }));
}

/** A tree of the evidence that was there at the moment. @param {string} title @param {Ref} root @param {Context} context @param {(ref: Ref) => Edge[]} edgesOf */
function graph(title, root, context, edgesOf) {
  const drawn = new Set([String(root)]);
  /** @param {Ref} from @param {number} depth @returns {HTMLElement[]} */
  const branches = (from, depth) => {
    const edges = edgesOf(from).filter(({ ground }) => ground[0] <= context.moment.position);
    return folded(edges, ({ ref, ground: [, typed, relation] }) => {
      if (!ref) return element("li", "", element("span", "entry quiet", typed));
      const isNew = !drawn.has(String(ref)) && drawn.add(String(ref));
      const below = isNew && depth < GRAPH_DEPTH ? branches(ref, depth + 1) : [];
      const lines = typed.match(/#L\d+-L\d+$/)?.[0];
      const note = [relation !== "supports" && relation, lines].filter(Boolean).join(" ");
      return element("li", "", link(ref, context, note), below.length > 0 && element("ul", "", ...below));
    });
  };
  const top = branches(root, 1);
  return top.length ? [element("h3", "", title), element("ul", "graph", ...top)] : [];
}

/** @param {Ref} ref @param {Context} context @param {string} [note] */
function link(ref, context, note) {
  return entry(String(ref), () => context.select(ref), ...twoLines(ref, context.moment, note));
}

/** @param {string} key @param {() => void} action @param {Child[]} children */
function entry(key, action, ...children) {
  const made = button("entry", action, ...children);
  made.dataset.key = key;
  return made;
}

/**
 * @template Thing
 * @param {string} title
 * @param {Thing[]} things
 * @param {(thing: Thing) => HTMLElement} draw
 * @param {(thing: Thing) => boolean} [matters]
 */
function section(title, things, draw, matters) {
  return things.length ? [element("h3", "", title), element("div", "", ...folded(things, draw, matters))] : [];
}

/**
 * The first few things and those that matter, with a button in the place of each run of the rest.
 * @template Thing
 * @param {Thing[]} things
 * @param {(thing: Thing) => HTMLElement} draw
 * @param {(thing: Thing) => boolean} matters
 * @returns {HTMLElement[]}
 */
function folded(things, draw, matters = () => false) {
  /** @type {HTMLElement[]} */
  const shown = [];
  for (let start = 0; start < things.length; ) {
    let end = start;
    while (end < things.length && end >= FIRST_ENTRIES && !matters(things[end])) end += 1;
    if (end === start) {
      shown.push(draw(things[start++]));
      continue;
    }
    const rest = things.slice(start, end);
    const more = button("more", () => {
      const added = folded(rest, draw);
      more.replaceWith(...added);
      (added[0].querySelector("button") ?? added[0]).focus();
    }, `Show ${rest.length.toLocaleString("en")} more`);
    shown.push(more);
    start = end;
  }
  return shown;
}
