//! The indexes that spare a scan: classes of beliefs, ends of ids, and the events behind a file.

use std::collections::BTreeSet;

use ledger_core::{
    State, Table,
    classes::{self, Class, Counted},
    file_replay,
    index::{self, LogEntry},
    replay::Replay,
    rules::Belief,
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Dice, seq::IndexedRandom};

use crate::node::*;

#[test]
fn classes_hold_what_a_scan_of_the_beliefs_finds() {
    let mut met = Vec::new();
    for seed in 0..12 {
        let dice = &mut Dice::seed_from_u64(seed);
        let mut node = Node::new(2);
        node.set(|_, settings| settings.may_lower = vec![Role::Sentinel]);
        let mut notes = vec![node.promoted()];
        for _ in 0..60 {
            act(dice, &mut node, &mut notes);
            if dice.random_bool(0.3) {
                node.replay.state.settle();
            }
            met.extend(check_classes(node.state()));
        }
    }
    let facts: [fn(&Class) -> bool; 8] = [
        |it| it.repo.is_some(),
        |it| it.is_pending,
        |it| it.is_quarantined,
        |it| it.is_promoted,
        |it| it.is_confirmed,
        |it| it.is_erased,
        |it| it.is_overruled,
        |it| it.has_programs_quarantine,
    ];
    for (number, fact) in facts.into_iter().enumerate() {
        assert!(met.iter().any(fact) && !met.iter().all(fact), "fact {number} never varied");
    }
}

fn act(dice: &mut Dice, node: &mut Node, notes: &mut Vec<Note>) {
    let (note, actor) = (*notes.choose(dice).unwrap(), *[REVIEWER, SENTINEL].choose(dice).unwrap());
    let target = Target::Belief(note.id);
    match dice.random_range(0..40) {
        0..6 => notes.push(node.note()),
        6..9 => {
            let extras = Extras { repo: Some("shop".to_owned()), ..Extras::default() };
            notes.push(node.note_of(AGENT, Extended::new(claim(), extras), Source::Label(TEXT)));
        }
        9..17 => _ = node.promote(REVIEWER, note, &[note.cited]),
        17..21 => _ = node.write(actor, quarantine(target)),
        21..24 => _ = node.write(REVIEWER, clearance(node.state(), target)),
        24..28 => _ = node.write(OWNER, Erase { events: vec![note.claim], reason: TEXT }),
        28 => _ = node.write(OWNER, revocation(REVIEWER, Some(0))),
        _ => _ = node.shift(actor, note, *[CONTRADICTED, HIDDEN, STALE].choose(dice).unwrap()),
    }
}

fn check_classes(state: &State) -> Vec<Class> {
    let mut beliefs: Vec<Belief> = state.rows().collect();
    beliefs.sort_by_key(|belief| std::cmp::Reverse(belief.position));
    let mut classes = Vec::new();
    for Counted { class, beliefs: count } in state.rows() {
        let expected = beliefs.iter().filter(|belief| Class::of(state, belief) == class);
        let expected: Vec<_> = expected.map(|belief| belief.id).collect();
        assert_eq!(Vec::from_iter(classes::members(state, [&class])), expected);
        assert!(count > 0 && count == expected.len() as u64);
        classes.push(class);
    }
    assert!(classes::members(state, &classes).eq(beliefs.iter().map(|belief| belief.id)));
    assert_eq!(state.pairs(Table::Members, &[]).count(), beliefs.len());
    classes
}

#[test]
fn only_a_programs_quarantine_is_marked_as_one() {
    for (actor, expected) in [(REVIEWER, false), (AGENT, true)] {
        let mut node = Node::new(2);
        let note = node.note();
        node.accept(actor, quarantine(Target::Belief(note.id)));
        assert_eq!(Class::of(node.state(), &node.belief(note)).has_programs_quarantine, expected);
    }
}

