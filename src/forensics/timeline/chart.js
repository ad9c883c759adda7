// Pictures along the log: how many beliefs were served, and one thing's states.
import { byId, chip, element, shape } from "../../web/dom.js";
import { atPosition, beliefState, data, lastPosition, toneOf } from "./model.js";

const MOST_COLUMNS = 160;
const CHART_HEIGHT = 100;
/** From the bottom of the chart up. @type {[import("../../web/dom.js").Tone, string][]} */
const BANDS = [["good", "served"], ["bad", "contained"], ["waiting", "unreviewed"], ["off", "otherwise withheld"]];

/** Where the event at `position` lies, along the whole log. @param {number} position */
function share(position) {
  return (100 * Math.max(0, position)) / Math.max(1, lastPosition);
}

/** A band whose colour changes at each step. @param {[position: number, state: string, ...unknown[]][]} steps */
export function lane(steps) {
  const spans = steps.map(([position, state], place) => {
    const span = element("span", toneOf(state));
    span.style.left = `${share(position)}%`;
    span.style.right = `${100 - share(steps[place + 1]?.[0] ?? lastPosition)}%`;
    span.title = `${state}, from position ${position}`;
    return span;
  });
  return element("span", "lane", ...spans);
}

/** The number of beliefs in each band. @param {import("./model.js").Moment} moment */
export function bandCounts(moment) {
  const counts = { good: 0, bad: 0, waiting: 0, off: 0, info: 0 };
  for (const belief of data.beliefs) {
    // Beliefs are in the order of their adoption.
    if (belief.steps[0][0] > moment.position) break;
    counts[toneOf(beliefState(belief, moment))] += 1;
  }
  return BANDS.map(([tone]) => counts[tone]);
}

export function drawChart() {
  const count = Math.max(1, Math.min(MOST_COLUMNS, lastPosition));
  const positions = Array.from({ length: count + 1 }, (_, column) => Math.round((lastPosition * column) / count));
  const columns = positions.map((position) => bandCounts(atPosition(position)));
  // Each band is drawn from the floor, so the upper ones go first.
  const bands = BANDS.map(([tone], band) => {
    const height = (/** @type {number[]} */ counts) => counts.slice(0, band + 1).reduce((sum, it) => sum + it);
    const y = (/** @type {number[]} */ counts) => CHART_HEIGHT * (1 - (0.85 * height(counts)) / Math.max(1, data.beliefs.length));
    const steps = columns.map((counts, column) => `H${share(positions[column])}V${y(counts)}`);
    return shape("path", { class: tone, d: `M0,${CHART_HEIGHT}${steps.join("")}V${CHART_HEIGHT}Z` });
  });
  const alarms = data.events.flatMap(({ kind, effect }, position) => (toneOf(effect ?? kind ?? "") === "bad" ? [position] : []));
  const marks = [...new Set(alarms.map((position) => share(position).toFixed(1)))];
  byId("chart").setAttribute("viewBox", `0 0 100 ${CHART_HEIGHT}`);
  byId("chart").replaceChildren(
    ...bands.reverse(),
    shape("rect", { id: "veil", height: CHART_HEIGHT }),
    ...marks.map((x) => shape("line", { class: "bad", x1: x, x2: x, y2: 9 }, shape("title", {}, "An alarm"))),
    shape("line", { id: "needle", y2: CHART_HEIGHT }),
  );
}

/** Moves the mark on the chart and on every lane. @param {number} position @param {number[]} counts */
export function markMoment(position, counts) {
  const x = share(position);
  document.body.style.setProperty("--cursor", `${x}%`);
  byId("veil").setAttribute("x", String(x));
  byId("veil").setAttribute("width", String(100 - x));
  for (const end of ["x1", "x2"]) byId("needle").setAttribute(end, String(x));
  const keys = BANDS.flatMap(([tone, words], band) => (counts[band] ? [chip(`${counts[band].toLocaleString("en")} ${words}`, tone)] : []));
  byId("legend").replaceChildren(...keys);
}
