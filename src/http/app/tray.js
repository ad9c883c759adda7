// The decisions that are not signed yet. They outlast a reload, a cancelled touch and a lapsed sign-in.
import { button, byId, chip, element, redraw } from "../../web/dom.js";
import { capitalised, counted, shortId } from "../../web/format.js";
import { keyButton, problemNotice, tell, whileBusy } from "./frame.js";
import { nameOf } from "./item.js";
import { sign } from "./signing.js";
import { inline, quoted } from "./text.js";

/** @typedef {import("./types.js").Choice} Choice */
/** @typedef {import("./types.js").Item} Item */
/**
 * @typedef {object} Unsigned
 * @property {import("./types.js").Decision} decision
 * @property {string} label
 * @property {string[]} texts What the decision is about.
 * @property {string[]} effects What else it does.
 * @property {string[]} settles The keys of the subjects whose fate it decides.
 * @property {number} answer The same for the decisions of one batch, which are undone together.
 */

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("tray"));

/** @type {Unsigned[]} */
let unsigned = [];
let [storedAs, usesPasskey, isSigning] = ["", true, false];

// What is being signed can be neither changed nor put out of sight.
dialog.addEventListener("close", () => isSigning && dialog.showModal());

/** @param {import("./types.js").Subject} subject */
export function keyOf({ kind, path, digest, repo, belief_id, beliefs }) {
  return belief_id ?? JSON.stringify([kind, path, digest, repo, beliefs]);
}

export function settledKeys() {
  return new Set(unsigned.flatMap(({ settles }) => settles));
}

/** Each key has its own, so that nobody signs what another read. @param {string} fingerprint @param {boolean} withPasskey */
export function startTray(fingerprint, withPasskey) {
  [storedAs, usesPasskey, isSigning] = [`tray ${fingerprint}`, withPasskey, false];
  unsigned = JSON.parse(sessionStorage.getItem(storedAs) ?? "[]");
  drawBar();
}

export function hideTray() {
  isSigning = false;
  dialog.close();
  byId("tray-bar").hidden = true;
}

/** @param {Item} item @param {Choice} choice @param {string | null} statement @returns {Unsigned} */
export function decisionOn(item, choice, statement = null) {
  const { subject, plan, belief, conflict, file, vote } = item;
  const offered = item.choices.find((offer) => JSON.stringify(offer.choice) === JSON.stringify(choice));
  const isApproval = !["reject", "quarantine", "clear"].includes(String(choice));
  const number = typeof choice === "string" ? 0 : (choice.replace ?? choice.keep ?? 0);
  const replaced = (belief?.compared ?? []).filter((other, place) => isApproval
    && (number === place + 1 || other.belief_id === belief?.replaces || (choice === "replace_variants" && other.likeness !== "related")));
  const [repeats, sides] = [choice === "clear" ? [] : (belief?.repeats ?? []), conflict?.sides ?? []];
  const digest = file?.digest ?? vote?.digest;
  return {
    decision: { subject, plan, choice, statement },
    label: statement !== null ? "approve in your words" : replaced.length ? "approve" : (offered?.label ?? ""),
    texts: (belief ? [statement ?? belief.statement] : (number ? [sides[number - 1]] : sides).map((side) => side.statement)).filter((text) => text !== null),
    effects: [
      ...replaced.map((other) => `Replaces ${shortId(other.belief_id)}, of scope ${other.scope}: ${other.statement ?? "(erased)"}`),
      ...repeats.map((other) => `Also settles its repeat ${shortId(other.belief_id)}`),
      ...sides.filter((_, place) => number && place + 1 !== number).map((side) => `Supersedes ${shortId(side.belief_id)}: ${side.statement ?? "(erased)"}`),
      ...(digest ? [`Only the version with sha256 ${digest.slice(0, 16)}…`] : []),
      ...(file?.renamed_from && isApproval ? [`Withdraws the approval of ${file.renamed_from}`] : []),
      ...(file && choice === "clear" ? file.uncleared_signals.map((signal) => `Accepts the signal ${signal}`) : []),
    ],
    settles: [keyOf(subject), ...[...replaced, ...repeats, ...sides].map(({ belief_id }) => belief_id)],
    answer: 0,
  };
}

