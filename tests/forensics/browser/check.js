// Drives the page that ../timeline.rs makes, and then the same page grown to 100,000 events.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { withPage } from "./open.js";

const [file, markup] = process.argv.slice(2);

/** @param {import("playwright-core").Page} page @param {string} selector */
const texts = (page, selector) => page.locator(selector).allTextContents();

const faults = await withPage(file, async (page) => {
  assert.equal(await page.textContent("#verdict"), "Audit FAILED: 1 finding");
  assert.deepEqual(await texts(page, "#rows .clipped"), ["(withheld)", markup, "Packages come from the mirror"]);
  assert.equal(await page.locator("img, b, body script:not([id])").count(), 1);
  assert.equal(await page.locator("#rows .lane").count(), 3 * 4);
  assert.equal(await page.locator("#rows .row").first().evaluate((row) => row.clientHeight), 33);

  await page.fill("#search", "MIRROR packages");
  await page.click("#rows .row");
  const states = { 4: "not yet", 6: "unverified", 7: "supported", 14: "supported", 16: "quarantined" };
  for (const [position, state] of Object.entries(states)) {
    await page.fill("#slider", position);
    assert.deepEqual(await texts(page, "#rows .chip"), [state], `at ${position}`);
  }
  assert.deepEqual(await texts(page, ".graph title"), ["CLAUDE.md", "Packages come from the mirror", markup]);
  await page.locator(".graph g").last().click();
  assert.equal(await page.textContent("#detail h2"), markup);

  await page.fill("#search", "");
  await page.selectOption("#filter", "supported");
  assert.equal(await page.textContent("#matches"), "1 of 3 beliefs");
  await page.click("#activity", { position: { x: 1, y: 30 } });
  assert.equal(await page.textContent("#matches"), "0 of 3 beliefs");

  await page.click("#tabs >> text=Files");
  await page.click("#rows .row");
  const history = (await texts(page, "#detail .entry p:last-child")).map((line) => line.split(",")[0]);
  assert.deepEqual(history, ["user-authored", "quarantined"]);

  await page.click("#verdict");
  await page.click("#findings .entry");
  assert.equal(await page.inputValue("#position"), "16");
  assert.deepEqual(await texts(page, "#detail .chip"), ["receipt", "violation"]);
});
assert.deepEqual(faults, []);

// The policy's hashes cover the script and the style, so the data can be swapped.
const grown = readFileSync(file, "utf8").replace(/(?<=application\/json">).*?(?=<\/script>)/s, (json) => {
  const data = JSON.parse(json);
  data.events = Array.from({ length: 100_000 }, (_, at) => [data.made - 1e8 + at * 1e3, 0, "claim", `note ${at}`, null]);
  data.events[500][0] = 2 ** 62;
  data.beliefs = Array.from({ length: 25_000 }, (_, index) => ({
    ...data.beliefs[0],
    statement: `note ${index}.`,
    steps: [[4 * index, "unverified", "restricted", "clean", "fresh"]],
    grounds: [[4 * index, "belief", 0, "supports"]],
  }));
  return JSON.stringify(data).replaceAll("<", "\\u003c");
});
writeFileSync(file, grown);

const faultsWhenLarge = await withPage(file, async (page) => {
  await page.fill("#slider", "50000");
  assert.deepEqual(await texts(page, "#totals span"), ["12,501 unverified"]);
  await page.locator("#list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await page.click("#row-0");
  assert.match((await texts(page, ".graph title")).join(), /12498 more/);
  await page.click("#tabs >> text=Events");
  await page.fill("#search", "note 99999");
  assert.equal(await page.textContent("#matches"), "1 of 100,000 events");
  await page.fill("#slider", "500");
  await page.fill("#search", "");
  assert.ok((await page.locator("*").count()) < 2000);
});
assert.deepEqual(faultsWhenLarge, []);
