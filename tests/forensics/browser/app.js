// What the tests of the review app share. Their arguments are the URL, the program, the project and a home folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { launch } from "./open.js";

/** @typedef {import("playwright-core").Page} Page */

/** Refusals that a test provokes, and Chromium's advice to take RSA, which a ledger cannot hold. */
const EXPECTED_MESSAGES = /^Failed to load resource|^publicKey.pubKeyCredParams/;

export const [url, program, project, home] = process.argv.slice(2);
const options = { cwd: project, env: { HOME: home, PATH: `${dirname(program)}:${process.env.PATH}` }, stdio: /** @type {const} */ ("pipe") };

/** @param {string[]} words @returns {any} */
export const credence = (...words) => JSON.parse(execFileSync(program, ["--json", ...words], options).toString());
/** @param {string} command */
export const shell = (command) => execFileSync("sh", ["-c", command], options).toString();
/** @param {string} statement @param {string[]} flags @returns {string} */
export const remember = (statement, ...flags) => credence("remember", statement, ...flags, "--evidence", "tool_result:chat").belief_id;
/** @returns {string[]} */
export const served = () => credence("recall").accepted.map((/** @type {{statement: string}} */ belief) => belief.statement).sort();

/** @param {string} path @param {string} text */
export function save(path, text) {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), text);
}

/** Fails on any error, dialog, breach of the content policy, or request to another site. @param {(page: Page) => Promise<void>} use */
export async function withApp(use) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, timezoneId: "UTC" });
    page.setDefaultTimeout(90_000);
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => !EXPECTED_MESSAGES.test(message.text()) && faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(`request: ${request.url()}`));
    await use(page).catch(async (error) => {
      throw new Error(`${faults.join("\n")}\nThe page reads:\n${await page.locator("body").innerText().catch(String)}`, { cause: error });
    });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** Waits for an item that holds `text`, and for the pause after which a key counts. @param {Page} page @param {string} text */
export async function reading(page, text) {
  await page.locator(".detail:has(.actions)", { hasText: text }).waitFor();
  await page.waitForTimeout(300);
}

/** Requires that axe finds nothing serious, and that nothing is wider than the window. @param {Page} page @param {string} name */
export async function checkAccess(page, name) {
  const { source } = createRequire(import.meta.url)("axe-core");
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(source);
  for (const [width, colorScheme] of /** @type {const} */ ([[360, "light"], [360, "dark"], [1280, "dark"], [1280, "light"]])) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const wide = await page.locator("html, main, .detail, dialog").evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.tagName));
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}-${colorScheme}.png`) });
    assert.deepEqual([...serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), ...wide], [], `${name}, ${width} pixels, ${colorScheme}`);
  }
}
