// Signs in, shows the view that the address names, and keeps it up with the ledger.
import { button, byId, element, redraw } from "../../web/dom.js";
import { call, isSignedIn, keepSession } from "./api.js";
import { beliefsView } from "./beliefs.js";
import { filesView } from "./files.js";
import { emptyState, errorState, loadingState, problemNotice, tell, tellProblem } from "./frame.js";
import { inboxView } from "./inbox.js";
import { keysView } from "./keys.js";
import { inline } from "./text.js";
import { hideTray, settledKeys, startTray } from "./tray.js";
import { drawWelcome } from "./welcome.js";

const POLL_MILLIS = 1000;
/** Editing a file writes nothing to the ledger, so files are looked at this often. */
const FILES_MILLIS = 10_000;
/** A refresh holds the store, so agents get this many times as long between two. */
const REST_FACTOR = 5;

/** @type {Record<string, import("./types.js").View>} */
const views = { inbox: inboxView(), beliefs: beliefsView(), files: filesView(), keys: keysView() };
const seen = { mark: "", at: 0, restUntil: 0 };
/** Where passkeys work. Null in a sitting that the terminal started. @type {string | null} */
let origin = null;
let isOpen = false;

function currentView() {
  const name = location.hash.slice(1);
  return Object.hasOwn(views, name) ? name : "inbox";
}

function showView() {
  if (!isOpen) return;
  for (const link of byId("views").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${currentView()}` ? "page" : null;
  redraw(byId("view"), [views[currentView()].node]);
  refresh();
}

async function refresh() {
  const started = performance.now();
  seen.restUntil = Infinity;
  await Promise.all([...new Set([currentView(), "inbox"])].map((name) => views[name].refresh())).catch((problem) => {
    seen.mark = "";
    if (isOpen && problem.code !== "unreachable") tellProblem(problem);
  });
  seen.at = performance.now();
  seen.restUntil = seen.at + REST_FACTOR * (seen.at - started);
}

async function poll() {
  if (isOpen) {
    const answer = await call("/review/mark").catch(() => null);
    byId("offline").hidden = !isOpen || answer !== null;
    const now = performance.now();
    if (answer && !document.hidden && now > seen.restUntil && (answer.mark !== seen.mark || now > seen.at + FILES_MILLIS)) {
      seen.mark = answer.mark;
      await refresh();
    }
  }
  setTimeout(poll, POLL_MILLIS);
}

/** @param {import("../../web/dom.js").Child} [notice] */
function showClosed(notice) {
  isOpen = false;
  hideTray();
  for (const id of ["views", "offline"]) byId(id).hidden = true;
  for (const id of ["account", "project"]) redraw(byId(id), []);
  const again = element("p", "quiet", "Run ", element("code", "", "credence review --web"), " for a new link.");
  redraw(byId("view"), [origin ? drawWelcome(origin, start) : emptyState("This sitting is over", notice, again)]);
}

async function signOut() {
  const warning = "The tray is not signed. Sign it, or press that again to leave anyway.";
  if (settledKeys().size && !byId("news").textContent?.includes(warning)) return tell(warning, "waiting");
  redraw(byId("news"), []);
  await call("/review/sign-out").catch(tellProblem);
  keepSession(null);
  showClosed();
}

async function enter() {
  ({ origin } = await call("/welcome/about"));
  const secret = new URLSearchParams(location.hash.slice(1)).get("link");
  if (secret) {
    history.replaceState(null, "", "/");
    const refused = await call("/welcome/link", { secret }).then(({ session }) => keepSession(session), problemNotice);
    const stolen = element("p", "notice waiting", "If you have not opened this link before, press Ctrl-C in its terminal now.");
    if (refused && !isSignedIn()) return showClosed(element("div", "flow", refused, stolen));
  }
  if (!isSignedIn()) return showClosed();
  /** @type {[import("./types.js").Keys, {mark: string}]} */
  const [{ project, own, keys }, { mark }] = await Promise.all([call("/review/keys"), call("/review/mark")]);
  redraw(byId("project"), [project && inline(project)]);
  const name = keys.find(({ fingerprint }) => fingerprint === own)?.name ?? "";
  redraw(byId("account"), [inline(name, "quiet"), button("plain", signOut, origin ? "Sign out" : "End sitting")]);
  [isOpen, seen.mark, byId("views").hidden] = [true, mark, false];
  startTray(own, origin !== null);
  showView();
}

function start() {
  redraw(byId("view"), [loadingState()]);
  enter().catch((problem) => problem.code !== "sign-in" && redraw(byId("view"), [errorState(problem, start)]));
}

/** A key presses the visible button that names it, so it can do nothing that a click could not. @param {KeyboardEvent} event */
function press(event) {
  const isTyping = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select");
  if (!isOpen || document.querySelector("dialog[open]") || isTyping || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  const selector = event.key === "/" ? "input[type=search]" : `[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`;
  const control = document.querySelector(selector);
  if (control instanceof HTMLElement && control.offsetParent) control[event.key === "/" ? "focus" : "click"]();
  else if (!views[currentView()].press?.(event.key)) return;
  event.preventDefault();
}

addEventListener("hashchange", showView);
addEventListener("ledger-changed", refresh);
addEventListener("signed-out", () => showClosed());
addEventListener("keydown", press);
start();
poll();
