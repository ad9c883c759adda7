// Signing in, and the guided steps that make a new passkey.
import { button, element, redraw } from "../../web/dom.js";
import { call, keepSession } from "./api.js";
import { problemNotice, tell, whileBusy } from "./frame.js";
import { createPasskey, signWithPasskey } from "./passkey.js";

/** @typedef {import("../../web/dom.js").Child} Child */

/** The offer outlasts a reload, since an owner may take a while. */
const OFFER = "offer";

/** @param {string} origin Where passkeys work. @param {() => void} signedIn */
export function drawWelcome(origin, signedIn) {
  const [card, outcome] = [element("section", "card flow welcome"), element("div", "")];
  card.tabIndex = -1;
  const show = (/** @type {string} */ title, /** @type {Child[]} */ ...children) => {
    redraw(outcome, []);
    redraw(card, [element("h2", "", title), ...children, outcome]);
  };
  /** @param {string} label @param {() => Promise<void>} work */
  const step = (label, work) => {
    const made = button("primary", () => whileBusy(made, () => work().catch((problem) => redraw(outcome, [problemNotice(problem)]))), label);
    return made;
  };

  async function signIn() {
    const { challenge } = await call("/welcome/challenge");
    keepSession((await call("/welcome/sign-in", await signWithPasskey(challenge, true))).session);
    sessionStorage.removeItem(OFFER);
    signedIn();
  }

  function start() {
    sessionStorage.removeItem(OFFER);
    show(
      "Review what your agents believe",
      element("p", "quiet", "You read each new note and changed file, and one touch of your passkey signs all your decisions."),
      element("div", "bar", step("Sign in with a passkey", signIn), button("", askName, "Set up a passkey")),
      element("p", "quiet small", "To use your key file instead, run ", element("code", "", "credence review --web"), "."),
    );
  }

  function askName() {
    const field = Object.assign(document.createElement("input"), { autocomplete: "username", maxLength: 128 });
    const creator = step("Create the passkey", async () => {
      const name = field.value.trim();
      if (!name) return field.focus();
      askProof({ name, public_key: await createPasskey(name) });
    });
    field.addEventListener("keydown", ({ key }) => key === "Enter" && creator.click());
    const about = element("p", "quiet small", "If you have a key in this ledger already, give the same name, so that you count as one reviewer.");
    show("Step 1 of 3: create a passkey", element("label", "editor", "Your name in the ledger", field), about, element("div", "bar", creator, button("plain", start, "Back")));
    field.focus();
  }

  /** @param {{name: string, public_key: string}} passkey */
  function askProof(passkey) {
    const prover = step("Use the passkey", async () => {
      const { challenge } = await call("/welcome/offer", passkey);
      const offer = await call("/welcome/offer", { ...passkey, proof: await signWithPasskey(challenge) });
      sessionStorage.setItem(OFFER, JSON.stringify(offer));
      askOwner(offer);
    });
    show("Step 2 of 3: show that it is yours", element("p", "quiet", "The passkey signs your name, so that nobody can enrol it under another."), prover);
    prover.focus();
  }

  /** @param {{command: string, fingerprint: string}} offer */
  function askOwner({ command, fingerprint }) {
    const field = Object.assign(document.createElement("textarea"), { value: command, readOnly: true, rows: 5 });
    const copy = () => navigator.clipboard.writeText(command).then(() => tell("Copied."), () => field.select());
    show(
      "Step 3 of 3: have an owner confirm it",
      element("p", "quiet", "An owner runs this in the project, or pastes it under Keys on this page. If you are the owner, run it yourself."),
      element("label", "editor", "The owner's command", field),
      element("p", "small", "Your passkey's fingerprint is ", element("code", "", fingerprint), "."),
      element("div", "bar", button("", copy, "Copy"), step("It is confirmed: sign in", signIn), button("plain", start, "Start again")),
    );
  }

  const offer = sessionStorage.getItem(OFFER);
  if (origin !== location.origin) {
    show("Passkeys work at another address", element("p", "", "Open ", Object.assign(element("a", "", origin), { href: origin }), " instead."));
  } else if (offer) askOwner(JSON.parse(offer));
  else start();
  return card;
}
