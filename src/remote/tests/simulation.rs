//! Five honest nodes write at random, swap exports, and sync over a link that fails at any step.

use std::{collections::HashSet, fs, path::PathBuf};

use ledger_format::{
    Approve, Body, Erase, EventId, FileRef, Hash, Head, Label, Reviewed, Withdraw,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use tempfile::TempDir;

use crate::{
    Citation, Error, ErrorKind, Ledger, NewClaim, Pins, Quality, RemoteSettings, Result, Role,
    Sensitivity, Signer, SyncOptions,
    ledger::Group,
    remote::{
        backend::{Batch, Fetched, Mark, Remote},
        exchange::Exchange,
    },
    rules::{Belief, Key, Table},
};

const NODES: usize = 5;
const STEPS: usize = 120;

struct Node {
    root: PathBuf,
    ledger: Ledger,
    reviewer: Signer,
    agent: Signer,
    /// A reviewer's key that other nodes may revoke at any time.
    spare: Signer,
}

/// Fails the call that uses up its fuse, before or after the remote has carried it out.
struct Failing {
    remote: Box<dyn Remote>,
    fuse: u32,
}

/// One seed, or with `CREDENCE_SIMULATIONS=N` that many.
pub fn seeds(first: u64) -> impl Iterator<Item = u64> {
    let count = std::env::var("CREDENCE_SIMULATIONS").map_or(1, |count| count.parse().unwrap());
    (first * 1_000_000..).take(count)
}

pub fn run(seed: u64, url: &str) {
    println!("seed {seed}");
    let (folder, mut random) = (TempDir::new().unwrap(), StdRng::seed_from_u64(seed));
    let mut settings = RemoteSettings::new(url);
    let mut nodes = team(&folder, &settings);
    let (mut acknowledged, mut merges, mut crashes) = (HashSet::new(), 0, 0);
    for step in 0..STEPS {
        let index = random.random_range(0..NODES);
        match random.random_range(0..20) {
            0..3 => merges += u32::from(nodes[index].sync()),
            3..6 => {
                let (node, has_crashed) = nodes.remove(index).crash_in_sync(&mut random);
                nodes.insert(index, node);
                crashes += u32::from(has_crashed);
            }
            6 => {
                let export = folder.path().join("export.jsonl");
                nodes
                    .choose(&mut random)
                    .unwrap()
                    .ledger
                    .export(&export, *Sensitivity::ALL.choose(&mut random).unwrap())
                    .unwrap();
                let Node { ledger, agent, .. } = &mut nodes[index];
                ledger.merge_file(Some(agent), &export).unwrap();
            }
            _ => match nodes[index].write(step, &mut random) {
                Err(error) if error.kind() == ErrorKind::Unavailable => panic!("{error}"),
                _ => acknowledged.extend(nodes[index].leaves()),
            },
        }
    }
    settings.up_to = Sensitivity::Secret;
    nodes.iter_mut().for_each(|node| node.ledger.set_remote(&settings).unwrap());
    for _ in 0..2 {
        nodes.iter_mut().for_each(|node| _ = node.sync());
    }

    let audit = nodes[0]
        .ledger
        .verify(&Pins { up_to: Some(Sensitivity::Secret), ..Pins::default() })
        .unwrap();
    println!("{} events, {} void, {merges} merges, {crashes} crashes", audit.events, audit.void);
    assert!(audit.ok, "{:?}", audit.violations);
    assert!(merges > 0 && crashes > 0);
    assert!(acknowledged.is_subset(&nodes[0].leaves().into_iter().collect()));
    for node in &nodes[1..] {
        assert!(node.ledger.verify(&Pins::default()).unwrap().ok);
        assert_eq!(node.ledger.head(), nodes[0].ledger.head());
        for &table in Table::ALL {
            assert!(node.rows(table) == nodes[0].rows(table), "{table:?} differs");
        }
    }
}

/// Each node has an owner and reviewer of its own, and knows of one belief.
fn team(folder: &TempDir, settings: &RemoteSettings) -> Vec<Node> {
    let roots: Vec<PathBuf> =
        (0..=NODES).map(|_| TempDir::new_in(folder).unwrap().keep()).collect();
    let founder = Signer::generate();
    let mut first = Ledger::init(&roots[NODES], "founder", &founder).unwrap();
    let keys: Vec<[Signer; 3]> = (0..NODES).map(|_| [(); 3].map(|()| Signer::generate())).collect();
    for (number, [reviewer, agent, spare]) in keys.iter().enumerate() {
        first
            .enrol(
                &founder,
                reviewer.public_key(),
                &format!("person-{number}"),
                &[Role::Owner, Role::Reviewer],
            )
            .unwrap();
        first
            .enrol(&founder, agent.public_key(), &format!("agent-{number}"), &[Role::Agent])
            .unwrap();
        first
            .enrol(&founder, spare.public_key(), &format!("spare-{number}"), &[Role::Reviewer])
            .unwrap();
    }
    first.remember(&founder, &note("The first note", Sensitivity::Public)).unwrap();
    first.set_remote(settings).unwrap();
    first.sync(None, &SyncOptions::default()).unwrap();
    let pins = Pins { ledger_id: Some(first.id()), ..Pins::default() };
    let node = |(root, [reviewer, agent, spare]): (PathBuf, [Signer; 3])| Node {
        ledger: Ledger::clone_remote(&root, settings, &pins).unwrap().0,
        root,
        reviewer,
        agent,
        spare,
    };
    roots.into_iter().zip(keys).map(node).collect()
}

fn note(statement: &str, sensitivity: Sensitivity) -> NewClaim {
    NewClaim {
        sensitivity,
        ..NewClaim::new(statement).citing(Citation::new(Quality::ToolResult, "log"))
    }
}

impl Node {
    /// The rules may refuse it.
    fn write(&mut self, step: usize, random: &mut StdRng) -> Result<()> {
        let (beliefs, spares) = self.ledger.read(|view| {
            let mut beliefs: Vec<Belief> = view.rows().collect();
            beliefs.sort_by_key(|belief| belief.position);
            let mut spares: Vec<String> = view
                .rows()
                .map(|key: Key| key.principal)
                .filter(|it| it.starts_with("spare"))
                .collect();
            spares.sort();
            Ok((beliefs, spares))
        })?;
        // A few targets, so that nodes often pick the same one.
        let belief = beliefs[..beliefs.len().min(4)].choose(random).unwrap();
        let (id, claim): (&str, EventId) = (&belief.id.to_string(), belief.claim);
        let file =
            FileRef { path: "AGENTS.md".to_owned(), digest: Hash([random.random_range(0..2); 32]) };
        let (ledger, owner, size) = (&mut self.ledger, &self.reviewer, beliefs.len() as u64);
        let reviewer = if random.random_bool(0.4) { &self.spare } else { owner };
        match random.random_range(0..20) {
            0..4 => {
                let sensitivity = *Sensitivity::ALL.choose(random).unwrap();
                ledger.remember(&self.agent, &note(&format!("Note {step}"), sensitivity)).map(drop)
            }
            4..7 => ledger.promote(reviewer, &[id], "checked").map(drop),
            7..9 => ledger.quarantine(reviewer, &[id], "doubtful").map(drop),
            9..11 => ledger.clear(reviewer, &[id], "harmless").map(drop),
            11 => ledger
                .retract([reviewer, &self.agent].choose(random).unwrap(), id, "wrong")
                .map(drop),
            12 => ledger.report(&self.agent, id, "odd").map(drop),
            13..15 => {
                let entries =
                    vec![Reviewed { file, label: Label::UserAuthored, signals: Vec::new() }];
                ledger.write(reviewer, Group::of(|_| Approve { entries }))
            }
            15 => ledger.write(
                reviewer,
                Group::of(|_| Withdraw {
                    path: file.path,
                    digest: Some(file.digest),
                    reason: None,
                }),
            ),
            16 => ledger
                .revoke(
                    owner,
                    spares.choose(random).unwrap(),
                    random.random_bool(0.5).then_some(size),
                    "lost",
                )
                .map(drop),
            17 => {
                self.spare = Signer::generate();
                ledger
                    .enrol(
                        owner,
                        self.spare.public_key(),
                        &format!("spare-{step}"),
                        &[Role::Reviewer],
                    )
                    .map(drop)
            }
            18 => ledger
                .set_policy(owner, &format!("quorum = {}", random.random_range(1..3)))
                .map(drop),
            _ => ledger.write(
                owner,
                Group::of(|texts| Erase {
                    events: vec![claim],
                    reason: texts.add("private", Sensitivity::Public),
                }),
            ),
        }
    }

    /// True if it took a merge.
    fn sync(&mut self) -> bool {
        self.ledger.sync(Some(&self.agent), &SyncOptions::default()).unwrap().merged
    }

    /// Stops at a call to the remote, or finishes but loses its note of what it saw. Then it restarts.
    fn crash_in_sync(mut self, random: &mut StdRng) -> (Self, bool) {
        let (folder, settings) = (
            self.ledger.store_folder().unwrap(),
            self.ledger.remote_status().unwrap().remote.unwrap(),
        );
        let mut exchange =
            Exchange::new(self.ledger.id(), &self.root, &folder, settings, SyncOptions::default())
                .unwrap();
        exchange.remote =
            Box::new(Failing { remote: exchange.remote, fuse: random.random_range(1..5) });
        let link = fs::read(folder.0.join("remote.json")).unwrap();
        let outcome = exchange.run(&mut self.ledger, Some(&self.agent), None);
        assert!(outcome.as_ref().err().is_none_or(|error| error.code() == "crash"), "{outcome:?}");
        if random.random() {
            fs::write(folder.0.join("remote.json"), link).unwrap();
        }
        drop(self.ledger);
        (Self { ledger: Ledger::open(&self.root).unwrap(), ..self }, outcome.is_err())
    }

    /// Of all events but merges, since an unpublished merge may give way to another.
    fn leaves(&self) -> Vec<Hash> {
        self.ledger
            .read(|view| {
                let events = view.records(0..view.head.size).map(|(_, event)| event);
                let kept = events.filter(|event| !matches!(event.body(), Some(Body::Merge(_))));
                Ok(kept.map(|event| event.leaf()).collect())
            })
            .unwrap()
    }

    fn rows(&self, table: Table) -> Vec<(Vec<u8>, Vec<u8>)> {
        self.ledger.read(|view| Ok(view.pairs(table, &[]).collect())).unwrap()
    }
}

impl Failing {
    fn call<T>(&mut self, call: impl FnOnce(&mut dyn Remote) -> Result<T>) -> Result<T> {
        self.burn()?;
        let answer = call(self.remote.as_mut());
        self.burn().and(answer)
    }

    fn burn(&mut self) -> Result<()> {
        self.fuse = self
            .fuse
            .checked_sub(1)
            .ok_or_else(|| Error::unavailable("crash", "crash", "restart"))?;
        Ok(())
    }
}

impl Remote for Failing {
    fn read(&mut self, since: &Mark) -> Result<Fetched> {
        self.call(|remote| remote.read(since))
    }

    fn append(&mut self, at: &Mark, batch: &Batch) -> Result<Option<Mark>> {
        self.call(|remote| remote.append(at, batch))
    }

    fn cut(&mut self, at: &Mark, sound: Head) -> Result<bool> {
        self.call(|remote| remote.cut(at, sound))
    }
}
