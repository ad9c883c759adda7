//! Who may use the reviewers' routes. The browser's part is played by hand here, and by Chromium in `browser.rs`.

use std::io::Read;

use base64::{
    Engine,
    prelude::{BASE64_STANDARD as BASE64, BASE64_URL_SAFE_NO_PAD},
};
use p256::ecdsa::{Signature, SigningKey, signature::Signer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    common::{Sandbox, column, text},
    server::{Server, new_token},
};

const ROUTES: [&str; 11] = [
    "mark", "keys", "inbox", "items", "beliefs", "belief", "files", "timeline", "offer", "prepare",
    "submit",
];
/// How every P-256 key starts, in DER.
const KEY_START: &str = "3059301306072a8648ce3d020106082a8648ce3d030107034200";
const TOUCHED: u8 = 1;

struct Passkey<'a>(SigningKey, &'a Server);

impl<'a> Passkey<'a> {
    fn new(seed: u8, server: &'a Server) -> Self {
        Self(SigningKey::from_slice(&[seed; 32]).unwrap(), server)
    }

    fn answer(&self, asked: &Value, origin: &str, flags: u8) -> Value {
        let challenge =
            BASE64_URL_SAFE_NO_PAD.encode(BASE64.decode(text(&asked["challenge"])).unwrap());
        let client =
            json!({"type": "webauthn.get", "challenge": challenge, "origin": origin}).to_string();
        let device = [&Sha256::digest("localhost")[..], &[flags, 0, 0, 0, 0]].concat();
        let signature: Signature = self.0.sign(&[&device[..], &Sha256::digest(&client)].concat());
        json!({
            "challenge": asked["challenge"], "authenticator_data": BASE64.encode(device),
            "client_data": BASE64.encode(client), "signature": BASE64.encode(signature.to_der()),
        })
    }

    fn touch(&self, asked: &Value) -> Value {
        self.answer(asked, &text(&self.1.announced["url"]), TOUCHED)
    }

    fn offer(&self, name: &str) -> Value {
        let point = self.0.verifying_key().to_sec1_point(false);
        let key = BASE64.encode([&hex::decode(KEY_START).unwrap(), point.as_bytes()].concat());
        let asked = self.1.ok("", "/welcome/offer", json!({"name": name, "public_key": key}));
        self.1.ok(
            "",
            "/welcome/offer",
            json!({"name": name, "public_key": key, "proof": self.touch(&asked)}),
        )
    }

    fn enrol(&self, sandbox: &Sandbox, name: &str, roles: &str) {
        let file = sandbox.outside("offer.pub");
        std::fs::write(&file, text(&self.offer(name)["line"])).unwrap();
        sandbox.ok(&["key", "add", &file, "--name", name, "--role", roles]);
    }

    fn challenge(&self) -> Value {
        self.1.ok("", "/welcome/challenge", json!({}))
    }

    fn sign_in(&self) -> String {
        text(&self.1.ok("", "/welcome/sign-in", self.touch(&self.challenge()))["session"])
    }
}

fn approval_of(server: &Server, session: &str, belief: &str) -> Value {
    let item = &server.ok(
        session,
        "/review/items",
        json!({"subjects": [{"kind": "belief", "belief_id": belief}]}),
    )[0];
    json!({"subject": item["subject"], "plan": item["plan"], "choice": "approve"})
}

#[test]
fn only_an_enrolled_passkey_signs_in_and_no_secret_crosses_over() {
    let sandbox = Sandbox::with_ledger();
    let (server, token) = (Server::start(&sandbox, &[]), new_token(&sandbox, &["bot"]));
    for route in ROUTES {
        assert_eq!(server.refuses(&token, &format!("/review/{route}"), json!({})), "401 sign-in");
    }
    let (passkey, origin) = (Passkey::new(1, &server), text(&server.announced["url"]));
    let refuses =
        |assertion| assert_eq!(server.refuses("", "/welcome/sign-in", assertion), "401 sign-in");
    refuses(passkey.touch(&passkey.challenge()));
    passkey.enrol(&sandbox, "bea", "reviewer");
    refuses(passkey.answer(&passkey.challenge(), &origin, 0));
    refuses(passkey.answer(&passkey.challenge(), "http://localhost:1", TOUCHED));
    refuses(passkey.touch(&json!({"challenge": BASE64.encode("chosen")})));
    let once = passkey.touch(&passkey.challenge());
    let session = text(&server.ok("", "/welcome/sign-in", once.clone())["session"]);
    refuses(once);

    assert_eq!(
        column(&server.ok(&session, "/review/keys", json!({}))["keys"], "name"),
        ["owner", "agent", "bot", "bea"]
    );
    assert_eq!(server.refuses(&session, "/v1/recall", json!({})), "401 token");
    sandbox.ok(&["key", "revoke", "bea", "--reason", "left"]);
    assert_eq!(server.refuses(&session, "/review/keys", json!({})), "401 sign-in");
}

