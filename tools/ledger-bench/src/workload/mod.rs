//! A realistic ledger: mostly agents' notes, a share of them promoted, and every other kind of event.

mod log_writer;
mod statements;

use std::{
    io::Write,
    time::{SystemTime, UNIX_EPOCH},
};

use ledger_format::*;
use log_writer::{Actor, LogWriter};
use rand::{RngExt, seq::IndexedRandom};
pub use statements::statement;

use crate::Result;

/// Every note is within the default policy's 30 days.
const SPAN_MS: i64 = 20 * 86_400_000;
const NOTES_BETWEEN_RARE_EVENTS: usize = 250;
const FILES: u64 = 200;

struct Workload<W> {
    log: LogWriter<W>,
    owner: Actor,
    reviewers: [Actor; 2],
    agents: [Actor; 3],
    probe: Actor,
    policy: Option<EventId>,
    beliefs: Vec<EventId>,
}

/// Writes at least `events` events, and gives the beliefs. `guests` are enrolled as owner and
/// reviewer, and as agent, so that commands can write to the ledger afterwards.
pub fn generate(
    events: u64,
    guests: Option<[PublicKey; 2]>,
    output: impl Write,
) -> Result<Vec<EventId>> {
    let now = i64::try_from(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis())?;
    let mut workload = Workload {
        log: LogWriter::new(output, now - SPAN_MS, SPAN_MS / (i64::try_from(events)? + 100)),
        owner: Actor::new(1, Role::Owner),
        reviewers: [Actor::new(1, Role::Reviewer), Actor::new(2, Role::Reviewer)],
        agents: [3, 4, 5].map(|seed| Actor::new(seed, Role::Agent)),
        probe: Actor::new(6, Role::Probe),
        policy: None,
        beliefs: Vec::new(),
    };
    workload.found(guests)?;
    while workload.log.size() < events {
        if workload.beliefs.len().is_multiple_of(NOTES_BETWEEN_RARE_EVENTS) {
            workload.rare_events()?;
        }
        workload.day_to_day()?;
    }
    workload.log.finish().map(|()| workload.beliefs)
}

/// The slot of an event's `index`th text.
const fn slot(index: u32) -> Slot {
    Slot { slot: index }
}

impl<W: Write> Workload<W> {
    fn found(&mut self, guests: Option<[PublicKey; 2]>) -> Result<()> {
        self.log.write(
            &self.owner,
            0,
            Genesis { format: 1, rules: 1, principal: "owner".into() },
            &[],
        )?;
        let agents = self.agents.iter().zip(1..).map(|(agent, number)| {
            (agent.public_key(), format!("agent-{number}"), vec![Role::Agent])
        });
        let others = [
            (self.reviewers[1].public_key(), "reviewer", vec![Role::Reviewer]),
            (self.probe.public_key(), "probe", vec![Role::Probe]),
        ];
        let guests = guests.into_iter().flat_map(|[person, agent]| {
            [
                (person, "guest", vec![Role::Owner, Role::Reviewer]),
                (agent, "agent", vec![Role::Agent]),
            ]
        });
        for (key, principal, roles) in agents.chain(
            others
                .into_iter()
                .chain(guests)
                .map(|(key, name, roles)| (key, name.to_owned(), roles)),
        ) {
            self.log.write(&self.owner, 0, Enrol { key, principal, roles }, &[])?;
        }
        Ok(())
    }

    fn day_to_day(&mut self) -> Result<()> {
        let (claim, evidence, belief) = self.note()?;
        let reviewer = self.reviewers[self.beliefs.len() % 2].clone();
        match self.log.random.random_range(0..100) {
            0..30 => self.promote(&reviewer, belief, evidence),
            30..35 => {
                let check = Evidence {
                    quality: Quality::ToolResult,
                    ..cite(claim, Source::Label(slot(0)))
                };
                let evidence = self.log.write(&self.probe, 0, check, &["make check"])?;
                self.promote(&self.probe.clone(), belief, evidence)
            }
            35..50 => {
                let beliefs = self.beliefs.sample(&mut self.log.random, 5).copied().collect();
                let receipt = Receipt { session: Some(self.session()), beliefs, files: Vec::new() };
                self.log
                    .write(&self.agents[self.beliefs.len() % self.agents.len()], 0, receipt, &[])
                    .map(drop)
            }
            _ => Ok(()),
        }
    }

    /// An agent's claim, its evidence and its adoption.
    fn note(&mut self) -> Result<(EventId, EventId, EventId)> {
        let number = self.beliefs.len() as u64;
        let agent = &self.agents[self.beliefs.len() % self.agents.len()];
        let body = Claim {
            statement: slot(0),
            predicate: number.is_multiple_of(5).then_some(Predicate {
                subject: slot(1),
                relation: slot(2),
                object: slot(3),
            }),
            scope: Scope { level: Level::Project, id: "shop".into() },
            confidence: self.log.random.random_range(4_000..=FULL_CONFIDENCE),
            origin: Origin::Inferred,
            expires: None,
            session: Some(self.session()),
        };
        let texts = [
            &statement(number),
            &format!("change {number}"),
            "touches",
            &format!("m{}", number % 997),
        ];
        let claim = self.log.write(
            agent,
            2,
            body.clone(),
            &texts[..if body.predicate.is_some() { 4 } else { 1 }],
        )?;
        let evidence = match self.beliefs.choose(&mut self.log.random).filter(|_| number % 10 == 1)
        {
            Some(earlier) => self.log.write(agent, 1, cite(claim, Source::Belief(*earlier)), &[]),
            None if number % 2 == 1 => self.log.write(
                agent,
                1,
                cite(claim, Source::Url(slot(0))),
                &[&format!("https://example.invalid/wiki/{}", number % 500)],
            ),
            None => {
                let FileRef { path, digest } = file(number);
                let lines = Some(Locator::LineRange { start: 3, end: 9 });
                self.log.write(
                    agent,
                    1,
                    Evidence {
                        source_digest: Some(digest),
                        locator: lines,
                        span_digest: Some(digest),
                        ..cite(claim, Source::File(path))
                    },
                    &[],
                )
            }
        }?;
        let adopt = Adopt {
            claim,
            truth: Truth::Unverified,
            retrieval: Retrieval::Restricted,
            evidence: vec![evidence],
            signals: Vec::new(),
        };
        let belief = self.log.write(agent, 0, adopt, &[])?;
        self.beliefs.push(belief);
        Ok((claim, evidence, belief))
    }

