// Items that raise no question, each whole, to approve together.
import { button, element } from "../../web/dom.js";
import { counted } from "../../web/format.js";
import { call } from "./api.js";
import { emptyState, hasBeenRead } from "./frame.js";
import { drawItem, nameOf } from "./item.js";
import { decisionOn, gather, settledKeys } from "./tray.js";

const MOST_EXAMINED = 60;
const MOST_IN_A_BATCH = 20;

/** @param {import("./types.js").Entry} entry */
export function mayBeRoutine({ reason }) {
  return reason === "pending" || reason === "renamed";
}

/** @param {import("./types.js").Entry[]} entries */
export async function drawBatch(entries) {
  const subjects = entries.filter(mayBeRoutine).slice(0, MOST_EXAMINED).map(({ subject }) => subject);
  /** @type {import("./types.js").Item[]} */
  const items = await call("/review/items", { subjects });
  const settled = settledKeys();
  const routine = items.filter(({ is_routine }) => is_routine).map((item) => ({ item, decision: decisionOn(item, "approve") }));
  // Of two notes that repeat each other, the first stands for both.
  const batch = routine.filter(({ decision: { settles } }) => !settles.some((key) => settled.has(key)) && settles.every((key) => settled.add(key)));
  if (!batch.length) return [emptyState("No batch here", "Each of the next items raises a question, so read them one by one.")];
  const rows = batch.slice(0, MOST_IN_A_BATCH).map(({ item, decision }) => {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
    box.setAttribute("aria-label", `Approve ${nameOf(item.subject)}`);
    return { box, decision, node: element("li", "ticked", box, element("div", "flow", ...drawItem(item))) };
  });
  const ticked = () => rows.filter(({ box }) => box.checked).map(({ decision }) => decision);
  const approver = button("primary", () => ticked().length && hasBeenRead(approver) && gather(ticked()));
  const list = element("ul", "stack", ...rows.map(({ node }) => node));
  const count = () => (approver.textContent = `Approve ${counted(ticked().length, "item")}`);
  list.addEventListener("change", count);
  count();
  const about = element("p", "quiet", "None has a signal, a rival or a changed source. Untick any that you doubt.");
  return [element("div", "flow", element("h2", "", "Routine items"), about, list), element("div", "bar actions", approver)];
}
