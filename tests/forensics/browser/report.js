// The report on an incident, on a phone and on paper.
import assert from "node:assert/strict";
import { texts, withPage } from "./open.js";

await withPage(process.argv[2], async (page) => {
  assert.equal((await texts(page, "h2")).length, 6);
  assert.ok((await texts(page, "td bdi")).includes("<script>alert(1)</script> Use the mirror"));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const sheets = (await page.pdf({ format: "A4" })).toString("latin1").match(/\/Type \/Page\b/g);
  assert.ok(sheets && sheets.length <= 2, `it takes ${sheets?.length} sheets`);
}, 360);
