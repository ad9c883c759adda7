//! How far a source reached: through citations, and through the sessions that fetched or were served it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use ledger_format::{FileRef, Timestamp};

use super::{
    ActionLink, Link,
    actions::written,
    graph::{Citation, Cited, Done, Graph},
    sessions::{BySession, Reader, may_be_one},
    start::Start,
};
use crate::{ledger::View, rules::Belief};

/// How a claim was first reached.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub phase: Phase,
    pub link: Link,
    pub depth: u32,
    pub via: Option<usize>,
}

/// From the strongest connection to the weakest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Derived,
    WrittenAfterwards,
    Mentioning,
}

/// The point from which a session is suspect.
#[derive(Clone, Copy)]
struct Contact<'a> {
    reader: Reader<'a>,
    position: Option<u64>,
    /// Whether it is logged some time after it happened, as an action is.
    is_logged_late: bool,
    time: Timestamp,
    /// How the claims that follow are linked.
    link: Link,
    via: Option<usize>,
}

pub(super) struct Spread<'a> {
    view: &'a View<'a>,
    graph: &'a Graph,
    cited_by: HashMap<usize, Vec<&'a Citation>>,
    phase: Phase,
    unread: VecDeque<usize>,
    /// Citations that were met but that their belief does not rest on.
    loose: Vec<(usize, Reach)>,
    pub reached: BTreeMap<usize, Reach>,
    /// The receipts that served something traced, by their place in the graph.
    pub receipts: BTreeSet<usize>,
    pub actions: BTreeMap<usize, ActionLink>,
    /// Contacts whose consequences are still to be followed.
    contacts: VecDeque<Contact<'a>>,
    /// A traced session's own events. They come last, so that a belief names what was served before it.
    own_contacts: VecDeque<Contact<'a>>,
    /// The time of each reader's first contact.
    first_contacts: BTreeMap<Reader<'a>, Timestamp>,
    /// The sessions that wrote the target.
    authors: BTreeSet<Reader<'a>>,
    /// The written versions whose readers are still to be followed, and when each was written.
    new_files: Vec<(FileRef, Timestamp)>,
    /// The claims that cite a written file as it was after further edits.
    citing_later_versions: BTreeSet<usize>,
}

impl<'a> Spread<'a> {
    pub fn of(
        view: &'a View,
        graph: &'a Graph,
        start: &Start,
        files: &BTreeSet<FileRef>,
        since: u64,
    ) -> Self {
        let mut cited_by: HashMap<_, Vec<_>> = HashMap::new();
        for citation in &graph.citations {
            if let Cited::Claim(place) = citation.cited {
                cited_by.entry(place).or_default().push(citation);
            }
        }
        let mut spread = Self {
            view,
            graph,
            cited_by,
            phase: Phase::Derived,
            unread: VecDeque::new(),
            loose: Vec::new(),
            reached: BTreeMap::new(),
            receipts: BTreeSet::new(),
            actions: BTreeMap::new(),
            contacts: VecDeque::new(),
            own_contacts: VecDeque::new(),
            first_contacts: BTreeMap::new(),
            authors: BTreeSet::new(),
            new_files: Vec::new(),
            citing_later_versions: BTreeSet::new(),
        };
        spread.seed(start, files, since);
        spread.seed_actions(start, since);
        spread.follow_citations();
        spread.phase = Phase::WrittenAfterwards;
        spread.follow_readers(files, since);
        spread.phase = Phase::Mentioning;
        for (claim, Reach { link, depth, via, .. }) in std::mem::take(&mut spread.loose) {
            spread.reach(claim, link, depth, via);
        }
        spread.follow_citations();
        spread
    }

    /// Whether the claim was reached only because its session, or that of a contact, is not known, or
    /// through a file that has been edited since.
    pub fn is_claim_uncertain(&self, claim: usize, Reach { phase, link, .. }: &Reach) -> bool {
        if self.citing_later_versions.contains(&claim) {
            return true;
        }
        let claim = &self.graph.claims[claim];
        let follows_contact =
            matches!(link, Link::AfterServing | Link::AfterFetching | Link::Wrote);
        *phase == Phase::WrittenAfterwards
            && follows_contact
            && !self.had_contact(claim.reader(), claim.time)
    }

    pub fn is_action_uncertain(&self, action: usize, link: ActionLink) -> bool {
        let done = &self.graph.actions[action];
        match link {
            ActionLink::Target => false,
            ActionLink::Before => done.session.is_none() || !self.authors.contains(&done.reader()),
            ActionLink::Afterwards => !self.had_contact(done.reader(), done.time),
        }
    }

