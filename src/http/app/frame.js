// What every view shares: its states, its two panes, and the line of news.
import { button, byId, element, redraw } from "../../web/dom.js";
import { capitalised } from "../../web/format.js";
import { Problem } from "./api.js";
import { inline, prose } from "./text.js";

/** @typedef {import("../../web/dom.js").Child} Child */

const NEWS_MILLIS = 8000;

/** @param {string} title @param {Child[]} more */
export function emptyState(title, ...more) {
  return element("div", "state", element("h2", "", title), ...more.map((it) => (typeof it === "string" ? element("p", "quiet", it) : it)));
}

export function loadingState() {
  return element("div", "state loading", element("p", "quiet", "Loading…"));
}

/** @param {unknown} problem @param {() => void} retry */
export function errorState(problem, retry) {
  return emptyState("This could not be loaded", problemNotice(problem), button("", retry, "Try again"));
}

/** @param {unknown} problem */
export function problemNotice(problem) {
  const { message, hint } = problem instanceof Problem ? problem : { message: String(problem), hint: "load the page again" };
  const notice = element("p", "notice bad", prose(`${capitalised(message)}. ${capitalised(hint)}.`));
  notice.setAttribute("role", "alert");
  return notice;
}

/**
 * Gives the function that fills `holder` with what `draw` gives. An answer that a later one has
 * overtaken is dropped.
 * @param {HTMLElement} holder
 */
export function filler(holder) {
  let latest = 0;
  /** @param {() => Promise<Child[]>} draw @param {boolean} isNew Whether what is there now is about something else. */
  return async function fill(draw, isNew = true) {
    const turn = ++latest;
    if (isNew) redraw(holder, [loadingState()]);
    const children = await draw().catch((problem) => [errorState(problem, () => fill(draw))]);
    if (turn === latest) redraw(holder, children);
  };
}

/** A list beside the detail of its chosen row. A narrow screen shows one at a time. @param {string} name */
export function twoPanes(name) {
  const [controls, rows, pager] = [element("div", "bar controls"), element("div", "rows"), element("div", "pager")];
  const [state, detail] = [element("div", ""), element("div", "detail")];
  rows.id = `${name}-rows`;
  rows.setAttribute("aria-label", capitalised(name));
  detail.tabIndex = 0;
  const close = () => {
    node.classList.remove("reading");
    rows.focus();
  };
  const panel = element("section", "card panel", button("back", close, "Back to the list"), detail);
  panel.setAttribute("aria-label", "Detail");
  panel.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  const node = element("div", "panes", element("div", "card listing", controls, element("div", "scroller", rows, state), pager), panel);
  const open = () => {
    node.classList.add("reading");
    detail.focus({ preventScroll: true });
  };
  return { node, controls, rows, pager, state, detail, open };
}

/** @param {string} label @param {() => void} changed */
export function searchField(label, changed) {
  const field = document.createElement("input");
  Object.assign(field, { type: "search", placeholder: label, ariaLabel: label });
  field.addEventListener("input", changed);
  return field;
}

/** A button with the key that also presses it. @param {string} className @param {() => void} action @param {string} label @param {string} key */
export function keyButton(className, action, label, key) {
  const hint = element("kbd", "", key);
  hint.setAttribute("aria-hidden", "true");
  const made = button(className, action, label, hint);
  made.setAttribute("aria-keyshortcuts", key);
  return made;
}

/** Does `work` unless `control` is at it already. It keeps the focus meanwhile. @param {HTMLElement} control @param {() => Promise<unknown>} work */
export async function whileBusy(control, work) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  await work().finally(() => (control.ariaDisabled = null));
}

/**
 * Whether the end of all that would be signed has come into view. If not, it turns a page.
 * @param {HTMLElement} control In a detail that has its actions at the foot.
 */
export function hasBeenRead(control) {
  const detail = /** @type {HTMLElement} */ (control.closest(".detail"));
  const [end, foot] = [[...detail.querySelectorAll(".end-of-signed")].at(-1), detail.querySelector(".actions")];
  if (!end || !foot || end.getBoundingClientRect().top <= foot.getBoundingClientRect().top + 1) return true;
  detail.scrollBy(0, 0.9 * (detail.clientHeight - foot.clientHeight));
  tell("There is more to read, so that turned the page. The End key goes to the end.", "info");
  return false;
}

/** Good news passes by itself. @param {string} text @param {import("../../web/dom.js").Tone} tone */
export function tell(text, tone = "good") {
  const news = showNews(element("p", `notice ${tone}`, inline(text)));
  if (tone === "good" || tone === "info") setTimeout(() => news.remove(), NEWS_MILLIS);
}

/** @param {unknown} problem */
export function tellProblem(problem) {
  showNews(problemNotice(problem));
}

/** @param {HTMLElement} notice */
function showNews(notice) {
  notice.append(button("plain", () => notice.remove(), "Dismiss"));
  byId("news").replaceChildren(notice);
  return notice;
}
