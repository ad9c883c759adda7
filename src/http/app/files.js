// What agents load in this project, and what it costs of their context.
import { chip, element } from "../../web/dom.js";
import { capitalised, counted } from "../../web/format.js";
import { call } from "./api.js";
import { emptyState, filler } from "./frame.js";
import { quarantineButton } from "./signing.js";
import { inline, words } from "./text.js";

/** @typedef {import("./types.js").Scan} Scan */

/** @returns {import("./types.js").View} */
export function filesView() {
  const node = element("div", "page");
  const fill = filler(node);
  return { node, refresh: () => fill(async () => drawScan(await call("/review/files")), !node.hasChildNodes()) };
}

/** @param {Scan} scan */
function drawScan(scan) {
  if (!scan.records.length) return [emptyState("No context files", "Files that agents load, such as AGENTS.md or a skill, appear here.")];
  const { budget_tokens, warning_tokens } = scan.totals;
  const costs = Object.entries(scan.providers).map(([client, { startup_tokens, on_demand_tokens }]) => {
    const meter = Object.assign(document.createElement("meter"), { max: budget_tokens, high: warning_tokens, value: startup_tokens });
    meter.setAttribute("aria-label", `Share of the budget that ${client} loads at its start`);
    const cost = `${counted(startup_tokens, "token")} at the start, ${on_demand_tokens.toLocaleString("en")} on demand`;
    return element("li", "", element("p", "bar", element("strong", "", capitalised(client)), element("span", "quiet", cost)), meter);
  });
  const files = scan.records.toSorted((left, right) => right.startup_tokens - left.startup_tokens || right.tokens - left.tokens);
  return [
    element("section", "card flow", element("h2", "", `Budget: ${counted(budget_tokens, "token")}`), element("ul", "stack", ...costs)),
    element("section", "card flow", element("h2", "", counted(files.length, "context file")), element("ul", "stack", ...files.map((file) => drawFile(file, scan)))),
  ];
}

/** @param {import("./types.js").ContextFile} file @param {Scan} scan */
function drawFile({ path, digest, review, tokens, startup_tokens }, { violations, warnings }) {
  const findings = [...violations, ...warnings].filter((finding) => finding.path === path);
  const held = findings.filter(({ code }) => code === "quarantined");
  const isHeld = held.some(({ signal }) => !signal);
  const standing = held.length ? chip(isHeld ? "quarantined" : "flagged", "bad") : chip(review === "unapproved" ? "not reviewed" : words(review), review === "approved" ? "good" : "waiting");
  const about = element(
    "div", "",
    element("p", "bar", inline(path, "source"), standing),
    element("p", "quiet small", `${counted(tokens, "token")}, ${startup_tokens.toLocaleString("en")} of them at the start`),
    ...findings.map(({ message }) => element("p", "quiet small", inline(capitalised(message)))),
  );
  return element("li", "spread", about, digest && !isHeld && quarantineButton({ quarantine_file: { path, digest } }, path));
}