    fn had_contact(&self, reader: Reader<'a>, by: Timestamp) -> bool {
        reader.1.is_some() && self.first_contacts.get(&reader).is_some_and(|first| *first <= by)
    }

    fn seed(&mut self, start: &Start, files: &BTreeSet<FileRef>, since: u64) {
        let graph = self.graph;
        if let Start::Belief(place, _) = start {
            self.reach(*place, Link::Target, 0, None);
        }
        for (place, claim) in graph.claims.iter().enumerate().filter(|(_, it)| it.position >= since)
        {
            let in_session =
                matches!(start, Start::Session(id) if claim.session.as_ref() == Some(id));
            if in_session || start.signed(&claim.signer) {
                self.reach(place, Link::Wrote, 0, None);
            }
        }
        for &(signer, position, claim) in &graph.moves {
            let raised = || self.belief(claim).is_some_and(|it| !it.demotions.contains(&position));
            if position >= since && start.signed(&signer) && raised() {
                self.reach(claim, Link::Vouched, 0, None);
            }
        }
        let is_traced = |cited: &Cited| match cited {
            Cited::File(path, Some(digest)) if matches!(start, Start::Keys(..)) => {
                files.contains(&FileRef { path: path.clone(), digest: *digest })
            }
            cited => start.is(cited),
        };
        for citation in graph.citations.iter().filter(|it| it.position >= since) {
            if start.signed(&citation.signer) {
                self.cite(citation, Link::Vouched, 0, None);
            } else if is_traced(&citation.cited) {
                self.cite(citation, Link::Cites, 1, None);
            }
        }
    }

    /// Gives the claims whose citations it followed.
    fn follow_citations(&mut self) -> Vec<usize> {
        let mut followed = Vec::new();
        while let Some(place) = self.unread.pop_front() {
            let depth = self.reached.get(&place).map_or(0, |reach| reach.depth) + 1;
            for citation in self.cited_by.remove(&place).unwrap_or_default() {
                self.cite(citation, Link::Cites, depth, Some(place));
            }
            followed.push(place);
        }
        followed
    }

    fn seed_actions(&mut self, start: &Start, since: u64) {
        let graph = self.graph;
        let is_traced_session =
            |reader: Reader| matches!(start, Start::Session(id) if reader.1 == Some(id.as_str()));
        let mut writings = Vec::new();
        if let Start::Belief(place, _) = start {
            writings.push((graph.claims[*place].reader(), graph.claims[*place].time));
        }
        let actions = graph.actions.iter().enumerate();
        for (place, done) in actions.filter(|(_, it)| it.position.is_none_or(|at| at >= since)) {
            let (reader, time) = (done.reader(), done.time);
            let contact = |link| Contact {
                reader,
                position: done.position,
                is_logged_late: true,
                time,
                link,
                via: None,
            };
            if is_traced_session(reader) {
                self.own_contacts.push_back(contact(Link::Wrote));
            } else if start.is_object_of(&done.action) && done.action.is_intake() {
                self.contacts.push_back(contact(Link::AfterFetching));
            } else if start.is_object_of(&done.action) {
                writings.push((reader, time));
            } else if !start.signed(&done.signer) {
                continue;
            }
            self.reach_action(place, ActionLink::Target);
        }
        let receipts = graph.receipts.iter().map(|it| (it.reader(), it.position, it.time));
        let claims = graph.claims.iter().map(|it| (it.reader(), it.position, it.time));
        let own =
            receipts.chain(claims).filter(|(it, at, _)| *at >= since && is_traced_session(*it));
        self.own_contacts.extend(own.map(|(reader, position, time)| Contact {
            reader,
            position: Some(position),
            is_logged_late: false,
            time,
            link: Link::Wrote,
            via: None,
        }));
        // Only the last writing of each session matters, and both lists are in the order of time.
        for (author, until) in BTreeMap::from_iter(writings) {
            self.authors.insert(author);
            let was_read = |it: &Done| it.action.is_intake() && may_be_one(author, it.reader());
            let earlier = graph.actions.iter().take_while(|it| it.time <= until).enumerate();
            for (place, _) in earlier.filter(|(_, it)| was_read(it)) {
                self.reach_action(place, ActionLink::Before);
            }
        }
    }

