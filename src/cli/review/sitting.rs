//! A reviewer at a terminal. The key is unlocked once, and the store is never held while a person reads.
//!
//! An answer stays unsigned until the next one, so that it can be undone. With a key that asks for a
//! touch or a confirmation, all stay unsigned until the end, so that it asks once.

use std::collections::{HashSet, VecDeque};

use super::{
    Page,
    prompt::{QUIT, ask, edit, key_of},
};
use crate::{
    ErrorKind, Result,
    cli::output::{count, print_text, warn},
    service::{Choice, Decision, Item, Matter, Reviewer, Subject, Waiting},
    text::printable,
};

/// Fewer routine items than this are quicker to decide one by one.
const MIN_BATCH: usize = 5;
/// One is taken out with one digit.
const MAX_BATCH: usize = 9;
/// How far down the queue a batch is gathered from.
const BATCH_REACH: usize = 60;

const SKIP: (char, &str) = ('s', "skip");
const UNDO: (char, &str) = ('u', "undo the last");

struct Sitting<'a> {
    reviewer: &'a Reviewer,
    queue: VecDeque<Subject>,
    /// What depends on an unsigned answer, and so waits for the signature.
    postponed: Vec<Subject>,
    /// The decisions of each answer that is not signed yet.
    unsigned: Vec<Vec<Decision>>,
    /// The name of every subject that has been in the queue.
    queued: HashSet<String>,
    /// The plans that have been signed. An item that still has one waits for others' votes.
    signed: HashSet<String>,
    /// The names of the subjects that are kept out of batches.
    singled_out: HashSet<String>,
    has_batched: bool,
    has_quit: bool,
}

pub(super) fn work_through(reviewer: &Reviewer) -> Result<()> {
    let mut sitting = Sitting {
        reviewer,
        queue: VecDeque::new(),
        postponed: Vec::new(),
        unsigned: Vec::new(),
        queued: HashSet::new(),
        signed: HashSet::new(),
        singled_out: HashSet::new(),
        has_batched: false,
        has_quit: false,
    };
    // Approvals make conflicts, and agents write meanwhile.
    let left = loop {
        let inbox = reviewer.inbox()?;
        let left = inbox.len();
        if sitting.has_quit || !sitting.refill(inbox) {
            break left;
        }
        while let Some(subject) = sitting.queue.pop_front().filter(|_| !sitting.has_quit) {
            sitting.show(subject)?;
        }
        sitting.sign()?;
    };
    print_text(&match left {
        0 => "\nNothing more waits for you.".to_owned(),
        left => format!("\nStill waiting: {left}."),
    })
}

