// Calls to the server, and the secret that says who is signed in. It lasts as long as the tab.

const SESSION = "session";

/** An error with the next step. */
export class Problem extends Error {
  /** @param {string} code @param {string} message @param {string} hint */
  constructor(code, message, hint) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export const isSignedIn = () => sessionStorage.getItem(SESSION) !== null;

/** @param {string | null} secret */
export function keepSession(secret) {
  if (secret === null) sessionStorage.removeItem(SESSION);
  else sessionStorage.setItem(SESSION, secret);
}

/** @param {string} path @param {object} body @returns {Promise<Response>} */
export async function send(path, body = {}) {
  const headers = { "content-type": "application/json", authorization: `Bearer ${sessionStorage.getItem(SESSION)}` };
  const unreachable = new Problem("unreachable", "The server does not answer", "check that it still runs, and try again");
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => Promise.reject(unreachable));
  if (response.ok) return response;
  const { error } = await response.json().catch(() => Promise.reject(unreachable));
  if (response.status === 401 && path.startsWith("/review/")) {
    keepSession(null);
    dispatchEvent(new Event("signed-out"));
  }
  throw new Problem(error.code, error.message, error.hint);
}

/** @param {string} path @param {object} body @returns {Promise<any>} */
export async function call(path, body = {}) {
  return (await send(path, body)).json();
}