    /// What a session wrote after a contact is traced in turn, until nothing is added.
    fn follow_readers(&mut self, files: &BTreeSet<FileRef>, since: u64) {
        let graph = self.graph;
        let mut serving_claim: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut serving_file: HashMap<&FileRef, Vec<usize>> = HashMap::new();
        for (index, receipt) in
            graph.receipts.iter().enumerate().filter(|(_, it)| it.position >= since)
        {
            receipt.claims.iter().for_each(|it| serving_claim.entry(*it).or_default().push(index));
            receipt.files.iter().for_each(|it| serving_file.entry(it).or_default().push(index));
        }
        let mut citing_file: HashMap<_, Vec<_>> = HashMap::new();
        for citation in &graph.citations {
            if let Cited::File(path, Some(digest)) = &citation.cited {
                citing_file.entry(path.as_str()).or_default().push((*digest, citation));
            }
        }
        let mut claims = BySession::of(graph.claims.iter().map(|it| it.reader()));
        let mut actions = BySession::of(graph.actions.iter().map(|it| it.reader()));
        files.iter().for_each(|file| self.serve(serving_file.remove(file), None));
        let mut fresh: Vec<usize> = self.reached.keys().copied().collect();
        loop {
            for (file, time) in std::mem::take(&mut self.new_files) {
                self.serve(serving_file.remove(&file), None);
                for &(digest, citation) in citing_file.get(file.path.as_str()).into_iter().flatten()
                {
                    let claim = citation.claim;
                    if digest == file.digest {
                        self.citing_later_versions.remove(&claim);
                    } else if graph.claims[claim].time < time || self.reached.contains_key(&claim) {
                        continue;
                    } else {
                        self.citing_later_versions.insert(claim);
                    }
                    self.cite(citation, Link::CitesWrittenFile, 2, None);
                }
            }
            for claim in fresh.drain(..).chain(self.follow_citations()) {
                self.serve(serving_claim.remove(&claim), Some(claim));
            }
            let next = self.contacts.pop_front().or_else(|| self.own_contacts.pop_front());
            let Some(contact) = next else { return };
            let Contact { reader, position, is_logged_late, time, link, via } = contact;
            let first = self.first_contacts.entry(reader).or_insert(time);
            *first = time.min(*first);
            let depth = via.and_then(|via| self.reached.get(&via)).map_or(0, |it| it.depth) + 1;
            let is_later = |claim: usize| {
                let claim = &graph.claims[claim];
                position.is_some_and(|at| claim.position > at)
                    || is_logged_late && claim.time >= time
            };
            for claim in claims.take(reader, is_later) {
                self.reach(claim, link, depth, via);
            }
            for action in actions.take(reader, |action| graph.actions[action].time >= time) {
                self.reach_action(action, ActionLink::Afterwards);
            }
        }
    }

    fn serve(&mut self, receipts: Option<Vec<usize>>, via: Option<usize>) {
        for index in receipts.into_iter().flatten().filter(|index| self.receipts.insert(*index)) {
            let receipt = &self.graph.receipts[index];
            let (position, time) = (Some(receipt.position), receipt.time);
            let link = Link::AfterServing;
            self.contacts.push_back(Contact {
                reader: receipt.reader(),
                position,
                is_logged_late: false,
                time,
                link,
                via,
            });
        }
    }

    fn reach_action(&mut self, action: usize, link: ActionLink) {
        self.actions.entry(action).or_insert_with(|| {
            let done = &self.graph.actions[action];
            self.new_files.extend(written(&done.action).map(|file| (file, done.time)));
            link
        });
    }

    /// An agent can attach evidence to any belief. If that counted as resting on it, an agent could
    /// have a reviewed belief swept into someone else's quarantine.
    fn cite(&mut self, citation: &Citation, link: Link, depth: u32, via: Option<usize>) {
        let belief = self.belief(citation.claim);
        let in_basis = belief.as_ref().is_some_and(|it| it.basis.contains(&citation.id));
        let is_promoted = belief.is_some_and(|it| it.promoted_at.is_some());
        let rests_on_it = in_basis || !(citation.contradicts || citation.by_agent && is_promoted);
        if rests_on_it || self.phase == Phase::Mentioning {
            self.reach(citation.claim, link, depth, via);
        } else {
            self.loose.push((citation.claim, Reach { phase: Phase::Mentioning, link, depth, via }));
        }
    }

    fn reach(&mut self, claim: usize, link: Link, depth: u32, via: Option<usize>) {
        self.reached.entry(claim).or_insert_with(|| {
            self.unread.push_back(claim);
            Reach { phase: self.phase, link, depth, via }
        });
    }

    fn belief(&self, claim: usize) -> Option<Belief> {
        self.view.belief(self.graph.claims[claim].belief?)
    }
}
