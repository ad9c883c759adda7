//! Reading the inbox's items, and deciding on them: prepare, sign, submit.

use ledger_format::{EventId, PublicKey, Role, Truth, signature::Signature};

use super::Reviewer;
use crate::{
    Ledger, Prepared, Result, Signed, Signer, SourceChange,
    beliefs::{Checkout, require_role, watched_citations},
    context::{Reach, Survey, baseline::version_in_git},
    ledger::{Group, View},
    review::{Choice, Decided, Decision, Expected, Inbox, Item, Matter, Subject},
    service::Service,
};

/// A decision, and what it will bring about.
type Planned = (Decision, Expected);

/// Decisions whose events are ready to sign. It needs no store, so it can wait for a person.
#[derive(Debug, Clone)]
pub struct PreparedDecisions {
    pub(super) events: Prepared,
    pub(super) decisions: Vec<Planned>,
}

/// Decisions that are signed, and not yet in the log.
#[derive(Debug, Clone)]
pub struct SignedDecisions {
    events: Signed,
    decisions: Vec<Planned>,
}

/// What was read from the project, with the store free, for the inbox to be judged against.
pub(super) struct OnDisk {
    pub survey: Option<Survey>,
    pub changes: Vec<SourceChange>,
}

impl Service {
    fn on_disk<'a>(&self, subjects: impl IntoIterator<Item = &'a Subject>) -> Result<OnDisk> {
        let (mut beliefs, mut has_file) = (Vec::new(), false);
        for subject in subjects {
            match subject {
                Subject::Belief { belief_id, .. } => beliefs.push(*belief_id),
                Subject::Conflict { .. } => {}
                _ => has_file = true,
            }
        }
        let survey = has_file.then(|| self.survey(&Reach::default())).transpose()?;
        Ok(OnDisk { survey, changes: self.changes(&beliefs)? })
    }

    /// The changes to the files that these beliefs cite, if they are promoted.
    pub(super) fn changes(&self, beliefs: &[EventId]) -> Result<Vec<SourceChange>> {
        let mut citations = Vec::new();
        self.read_in_steps(beliefs, |view, _, id| {
            let promoted = view.belief(*id).filter(|belief| belief.truth == Truth::Supported);
            citations.extend(promoted.iter().flat_map(|belief| watched_citations(view, belief)));
            Ok(())
        })?;
        Ok(Checkout::at(self.root()).compare(&citations).changes)
    }

    pub(super) fn inbox_in<'a>(
        &'a self,
        view: &'a View,
        on_disk: &'a OnDisk,
        key: Option<&PublicKey>,
    ) -> Result<Inbox<'a>> {
        key.map_or(Ok(()), |key| require_role(view, key, Role::Reviewer))?;
        Ok(Inbox {
            survey: on_disk.survey.as_ref(),
            changes: &on_disk.changes,
            reviewer: key.map(|key| view.principal_of(key)),
            ..Inbox::of_ledger(view, self.root())
        })
    }
}

impl Reviewer {
    /// All that is to be shown of a subject. None if it has been settled meanwhile.
    pub fn item(&self, subject: &Subject) -> Result<Option<Item>> {
        Ok(self.items(std::slice::from_ref(subject))?.pop())
    }

    /// As [`Reviewer::item`] for each subject, with one look at the files. Those that are settled are left out.
    pub fn items(&self, subjects: &[Subject]) -> Result<Vec<Item>> {
        let on_disk = self.service.on_disk(subjects)?;
        let read = self.service.with(|ledger| {
            let items = ledger.read(|view| {
                let inbox = self.inbox_in(view, &on_disk)?;
                subjects
                    .iter()
                    .filter_map(|it| inbox.item(it).transpose())
                    .collect::<Result<Vec<_>>>()
            })?;
            let approved = |item: &Item| match &item.matter {
                Matter::File(file) => ledger.approved_bytes(file.approved_digest?),
                _ => None,
            };
            Ok(items.into_iter().map(|item| (approved(&item), item)).collect::<Vec<_>>())
        })?;
        // Diffs and cited files may be large, so the store is free meanwhile.
        let root = self.service.root();
        let complete = |(approved, mut item): (Option<Vec<u8>>, Item)| {
            match (&mut item.matter, &on_disk.survey) {
                (Matter::File(file), Some(survey)) => {
                    let in_git = || version_in_git(root, &file.entry.path, file.approved_digest?);
                    let approved = approved.or_else(in_git);
                    file.add_content(survey, approved);
                }
                (Matter::Vote(vote), Some(survey)) => vote.add_content(root, survey),
                (Matter::Belief(belief), _) => belief.add_excerpts(root),
                _ => {}
            }
            item
        };
        Ok(read.into_iter().map(complete).collect())
    }

