//! `credence serve` on loopback, at 100,000 beliefs.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use credence::{Ledger, LogFilter, Signer};
use serde_json::{Value, json};

use super::recall::{question, with_beliefs};
use crate::{
    Bench, Result,
    bench::{Project, median, peak_megabytes, succeed},
    workload,
};

const BELIEFS: u64 = 100_000;
const CLIENTS: u64 = 32;
const INBOX_ITEMS: usize = 5_000;
const LOAD: Duration = Duration::from_secs(5);

pub fn run(bench: &Bench) -> Result<()> {
    let project = with_beliefs(bench, BELIEFS)?;
    let waiting = leave_waiting(&project, INBOX_ITEMS)?;
    inbox(bench, &project, waiting)?;

    let mut new_token =
        bench.credence(&project.root, &["--json", "token", "new", "bench", "--key"]);
    let token: Value =
        serde_json::from_slice(&succeed(new_token.arg(&project.reviewer_key))?.stdout)?;
    let mut server = Server::start(bench, &project, &["serve", "--listen", "0"])?;
    server.secret = token["token"].as_str().ok_or("no token")?.to_owned();
    let idle = median(201, || {
        Ok(server.client.get(format!("{}/healthz", server.url)).call()?.body_mut().read_to_vec()?)
    })?;
    let mut numbers = 0..;
    let mut recall =
        || server.post("/v1/recall", &json!({"query": numbers.next().map(question), "limit": 10}));
    recall()?;
    bench.ratio(
        "Keyword `recall`, top 10 with a synced receipt",
        median(201, recall)?,
        "`/healthz`",
        idle,
        "5 ms",
    );

    let acknowledged = Mutex::new(HashSet::new());
    let write = |path: &str, field: &str, first: u64, end: Instant| {
        let client = |number| {
            let mut notes = (first + number..).step_by(CLIENTS as usize).map(workload::statement);
            let mut written = Vec::new();
            while Instant::now() < end
                && let Ok(answer) = server.post(path, &json!({field: notes.next()}))
            {
                written.extend(answer["belief_id"].as_str().map(str::to_owned));
            }
            acknowledged
                .lock()
                .map(|mut all| all.extend(written.iter().cloned()))
                .map_or(0, |()| written.len())
        };
        thread::scope(|scope| {
            let clients: Vec<_> =
                (0..CLIENTS).map(|number| scope.spawn(move || client(number))).collect();
            clients.into_iter().filter_map(|it| it.join().ok()).sum::<usize>()
        })
    };
    for (path, field, first) in
        [("/v1/remember", "statement", 10_000_000), ("/v1/add", "text", 20_000_000)]
    {
        let started = Instant::now();
        let rate =
            write(path, field, first, started + LOAD) as f64 / started.elapsed().as_secs_f64();
        bench.row(
            &format!("{CLIENTS} clients on `{path}`"),
            format!("{rate:.0} a second"),
            "1,000",
            rate / 1e3,
            "1",
        );
    }
    if let Some(megabytes) = server.process.lock().ok().and_then(|it| peak_megabytes(&it)) {
        bench.row(
            "Its peak memory",
            format!("{megabytes:.0} MB"),
            "400 MB",
            megabytes / 400.0,
            "1",
        );
    }

    thread::scope(|scope| {
        scope.spawn(|| write("/v1/remember", "statement", 30_000_000, Instant::now() + LOAD));
        thread::sleep(LOAD / 2);
        server.kill();
    });
    let (mut adoptions, mut lost) = (LogFilter::default(), acknowledged.into_inner()?);
    adoptions.kinds = vec![credence::Kind::Adopt];
    let written = lost.len();
    Ledger::open(&project.root)?
        .log(&adoptions)?
        .iter()
        .for_each(|it| _ = lost.remove(&it.event_id.to_string()));
    let share = lost.len() as f64 / written as f64;
    bench.row(
        "Writes lost when it is killed under that load",
        lost.len(),
        format!("{written} acknowledged"),
        share,
        "0",
    );
    Ok(())
}