    fn promote(&mut self, actor: &Actor, belief: EventId, evidence: EventId) -> Result<()> {
        let step = |from, to| Transition {
            belief,
            from,
            to,
            evidence: vec![evidence],
            successor: None,
            reason: slot(0),
        };
        let reason = ["checked against the code"];
        self.log.write(
            actor,
            1,
            step(Status::Truth(Truth::Unverified), Status::Truth(Truth::Supported)),
            &reason,
        )?;
        self.log
            .write(
                actor,
                0,
                step(
                    Status::Retrieval(Retrieval::Restricted),
                    Status::Retrieval(Retrieval::Normal),
                ),
                &reason,
            )
            .map(drop)
    }

    /// One event of every kind that daily work does not give.
    fn rare_events(&mut self) -> Result<()> {
        let (claim, _, belief) = self.note()?;
        let (log, owner, [first, second], agent) =
            (&mut self.log, &self.owner, &self.reviewers, &self.agents[0]);
        let (reason, why, target, file) =
            (slot(0), &["found in the weekly review"], Target::Belief(belief), file(log.size()));
        let report = log.write_erased(agent, Report { belief, reason }, why)?;
        log.write(first, 0, Dismiss { belief, reports: vec![report], reason }, why)?;
        log.write(owner, 0, Erase { events: vec![report], reason }, why)?;
        let quarantine = log.write(first, 0, Quarantine { target: target.clone(), reason }, why)?;
        log.write(
            agent,
            0,
            Refusal {
                rule: "quarantine-one-way".into(),
                attempted: Kind::Clear,
                target: Some(target.clone()),
            },
            &[],
        )?;
        let clear = Clear { target, lifts: vec![quarantine], signals: Vec::new(), reason };
        log.race([(first, clear.clone().into()), (second, clear.into())], why)?;
        let seen = Sighting {
            path: file.path.clone(),
            digest: Some(file.digest),
            label: Some(Label::UserAuthored),
            signals: Vec::new(),
        };
        log.write(agent, 0, Labels { entries: vec![seen] }, &[])?;
        log.write(
            first,
            0,
            Withdraw { path: file.path.clone(), digest: None, reason: Some(reason) },
            why,
        )?;
        log.write(first, 0, Retire { file: file.clone(), reason: None }, &[])?;
        log.write(
            second,
            0,
            Approve {
                entries: vec![Reviewed { file, label: Label::UserAuthored, signals: Vec::new() }],
            },
            &[],
        )?;
        let coverage = vec![Coverage { source: slot(1), method: slot(2), scope: slot(3) }];
        let task = Task {
            task_id: slot(0),
            claims: vec![claim],
            coverage,
            gaps: vec![slot(4)],
            verdict: TaskVerdict::Ok,
            checked: 1,
            failed: 0,
            report: None,
        };
        log.write(
            agent,
            0,
            task,
            &["timeouts", "logs/app.log", "keyword windows", "all lines", "logs/db.log is missing"],
        )?;
        if self.policy.is_none() {
            self.once()?;
        }
        Ok(())
    }

    /// What a ledger sees only now and then.
    fn once(&mut self) -> Result<()> {
        let (log, owner, reason) = (&mut self.log, &self.owner, slot(0));
        self.policy =
            Some(log.write(owner, 0, Policy { replaces: None, terms: Terms::default() }, &[])?);
        let key = Actor::new(7, Role::Agent).public_key();
        log.write(
            owner,
            0,
            Enrol { key, principal: "retired-agent".into(), roles: vec![Role::Agent] },
            &[],
        )?;
        log.write(
            owner,
            0,
            Revoke { key, since: Some(log.size()), reason },
            &["its machine was lost"],
        )?;
        // An agent may not upgrade, so this is a violation.
        let event = log.write(&self.agents[0], 0, Upgrade { format: 2, rules: 2 }, &[])?;
        log.write(owner, 0, Acknowledge { event, reason }, &["a misconfigured client"]).map(drop)
    }

    fn session(&self) -> String {
        format!("session-{}", self.beliefs.len() / 40)
    }
}

fn cite(claim: EventId, source: Source) -> Evidence {
    let (quality, relation) = (Quality::ExternalDocument, Relation::Supports);
    Evidence {
        claim,
        quality,
        relation,
        group: None,
        source,
        source_digest: None,
        locator: None,
        span_digest: None,
        quote: None,
    }
}

fn file(number: u64) -> FileRef {
    let path = format!("docs/guide-{}.md", number % FILES);
    FileRef { digest: Hash::of(&[path.as_bytes()]), path }
}
