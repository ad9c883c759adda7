// A list of any length with one chosen item. It is one stop for Tab, and shows a page at a time.
import { button, element } from "./dom.js";

const PAGE_ITEMS = 100;
const PAGE_KEY_ITEMS = 10;

/**
 * @template Item
 * @typedef {object} ListOptions
 * @property {HTMLElement} holder Gets the rows.
 * @property {HTMLElement} pager Gets the buttons that turn the page.
 * @property {(item: Item) => import("./dom.js").Child[]} draw
 * @property {(item: Item) => void} choose Called when a key or a click moves to an item.
 * @property {(item: Item) => void} open Called after that for a click, and for Enter.
 */

/**
 * Gives the function that shows `items`, with the one at `chosen` marked; -1 marks none.
 * @template Item
 * @param {ListOptions<Item>} options
 * @returns {(items: Item[], chosen: number) => void}
 */
export function makeList({ holder, pager, draw, choose, open }) {
  /** @type {Item[]} */
  let items = [];
  let current = -1;
  const pageStart = () => Math.max(0, current) - (Math.max(0, current) % PAGE_ITEMS);
  const range = element("span", "quiet");
  const previous = button("", () => move(pageStart() - PAGE_ITEMS), "Previous");
  const next = button("", () => move(pageStart() + PAGE_ITEMS), "Next");
  pager.replaceChildren(previous, range, next);
  holder.tabIndex = 0;
  holder.setAttribute("role", "listbox");

  function drawPage() {
    const first = pageStart();
    const rows = items.slice(first, first + PAGE_ITEMS).map((item, offset) => {
      const row = element("div", "row", ...draw(item));
      row.id = `${holder.id}-${first + offset}`;
      row.setAttribute("role", "option");
      row.setAttribute("aria-selected", String(first + offset === current));
      row.addEventListener("click", () => {
        move(first + offset);
        open(item);
      });
      return row;
    });
    holder.replaceChildren(...rows);
    holder.setAttribute("aria-activedescendant", rows[current - first]?.id ?? "");
    pager.hidden = items.length <= PAGE_ITEMS;
    range.textContent = `${(first + 1).toLocaleString("en")} to ${(first + rows.length).toLocaleString("en")}`;
  }

  /** @param {number} place */
  function move(place) {
    if (!items.length) return;
    current = Math.min(items.length - 1, Math.max(0, place));
    drawPage();
    choose(items[current]);
    holder.children[current - pageStart()]?.scrollIntoView({ block: "nearest" });
  }

  holder.addEventListener("keydown", (event) => {
    /** @type {Record<string, number | undefined>} */
    const places = {
      ArrowDown: current + 1,
      ArrowUp: current - 1,
      PageDown: current + PAGE_KEY_ITEMS,
      PageUp: current - PAGE_KEY_ITEMS,
      Home: 0,
      End: items.length - 1,
      Enter: current,
    };
    const place = places[event.key];
    if (place === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(place);
    if (event.key === "Enter" && items.length) open(items[current]);
  });

  return (shown, chosen) => {
    [items, current] = [shown, chosen];
    drawPage();
  };
}
