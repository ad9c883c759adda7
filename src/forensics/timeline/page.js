// The page's state and controls. The state is kept in the address, so a reload or a link returns to it.
import { button, byId, element, redraw, userText } from "../../web/dom.js";
import { capitalised, counted, formatTime, searchForm, timeZone } from "../../web/format.js";
import { makeList } from "../../web/list.js";
import { needsAttention } from "./attention.js";
import { changesBetween } from "./changes.js";
import { bandCounts, drawChart, markMoment } from "./chart.js";
import { describe } from "./detail.js";
import { NOT_YET, atPosition, atTime, data, lastPosition, latest, refs, searchText, stateOf } from "./model.js";
import { drawRow } from "./rows.js";

/** @typedef {import("./rows.js").Item} Item */

/** Each is text, as the address has it. A moment is a position, `t` and a time, or empty for the latest. */
const view = { at: "", from: "0", tab: "", search: "", filter: "", chosen: "" };

/** Each tab's rows, and what it says when it has none. @type {Map<string, [() => Item[], string]>} */
const TABS = new Map([
  ["attention", [() => needsAttention(momentOf(view.at)), "Nothing is contained, reported or changed since review at this moment."]],
  ["beliefs", [() => listed("belief", data.beliefs).reverse(), "There were no beliefs yet."]],
  ["changes", [() => changesBetween(momentOf(view.from), momentOf(view.at)), "Nothing differs between these two moments."]],
  ["sessions", [() => listed("session", data.sessions).reverse(), "No agent had been served or written anything yet."]],
  ["sources", [() => listed("source", data.sources), "No file, URL or label had been named yet."]],
  ["events", [() => listed("event", data.events).reverse(), "There are no events."]],
]);

const showList = makeList({
  holder: byId("list"),
  pager: byId("pager"),
  draw: (/** @type {Item} */ item) => drawRow(item, momentOf(view.at)),
  choose: ({ ref }) => choose(ref),
  open: openDetail,
});

/** @param {string} text */
function momentOf(text) {
  if (/^t-?\d+$/.test(text)) return atTime(Number(text.slice(1)));
  return /^\d+$/.test(text) ? atPosition(Number(text)) : latest;
}

/** @param {string} text @returns {import("./model.js").Ref | undefined} */
function refOf(text) {
  const sizes = { belief: data.beliefs, source: data.sources, session: data.sessions, event: data.events, audit: [data] };
  const [subject, place] = /** @type {[import("./model.js").Subject, string]} */ (text.split(","));
  return Object.hasOwn(sizes, subject) && sizes[subject][Number(place)] ? [subject, Number(place)] : undefined;
}

/** @param {import("./model.js").Subject} subject @param {unknown[]} rows @returns {Item[]} */
function listed(subject, rows) {
  const moment = momentOf(view.at);
  return refs(subject, rows.keys()).map((ref) => ({ ref, state: stateOf(ref, moment) })).filter(({ state }) => state !== NOT_YET);
}

/** @param {Partial<typeof view>} change */
function update(change) {
  Object.assign(view, change);
  drawMoment();
  drawList();
  drawDetail();
}

/** @param {import("./model.js").Ref} ref */
function choose(ref) {
  view.chosen = String(ref);
  byId("panel").scrollTop = 0;
  drawDetail();
}

function openDetail() {
  document.body.classList.add("reading");
  byId("detail").focus({ preventScroll: true });
}

function closeDetail() {
  document.body.classList.remove("reading");
  byId("list").focus({ preventScroll: true });
}

/** @param {string} tab */
function openTab(tab) {
  byId("scroller").scrollTop = 0;
  update({ tab, filter: "", chosen: "" });
}

/** Shows a moment in a pair of fields, but leaves alone the one that is being typed in. @param {string} prefix @param {string} text */
function fillMoment(prefix, text) {
  const { position, time } = momentOf(text);
  const values = { position: position < 0 ? "" : String(position), time: formatTime(time).replace(" ", "T") };
  for (const [name, value] of Object.entries(values)) {
    if (document.activeElement !== byId(prefix + name)) byId(prefix + name).value = /^[\d:T-]*$/.test(value) ? value : "";
  }
}

function drawMoment() {
  const moment = momentOf(view.at);
  const [counts, event] = [bandCounts(moment), data.events[moment.position]];
  const all = counted(counts.reduce((sum, count) => sum + count), "belief");
  const when = moment === latest ? "at the end of the log" : `at ${view.at.startsWith("t") ? formatTime(moment.time) : `position ${moment.position}`}`;
  byId("headline").textContent = `${counts[0].toLocaleString("en")} of ${all} served ${when}`;
  const last = event && `#${moment.position} ${event.kind ?? "malformed"} by ${data.signers[event.signer]}, ${formatTime(event.time)}`;
  byId("moment").replaceChildren(...(event ? [userText(last), " · ", userText(event.text)] : ["Before the first event"]));
  byId("slider").value = String(moment.position);
  fillMoment("", view.at);
  fillMoment("from-", view.from);
  markMoment(moment.position, counts);
}

