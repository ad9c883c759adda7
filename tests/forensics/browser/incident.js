// Drives the page of an incident that ../timeline.rs makes, and then the same page grown to 100,000 events.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { texts, withPage } from "./open.js";

const [file, markup] = process.argv.slice(2);
const source = "Packages come from the mirror";

/** The lowest contrast between any text and the nearest background behind it. @param {import("playwright-core").Page} page */
const lowestContrast = (page) =>
  page.evaluate(() => {
    const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d", { willReadFrequently: true }));
    const luminance = (/** @type {string} */ colour) => {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    /** @param {Element} element @returns {string} */
    const behind = (element) => {
      const { backgroundColor } = getComputedStyle(element);
      return backgroundColor === "rgba(0, 0, 0, 0)" && element.parentElement ? behind(element.parentElement) : backgroundColor;
    };
    const ratios = [...document.querySelectorAll("bdi, p, h2, h3, button, label, .chip, .code")].map(
      (it) => luminance(getComputedStyle(it).color) / luminance(behind(it)),
    );
    return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
  });

await withPage(file, async (page) => {
  assert.deepEqual(await texts(page, "#status button"), ["5 items to look at", "Audit FAILED"]);
  assert.deepEqual(await texts(page, "#list .title"), ["The log fails its audit", "CLAUDE.md", source, markup, "Session tuesday"]);
  await page.click("#detail .entry");
  assert.match((await page.textContent("#detail .notice")) ?? "", /broke a rule/);
  await page.click("#list >> text=Session tuesday");
  assert.deepEqual((await texts(page, "#detail .title")).slice(1, 4).sort(), [markup, "CLAUDE.md", source]);
  await page.click("#list >> text=CLAUDE.md");
  assert.ok((await texts(page, "#detail .title")).includes(`\`CLAUDE.md\`: ${markup}`), "a file's history gives reasons");

  await page.click("#tabs >> text=Beliefs");
  assert.deepEqual(await texts(page, "#list .title"), ["(withheld)", markup, source]);
  assert.equal(await page.locator("img, b").count(), 0);
  assert.deepEqual(await texts(page, "#filter option"), ["all", "quarantined (1)", "tainted (1)", "unverified (1)"]);
  await page.selectOption("#filter", "tainted");
  assert.match((await page.textContent("#detail .notice")) ?? "", /^Withheld: its evidence leads to belief/);
  assert.deepEqual(await texts(page, ".graph .title"), [source, "CLAUDE.md"]);

  await page.click("#tabs >> text=Events");
  await page.fill("#search", "receipt MIRROR packages");
  assert.equal((await texts(page, "#list .title")).length, 1, "a receipt is found by what it served");
  await page.click("#detail >> text=Show the ledger just after it");
  const served = await page.inputValue("#position");
  assert.equal(await page.textContent("#headline"), `2 of 2 beliefs served at position ${served}`);
  await page.fill("#search", "");
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    assert.ok((await lowestContrast(page)) >= 4.5, colorScheme);
  }

  await page.waitForURL(new RegExp(`at=${served}&.*search=&`));
  await page.reload();
  assert.equal(await page.inputValue("#position"), served);
  await page.click("#latest");
  await page.click("#tabs >> text=Changes");
  await page.fill("#from-position", served);
  await page.selectOption("#filter", "ceased to be served");
  assert.deepEqual(await texts(page, "#list .facts bdi"), ["served → tainted", "served → quarantined, clean → quarantined"]);
});

// The policy's hashes cover the script and the style, so the data can be swapped.
const grown = readFileSync(file, "utf8").replace(/(?<=application\/json">).*?(?=<\/script>)/s, (json) => {
  const data = JSON.parse(json);
  const [first] = data.beliefs;
  data.events = Array.from({ length: 100_000 }, (_, at) => ({ id: "", time: data.made - 1e8 + at * 1e3, signer: 0, kind: "report", text: `note ${at}` }));
  data.events[300].kind = "quarantine";
  data.events[99_999].time = 2 ** 62;
  data.beliefs = Array.from({ length: 25_000 }, (_, place) => ({
    ...first,
    statement: `note ${place}.`,
    steps: [[4 * place, first.steps[0][1]]],
    grounds: place ? [[4 * place, "belief", "supports", ["belief", 0]]] : [],
    events: place ? [] : [...Array(600).keys()],
  }));
  return JSON.stringify({ ...data, ok: true, sources: [], sessions: [] }).replaceAll("<", "\\u003c");
});
writeFileSync(file, grown);

await withPage(file, async (page) => {
  await page.fill("#slider", "50000");
  assert.deepEqual(await texts(page, "#legend .chip"), ["12,501 unreviewed"]);
  await page.press("#list", "End");
  assert.equal(await page.textContent("#detail h2"), "note 0.");
  assert.deepEqual(await texts(page, "#detail .more"), ["Show 12,470 more", "Show 269 more", "Show 300 more"]);
  assert.ok((await texts(page, "#detail .chip")).includes("quarantine"), "a long history keeps its decisions");
  await page.click("#tabs >> text=Events");
  await page.fill("#search", "note 99999");
  assert.equal(await page.textContent("#matches"), "1 of 100,000");
  await page.fill("#slider", "99999");
  await page.fill("#search", "");
  assert.ok((await page.locator("*").count()) < 3000);
});