fn inbox(bench: &Bench, project: &Project, waiting: usize) -> Result<()> {
    let opening = median(3, || succeed(&mut bench.credence(&project.root, &["status"])))?;
    let key = project.reviewer_key.to_string_lossy();
    let mut server = Server::start(bench, project, &["review", "--web", "--key", &key])?;
    let session = server.post("/welcome/link", &json!({"secret": server.secret}))?;
    server.secret = session["session"].as_str().ok_or("no session")?.to_owned();
    let mut entries = Value::Null;
    for (work, is_thorough, target) in
        [("lists", false, "1 s"), ("adds conflicts and changed sources to", true, "")]
    {
        let list = || {
            server
                .post("/review/inbox", &json!({"is_thorough": is_thorough}))
                .map(|it| entries = it)
        };
        let time = median(3, list)?;
        let listed = entries["entries"].as_array().map_or(0, Vec::len);
        if listed < waiting {
            return Err(format!("the inbox has {listed} items, not {waiting}").into());
        }
        bench.ratio(
            &format!("The app {work} an inbox of {listed} items"),
            time,
            "`status`",
            opening,
            target,
        );
    }
    let longest = thread::scope(|scope| -> Result<Duration> {
        let listing =
            scope.spawn(|| server.post("/review/inbox", &json!({"is_thorough": true})).is_ok());
        let mut longest = Duration::ZERO;
        while !listing.is_finished() {
            longest = longest
                .max(median(1, || succeed(&mut bench.credence(&project.root, &["status"])))?);
        }
        listing
            .join()
            .is_ok_and(|is_listed| is_listed)
            .then_some(longest)
            .ok_or("the listing failed".into())
    })?;
    bench.ratio("The slowest `status` during that", longest, "`status`", opening, "3 s");
    let open = || {
        server.post(
            "/review/items",
            &json!({"subjects": [entries["entries"][waiting / 2]["subject"]]}),
        )
    };
    bench.ratio(
        "It opens one note beside similar beliefs",
        median(5, open)?,
        "`status`",
        opening,
        "",
    );
    Ok(())
}

/// Promotes all but `most` of the notes that wait, and says how many are left.
fn leave_waiting(project: &Project, most: usize) -> Result<usize> {
    let (mut ledger, reviewer) =
        (Ledger::open(&project.root)?, Signer::open(&project.reviewer_key)?);
    let rejected = ledger.recall(None, &credence::Query::default())?.rejected;
    let notes: Vec<_> = rejected
        .iter()
        .filter(|it| it.reason == "unverified")
        .map(|it| it.belief_id.to_string())
        .collect();
    for notes in notes.get(most..).unwrap_or_default().chunks(5_000) {
        ledger.promote(&reviewer, &Vec::from_iter(notes.iter().map(String::as_str)), "checked")?;
    }
    Ok(ledger.status()?.review_pending)
}

struct Server {
    process: Mutex<Child>,
    url: String,
    secret: String,
    client: ureq::Agent,
}

impl Server {
    fn start(bench: &Bench, project: &Project, arguments: &[&str]) -> Result<Self> {
        let mut process = bench
            .credence(&project.root, arguments)
            .arg("--json")
            .stdout(Stdio::piped())
            .spawn()?;
        let line = BufReader::new(process.stdout.take().ok_or("no output")?)
            .lines()
            .next()
            .ok_or("no URL")??;
        let announced: Value = serde_json::from_str(&line)?;
        let link = announced["url"].as_str().ok_or(line.clone())?.replace("localhost", "127.0.0.1");
        let (url, secret) = link.split_once("/#link=").unwrap_or((&link, ""));
        let settings =
            ureq::Agent::config_builder().proxy(None).max_idle_connections(CLIENTS as usize);
        let client = settings.max_idle_connections_per_host(CLIENTS as usize).build().into();
        Ok(Self { process: process.into(), url: url.to_owned(), secret: secret.to_owned(), client })
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value> {
        let request = self.client.post(format!("{}{path}", self.url));
        let mut response = request
            .header("Authorization", format!("Bearer {}", self.secret))
            .send(body.to_string())?;
        Ok(serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?)
    }

    fn kill(&self) {
        _ = self.process.lock().map(|mut process| process.kill().and_then(|()| process.wait()));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}
