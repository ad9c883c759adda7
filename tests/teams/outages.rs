//! Writers in write-through mode while the database dies and replies go missing.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use crate::{
    cluster::Cluster,
    common::{Sandbox, text},
    team::{Team, journal},
};

const WRITERS: usize = 8;
const WRITES_EACH: usize = 5;
const TERMS: [&str; 3] = ["--up-to", "internal", "--write-through"];

/// Stands before the database, and cuts the connection at some commits: before one in three
/// reaches the server, and after the server has carried out another.
struct Relay {
    url: String,
    lost_replies: Arc<AtomicUsize>,
}

impl Relay {
    fn start(cluster: &Cluster) -> Self {
        let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), cluster.port);
        let url = format!("postgres://postgres@{}/postgres", listener.local_addr().unwrap());
        let (commits, lost_replies) =
            (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
        let lost = lost_replies.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else { continue };
                let (commits, lost, is_doomed) =
                    (commits.clone(), lost.clone(), Arc::new(AtomicBool::new(false)));
                let doom = is_doomed.clone();
                pump(&client, &server, move |bytes| {
                    let fate =
                        bytes.ends_with(b"COMMIT\0").then(|| commits.fetch_add(1, SeqCst) % 3);
                    doom.store(fate == Some(1), SeqCst);
                    fate != Some(0)
                });
                pump(&server, &client, move |_| {
                    let is_lost = is_doomed.load(SeqCst);
                    lost.fetch_add(usize::from(is_lost), SeqCst);
                    !is_lost
                });
            }
        });
        Self { url, lost_replies }
    }
}

/// Copies bytes for as long as `passes` lets them through, and then ends both connections.
fn pump(from: &TcpStream, to: &TcpStream, passes: impl Fn(&[u8]) -> bool + Send + 'static) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut bytes = [0; 16_384];
        while let Ok(length @ 1..) = from.read(&mut bytes)
            && passes(&bytes[..length])
            && to.write_all(&bytes[..length]).is_ok()
        {}
        [from, to].iter().for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn eight_writers_lose_and_double_nothing() {
    let mut cluster = Cluster::start().unwrap();
    let (team, relay) = (Team::on(Some(&cluster.url()), &TERMS), Relay::start(&cluster));
    let writers: Vec<Sandbox> = (0..WRITERS).map(|_| Sandbox::outside_git()).collect();
    for (number, writer) in writers.iter().enumerate() {
        let key =
            text(&writer.ok(&[&["clone", &relay.url], &TERMS[..]].concat())["paths"]["agent_key"]);
        team.owner.ok(&[
            "key",
            "add",
            &format!("{key}.pub"),
            "--name",
            &format!("writer-{number}"),
            "--role",
            "agent",
        ]);
    }

    // `claim` does not notice a repeat, as `remember` would, so nothing hides a doubled write.
    let (attempts, acknowledged) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let write = |writer: &Sandbox| {
        let mut outcomes = Vec::new();
        while outcomes.iter().filter(|(_, is_done, _)| *is_done).count() < WRITES_EACH {
            let statement = format!("Attempt {} was made", attempts.fetch_add(1, SeqCst));
            let run = writer.run(&["claim", &statement, "--evidence", "tool_result:log"]);
            assert!(run.code == 0 || run.code == 3 && outcomes.len() < 1_000, "{run:?}");
            acknowledged.fetch_add(usize::from(run.code == 0), SeqCst);
            thread::sleep(Duration::from_millis(if run.code == 0 { 0 } else { 300 }));
            outcomes.push((statement, run.code == 0, run.stderr.contains("not known whether")));
        }
        outcomes
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let running: Vec<_> = writers.iter().map(|writer| scope.spawn(|| write(writer))).collect();
        for quarter in [1, 2] {
            while acknowledged.load(SeqCst) < WRITERS * WRITES_EACH * quarter / 4
                && !running.iter().all(|it| it.is_finished())
            {
                thread::sleep(Duration::from_millis(10));
            }
            cluster.kill().unwrap();
            cluster.resume(&[]).unwrap();
        }
        running.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });

    let log = journal(&team.visitor());
    for (statement, is_acknowledged, is_in_doubt) in outcomes {
        let copies = log.matches(&statement).count();
        assert!(
            copies == usize::from(is_acknowledged) || is_in_doubt && copies == 1,
            "{copies} of {statement:?}"
        );
    }
    assert!(relay.lost_replies.load(SeqCst) >= WRITERS);
    assert!(writers.iter().all(|writer| journal(writer) == log));
    team.owner.ok(&["verify", "--up-to", "internal"]);
}
