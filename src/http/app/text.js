// Text under review: all of it in sight, and none of it able to pass for the page's own.
import { element, userText } from "../../web/dom.js";

/** A character that cannot be seen, or enough empty space to push what follows out of sight. */
const UNSEEN = /([^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|\n(?:[\p{Zs}\t\u2800]*\n){3,}|[\p{Zs}\t\u2800]{80,})/u;
const JOINER = /[\u061c\u200c-\u200f]/u;
const EMOJI_STYLE = /[\ufe0e\ufe0f]/u;

/** Persian, Hebrew and joined emoji need one such character after a letter or picture. @param {string} character @param {string} before */
function belongsAfter(character, before) {
  if (EMOJI_STYLE.test(character)) return /\p{Emoji}$/u.test(before);
  return JOINER.test(character) && /(?:[^\p{ASCII}\p{Cf}\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Z}])$/u.test(before);
}

/** `text`, with each character that cannot be seen spelled out where it stands. @param {string} text */
export function marked(text) {
  const parts = document.createDocumentFragment();
  let run = "";
  text.split(UNSEEN).forEach((piece, place) => {
    if (place % 2 === 0 || belongsAfter(piece, run.slice(-2))) {
      run += piece;
      return;
    }
    const code = (piece.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    const lines = piece.split("\n").length - 2;
    const mark = element("mark", "unseen", lines > 0 ? `${lines} blank lines` : piece.length > 2 ? `${piece.length} spaces` : `U+${code}`);
    Object.assign(mark, { title: "This cannot be seen in the text itself", dir: "ltr" });
    parts.append(run, mark);
    run = "";
  });
  parts.append(run);
  return parts;
}

/** @param {string} text @param {string} className */
export function inline(text, className = "") {
  const made = userText(text, className);
  made.replaceChildren(marked(text));
  return made;
}

/** A message of the server's, which spells names and commands between backticks. @param {string} text */
export function prose(text) {
  return element("span", "", ...text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? element("code", "", inline(part)) : marked(part))));
}

/** @param {string} text @param {string} className */
export function quoted(text, className = "") {
  return element("blockquote", className, inline(text, "block"));
}

/** A name such as `tool_result`, as words. @param {string} name */
export function words(name) {
  return name.replace(/[_-]/g, " ");
}
