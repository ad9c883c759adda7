// The page at 360 pixels, by keyboard alone, and with text in other scripts.
import assert from "node:assert/strict";
import { texts, withPage } from "./open.js";

const [file, list] = process.argv.slice(2);
/** @type {string[]} */
const statements = JSON.parse(list);
const [arabic, persian, emoji, chinese] = statements;

/** The elements that are cut off or lie outside the window's width. @param {import("playwright-core").Page} page */
const overflowing = (page) =>
  page.locator("html, .card, .title, .entry, input, select").evaluateAll((all) =>
    all
      .filter((it) => it.getBoundingClientRect().right > innerWidth || (it.tagName !== "INPUT" && it.scrollWidth > it.clientWidth + 1))
      .map((it) => `${it.tagName} ${it.id} ${it.className}`),
  );

await withPage(file, async (page) => {
  assert.deepEqual(await texts(page, "#list .title"), statements.toReversed());
  assert.deepEqual(await overflowing(page), []);
  assert.ok((await page.locator("#list .title").first().boundingBox() ?? { width: 0 }).width > 280);

  // In a right-to-left sentence the first word is the rightmost, even if it is Latin.
  const [first, last] = await page.locator("#list .title", { hasText: arabic }).evaluate((title) => {
    const text = /** @type {Text} */ (title.firstChild);
    return [0, text.length - 1].map((at) => {
      const range = new Range();
      range.setStart(text, at);
      range.setEnd(text, at + 1);
      return range.getBoundingClientRect().left;
    });
  });
  assert.ok(first > last);

  await page.click(`#list >> text=${arabic}`);
  const heading = await page.locator("#detail h2").boundingBox();
  assert.ok(heading && heading.y > 0 && heading.y < 200, "the detail opens in sight");
  assert.deepEqual(await texts(page, ".graph .title"), ["AGENTS.md", chinese]);
  assert.deepEqual(await overflowing(page), []);
  await page.click("#back");

  for (const [typed, found] of [["می\u200cخواهم", persian], ["میخواهم", persian], ["👩\u200d💻", emoji], ["الحزم", arabic], ["部署", chinese]]) {
    await page.fill("#search", typed);
    assert.deepEqual(await texts(page, "#list .title"), [found], typed);
  }
  await page.fill("#search", "");
  for (const tab of ["Attention", "Changes", "Sessions", "Events", "Sources"]) {
    await page.click(`#tabs >> text=${tab}`);
    assert.deepEqual(await overflowing(page), [], tab);
  }
  await page.click('#list >> text="AGENTS.md"');
  assert.deepEqual(await texts(page, ".graph > li > .entry .title"), [arabic]);
}, 360);

await withPage(file, async (page) => {
  const focused = () => page.evaluate(() => document.activeElement?.id || document.activeElement?.textContent);
  /** @param {string} target @param {string} key */
  const pressUntil = async (target, key = "Tab") => {
    for (let presses = 0; (await focused()) !== target; presses += 1) {
      assert.ok(presses < 30, `${key} does not reach ${target}`);
      await page.keyboard.press(key);
    }
  };
  await pressUntil("list");
  for (const [key, statement] of [["ArrowDown", emoji], ["End", arabic], ["ArrowUp", persian], ["Home", chinese]]) {
    await page.keyboard.press(key);
    assert.equal(await page.textContent("#detail h2"), statement, key);
  }
  await page.keyboard.press("Tab");
  assert.equal(await focused(), "detail");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("#detail h2"), arabic);
  assert.equal(await page.locator("#detail:focus-within").count(), 1);
  await page.keyboard.press("Escape");
  assert.equal(await focused(), "list");

  await pressUntil("Beliefs", "Shift+Tab");
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.textContent("#tabs [aria-selected=true]"), "Changes");
  await pressUntil("slider", "Shift+Tab");
  await page.keyboard.press("ArrowLeft");
  assert.match((await page.textContent("#headline")) ?? "", /^0 of 3 beliefs served at position/);
  assert.equal(await focused(), "slider");
});
