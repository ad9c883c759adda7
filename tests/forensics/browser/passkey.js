// A reviewer sets up a passkey, decides twenty items by keyboard, and signs them with one touch.
import assert from "node:assert/strict";
import { checkAccess, credence, reading, remember, save, served, shell, url, withApp } from "./app.js";

const notes = Array.from({ length: 20 }, (_, number) => `Service ${String.fromCharCode(65 + number)} listens on port ${8000 + number}`);
save("AGENTS.md", "Run the tests.\n");

await withApp(async (page) => {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: { protocol: "ctap2", transport: "internal", hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
  });
  let touches = 0;
  devtools.on("WebAuthn.credentialAsserted", () => touches++);
  const click = (/** @type {string} */ name) => page.getByRole("button", { name }).click();

  await page.goto(url);
  await page.getByText("Set up a passkey").waitFor();
  await checkAccess(page, "welcome");
  await click("Set up a passkey");
  await page.getByLabel("Your name").fill("owner");
  await page.keyboard.press("Enter");
  await click("Use the passkey");
  await click("It is confirmed");
  await page.getByRole("alert").getByText("No owner has enrolled").waitFor();
  await checkAccess(page, "enrol");
  shell(await page.getByLabel("The owner's command").inputValue());
  await click("It is confirmed");
  await reading(page, "AGENTS.md");

  const ids = notes.map((note) => remember(note));
  await page.locator("#count", { hasText: "21" }).waitFor();
  touches = 0;
  await page.keyboard.press("a");
  for (const [place, id] of ids.entries()) {
    await reading(page, `Belief ${id.slice(-8)}`);
    await page.keyboard.press(place === 0 ? "r" : "a");
  }
  await page.getByText("All decided").waitFor();
  await page.keyboard.press("t");
  assert.equal(await page.locator("dialog li").count(), 21);

  credence("evidence", "add", ids[1], "tool_result:added after it was read");
  await click("Sign with passkey");
  await page.locator("dialog", { hasText: `back in the inbox: Belief ${ids[1].slice(-8)}` }).waitFor();
  await checkAccess(page, "tray");

  await devtools.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified: false });
  await click("Sign with passkey");
  await page.getByRole("alert").getByText("The passkey was not used").waitFor();
  await devtools.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified: true });
  await page.reload();
  await page.getByText("20 decisions to sign").waitFor();
  assert.deepEqual([served(), touches], [[], 0]);

  await click("Review and sign");
  await click("Sign with passkey");
  await page.getByText("Signed 20 decisions.").waitFor();
  await reading(page, "added after it was read");
  assert.deepEqual([served(), touches], [notes.slice(2), 1]);
  assert.equal(credence("scan", "--strict").status, "pass");

  await page.getByRole("link", { name: "Beliefs" }).click();
  await reading(page, "Served to agents");
  await click("Quarantine");
  await page.getByText("it is under quarantine").waitFor();
  assert.deepEqual(served(), notes.slice(2, -1));
});
