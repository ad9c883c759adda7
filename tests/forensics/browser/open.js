// Opens a page in the system's Chromium, and notes whatever it should never do.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync), args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Runs `use` on the page in `file`. Fails on any error, dialog or request other than the page's own.
 * @param {string} file
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 * @param {number} width
 */
export async function withPage(file, use, width = 1280) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width, height: 760 }, timezoneId: "UTC" });
    // A page of 100,000 events can take over the default 30 seconds on a busy machine.
    page.setDefaultTimeout(300_000);
    const url = pathToFileURL(file).href;
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => request.url().split("#")[0] !== url && faults.push(`request: ${request.url()}`));
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** @param {import("playwright-core").Page} page @param {string} selector */
export function texts(page, selector) {
  return page.locator(selector).allTextContents();
}
