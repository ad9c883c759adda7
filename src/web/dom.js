// Makes elements. A string always becomes a text node, and never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {"good" | "waiting" | "bad" | "off" | "info"} Tone */

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** An element that the page's markup is known to have. @param {string} id */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {Child[]} children Those that are false or absent are left out. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Someone else's text, kept from reordering what is around it. It runs the way that most of its words
 * do, since `dir="auto"` would turn round a Hebrew sentence that starts with "npm".
 * @param {string} text
 * @param {string} className
 */
export function userText(text, className = "") {
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const lead = 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length - words.length;
  const made = element("bdi", className, text);
  made.dir = lead > 0 ? "rtl" : lead < 0 ? "ltr" : "auto";
  return made;
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.setAttribute("type", "button");
  made.addEventListener("click", action);
  return made;
}

/** A state in a word or two. The colour only repeats what the words say. @param {string} words @param {Tone} tone */
export function chip(words, tone) {
  return element("span", `chip ${tone}`, words);
}

/**
 * Replaces what is in `holder`. If the focus was inside, it goes to the new element with the same
 * `data-key`, or else to `holder`, so that a keyboard keeps its place.
 * @param {HTMLElement} holder
 * @param {Child[]} children
 */
export function redraw(holder, children) {
  const focused = document.activeElement;
  const wasInside = focused instanceof HTMLElement && focused !== holder && holder.contains(focused);
  holder.replaceChildren(...element("div", "", ...children).childNodes);
  if (!wasInside) return;
  const same = holder.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`);
  (same instanceof HTMLElement ? same : holder).focus({ preventScroll: true });
}
