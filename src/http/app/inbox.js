// What waits for the reviewer, and their answers to it.
import { button, byId, element, redraw } from "../../web/dom.js";
import { capitalised, searchForm } from "../../web/format.js";
import { makeList } from "../../web/list.js";
import { call } from "./api.js";
import { drawBatch, mayBeRoutine } from "./batch.js";
import { emptyState, errorState, filler, hasBeenRead, keyButton, loadingState, searchField, twoPanes, whileBusy } from "./frame.js";
import { drawItem, nameOf, reasonChip } from "./item.js";
import { quarantine } from "./signing.js";
import { inline } from "./text.js";
import { decisionOn, gather, keyOf, openTray, settledKeys } from "./tray.js";

/** @typedef {import("./types.js").Entry} Entry */
/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Choice} Choice */

/** How long an item is on the screen before an answer counts. It outlasts a double tap. */
const PAUSE_MILLIS = 250;
/** In place of the key of an item, when the detail shows something else. */
const [BATCH, GONE] = ["batch", "gone"];
/** @type {Record<string, [key: string, style: string]>} */
const CHOICES = {
  approve: ["a", "primary"], clear: ["c", ""], replace_variants: ["p", ""], edit: ["e", ""], reject: ["r", ""], quarantine: ["x", "danger"],
};

/** @returns {import("./types.js").View} */
export function inboxView() {
  const { node, controls, rows, pager, state, detail, open } = twoPanes("inbox");
  const fill = filler(detail);
  /** Null until the first answer. @type {Entry[] | null} */
  let entries = null;
  /** @type {Entry[]} */
  let listed = [];
  let [chosen, place, loads, isThorough] = ["", 0, 0, false];

  const search = searchField("Filter the inbox", () => drawList());
  const batcher = keyButton("", showBatch, "Batch", "b");
  controls.append(search, batcher);
  const showList = makeList({ holder: rows, pager, draw: drawRow, choose: show, open });
  [rows.hidden, pager.hidden] = [true, true];
  state.append(loadingState());

  /** @param {boolean} isNews Whether the ledger has changed it, and not the reviewer. @param {string | null} wanted The key to open. */
  function drawList(isNews = false, wanted = null) {
    if (!entries) return;
    const [settled, terms] = [settledKeys(), searchForm(search.value).split(/\s+/).filter(Boolean)];
    const waiting = entries.filter(({ subject }) => !settled.has(keyOf(subject)));
    const textOf = (/** @type {Entry} */ { title, author, reason, subject }) => searchForm([title, author, reason, nameOf(subject)].join(" "));
    listed = waiting.filter((entry) => terms.every((word) => textOf(entry).includes(word)));
    byId("count").textContent = waiting.length.toLocaleString("en");
    byId("count").hidden = !waiting.length;
    batcher.hidden = listed.filter(mayBeRoutine).length < 2;
    rows.hidden = !listed.length;
    const placeOf = (/** @type {string | null} */ key) => listed.findIndex(({ subject }) => keyOf(subject) === key);
    const found = placeOf(chosen);
    // An answer that is meant for this item must not land on the next.
    if (isNews && found < 0 && listed.length && !["", BATCH, GONE].includes(chosen)) {
      [chosen, place] = [GONE, place - 1];
      fill(async () => [emptyState("That item was settled or withdrawn while you read it", keyButton("primary", () => press("j"), "Next item", "j"))], false);
    }
    if (chosen === GONE && (!isNews || !listed.length)) chosen = "";
    const isAside = chosen === BATCH || chosen === GONE;
    if (!isAside) place = [placeOf(wanted), found].find((it) => it >= 0) ?? Math.min(Math.max(place, 0), listed.length - 1);
    showList(listed, isAside ? -1 : place);
    const rest = !isThorough ? "Looking for conflicts and changed sources…" : listed.length ? "" : waiting.length ? "Nothing matches." : "Nothing waits.";
    redraw(state, [rest && element("p", "quiet aside", rest)]);
    if (isAside) return;
    if (listed.length) return show(listed[place]);
    chosen = "";
    fill(async () => [drawNothing(waiting.length > 0, settled.size > 0)], false);
  }

  /** @param {Entry} entry */
  function show(entry) {
    place = listed.indexOf(entry);
    if (chosen === keyOf(entry.subject)) return;
    chosen = keyOf(entry.subject);
    fill(async () => {
      /** @type {Item[]} */
      const [item] = await call("/review/items", { subjects: [entry.subject] });
      return item ? drawOpen(item) : [emptyState("This has been settled meanwhile")];
    });
  }

  function showBatch() {
    chosen = BATCH;
    drawList();
    open();
    fill(() => drawBatch(listed));
  }

  /** @param {Item} item */
  function drawOpen(item) {
    const shownAt = performance.now();
    const actions = element("div", "bar actions");
    /** @param {Choice} choice @param {string} label @param {string} key */
    const control = (choice, label, key, style = "") => {
      const made = keyButton(style, () => performance.now() - shownAt > PAUSE_MILLIS && answer(choice, made), label, key);
      return made;
    };
    /** @param {Choice} choice @param {HTMLElement} made */
    const answer = (choice, made) => {
      if (choice === "quarantine") return whileBusy(made, () => contain(item));
      if (choice !== "edit") return (choice === "reject" || hasBeenRead(made)) && gather([decisionOn(item, choice)]);
      // They would approve the note's own words.
      for (const other of body.querySelectorAll("button")) other.hidden = true;
      redraw(actions, drawEditor(item, () => redraw(detail, drawOpen(item))));
      actions.querySelector("textarea")?.focus();
    };
    const offer = (/** @type {Choice} */ choice) => {
      const offered = item.choices.some((it) => JSON.stringify(it.choice) === JSON.stringify(choice));
      if (!offered || typeof choice === "string") return null;
      return control(choice, choice.keep ? "Keep only this" : "Approve in its place", String(choice.keep ?? choice.replace));
    };
    const body = element("div", "flow", ...drawItem(item, offer));
    redraw(actions, item.choices.map(({ choice, label }) => typeof choice === "string" && control(choice, capitalised(label), ...CHOICES[choice])));
    actions.tabIndex = -1;
    return [body, actions];
  }

  /** @param {Item} item */
  async function contain(item) {
    const outcome = await quarantine({ decide: [decisionOn(item, "quarantine").decision] });
    if (outcome === "failed") return;
    if (outcome === "signed") entries = entries && entries.filter(({ subject }) => keyOf(subject) !== keyOf(item.subject));
    chosen = "";
    drawList();
  }

  async function refresh() {
    const turn = ++loads;
    try {
      // A large ledger takes a while to search for conflicts, and most of the inbox need not wait for that.
      for (const is_thorough of [false, true]) {
        /** @type {{entries: Entry[]}} */
        const answer = await call("/review/inbox", { is_thorough });
        if (turn !== loads) return;
        const keys = new Set(answer.entries.map(({ subject }) => keyOf(subject)));
        const slow = (is_thorough ? [] : (entries ?? [])).filter(({ reason, subject }) => ["conflict", "stale"].includes(reason) && !keys.has(keyOf(subject)));
        entries = [...answer.entries, ...slow];
        isThorough ||= is_thorough;
        drawList(true);
      }
    } catch (problem) {
      if (entries) throw problem;
      redraw(state, [errorState(problem, refresh)]);
    }
  }

  addEventListener("tray-changed", (event) => {
    const returned = /** @type {CustomEvent<string | null>} */ (event).detail;
    if (chosen === BATCH) chosen = "";
    drawList(false, returned);
  });
  addEventListener("signed", (event) => {
    const keys = new Set(/** @type {CustomEvent<string[]>} */ (event).detail);
    entries = entries && entries.filter(({ subject }) => !keys.has(keyOf(subject)));
    loads++;
    // What is open may be shown beside beliefs that have just moved.
    chosen = "";
  });

  /** @param {string} key */
  function press(key) {
    const next = listed[Math.max(0, Math.min(listed.length - 1, place + ({ j: 1, s: 1, k: -1 }[key] ?? NaN)))];
    if (!next) return false;
    show(next);
    drawList();
    rows.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    return true;
  }

  return { node, refresh, press };
}