#[test]
fn an_id_is_found_by_its_start_or_its_end_in_any_stretch_of_the_log() {
    let (node, dice) = (Node::new(1), &mut Dice::seed_from_u64(1));
    let mut replay = Node::of(&node.log).replay;
    let mut ids: Vec<u128> =
        node.log.iter().map(|it| u128::from_be_bytes(it.envelope().id.0)).collect();
    // Few values in each part, so that many ids share a start, an end, or both.
    let mut part = || *[0, 0x1234, 0x1235, 0x9234, 0xffff_u128].choose(dice).unwrap();
    let receipt = Receipt { session: None, beliefs: Vec::new(), files: Vec::new() };
    let template = node.signed(AGENT, Body::from(receipt).to_bytes(), 0).envelope().clone();
    let secret = AGENT.secret();
    for size in [150, 300] {
        while ids.len() < size {
            let id = (part() << 112)
                + ((ids.len() as u128) << 48)
                + (part() << 32)
                + (part() << 16)
                + part();
            let envelope = Envelope {
                id: EventId(id.to_be_bytes()),
                prior: replay.head(),
                ..template.clone()
            };
            replay.take(&Verified::sign(&envelope, vec![None], &secret).unwrap()).unwrap();
            ids.push(id);
        }
        replay = skip_to(replay, 65_500);
    }
    let position = |number: usize| if number < 150 { number } else { number - 150 + 65_500 } as u64;
    for (id, bits) in
        ids.iter().step_by(7).flat_map(|id| [16, 20, 32, 36, 48, 128].map(|it| (id, it)))
    {
        let spare = 128 - bits;
        for (typed, size) in
            [(id >> spare, 65_650), (id << spare >> spare, 65_650), (id << spare >> spare, 100)]
        {
            let is_like = |id: u128| id >> spare == typed || id << spare >> spare == typed;
            let placed = ids.iter().enumerate().map(|(number, id)| (*id, position(number)));
            let expected: Vec<_> = placed.filter(|(id, at)| is_like(*id) && *at < size).collect();
            let found = index::events_like(&replay.state, size, typed, bits);
            let mut found: Vec<_> = found.map(|(id, at)| (u128::from_be_bytes(id.0), at)).collect();
            found.sort_by_key(|(_, position)| *position);
            assert_eq!(found, expected, "{typed:x}, {bits} bits");
        }
    }
}

#[test]
fn a_search_by_the_end_of_an_id_reads_no_event_that_ends_otherwise() {
    let mut node = Node::new(2);
    let (sought, size) = (node.log[3].clone(), node.log.len() as u64);
    overwrite(&mut node, 5, &sought);
    let id = sought.envelope().id;
    let found = index::events_like(node.state(), size, u128::from_be_bytes(id.0), 32);
    assert_eq!(Vec::from_iter(found), [(id, 3)]);
}

/// Goes on as if the log had grown to `size` by events that left no rows.
fn skip_to(replay: Replay, size: u64) -> Replay {
    let (ledger, mut frontier) = (replay.ledger_id(), replay.chain.frontier().clone());
    frontier.extend((frontier.size()..size).map(|_| Hash::default()));
    Replay::resume(replay.state, Chain::resume(ledger, frontier))
}

fn replayed(node: &Node, numbers: &[u8]) -> Result<State, Flaw> {
    let versions = BTreeSet::from_iter(numbers.iter().copied().map(version));
    file_replay::replay(node.state(), node.replay.ledger_id(), &versions)
}

fn is_approved(node: &Node, number: u8) -> bool {
    replayed(node, &[number]).unwrap().file(PATH).is_approved(version(number).digest)
}

fn overwrite(node: &mut Node, position: u64, record: &Record) {
    node.replay.state.put(&position.to_be_bytes(), &LogEntry(record.to_cached()));
}

#[test]
fn a_version_replayed_alone_stands_as_in_the_full_replay() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..25 {
        let dice = &mut Dice::seed_from_u64(seed);
        let mut node = Node::new(dice.random_range(1..=2));
        for _ in 0..30 {
            decide(dice, &mut node);
            let number = dice.random_range(1..=2);
            let standing = |state: &State| {
                let (file, digest) = (state.file(PATH), version(number).digest);
                let approvals = file.approvals.iter().filter(|it| it.digest == digest);
                (
                    approvals.map(|it| (it.position, it.ways.clone())).collect::<Vec<_>>(),
                    file.retired.contains(&digest),
                    file.quarantines_of(digest).count(),
                    file.has_cleared(digest, "signal"),
                )
            };
            let alone = standing(&replayed(&node, &[number]).unwrap());
            assert_eq!(alone, standing(node.state()), "seed {seed}, size {}", node.log.len());
            outcomes.insert((alone.0.is_empty(), alone.1, alone.2 > 0));
        }
    }
    assert_eq!(outcomes.len(), 8);
}

