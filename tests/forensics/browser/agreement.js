// Moves the page to each position and time, and compares its list with what `replay` gave.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { withPage } from "./open.js";

const [file, answers] = process.argv.slice(2);
/** @type {{size: number, time: string | null, states: string[]}[]} */
const expected = JSON.parse(readFileSync(answers, "utf8"));

await withPage(file, async (page) => {
  await page.click("#tabs >> text=Beliefs");
  for (const { size, time, states } of expected) {
    const [field, value] = time ? ["time", time.slice(0, 19)] : ["position", String(size - 1)];
    const shown = await page.locator(`#${field}`).evaluate((/** @type {HTMLInputElement} */ input, typed) => {
      input.value = typed;
      input.dispatchEvent(new Event("input"));
      const all = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent);
      const ids = all("#list .code");
      return { states: all("#list .chip").map((state, row) => `${state} ${ids[row]}`), headline: all("#headline")[0] };
    }, value);
    assert.deepEqual(shown.states, states, `at ${value}`);
    const served = states.filter((state) => state.startsWith("served")).length;
    assert.match(shown.headline ?? "", new RegExp(`^${served} of ${states.length} `), `at ${value}`);
  }
});