/** @param {Entry} entry */
function drawRow({ subject, reason, title, author }) {
  const facts = element("span", "bar small quiet", reasonChip(reason), title !== null && nameOf(subject), author && inline(`by ${author}`));
  return [inline(title ?? nameOf(subject), title === null ? "clamped source" : "clamped"), facts];
}

/** @param {boolean} isFiltered @param {boolean} hasUnsigned */
function drawNothing(isFiltered, hasUnsigned) {
  if (isFiltered) return emptyState("Nothing matches", "Try fewer words.");
  if (hasUnsigned) return emptyState("All decided", "Nothing counts until you sign it.", button("primary", openTray, "Open the tray"));
  return emptyState("Nothing waits for you", "New notes and changed files appear here as agents write them.");
}

/** @param {Item} item @param {() => void} cancel */
function drawEditor(item, cancel) {
  const field = Object.assign(document.createElement("textarea"), { dir: "auto", rows: 3 });
  // What is put back for editing must be what was shown, with no hidden character left in it.
  field.value = inline(item.belief?.statement ?? "").textContent ?? "";
  const approve = (/** @type {Choice} */ choice) => () => field.value.trim() && gather([decisionOn(item, choice, field.value.trim())]);
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) approve("edit")();
    if (event.key !== "Escape") return;
    event.stopPropagation();
    cancel();
  });
  return [
    element("label", "editor", "Your wording", field),
    button("primary", approve("edit"), "Approve my wording"),
    item.choices.some(({ choice }) => choice === "replace_variants") && button("", approve("replace_variants"), "Approve it in place of what differs"),
    button("plain", cancel, "Cancel"),
  ];
}
