// The panel beside the list: one belief, file or event, as it stood at the chosen position.

const MOST_ENTRIES = 200;
const GRAPH_DEPTH = 2;

/** @param {Tab} tab @param {number} index @param {number} position */
function describe(tab, index, position) {
  if (tab === "beliefs") return describeBelief(index, position);
  if (tab === "files") return describeFile(data.files[index], position);
  return describeEvent(index);
}

/** @param {number} index @param {number} position */
function describeBelief(index, position) {
  const belief = data.beliefs[index];
  const states = stepAt(belief.steps, position)?.slice(1).map(String) ?? ["not yet"];
  const verdict = belief.reason ? `withholds it: ${belief.reason}` : "serves it";
  const names = element("div", "", AXES.map(([, name]) => element("p", "quiet", name)));
  return [
    element("p", "code", `belief ${belief.id}`),
    element("h2", "", belief.statement),
    element("p", "chips", states.map(chip)),
    element("p", "quiet", `Claimed by ${belief.author}. At the end of the log, recall ${verdict}.`),
    element("h3", "", "Axes along the log"),
    element("div", "axes", [names, beliefLanes(belief)]),
    element("h3", "", "Provenance: sources above, dependants below"),
    drawGraph(provenance(index, position)),
    element("h3", "", "Events"),
    ...capped(belief.events, (at) => entry(at, position, data.events[at][3])),
  ];
}

/** @param {ContextFile} file @param {number} position */
function describeFile(file, position) {
  const step = stepAt(file.steps, position);
  /** @param {FileStep} it */
  const words = (it) => `${labelOf(it)}, ${it[2] ? "approved" : "not approved"}${it[3] && `, version ${it[3]}`}`;
  const citing = button("chip claims", [element("span", "", "beliefs that cite it")], () => searchBeliefs(file.path));
  return [
    element("p", "code", "file"),
    element("h2", "", file.path),
    element("p", "chips", [chip(labelOf(step)), citing]),
    element("h3", "", "Label and review along the log"),
    fileLanes(file),
    element("h3", "", "Label history"),
    ...capped(file.steps, (it) => entry(it[0], position, words(it))),
  ];
}

/** @param {number} position */
function describeEvent(position) {
  const [time, signer, kind, summary, effect] = data.events[position];
  const about = data.beliefs.flatMap((belief, index) => (belief.events.includes(position) ? [index] : []));
  /** @param {number} index */
  const link = (index) => {
    const belief = data.beliefs[index];
    const content = [element("span", "code", shortId(belief)), element("span", "", belief.statement)];
    return button("entry wide", content, () => select("beliefs", index));
  };
  return [
    element("p", "code", `event at position ${position}`),
    element("h2", "", summary),
    element("p", "chips", [kind ?? "malformed", effect ?? "applied"].map(chip)),
    element("p", "quiet", `Signed by ${data.signers[signer]} at ${formatTime(time)}.`),
    ...(about.length ? [element("h3", "", "Beliefs that it bears on")] : []),
    ...capped(about, link),
  ];
}

/** A line for the event at `at`, which moves the page there. @param {number} at @param {number} position @param {string} text */
function entry(at, position, text) {
  const [time, signer, kind, , effect] = data.events[at];
  const head = [kind ?? "malformed", data.signers[signer], formatTime(time), effect?.toUpperCase()];
  const lines = element("span", "", [element("p", "quiet", head.filter(Boolean).join(" · ")), element("p", "", text)]);
  return button(at > position ? "entry future" : "entry", [element("span", "code", String(at)), lines], () => moveTo(at));
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Element} draw
 */
function capped(items, draw) {
  const more = items.length - MOST_ENTRIES;
  const note = more > 0 ? [element("p", "quiet", `… and ${more} more, which \`credence log\` lists.`)] : [];
  return [...items.slice(0, MOST_ENTRIES).map(draw), ...note];
}

/** The rows of a belief's graph, from the evidence that was there at `position`. @param {number} centre @param {number} position */
function provenance(centre, position) {
  /** @param {number} index @returns {Box} */
  const beliefBox = (index) => {
    const belief = data.beliefs[index];
    const state = headline(stepAt(belief.steps, position));
    const [title, tone] = [`${shortId(belief)} ${state}`, index === centre ? `${state} centre` : state];
    return { key: String(index), title, text: belief.statement, tone, links: [], open: () => select("beliefs", index) };
  };
  /** @param {string} text @returns {Box} */
  const sourceBox = (text) => {
    const name = text.replace(/#L\d+-L\d+$/, "");
    const file = data.files.find(({ path }) => path === name);
    const step = file && stepAt(file.steps, position);
    const [title, tone] = step ? [`file ${labelOf(step)}`, labelOf(step)] : ["source", "source"];
    return { key: `source ${text}`, title, text, tone, links: [], open: () => searchBeliefs(name) };
  };
  const drawn = new Map([[String(centre), beliefBox(centre)]]);
  /** @param {(index: number) => {box: Box, ground: Ground}[]} neighbours */
  const layers = (neighbours) => {
    const rows = [[beliefBox(centre)]];
    while (rows.length <= GRAPH_DEPTH && rows[rows.length - 1].length) {
      /** @type {Box[]} */
      const row = [];
      for (const { key } of rows[rows.length - 1].filter((box) => data.beliefs[Number(box.key)])) {
        for (const { box, ground } of neighbours(Number(key)).filter((it) => it.ground[0] <= position)) {
          if (!drawn.has(box.key)) {
            row.push(box);
            drawn.set(box.key, box);
          }
          drawn.get(box.key)?.links.push([key, ground[3]]);
        }
      }
      rows.push(row.length > NODE.perRow ? folded(row) : row);
    }
    return rows.slice(1).filter((row) => row.length);
  };
  const above = layers((index) =>
    data.beliefs[index].grounds.map((ground) => ({
      box: ground[2] === null ? sourceBox(ground[1]) : beliefBox(ground[2]),
      ground,
    })),
  );
  const below = layers((index) => (citedBy.get(index) ?? []).map((it) => ({ ...it, box: beliefBox(it.belief) })));
  return [...above.reverse(), [drawn.get(String(centre)) ?? beliefBox(centre)], ...below];
}

/** A row that is too long, with one last box for the rest. It opens the first of them. @param {Box[]} row */
function folded(row) {
  const rest = row.slice(NODE.perRow - 1);
  const more = { ...rest[0], key: `more ${rest[0].key}`, title: "and", text: `${rest.length} more`, tone: "source" };
  return [...row.slice(0, NODE.perRow - 1), more];
}
