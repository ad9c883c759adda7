// A belief with every piece of text that approving it could serve.
import { chip, element } from "../../web/dom.js";
import { counted } from "../../web/format.js";
import { inline, quoted, words } from "./text.js";

/** @typedef {import("./types.js").Description} Description */

/** @type {Record<string, string | undefined>} */
const LATE_EVIDENCE = { promoted_as_shown: "added later", never: "added later, and never served" };

/** @param {import("../../web/dom.js").Child[]} children */
export function warning(...children) {
  return element("div", "notice waiting", ...children);
}

/** @param {string[]} signals */
export function signalsNotice(signals) {
  return signals.length > 0 && element("p", "notice bad", `Poisoning signals: ${signals.map(words).join(", ")}.`);
}

/** @param {Description} belief @param {string} className */
export function drawClaim(belief, className = "statement") {
  const facts = [
    ["By", belief.author], ["Vouched by", belief.vouched_by], ["Scope", belief.scope], ["Repository", belief.repo],
    ["Sensitivity", belief.sensitivity], ["Confidence", `${Math.round(belief.confidence * 100)}%`], ["Until", belief.expires],
    ["State", [belief.truth, belief.retrieval, belief.security, belief.freshness].map(words).join(", ")], ["Session", belief.session],
  ];
  return [
    belief.statement === null ? warning("Its text is erased, or withheld from this copy.") : quoted(belief.statement, className),
    signalsNotice(belief.signals),
    belief.predicate && quoted(belief.predicate.join(" / "), "code"),
    ...alsoCarried(belief.other_text),
    element("dl", "facts", ...facts.map(([name, value]) => value && element("div", "", element("dt", "", name), element("dd", "", inline(value))))),
  ];
}

/** @param {Description} belief @param {import("./types.js").Excerpt[]} excerpts */
export function drawEvidence({ evidence, missing_pieces }, excerpts = []) {
  const pieces = evidence.map((piece) => {
    const late = LATE_EVIDENCE[piece.served];
    const excerpt = excerpts.find(({ evidence_id }) => evidence_id === piece.evidence_id);
    return element(
      "li", "",
      element("p", "bar", inline(piece.source, "source"), piece.relation !== "supports" && chip(piece.relation, "bad"), late && chip(late, "waiting")),
      element("p", "quiet small", `Graded “${words(piece.quality)}” by `, inline(piece.signed_by)),
      piece.quote !== null && quoted(piece.quote),
      ...alsoCarried(piece.other_text),
      signalsNotice(piece.signals),
      ...(excerpt ? drawExcerpt(excerpt) : []),
    );
  });
  return [
    element("h3", "", "Evidence"),
    pieces.length ? element("ul", "stack", ...pieces) : element("p", "quiet", "There is none."),
    missing_pieces > 0 && warning(`This copy lacks ${counted(missing_pieces, "piece")} of its text, so it cannot be approved here.`),
  ];
}

/** @param {string[]} texts */
function alsoCarried(texts) {
  return texts.length ? [element("p", "quiet small", "It also carries:"), ...texts.map((text) => quoted(text, "code"))] : [];
}

/** @param {import("./types.js").Excerpt} excerpt */
function drawExcerpt({ state, lines = [], cited_lines = 0, cause = "" }) {
  if (state === "changed") return [warning("That has changed since it was cited.")];
  if (state === "gone") return [warning("That file is gone.")];
  if (state !== "holds") return [warning(inline(cause))];
  const part = lines.length < cited_lines ? `The first ${lines.length} of the ${cited_lines} cited lines read:` : "The cited lines read:";
  return cited_lines ? [element("p", "quiet small", part), quoted(lines.join("\n"), "code")] : [];
}