impl Sitting<'_> {
    /// False if there is nothing left to show.
    fn refill(&mut self, inbox: Vec<Waiting>) -> bool {
        let arrived = inbox.into_iter().map(|entry| entry.subject);
        self.queue.extend(self.postponed.drain(..));
        self.queue.extend(arrived.filter(|subject| self.queued.insert(subject.to_string())));
        !self.queue.is_empty()
    }

    fn show(&mut self, subject: Subject) -> Result<()> {
        if self.depends_on_unsigned(&subject) {
            if self.reviewer.asks_to_sign() {
                self.postponed.push(subject);
                return Ok(());
            }
            self.sign()?;
        }
        let Some(item) = self.reviewer.item(&subject)?.filter(|it| !self.signed.contains(&it.plan))
        else {
            return Ok(());
        };
        match self.batch_with(&item)? {
            batch if batch.len() > 1 => self.show_batch(batch),
            _ => self.show_item(&item),
        }
    }

    fn show_item(&mut self, item: &Item) -> Result<()> {
        let offers = item.choices.iter().map(|offer| (key_of(offer.choice), offer.label));
        let key = self.ask(&Page::of(item), offers.chain([SKIP]))?;
        let chosen = item.choices.iter().map(|offer| offer.choice).find(|it| key_of(*it) == key);
        match (chosen, &item.matter) {
            (Some(Choice::Edit), Matter::Belief(belief)) => {
                match edit(belief.description.statement.as_deref().unwrap_or_default())? {
                    Some(statement) => self.answer_edit(item, statement)?,
                    None => self.queue.push_front(item.subject.clone()),
                }
            }
            (Some(choice), _) => self.answer(vec![item.decision(choice)])?,
            (None, _) if key == UNDO.0 => self.undo([item.subject.clone()]),
            (None, _) => {}
        }
        Ok(())
    }

    /// A reworded correction would otherwise be served beside what it corrects.
    fn answer_edit(&mut self, item: &Item, statement: String) -> Result<()> {
        let mut decision = item.edited(statement);
        if item.offers(Choice::ReplaceVariants) {
            let replace = key_of(Choice::ReplaceVariants);
            let page = Page { title: "Your wording".to_owned(), lines: Vec::new() };
            let menu = [(replace, "it replaces what differs"), ('a', "both hold")];
            let key = ask(&page, "not signed", &menu)?;
            self.has_quit = key == QUIT;
            if self.has_quit {
                return Ok(());
            } else if key == replace {
                decision.choice = Choice::ReplaceVariants;
            }
        }
        self.answer(vec![decision])
    }

    fn show_batch(&mut self, mut batch: Vec<Item>) -> Result<()> {
        self.has_batched = true;
        let digits = ('1'..='9').take(batch.len()).map(|digit| (digit, "take that one out"));
        let menu = [('a', "approve all")].into_iter().chain(digits).chain([('s', "one by one")]);
        let key = self.ask(&Page::of_batch(&batch), menu)?;
        let taken_out = match key {
            'a' => {
                return self.answer(batch.iter().map(|it| it.decision(Choice::Approve)).collect());
            }
            's' => std::mem::take(&mut batch),
            '1'..='9' => vec![batch.remove(usize::from(key as u8 - b'1'))],
            _ => Vec::new(),
        };
        self.singled_out.extend(taken_out.iter().map(|item| item.subject.to_string()));
        let subjects = batch.into_iter().chain(taken_out).map(|item| item.subject);
        if key == UNDO.0 {
            self.undo(subjects)
        } else {
            self.put_back(subjects)
        }
        Ok(())
    }

    /// `first` and the routine items that follow it, taken out of the queue, if they are enough for a batch.
    fn batch_with(&mut self, first: &Item) -> Result<Vec<Item>> {
        let may_join = |subject: &Subject| {
            !self.singled_out.contains(&subject.to_string()) && !self.depends_on_unsigned(subject)
        };
        if !first.is_routine() || !may_join(&first.subject) {
            return Ok(Vec::new());
        }
        let next: Vec<_> =
            self.queue.iter().take(BATCH_REACH).filter(|it| may_join(it)).cloned().collect();
        let routine = self.reviewer.items(&next)?.into_iter().filter(Item::is_routine);
        let mut batch: Vec<_> = [first.clone()].into_iter().chain(routine).collect();
        if batch.len() < MIN_BATCH && !self.has_batched {
            return Ok(Vec::new());
        }
        batch.truncate(MAX_BATCH);
        self.queue.retain(|subject| batch.iter().all(|item| item.subject != *subject));
        Ok(batch)
    }

    fn ask<'m>(
        &mut self,
        page: &Page,
        menu: impl Iterator<Item = (char, &'m str)>,
    ) -> Result<char> {
        let menu: Vec<_> = menu.chain(Some(UNDO).filter(|_| !self.unsigned.is_empty())).collect();
        let key = ask(page, &format!("{} after this", self.queue.len()), &menu)?;
        self.has_quit = key == QUIT;
        Ok(key)
    }

    fn answer(&mut self, decisions: Vec<Decision>) -> Result<()> {
        if !self.reviewer.asks_to_sign() {
            self.sign()?;
        }
        if !self.reviewer.outdated(&decisions)?.is_empty() {
            warn("it changed while you were reading, so nothing was signed");
            self.put_back(decisions.into_iter().map(|decision| decision.subject));
            return Ok(());
        }
        let cleared =
            decisions.iter().find(|it| it.choice == Choice::Clear).map(|it| it.subject.clone());
        let is_urgent = decisions.iter().any(|it| it.choice == Choice::Quarantine);
        self.unsigned.push(decisions);
        // What has been cleared still needs its approval.
        self.put_back(cleared);
        if is_urgent && !self.reviewer.asks_to_sign() { self.sign() } else { Ok(()) }
    }

    fn undo(&mut self, on_screen: impl IntoIterator<Item = Subject>) {
        let undone = self.unsigned.pop().into_iter().flatten().map(|decision| decision.subject);
        self.put_back(undone.chain(on_screen));
    }

    fn put_back(&mut self, subjects: impl IntoIterator<Item = Subject>) {
        Vec::from_iter(subjects)
            .into_iter()
            .rev()
            .for_each(|subject| self.queue.push_front(subject));
    }

    fn depends_on_unsigned(&self, subject: &Subject) -> bool {
        self.unsigned.iter().flatten().any(|decision| decision.subject.bears_on(subject))
    }

    /// Signs all that is unsigned. What has changed meanwhile goes back into the queue.
    fn sign(&mut self) -> Result<()> {
        let mut decisions = std::mem::take(&mut self.unsigned).concat();
        while !decisions.is_empty() {
            for index in self.reviewer.outdated(&decisions)?.into_iter().rev() {
                let Decision { subject, .. } = decisions.remove(index);
                warn(&printable(&format!(
                    "{subject} changed after you read it, so nothing was signed for it"
                )));
                self.queue.push_front(subject);
            }
            let error = match self.reviewer.decide(&decisions) {
                Ok(decided) => {
                    let outcomes = decisions.iter().zip(decided);
                    for (_, outcome) in outcomes
                        .filter(|(it, outcome)| it.choice != Choice::Approve || !outcome.effective)
                    {
                        print_text(&printable(&format!(
                            "{}: {}",
                            outcome.subject, outcome.summary
                        )))?;
                    }
                    self.signed.extend(decisions.drain(..).map(|decision| decision.plan));
                    continue;
                }
                Err(error) => error,
            };
            if error.kind() == ErrorKind::Refused && self.reviewer.outdated(&decisions)?.is_empty()
            {
                warn(&format!("refused ({}): {error}; {}", error.code(), error.hint()));
                self.put_back(decisions.drain(..).map(|decision| decision.subject));
            } else if error.kind() != ErrorKind::Refused {
                warn(&format!("{error}; {}", error.hint()));
                let page = Page { title: count(decisions.len(), "decision"), lines: Vec::new() };
                if ask(&page, "not signed", &[('t', "try again")])? == QUIT {
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}
