// The page's state and controls. Only the rows in sight are in the document, so size costs little.

const ROW_PIXELS = 34;
const MOST_FINDINGS = 100;
const TABS = /** @type {const} */ (["beliefs", "files", "events"]);
const LANE_NAMES = {
  beliefs: "lanes along the log: truth, retrieval, security, freshness",
  files: "lanes along the log: label, review",
  events: "signer",
};

const view = {
  position: lastPosition,
  /** @type {Tab} */
  tab: "beliefs",
  /** The rows that pass search and filter. @type {number[]} */
  listed: [],
  /** @type {[Tab, number] | undefined} */
  selected: undefined,
};

/** @param {number} position */
function moveTo(position) {
  view.position = Math.min(lastPosition, Math.max(0, Math.floor(position) || 0));
  byId("slider").value = byId("position").value = String(view.position);
  document.body.style.setProperty("--cursor", share(view.position + 1));
  moveNeedle(view.position);
  drawMoment();
  if (byId("filter").value) relist();
  else drawRows();
  drawDetail();
}

/** @param {Tab} tab @param {number} index */
function select(tab, index) {
  view.selected = [tab, index];
  byId("detail").scrollTop = 0;
  moveTo(tab === "events" ? index : view.position);
}

/** @param {string} text */
function searchBeliefs(text) {
  byId("search").value = text;
  openTab("beliefs");
}

/** @param {Tab} tab */
function openTab(tab) {
  view.tab = tab;
  TABS.forEach((name, index) => byId("tabs").children[index].setAttribute("aria-pressed", String(name === tab)));
  const any = new Option(tab === "events" ? "any kind" : "any state", "");
  byId("filter").replaceChildren(any, ...filterWords(tab).map((word) => new Option(word)));
  byId("lanes").textContent = LANE_NAMES[tab];
  startList();
}

function startList() {
  byId("list").scrollTop = 0;
  relist();
}

function relist() {
  const { tab, position } = view;
  const [words, state] = [byId("search").value.toLowerCase().split(/\s+/).filter(Boolean), byId("filter").value];
  const texts = words.length ? searchTexts(tab) : [];
  view.listed = [...data[tab].keys()].filter(
    (index) =>
      words.every((word) => texts[index].includes(word)) &&
      (!state || statesOf(tab, index, position).some((it) => it === state)),
  );
  if (tab !== "files") view.listed.reverse();
  const all = counted(data[tab].length, tab.slice(0, -1));
  byId("matches").textContent = `${view.listed.length.toLocaleString("en")} of ${all}`;
  byId("rows").style.height = `${view.listed.length * ROW_PIXELS}px`;
  drawRows();
}

function drawRows() {
  const [list, holder, focused] = [byId("list"), byId("rows"), document.activeElement];
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_PIXELS) - 2);
  const inSight = view.listed.slice(first, first + Math.ceil(list.clientHeight / ROW_PIXELS) + 5);
  const rows = inSight.map((index, offset) => {
    const { className, cells } = rowOf(index);
    const row = button(className, cells, () => select(view.tab, index));
    row.id = `row-${index}`;
    row.style.top = `${(first + offset) * ROW_PIXELS}px`;
    row.setAttribute("aria-current", String(view.selected?.[0] === view.tab && view.selected[1] === index));
    return row;
  });
  holder.replaceChildren(...rows);
  // The rows are new, and a keyboard must not lose its place among them.
  rows.find((row) => row.id === focused?.id)?.focus({ preventScroll: true });
}