    /// The positions in `decisions` of those whose items are no longer as they were shown.
    pub fn outdated(&self, decisions: &[Decision]) -> Result<Vec<usize>> {
        let on_disk = self.service.on_disk(decisions.iter().map(|it| &it.subject))?;
        self.service.with(|ledger| {
            ledger.read(|view| {
                let inbox = self.inbox_in(view, &on_disk)?;
                Ok((0..decisions.len())
                    .filter(|at| inbox.item_as_shown(&decisions[*at]).is_err())
                    .collect())
            })
        })
    }

    /// Signs the decisions, all of them or none. It refuses with `plan-changed` unless each item is
    /// still as it was shown. The store is free while a device or ssh-agent signs.
    pub fn decide(&self, decisions: &[Decision]) -> Result<Vec<Decided>> {
        let on_disk = self.service.on_disk(decisions.iter().map(|it| &it.subject))?;
        self.write(|ledger, signer| {
            let (groups, decisions) = ledger.read(|view| self.draft(view, &on_disk, decisions))?;
            ledger.write_if(signer, &groups, &|view| self.recheck(view, &on_disk, &decisions))?;
            conclude(ledger, &on_disk, &decisions)
        })
    }

    /// The first step of [`Reviewer::decide`], for a key that signs elsewhere. It writes nothing.
    pub fn prepare(&self, decisions: &[Decision]) -> Result<PreparedDecisions> {
        self.service.pull_before_deciding();
        let on_disk = self.service.on_disk(decisions.iter().map(|it| &it.subject))?;
        self.service.with(|ledger| {
            let (groups, decisions) = ledger.read(|view| self.draft(view, &on_disk, decisions))?;
            Ok(PreparedDecisions { events: ledger.prepare(self.key, &groups)?, decisions })
        })
    }

    /// The last step. If the log has only grown meanwhile, the decisions go in with no second
    /// signature. If any item has changed, none does.
    pub fn submit(
        &self,
        SignedDecisions { events, decisions }: &SignedDecisions,
    ) -> Result<Vec<Decided>> {
        let on_disk = self.service.on_disk(decisions.iter().map(|(it, _)| &it.subject))?;
        self.service
            .with(|ledger| {
                ledger.submit_if(events, &|view| self.recheck(view, &on_disk, decisions))?;
                conclude(ledger, &on_disk, decisions)
            })
            .inspect(|_| self.publish())
    }

    fn inbox_in<'a>(&'a self, view: &'a View, on_disk: &'a OnDisk) -> Result<Inbox<'a>> {
        self.service.inbox_in(view, on_disk, Some(&self.key))
    }

    fn draft(
        &self,
        view: &View,
        on_disk: &OnDisk,
        decisions: &[Decision],
    ) -> Result<(Vec<Group>, Vec<Planned>)> {
        let (inbox, mut groups) = (self.inbox_in(view, on_disk)?, Vec::new());
        let draft = |decision: &Decision| {
            let drafted = inbox.draft(&self.key, decision)?;
            groups.extend(drafted.groups);
            Ok((decision.clone(), drafted.outcome))
        };
        let expected = decisions.iter().map(draft).collect::<Result<_>>()?;
        Ok((groups, expected))
    }

    fn recheck(&self, view: &View, on_disk: &OnDisk, decisions: &[Planned]) -> Result<()> {
        let inbox = self.inbox_in(view, on_disk)?;
        decisions.iter().try_for_each(|(decision, _)| inbox.item_as_shown(decision).map(drop))
    }
}

/// Keeps a copy of each file that was approved, and says what came of each decision.
fn conclude(ledger: &Ledger, on_disk: &OnDisk, decisions: &[Planned]) -> Result<Vec<Decided>> {
    for (Decision { subject, choice, .. }, _) in decisions {
        if let (Subject::File { path }, Choice::Approve, Some(survey)) =
            (subject, choice, &on_disk.survey)
        {
            survey.find(path).into_iter().for_each(|(file, _)| ledger.keep_copy(file));
        }
    }
    ledger.read(|view| {
        Ok(decisions.iter().map(|(it, expected)| expected.decided(view, &it.subject)).collect())
    })
}

impl PreparedDecisions {
    /// Signs with the reviewer's key. After a failure, such as a cancelled touch, it can be tried again.
    pub fn sign(&self, signer: &Signer) -> Result<SignedDecisions> {
        self.events.sign(signer).map(|events| self.signed(events))
    }

    /// The one message that a key elsewhere must sign. For a passkey it is the challenge.
    pub fn challenge(&self) -> Result<Vec<u8>> {
        self.events.challenge()
    }

    /// Takes a signature of [`PreparedDecisions::challenge`], and checks it.
    pub fn with_signature(&self, signature: Signature) -> Result<SignedDecisions> {
        self.events.with_signature(signature).map(|events| self.signed(events))
    }

    fn signed(&self, events: Signed) -> SignedDecisions {
        SignedDecisions { events, decisions: self.decisions.clone() }
    }
}