fn decide(dice: &mut Dice, node: &mut Node) {
    let reviewer = *[REVIEWER, SECOND_REVIEWER].choose(dice).unwrap();
    let file = version(dice.random_range(1..=2));
    match dice.random_range(0..24) {
        0 => _ = node.write(OWNER, revocation(REVIEWER, dice.random_bool(0.5).then_some(0))),
        1 => _ = node.write(OWNER, Upgrade { format: 2, rules: 2 }),
        2 | 3 => node.set(|terms, _| terms.quorum = dice.random_range(1..=2)),
        4 | 5 => _ = node.write(reviewer, Retire { file, reason: None }),
        6 | 7 => _ = node.write(reviewer, quarantine(Target::File(file))),
        8..=10 => {
            let clear = clearance(node.state(), Target::File(file));
            node.write(reviewer, Clear { signals: vec!["signal".to_owned()], ..clear });
        }
        11 | 12 => {
            let digest = dice.random_bool(0.5).then_some(file.digest);
            node.write(reviewer, Withdraw { path: file.path, digest, reason: None });
        }
        _ => {
            let numbers = *[&[1][..], &[2], &[1, 2]].choose(dice).unwrap();
            let entries = numbers.iter().flat_map(|number| approval(*number).entries).collect();
            let ways = numbers.iter().map(|number| vec![format!("link {number}")]).collect();
            let extras =
                Extras { ways: dice.random_bool(0.5).then_some(ways), ..Extras::default() };
            node.write(reviewer, Extended::new(Approve { entries }, extras));
        }
    }
}

#[test]
fn an_approval_of_two_files_is_replayed_for_the_one_that_is_asked() {
    let mut node = Node::new(2);
    let mut entries = [approval(2).entries, approval(1).entries].concat();
    entries[0].file.path = "A.md".to_owned();
    let ways = Some(vec![vec!["other link".to_owned()], vec!["link".to_owned()]]);
    node.accept(REVIEWER, Extended::new(Approve { entries }, Extras { ways, ..Extras::default() }));
    let alone = replayed(&node, &[1]).unwrap();
    assert!(alone.file(PATH).is_approved(version(1).digest));
    assert_eq!(alone.file(PATH).approvals[0].ways, node.state().file(PATH).approvals[0].ways);
    assert!(alone.file("A.md").approvals.is_empty());
}

#[test]
fn an_approval_is_replayed_in_a_ledger_that_a_security_key_founded() {
    let (mut node, founder) = (Node::of(&[]), Actor { touch: Some(true), ..OWNER });
    node.accept(founder, Genesis { format: 2, rules: 2, principal: founder.name() });
    node.accept(Actor { role: Role::Reviewer, ..founder }, approval(1));
    assert!(is_approved(&node, 1));
}

#[test]
fn only_the_events_that_an_approval_needs_are_read() {
    let mut node = Node::new(2);
    node.promoted();
    node.accept(REVIEWER, approval(2));
    node.accept(REVIEWER, approval(1));
    let (genesis, last) = (node.log[0].clone(), node.log.len() as u64 - 1);
    // The agent's enrolment, and all between the reviewer's and the approval.
    for position in [1].into_iter().chain(9..last) {
        overwrite(&mut node, position, &genesis);
    }
    assert!(is_approved(&node, 1));
    assert_eq!(replayed(&node, &[2]).err(), Some(Flaw::LedgerId));
}

