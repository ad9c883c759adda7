// Elements and charts. Text reaches the page through `textContent` and nothing else.

const BARS = 140;
const CHART_HEIGHT = 100;
const GRAPH_WIDTH = 440;
const NODE = { mostWidth: 300, height: 36, gap: 8, rowGap: 20, perRow: 3, letterWidth: 6.6 };

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {string | Element[]} content */
function element(tag, className = "", content = []) {
  const made = document.createElement(tag);
  made.className = className;
  if (typeof content === "string") made.textContent = content;
  else made.replaceChildren(...content);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string | Element[]} content */
function shape(tag, attributes, content = []) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  if (typeof content === "string") made.textContent = content;
  else made.replaceChildren(...content);
  return made;
}

/** @param {string} className @param {Element[]} content @param {() => void} action */
function button(className, content, action) {
  const made = element("button", className, content);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} state */
function chip(state) {
  return element("span", `chip ${state}`, state);
}

/** Where the event at `position` starts, along the whole log. @param {number} position */
function share(position) {
  return `${(100 * position) / (lastPosition + 1)}%`;
}

/** One band whose colour changes at each step. @param {string} name @param {[number, string][]} steps */
function lane(name, steps) {
  const changes = steps.filter(([, state], index) => state !== steps[index - 1]?.[1]);
  const spans = changes.map(([position, state], index) => {
    const span = element("span", state);
    span.style.left = share(position);
    span.style.width = share((changes[index + 1]?.[0] ?? lastPosition + 1) - position);
    span.title = `${name}: ${state}, from position ${position}`;
    return span;
  });
  return element("span", "lane", spans);
}

/** @param {Belief} belief */
function beliefLanes({ steps }) {
  return element("span", "lanes", AXES.map(([axis, name]) => lane(name, steps.map((step) => [step[0], step[axis]]))));
}

/** @param {ContextFile} file */
function fileLanes({ steps }) {
  return element("span", "lanes", [
    lane("label", steps.map((step) => [step[0], labelOf(step)])),
    lane("review", steps.map((step) => [step[0], step[2] ? "passed" : "unapproved"])),
  ]);
}

// A wild stamp must not flatten the chart, so the axis ends at the page's own time at the latest.
const firstTime = data.events[0]?.[0] ?? data.made;
const newestTime = data.events.reduce((newest, [time]) => (time > newest && time <= data.made ? time : newest), firstTime);
const timeSpan = newestTime - firstTime + 1;

/** @param {number} time */
function barOf(time) {
  return Math.min(BARS - 1, Math.max(0, Math.floor((BARS * (time - firstTime)) / timeSpan)));
}

function drawActivity() {
  const groups = Object.keys(KINDS_BY_GROUP);
  const bars = Array.from({ length: BARS }, () => groups.map(() => 0));
  for (const event of data.events) bars[barOf(event[0])][groups.indexOf(groupOf(event))] += 1;
  const tallest = Math.max(1, ...bars.map((counts) => counts.reduce((sum, count) => sum + count)));
  const stacks = bars.flatMap((counts, bar) => {
    let y = CHART_HEIGHT;
    return counts.flatMap((count, group) => {
      // One alarm among thousands of claims must still be seen.
      const height = count && Math.max(2.5, (0.88 * CHART_HEIGHT * count) / tallest);
      y -= height;
      const title = shape("title", {}, `${groups[group]}: ${count}`);
      return count ? [shape("rect", { class: groups[group], x: bar + 0.1, y, width: 0.8, height }, [title])] : [];
    });
  });
  const chart = byId("activity");
  chart.setAttribute("viewBox", `0 0 ${BARS} ${CHART_HEIGHT}`);
  chart.replaceChildren(
    ...stacks,
    shape("rect", { id: "veil", width: BARS, height: CHART_HEIGHT }),
    shape("line", { id: "needle", y2: CHART_HEIGHT }),
  );
  byId("legend").replaceChildren(...groups.map((group) => element("span", group, group)));
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((part) => element("span", "", formatTime(firstTime + part * timeSpan)));
  byId("ticks").replaceChildren(...ticks);
}

/** @param {number} position */
function moveNeedle(position) {
  const x = String(barOf(data.events[position]?.[0] ?? firstTime) + 1);
  byId("veil").setAttribute("x", x);
  for (const end of ["x1", "x2"]) byId("needle").setAttribute(end, x);
}

/**
 * A box of the provenance graph. Its `links` name boxes of other rows, with the evidence's relation.
 * @typedef {{key: string, title: string, text: string, tone: string, links: [string, string][], open: () => void}} Box
 */

/** Rows of boxes, top to bottom. @param {Box[][]} rows */
function drawGraph(rows) {
  const placed = rows.flatMap((row, depth) => {
    const room = Math.min(NODE.mostWidth, GRAPH_WIDTH / row.length);
    return row.map((box, index) => ({
      box,
      x: GRAPH_WIDTH / 2 + (index - (row.length - 1) / 2) * room,
      y: 2 + depth * (NODE.height + NODE.rowGap),
      width: room - NODE.gap,
    }));
  });
  const edges = placed.flatMap((from) =>
    from.box.links.flatMap(([key, relation]) => {
      const to = placed.find(({ box }) => box.key === key);
      if (!to) return [];
      const [upper, lower] = from.y < to.y ? [from, to] : [to, from];
      const [start, bend] = [upper.y + NODE.height, lower.y - NODE.rowGap / 2];
      const d = `M${upper.x},${start} C${upper.x},${bend} ${lower.x},${bend} ${lower.x},${lower.y}`;
      return [shape("path", { class: relation, d })];
    }),
  );
  const viewBox = `0 0 ${GRAPH_WIDTH} ${rows.length * (NODE.height + NODE.rowGap) - NODE.rowGap + 4}`;
  return shape("svg", { class: "graph", viewBox }, [...edges, ...placed.map(drawBox)]);
}

/** @param {{box: Box, x: number, y: number, width: number}} placed */
function drawBox({ box, x, y, width }) {
  const [letters, most] = [[...box.text], Math.floor(width / NODE.letterWidth)];
  const made = shape("g", { class: box.tone, tabindex: 0, role: "button" }, [
    shape("title", {}, box.text),
    shape("rect", { x: x - width / 2, y, width, height: NODE.height, rx: 6 }),
    shape("text", { class: "code", x, y: y + 14 }, box.title),
    shape("text", { x, y: y + 28 }, letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : box.text),
  ]);
  made.addEventListener("click", box.open);
  made.addEventListener("keydown", (event) => event.key === "Enter" && box.open());
  return made;
}
