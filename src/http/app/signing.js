// One signature, by the passkey or by the key that the terminal has unlocked.
import { button } from "../../web/dom.js";
import { call } from "./api.js";
import { tell, tellProblem, whileBusy } from "./frame.js";
import { signWithPasskey } from "./passkey.js";

/**
 * Gives what was decided, or else the places of the decisions whose items have changed.
 * @param {object} act
 * @returns {Promise<{signed?: import("./types.js").Decided[], outdated?: number[]}>}
 */
export async function sign(act) {
  let step = await call("/review/prepare", act);
  if (step.challenge) {
    const assertion = await signWithPasskey(step.challenge);
    step = await call("/review/submit", assertion).catch(async (problem) => {
      // Something changed during the touch, and preparing again says what.
      const again = problem.code === "plan-changed" && (await call("/review/prepare", act));
      return again.outdated ? again : Promise.reject(problem);
    });
  }
  return step;
}

/** It does not wait in the tray, since agents are served meanwhile. Gives what came of it. @param {object} act */
export async function quarantine(act) {
  try {
    const { outdated } = await sign(act);
    dispatchEvent(new Event("ledger-changed"));
    if (outdated) tell("It changed after you read it, so nothing was signed. Here it is again.", "waiting");
    else tell("Quarantined. Agents are no longer served it.");
    return outdated ? "outdated" : "signed";
  } catch (problem) {
    tellProblem(problem);
    return "failed";
  }
}

/** @param {object} act @param {string} what */
export function quarantineButton(act, what) {
  const made = button("danger", () => whileBusy(made, () => quarantine(act)), "Quarantine");
  made.setAttribute("aria-label", `Quarantine ${what}`);
  made.dataset.key = `quarantine ${what}`;
  return made;
}