#[test]
fn an_approval_that_no_reviewer_of_this_ledger_signed_is_not_replayed() {
    let mut node = Node::new(2);
    let id = node.accept(REVIEWER, approval(1));
    let (position, real) = (node.position(id), node.log.last().unwrap().clone());
    let body = Body::from(approval(1)).to_bytes();
    for seed in [AGENT.seed, PROBE.seed, STRANGER.seed] {
        let forged = node.signed(Actor::new(seed, Role::Reviewer), body.clone(), 0);
        overwrite(&mut node, position, &forged);
        assert!(!is_approved(&node, 1));
    }
    let altered = Envelope { time: Timestamp(1), ..real.envelope().clone() }.to_bytes().unwrap();
    let altered = Record::new(altered, real.signature().clone(), vec![None]).unwrap();
    overwrite(&mut node, position, &altered);
    assert_eq!(replayed(&node, &[1]).err(), Some(Flaw::Signature));

    let other = Node::new(2);
    overwrite(&mut node, position, &other.signed(REVIEWER, body, 0));
    assert_eq!(replayed(&node, &[1]).err(), Some(Flaw::LedgerId));
    overwrite(&mut node, position, &real);
    assert!(is_approved(&node, 1));
    overwrite(&mut node, 0, &other.log[0]);
    assert_eq!(replayed(&node, &[1]).err(), Some(Flaw::LedgerId));
}

#[test]
fn an_approval_that_lost_a_race_is_not_replayed() {
    let mut node = Node::new(2);
    let mut other = node.fork();
    node.accept(SECOND_REVIEWER, Withdraw { path: PATH.to_owned(), digest: None, reason: None });
    let late = other.accept(REVIEWER, approval(1));
    node.merge(AGENT, &other);
    assert_eq!(node.fate(late), "void");
    assert!(!is_approved(&node, 1));
}

/// Writes approvals with no signature of their own, and then their cover. Gives the cover's position.
fn write_sitting(node: &mut Node, numbers: &[u8]) -> u64 {
    let (mut frontier, mut records) = (node.replay.chain.frontier().clone(), Vec::new());
    let envelope = |body: Body, prior| Envelope {
        prior,
        ..node.signed(REVIEWER, body.to_bytes(), 0).envelope().clone()
    };
    for number in numbers {
        let bytes = envelope(approval(*number).into(), frontier.head()).to_bytes().unwrap();
        let covered = signature::Signature::Covered { touched: false };
        records.push(Record::new(bytes, covered, vec![None]).unwrap());
        frontier.push(records[records.len() - 1].leaf());
    }
    let cover = Cover { leaves: records.iter().map(Record::leaf).collect() };
    let cover = envelope(cover.into(), frontier.head());
    records.push(Verified::sign(&cover, vec![None], &REVIEWER.secret()).unwrap().into());
    Verified::check_all(records).into_iter().for_each(|event| _ = node.push(event.unwrap()));
    frontier.size()
}

#[test]
fn a_covered_approval_is_not_replayed_in_format_1() {
    let mut upgraded = Node::new(1);
    let upgrade = upgraded.accept(OWNER, Upgrade { format: 2, rules: 2 });
    write_sitting(&mut upgraded, &[1]);
    assert!(is_approved(&upgraded, 1));
    let (position, other) = (upgraded.position(upgrade), upgraded.log[1].clone());
    overwrite(&mut upgraded, position, &other);
    assert!(!is_approved(&upgraded, 1));
}

#[test]
fn a_covered_approval_is_replayed_only_with_the_cover_that_lists_it() {
    let mut node = Node::new(2);
    let (first, second) = (write_sitting(&mut node, &[1, 2]), write_sitting(&mut node, &[3]));
    assert_eq!(replayed(&node, &[1, 2, 3]).unwrap().file(PATH).approvals.len(), 3);
    let cover_of = |position| index::cover_of(node.state(), position..u64::MAX).map(|it| it.0);
    assert_eq!([first - 1, first].map(cover_of), [Some(first), None]);
    let other_cover = node.log[second as usize].clone();
    overwrite(&mut node, first, &other_cover);
    assert_eq!(replayed(&node, &[2]).err(), Some(Flaw::Signature));
    assert!(is_approved(&node, 3));
    node.replay.state.remove::<LogEntry>(&second.to_be_bytes());
    assert_eq!(replayed(&node, &[3]).err(), Some(Flaw::Incomplete));
}
