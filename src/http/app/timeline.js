// Fetches what `credence timeline` would write into its page, and then runs that page's own code.
import { byId, element } from "../../web/dom.js";
import { send } from "./api.js";
import { problemNotice } from "./frame.js";

const KEEP_SIGNED_IN_MILLIS = 60_000;

byId("about").before(element("nav", "", Object.assign(element("a", "", "Back to the review"), { href: "/" })));
byId("headline").textContent = "Auditing the log…";
addEventListener("signed-out", () => location.replace("/"));
setInterval(() => send("/review/mark").catch(() => null), KEEP_SIGNED_IN_MILLIS);
try {
  byId("data").textContent = await (await send("/review/timeline")).text();
  await import("../../forensics/timeline/page.js");
} catch (problem) {
  byId("headline").textContent = "The timeline could not be loaded";
  byId("headline").after(problemNotice(problem));
}
