// The browser's passkeys. The private key stays in the authenticator.
import { Problem } from "./api.js";

const CREDENTIAL = "credential";
const ES256 = -7;

const toBase64 = (/** @type {ArrayBuffer} */ bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes)));
const fromBase64 = (/** @type {string} */ text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** Gives its public key. @param {string} name */
export async function createPasskey(name) {
  const random = () => crypto.getRandomValues(new Uint8Array(32));
  const credential = await ask(() => navigator.credentials.create({
    publicKey: {
      // The server trusts only the proof that the new key signs next.
      challenge: random(),
      rp: { name: "Credence" },
      user: { id: random(), name, displayName: name },
      pubKeyCredParams: [{ type: "public-key", alg: ES256 }],
      authenticatorSelection: { residentKey: "required", userVerification: "preferred" },
    },
  }));
  return toBase64(/** @type {AuthenticatorAttestationResponse} */ (credential.response).getPublicKey() ?? new ArrayBuffer(0));
}

/** Signs with the passkey that was used last or, if `letsChoose`, with any. @param {string} challenge */
export async function signWithPasskey(challenge, letsChoose = false) {
  const last = letsChoose ? null : sessionStorage.getItem(CREDENTIAL);
  const credential = await ask(() => navigator.credentials.get({
    publicKey: {
      challenge: fromBase64(challenge),
      allowCredentials: last ? [{ type: "public-key", id: fromBase64(last) }] : [],
      userVerification: "preferred",
    },
  }));
  const { authenticatorData, clientDataJSON, signature } = /** @type {AuthenticatorAssertionResponse} */ (credential.response);
  return { challenge, authenticator_data: toBase64(authenticatorData), client_data: toBase64(clientDataJSON), signature: toBase64(signature) };
}

/** @param {() => Promise<Credential | null>} request */
async function ask(request) {
  if (!navigator.credentials) {
    throw new Problem("no-passkeys", "This browser offers no passkeys at this address", "open it as localhost, or through a proxy that has TLS");
  }
  const credential = /** @type {PublicKeyCredential} */ (await request().catch((error) => {
    if (["NotAllowedError", "AbortError"].includes(error.name)) {
      throw new Problem("cancelled", "The passkey was not used, so nothing was signed", "try again when you are ready");
    }
    throw new Problem("passkey", `The passkey failed: ${error.message}`, "open the address that the server printed, and try again");
  }));
  sessionStorage.setItem(CREDENTIAL, toBase64(credential.rawId));
  return credential;
}