/** False, with nothing added, if one of them would decide again what the tray decides. @param {Unsigned[]} decisions */
export function gather(decisions) {
  const settled = settledKeys();
  if (decisions.some(({ settles }) => settles.some((key) => settled.has(key)))) {
    tell("This depends on a decision in the tray. Sign the tray first, or take that decision out.", "waiting");
    return false;
  }
  const answer = (unsigned.at(-1)?.answer ?? 0) + 1;
  keep([...unsigned, ...decisions.map((decision) => ({ ...decision, answer }))]);
  return true;
}

export function undo() {
  const last = unsigned.at(-1);
  if (last) keep(unsigned.filter(({ answer }) => answer !== last.answer), keyOf(last.decision.subject));
}

export function openTray() {
  if (!unsigned.length || dialog.open) return;
  drawTray();
  dialog.showModal();
}

/** @param {Unsigned[]} decisions @param {string} [returned] The key of a subject that is to be shown again. */
function keep(decisions, returned) {
  unsigned = decisions;
  try {
    sessionStorage.setItem(storedAs, JSON.stringify(unsigned));
  } catch {
    sessionStorage.removeItem(storedAs);
    tell("The tray is too large to outlast a reload. Sign it before you leave this page.", "waiting");
  }
  drawBar();
  dispatchEvent(new CustomEvent("tray-changed", { detail: returned }));
}

function drawBar() {
  byId("tray-bar").hidden = !unsigned.length;
  const controls = [keyButton("", undo, "Undo", "u"), keyButton("primary", openTray, "Review and sign", "t")];
  controls.forEach((control, place) => (control.dataset.key = `tray ${place}`));
  redraw(byId("tray-bar"), [element("strong", "", `${counted(unsigned.length, "decision")} to sign`), ...controls]);
}

/** @param {import("../../web/dom.js").Child} [notice] */
function drawTray(notice) {
  if (!unsigned.length) return dialog.close();
  const title = element("h2", "", `Sign ${counted(unsigned.length, "decision")}`);
  title.id = "tray-title";
  const shown = unsigned;
  const signer = button("primary", () => whileBusy(signer, () => signAll(shown)), usesPasskey ? "Sign with passkey" : "Sign");
  signer.dataset.key = "sign";
  const list = element("ol", "stack", ...unsigned.map(drawDecision));
  list.tabIndex = 0;
  list.setAttribute("aria-label", "What will be signed");
  const about = element("p", "quiet", "One signature covers exactly these. If any has changed since you read it, none is signed.");
  redraw(dialog, [title, about, list, notice, element("div", "bar actions", button("", () => dialog.close(), "Keep reviewing"), signer)]);
}

/** @param {Unsigned} entry */
function drawDecision(entry) {
  const name = nameOf(entry.decision.subject);
  const takeOut = () => {
    keep(unsigned.filter((other) => other !== entry));
    drawTray();
  };
  const remover = button("plain", takeOut, "Take out");
  remover.setAttribute("aria-label", `Take out ${name}`);
  const head = element("p", "bar", chip(capitalised(entry.label), entry.decision.choice === "reject" ? "bad" : "good"), inline(name, "source"), remover);
  return element("li", "", head, ...entry.texts.map((text) => quoted(text)), ...entry.effects.map((effect) => element("p", "quiet small", inline(effect))));
}

/** @param {Unsigned[]} sent */
async function signAll(sent) {
  isSigning = true;
  for (const control of dialog.querySelectorAll("button")) control.disabled = control.dataset.key !== "sign";
  try {
    const { signed = [], outdated } = await sign({ decide: sent.map(({ decision }) => decision) }).finally(() => (isSigning = false));
    const gone = outdated ? sent.filter((_, place) => outdated.includes(place)) : sent;
    if (!outdated) dispatchEvent(new CustomEvent("signed", { detail: sent.flatMap(({ settles }) => settles) }));
    keep(unsigned.filter((entry) => !gone.includes(entry)));
    dispatchEvent(new Event("ledger-changed"));
    if (outdated) {
      const names = gone.map(({ decision }) => nameOf(decision.subject)).join("; ");
      const text = `Nothing was signed. These changed after you read them, and are back in the inbox: ${names}.`;
      tell(text, "waiting");
      return drawTray(element("p", "notice waiting", inline(text)));
    }
    const short = signed.filter(({ effective }) => !effective).length;
    tell(`Signed ${counted(signed.length, "decision")}.${short ? ` ${short} of them still need other reviewers' votes.` : ""}`);
    dialog.close();
  } catch (problem) {
    drawTray(problemNotice(problem));
  }
}