#[test]
fn what_changes_during_the_touch_is_not_signed_and_other_writes_do_not_matter() {
    let sandbox = Sandbox::with_ledger();
    let server = Server::start(&sandbox, &[]);
    let passkey = Passkey::new(1, &server);
    passkey.enrol(&sandbox, "owner", "reviewer");
    let (session, [tea, port]) =
        (passkey.sign_in(), ["Likes tea", "The port is 80"].map(|it| sandbox.remember(it)));
    let both = json!({"decide": [approval_of(&server, &session, &tea), approval_of(&server, &session, &port)]});
    let asked = server.ok(&session, "/review/prepare", both.clone());
    sandbox.ok(&["evidence", "add", &port, "tool_result:late"]);
    assert_eq!(
        server.refuses(&session, "/review/submit", passkey.touch(&asked)),
        "409 plan-changed"
    );
    assert_eq!(server.ok(&session, "/review/prepare", both.clone()), json!({"outdated": [1]}));
    assert!(sandbox.statements().is_empty());

    let asked = server.ok(&session, "/review/prepare", json!({"decide": [both["decide"][0]]}));
    sandbox.remember("Written during the touch");
    server.ok(&session, "/review/submit", passkey.touch(&asked));
    assert_eq!(sandbox.statements(), ["Likes tea"]);
}

#[test]
fn an_owners_passkey_enrols_another_and_a_reviewers_cannot() {
    let sandbox = Sandbox::with_ledger();
    let server = Server::start(&sandbox, &[]);
    let [owner, bea, cy] = [1, 2, 3].map(|seed| Passkey::new(seed, &server));
    owner.enrol(&sandbox, "owner", "owner,reviewer");
    let session = owner.sign_in();
    let asked = server.ok(
        &session,
        "/review/prepare",
        json!({"enrol": bea.offer("Bea O'Hara")["command"]}),
    );
    server.ok(&session, "/review/submit", owner.touch(&asked));
    let by_bea =
        server.refuses(&bea.sign_in(), "/review/prepare", json!({"enrol": cy.offer("cy")["line"]}));
    assert_eq!(by_bea, "403 authority");
}

#[test]
fn a_sittings_link_works_once_and_its_end_stops_the_server() {
    let sandbox = Sandbox::with_ledger();
    let (id, token) = (sandbox.remember("Likes tea"), new_token(&sandbox, &["bot"]));
    let mut server = Server::run(&sandbox, &["review", "--web"]);
    let secret = text(&server.announced["url"]).split_once("#link=").unwrap().1.to_owned();
    assert_eq!(server.refuses(&secret, "/review/keys", json!({})), "401 sign-in");
    assert_eq!(server.refuses("", "/welcome/link", json!({"secret": token})), "401 sign-in");
    assert_eq!(server.refuses(&token, "/v1/recall", json!({})), "404 no-route");
    let session = text(&server.ok("", "/welcome/link", json!({"secret": secret}))["session"]);
    assert_eq!(server.refuses("", "/welcome/link", json!({"secret": secret})), "401 sign-in");

    server.ok(
        &session,
        "/review/prepare",
        json!({"decide": [approval_of(&server, &session, &id)]}),
    );
    assert_eq!(sandbox.statements(), ["Likes tea"]);
    server.ok(&session, "/review/sign-out", json!({}));
    let mut listed = String::new();
    server.output.read_to_string(&mut listed).unwrap();
    assert!(listed.contains("Approved.") && server.process.wait().unwrap().success());
    assert_eq!(sandbox.error(1, &["review", "--web", "--key", &sandbox.agent_key()]), "authority");
}