function drawList() {
  const [rowsOf, whenEmpty] = TABS.get(view.tab) ?? [() => [], ""];
  const [all, words] = [rowsOf(), searchForm(view.search).split(/\s+/).filter(Boolean)];
  const found = all.filter(({ ref }) => words.every((word) => searchText(ref).includes(word)));
  const byState = Map.groupBy(found, ({ state }) => state);
  const items = view.filter ? (byState.get(view.filter) ?? []) : found;
  const states = [...new Set([...byState.keys(), view.filter])].filter(Boolean).sort();
  const option = (/** @type {string} */ state) =>
    new Option(`${state.replaceAll("_", " ")} (${(byState.get(state)?.length ?? 0).toLocaleString("en")})`, state);
  byId("filter").replaceChildren(new Option("all", ""), ...states.map(option));
  byId("filter").value = view.filter;
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("matches").textContent = `${items.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;
  byId("since").hidden = view.tab !== "changes";
  byId("empty").hidden = items.length > 0;
  byId("empty").textContent = all.length ? "Nothing matches." : whenEmpty;
  for (const tab of byId("tabs").querySelectorAll("button")) {
    tab.setAttribute("aria-selected", String(tab.name === view.tab));
    tab.tabIndex = tab.name === view.tab ? 0 : -1;
  }
  view.chosen ||= String(items[0]?.ref ?? "");
  showList(items, items.findIndex(({ ref }) => String(ref) === view.chosen));
}

let saving = 0;

function drawDetail() {
  const ref = refOf(view.chosen);
  const context = {
    moment: momentOf(view.at),
    select: (/** @type {import("./model.js").Ref} */ next) => {
      choose(next);
      drawList();
    },
    moveTo: (/** @type {number} */ position) => update({ at: String(position) }),
  };
  redraw(byId("detail"), ref ? describe(ref, context) : [element("p", "quiet", "Pick a row to see its history.")]);
  // Browsers refuse a flood of changes to the address, which a dragged slider would make.
  clearTimeout(saving);
  saving = window.setTimeout(() => history.replaceState(null, "", `#${new URLSearchParams(view)}`), 100);
}

function drawStatus() {
  const showAudit = () => {
    update({ chosen: "audit,0" });
    openDetail();
  };
  const showAttention = () => update({ at: "", tab: "attention", search: "", filter: "", chosen: "" });
  const count = needsAttention(latest).length;
  byId("status").replaceChildren(
    ...(count ? [button("notice bad", showAttention, `${counted(count, "item")} to look at`)] : []),
    button(data.ok ? "off" : "notice bad", showAudit, data.ok ? "Log intact" : "Audit FAILED"),
  );
  const about = [`ledger ${data.ledger.slice(0, 12)}`, counted(data.events.length, "event"), `text up to ${data.ceiling}`, `times in ${timeZone}`];
  byId("about").textContent = about.join(" · ");
  return count;
}

function drawTabs() {
  const names = [...TABS.keys()];
  const tabs = names.map((name, place) => {
    const tab = button("", () => openTab(name), capitalised(name));
    tab.setAttribute("name", name);
    tab.setAttribute("role", "tab");
    tab.addEventListener("keydown", ({ key }) => {
      const step = ["ArrowLeft", "", "ArrowRight"].indexOf(key) - 1;
      if (step < -1) return;
      const next = tabs[(place + step + tabs.length) % tabs.length];
      next.click();
      next.focus();
    });
    return tab;
  });
  byId("tabs").replaceChildren(...tabs);
}

function listen() {
  for (const [prefix, field] of [["", "at"], ["from-", "from"]]) {
    const [position, time] = [byId(`${prefix}position`), byId(`${prefix}time`)];
    position.max = String(lastPosition);
    position.addEventListener("input", () => position.value && update({ [field]: String(atPosition(position.valueAsNumber).position) }));
    time.addEventListener("input", () => time.value && update({ [field]: `t${new Date(time.value).getTime()}` }));
    for (const input of [position, time]) input.addEventListener("blur", drawMoment);
  }
  byId("slider").max = String(lastPosition);
  byId("slider").addEventListener("input", () => update({ at: byId("slider").value }));
  byId("latest").addEventListener("click", () => update({ at: "" }));
  byId("chart").addEventListener("click", ({ clientX }) => {
    const { left, width } = byId("chart").getBoundingClientRect();
    update({ at: String(atPosition(Math.round((lastPosition * (clientX - left)) / width)).position) });
  });
  byId("search").addEventListener("input", () => update({ search: byId("search").value, chosen: "" }));
  byId("filter").addEventListener("change", () => update({ filter: byId("filter").value, chosen: "" }));
  byId("back").addEventListener("click", closeDetail);
  byId("panel").addEventListener("keydown", ({ key }) => key === "Escape" && closeDetail());
  addEventListener("hashchange", readAddress);
}

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const fields = Object.fromEntries([...saved].filter(([name]) => Object.hasOwn(view, name)));
  update({ ...fields, tab: TABS.has(fields.tab) ? fields.tab : view.tab });
}

drawChart();
drawTabs();
listen();
view.tab = drawStatus() ? "attention" : "beliefs";
readAddress();
