// Numbers, times and search terms, the same on every page.

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The end of an id, as the command line prints it. @param {string} id */
export function shortId(id) {
  return id.slice(-8);
}

// Swedish writes the year first and a 24-hour clock, as `--at` takes them.
const localClock = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });
export const timeZone = localClock.resolvedOptions().timeZone;

/** A signer can attest any number, so one beyond the calendar is shown as it is. @param {number} time */
export function formatTime(time) {
  return Number.isNaN(new Date(time).getTime()) ? `${time} ms` : localClock.format(time);
}

/** Text as it is searched: without letter case, accents, vowel marks or joiners. @param {string} text */
export function searchForm(text) {
  return text.normalize("NFKD").replace(/[\p{Mn}\p{Cf}]/gu, "").toLowerCase();
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
