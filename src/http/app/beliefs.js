// Every belief, and why it is served or withheld.
import { button, chip, element, redraw } from "../../web/dom.js";
import { capitalised, formatTime, shortId } from "../../web/format.js";
import { makeList } from "../../web/list.js";
import { call } from "./api.js";
import { drawClaim, drawEvidence } from "./claim.js";
import { emptyState, errorState, filler, loadingState, searchField, twoPanes } from "./frame.js";
import { quarantineButton } from "./signing.js";
import { inline, prose, words } from "./text.js";

/** @typedef {import("./types.js").Standing} Standing */

const PAGE_BELIEFS = 100;
const TYPING_MILLIS = 200;

/** @returns {import("./types.js").View} */
export function beliefsView() {
  const { node, controls, rows, pager, state, detail, open } = twoPanes("beliefs");
  const fill = filler(detail);
  let [chosen, skip, loads, typing] = ["", 0, 0, 0];

  const restart = () => {
    [chosen, skip] = ["", 0];
    clearTimeout(typing);
    typing = window.setTimeout(refresh, TYPING_MILLIS);
  };
  const search = searchField("Search by words or id", restart);
  const only = Object.assign(document.createElement("select"), { ariaLabel: "Which beliefs" });
  only.append(...["all", "served", "withheld", "quarantined"].map((name) => new Option(capitalised(name), name)));
  only.addEventListener("change", restart);
  controls.append(search, only);
  // The server turns the pages, so the list's own pager is never needed.
  const showList = makeList({ holder: rows, pager: element("div", ""), draw: drawRow, choose: show, open });
  [rows.hidden, pager.hidden] = [true, true];
  state.append(loadingState());

  /** @param {Standing} belief */
  function show({ belief_id }) {
    const isNew = chosen !== belief_id;
    chosen = belief_id;
    fill(async () => drawBelief(await call("/review/belief", { belief_id })), isNew);
  }

  /** @param {string} label @param {number} step */
  function turner(label, step) {
    const turn = () => {
      [chosen, skip] = ["", skip + step * PAGE_BELIEFS];
      refresh();
    };
    return Object.assign(button("", turn, label), { id: `beliefs-${label}` });
  }

  async function refresh() {
    const turn = ++loads;
    /** @type {{beliefs: Standing[], has_more: boolean} | undefined} */
    const page = await call("/review/beliefs", { search: search.value, only: only.value, skip }).catch((problem) => {
      redraw(state, [errorState(problem, refresh)]);
    });
    if (!page || turn !== loads) return;
    const { beliefs, has_more } = page;
    const place = chosen ? beliefs.findIndex(({ belief_id }) => belief_id === chosen) : 0;
    showList(beliefs, place);
    [rows.hidden, pager.hidden] = [!beliefs.length, !skip && !has_more];
    redraw(pager, [skip > 0 && turner("Previous", -1), element("span", "quiet", `${skip + 1} to ${skip + beliefs.length}`), has_more && turner("Next", 1)]);
    const isNarrowed = search.value.trim() !== "" || only.value !== "all";
    redraw(state, [!beliefs.length && element("p", "quiet aside", isNarrowed ? "Nothing matches." : "There are no beliefs yet.")]);
    // A belief that is being read stays open when newer ones push it off the page.
    if (chosen || beliefs.length) show(beliefs[place] ?? { belief_id: chosen });
    else fill(async () => [emptyState(isNarrowed ? "Nothing matches" : "No beliefs yet", isNarrowed ? "Try other words." : "Agents add them with the remember tool.")], false);
  }

  return { node, refresh };
}

/** @param {Standing} belief */
function verdictChip({ served, reason }) {
  const isContained = ["quarantined", "malicious", "tainted"].includes(reason ?? "");
  return chip(served ? "served" : words(reason ?? ""), served ? "good" : isContained ? "bad" : reason === "unverified" ? "waiting" : "off");
}

/** @param {Standing} belief */
function drawRow(belief) {
  const facts = element("span", "bar small quiet", verdictChip(belief), shortId(belief.belief_id), inline(`by ${belief.author}`));
  return [inline(belief.statement ?? "(erased or withheld)", "clamped"), facts];
}

/** @param {import("./types.js").Provenance} belief */
function drawBelief(belief) {
  const name = `belief ${shortId(belief.belief_id)}`;
  const events = belief.history.map(({ position, time, principal, summary, touched }) => element(
    "li", "", inline(summary, "block"),
    element("p", "quiet small", `#${position} · ${formatTime(Date.parse(time))} · `, inline(principal), touched && " · with a touch"),
  ));
  const why = element("strong", "", belief.served ? "Served to agents: " : "Withheld from agents: ");
  const body = element(
    "div", "flow",
    element("div", "bar", element("h2", "", capitalised(name)), verdictChip(belief)),
    element("p", belief.served ? "notice good" : "notice off", why, prose(`${belief.explanation}.`)),
    ...drawClaim(belief.description),
    ...drawEvidence(belief.description),
    element("h3", "", "History"),
    element("ol", "stack", ...events),
  );
  const isContained = ["quarantined", "malicious"].includes(belief.security);
  return [body, !isContained && element("div", "bar actions", quarantineButton({ quarantine_belief: belief.belief_id }, name))];
}
