// Who may sign, and an owner's confirmation of a new passkey.
import { button, chip, element, redraw } from "../../web/dom.js";
import { call } from "./api.js";
import { filler, problemNotice, tell, whileBusy } from "./frame.js";
import { sign } from "./signing.js";
import { inline } from "./text.js";

/** @returns {import("./types.js").View} */
export function keysView() {
  const [list, confirmation] = [element("section", "card flow"), drawConfirmation()];
  const fill = filler(list);
  const draw = async () => {
    /** @type {import("./types.js").Keys} */
    const { own, keys, waiting_for_votes } = await call("/review/keys");
    confirmation.hidden = !keys.some(({ fingerprint, roles }) => fingerprint === own && roles.includes("owner"));
    const votes = waiting_for_votes.map(({ proposal, votes, needed }) =>
      element("li", "", inline(proposal, "block"), element("p", "quiet small", `${votes.length} of ${needed} votes: `, inline(votes.join(", ")))));
    return [
      element("h2", "", "Keys"),
      element("ul", "stack", ...keys.map((key) => drawKey(key, own))),
      ...(votes.length ? [element("h3", "", "Waiting for votes"), element("ul", "stack", ...votes)] : []),
    ];
  };
  return { node: element("div", "page", list, confirmation), refresh: () => fill(draw, !list.hasChildNodes()) };
}

/** @param {import("./types.js").Key} key @param {string} own */
function drawKey(key, own) {
  const standing = key.revoked_at === null ? key.roles.map((role) => chip(role, role === "agent" ? "off" : "good")) : [chip("revoked", "bad")];
  return element(
    "li", "",
    element("p", "bar", element("strong", "", inline(key.name)), ...standing, key.fingerprint === own && chip("you", "info"), key.for && inline(`for ${key.for}`, "quiet")),
    element("p", "code", `${key.type} ${key.fingerprint}`),
  );
}

function drawConfirmation() {
  const [field, outcome] = [Object.assign(document.createElement("textarea"), { rows: 3, spellcheck: false }), element("div", "flow")];
  const report = (/** @type {unknown} */ problem) => redraw(outcome, [problemNotice(problem)]);
  const enrol = async (/** @type {string} */ line) => {
    await sign({ enrol: line });
    tell("Signed. It counts as soon as it has the owners' votes.");
    field.value = "";
    redraw(outcome, []);
    dispatchEvent(new Event("ledger-changed"));
  };
  const check = async () => {
    const line = field.value;
    const { name, fingerprint } = await call("/review/offer", { line });
    const signer = button("primary", () => whileBusy(signer, () => enrol(line).catch(report)), "Enrol as a reviewer");
    const question = element("p", "notice waiting", "Ask ", element("strong", "", inline(name)), ` in person whether their page shows ${fingerprint}.`);
    redraw(outcome, [question, signer]);
  };
  field.addEventListener("input", () => redraw(outcome, []));
  outcome.tabIndex = -1;
  const section = element(
    "section", "card flow",
    element("h2", "", "Confirm a new passkey"),
    element("label", "editor", "Paste the command that the newcomer's page shows", field),
    button("", () => check().catch(report), "Check it"),
    outcome,
  );
  section.hidden = true;
  return section;
}
