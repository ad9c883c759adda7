//! Taking unpublished events out of the log. What a person signed to take trust away is signed
//! again, or named in the report.

use std::collections::HashSet;

use ledger_format::{Body, Extended, Hash, Record, Role, Target};

use super::{Protection, Synced, compare::Comparison};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, View},
    rules,
};

/// Stands in for a reason that this copy does not hold.
const ABSENT_TEXT: &str = "(the text was absent when this was signed again)";

/// Our events from a fork on.
pub(super) struct Discard {
    events: Vec<Record>,
    /// The protective ones that are in effect and that the remote lacks, each ready to be signed.
    protections: Vec<(Protection, Group)>,
}

impl Discard {
    pub fn of(ledger: &Ledger, compared: &Comparison) -> Result<Self> {
        let published: HashSet<Hash> = compared.theirs.iter().map(|event| event.leaf()).collect();
        ledger.read(|view| {
            let ours: Vec<_> = view.records(compared.fork..view.head.size).collect();
            let protections = ours
                .iter()
                .filter(|(at, it)| view.outcome(*at).is_none() && !published.contains(&it.leaf()))
                .filter_map(|(_, event)| {
                    Some((describe(view, event)?, again(event, compared.fork)?))
                })
                .collect();
            Ok(Self { protections, events: ours.into_iter().map(|(_, event)| event).collect() })
        })
    }

    /// Whether it would take a person's protective event out of the log.
    pub fn protects(&self) -> bool {
        !self.protections.is_empty()
    }

    /// The error to give if only another key can keep the protective events in effect.
    pub fn lacks_key(&self, ledger: &Ledger, signer: Option<&Signer>) -> Result<Option<Error>> {
        let principal = principal_of(ledger, signer)?;
        let is_anothers = |it: &&Protection| Some(&it.signer) != principal.as_ref();
        let stranded = self.protections.iter().map(|(it, _)| it).find(is_anothers);
        Ok(stranded.map(|protection| {
            Error::refused(
                "cannot-carry",
                format!("the two histories cannot be merged, so {protection} must be signed again"),
                format!(
                    "run `credence sync --key FILE` with the key of {}; `--discard-unpublished` goes on without it",
                    protection.signer
                ),
            )
        }))
    }

    /// Makes their log ours, followed by what was signed again. Gives the events that left the log.
    pub fn carry_out(
        self,
        ledger: &mut Ledger,
        signer: Option<&Signer>,
        mut compared: Comparison,
        report: &mut Synced,
    ) -> Result<Vec<Record>> {
        let principal = principal_of(ledger, signer)?;
        let (own, others): (Vec<_>, Vec<_>) = self
            .protections
            .into_iter()
            .partition(|(it, _)| Some(&it.signer) == principal.as_ref());
        let (own, groups): (Vec<_>, Vec<_>) = own.into_iter().unzip();
        let outcomes = match signer.filter(|_| !groups.is_empty()) {
            Some(signer) => ledger.sign_onto(signer, compared.fork, &compared.theirs, &groups)?,
            None => Vec::new(),
        };
        let no_key =
            |(it, _)| Protection { reason: Some("their key is not here".to_owned()), ..it };
        let (mut signed_again, mut dropped): (_, Vec<_>) =
            (Vec::new(), others.into_iter().map(no_key).collect());
        for (protection, outcome) in own.into_iter().zip(outcomes) {
            match outcome {
                Ok(signed) => {
                    compared.theirs.extend(signed);
                    signed_again.push(protection);
                }
                Err(reason) => dropped.push(Protection { reason: Some(reason), ..protection }),
            }
        }
        let copy = ledger.set_aside(&self.events, &compared.theirs)?;
        compared.adopt(ledger)?;
        report.set_aside = Some(copy);
        report.signed_again.extend(signed_again);
        report.dropped.extend(dropped);
        Ok(self.events)
    }
}

fn principal_of(ledger: &Ledger, signer: Option<&Signer>) -> Result<Option<String>> {
    ledger.read(|view| Ok(signer.map(|signer| view.principal_of(&signer.public_key()))))
}

/// None unless a person signed it to take trust away.
fn describe(view: &View, event: &Record) -> Option<Protection> {
    let (envelope, body) = (event.envelope(), event.body()?);
    let target = match body {
        _ if !matches!(envelope.role, Role::Owner | Role::Reviewer) => return None,
        Body::Quarantine(quarantine) => quarantine.target.to_string(),
        Body::Transition(moved) if !rules::vouches(moved.from, moved.to) => {
            Target::Belief(moved.belief).to_string()
        }
        Body::Withdraw(withdraw) => format!("`{}`", withdraw.path),
        Body::Retire(retire) => format!("`{}`", retire.file.path),
        Body::Revoke(revoke) => format!("a key of {}", view.principal_of(&revoke.key)),
        Body::Erase(erase) => format!("the text of {} events", erase.events.len()),
        _ => return None,
    };
    let signer = view.principal_of(&envelope.signer);
    Some(Protection { event: envelope.id, kind: body.kind(), signer, target, reason: None })
}

/// The same body and text, as a new event. Positions from `fork` on will be other events'.
fn again(event: &Record, fork: u64) -> Option<Group> {
    let mut body = event.body()?.clone();
    if let Body::Revoke(revoke) = &mut body {
        revoke.since = revoke.since.map(|since| since.min(fork));
    }
    Some(Group::of(|texts| {
        for (signed, piece) in event.envelope().content.iter().zip(event.content()) {
            texts.add(piece.as_ref().map_or(ABSENT_TEXT, |piece| &piece.text), signed.sensitivity);
        }
        Extended::new(body, event.extras().clone())
    }))
}
