//! How far a source reached: through citations, and through the readers who were served it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use ledger_format::{FileRef, PublicKey};

use super::{
    Link,
    graph::{Citation, Cited, Graph},
    start::Start,
};
use crate::{ledger::View, rules::Belief};

/// A key, in one of its sessions or in none that it named.
pub(super) type Reader<'a> = (PublicKey, Option<&'a str>);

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
        };
        spread.seed(start, files, since);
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

    /// What a reader wrote after being served is traced in turn, until nothing is added.
    fn follow_readers(&mut self, files: &BTreeSet<FileRef>, since: u64) {
        let graph = self.graph;
        let mut served_in: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut pending = VecDeque::new();
        for (index, receipt) in
            graph.receipts.iter().enumerate().filter(|(_, it)| it.position >= since)
        {
            receipt
                .claims
                .iter()
                .for_each(|claim| served_in.entry(*claim).or_default().push(index));
            if receipt.files.iter().any(|file| files.contains(file)) {
                pending.push_back((index, None));
            }
        }
        let mut unreached = Writings::of(graph);
        let mut fresh: Vec<usize> = self.reached.keys().copied().collect();
        loop {
            for claim in fresh {
                let receipts = served_in.remove(&claim).unwrap_or_default();
                pending.extend(receipts.into_iter().map(|receipt| (receipt, Some(claim))));
            }
            let Some((index, via)) = pending.pop_front() else { return };
            if self.receipts.insert(index) {
                let receipt = &graph.receipts[index];
                let depth = via.and_then(|via| self.reached.get(&via)).map_or(0, |it| it.depth) + 1;
                let reader = (receipt.signer, receipt.session.as_deref());
                for claim in unreached.take_after(reader, receipt.position) {
                    self.reach(claim, Link::AfterServing, depth, via);
                }
            }
            fresh = self.follow_citations();
        }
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

/// Each reader's claims in log order, with their positions. A claim is handed out once.
struct Writings<'a>(BTreeMap<Reader<'a>, Vec<(u64, usize)>>);

impl<'a> Writings<'a> {
    fn of(graph: &'a Graph) -> Self {
        let mut writings: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (place, claim) in graph.claims.iter().enumerate() {
            let reader = (claim.signer, claim.session.as_deref());
            writings.entry(reader).or_default().push((claim.position, place));
        }
        Self(writings)
    }

    /// Where the receipt or the claim names no session, the two may be of the same one.
    fn take_after(&mut self, (key, session): Reader<'a>, position: u64) -> Vec<usize> {
        let readers: Vec<Reader> = match session {
            Some(_) => vec![(key, session), (key, None)],
            None => self
                .0
                .range((key, None)..)
                .map(|(it, _)| *it)
                .take_while(|it| it.0 == key)
                .collect(),
        };
        let mut taken = Vec::new();
        for reader in readers {
            if let Some(claims) = self.0.get_mut(&reader) {
                let earlier = claims.partition_point(|(at, _)| *at < position);
                taken.extend(claims.drain(earlier..).map(|(_, place)| place));
            }
            if self.0.get(&reader).is_some_and(Vec::is_empty) {
                self.0.remove(&reader);
            }
        }
        taken
    }
}