/** @param {number} index */
function rowOf(index) {
  if (view.tab === "events") {
    const event = data.events[index];
    const [, signer, kind, summary, effect] = event;
    const cells = [
      element("span", "code", String(index)),
      element("span", `chip ${effect ?? groupOf(event)}`, effect ?? kind ?? "malformed"),
      element("span", "clipped", summary),
      element("span", "clipped quiet", data.signers[signer]),
    ];
    return { className: index > view.position ? "row event future" : "row event", cells };
  }
  if (view.tab === "files") {
    const file = data.files[index];
    const step = stepAt(file.steps, view.position);
    const version = element("span", "code", step?.[3].slice(0, 8) ?? "");
    const cells = [version, element("span", "clipped", file.path), chip(labelOf(step)), fileLanes(file)];
    return { className: step ? "row" : "row future", cells };
  }
  const belief = data.beliefs[index];
  const step = stepAt(belief.steps, view.position);
  const text = element("span", "clipped", belief.statement);
  const cells = [element("span", "code", shortId(belief)), text, chip(headline(step)), beliefLanes(belief)];
  return { className: step ? "row" : "row future", cells };
}

function drawMoment() {
  const event = data.events[view.position];
  if (!event) return;
  const [time, signer, kind, summary] = event;
  byId("moment").textContent = `${formatTime(time)} · ${data.signers[signer]} · ${kind ?? "malformed"}: ${summary}`;
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const belief of data.beliefs) {
    const step = stepAt(belief.steps, view.position);
    if (step) totals.set(headline(step), (totals.get(headline(step)) ?? 0) + 1);
  }
  const sorted = [...totals].sort(([first], [second]) => first.localeCompare(second));
  byId("totals").replaceChildren(
    ...sorted.map(([state, count]) => element("span", state, `${count.toLocaleString("en")} ${state}`)),
  );
}

function drawDetail() {
  const hint = [element("p", "quiet", "Pick a row to see its history.")];
  byId("detail").replaceChildren(...(view.selected ? describe(...view.selected, view.position) : hint));
}

function drawAudit() {
  const open = data.findings.filter((finding) => !finding[3]).length;
  byId("verdict").className = data.ok ? "passed" : "failed";
  byId("verdict").textContent = data.ok ? "Audit passed" : `Audit FAILED: ${counted(open, "finding")}`;
  const findings = data.findings.slice(0, MOST_FINDINGS).map(([position, rule, message, acknowledged]) => {
    const text = element("span", "", `${rule}${acknowledged ? " (acknowledged)" : ""}: ${message}`);
    const show = () => position < data.events.length && select("events", position);
    return button("entry", [element("span", "code", String(position)), text], show);
  });
  byId("findings").replaceChildren(
    element("p", "", `Signatures, roots, rules and projections were checked at ${formatTime(data.made)}.`),
    element("p", "code", `ledger ${data.ledger}`),
    ...(findings.length ? [element("h3", "", counted(data.findings.length, "finding")), ...findings] : []),
    element("h3", "", "Not ruled out"),
    ...data.caveats.map((caveat) => element("p", "", caveat)),
  );
}

function listen() {
  byId("slider").max = byId("position").max = String(lastPosition);
  byId("slider").addEventListener("input", () => moveTo(byId("slider").valueAsNumber));
  byId("position").addEventListener("change", () => moveTo(byId("position").valueAsNumber));
  byId("search").addEventListener("input", startList);
  byId("filter").addEventListener("change", startList);
  byId("list").addEventListener("scroll", drawRows);
  addEventListener("resize", drawRows);
  byId("activity").addEventListener("click", ({ clientX }) => {
    const { left, width } = byId("activity").getBoundingClientRect();
    const barEnd = Math.ceil((BARS * (clientX - left)) / width);
    moveTo(positionAt(firstTime + (timeSpan * barEnd) / BARS - 1));
  });
  const tabs = TABS.map((tab) => button("", [element("span", "", tab[0].toUpperCase() + tab.slice(1))], () => openTab(tab)));
  byId("tabs").replaceChildren(...tabs);
}

byId("about").textContent = [
  `ledger ${data.ledger.slice(0, 12)}`,
  counted(data.events.length, "event"),
  `text up to ${data.ceiling}`,
  `times in ${clock.resolvedOptions().timeZone}`,
].join(" · ");
drawAudit();
drawActivity();
listen();
openTab("beliefs");
if (view.listed.length) view.selected = ["beliefs", view.listed[0]];
moveTo(lastPosition);
