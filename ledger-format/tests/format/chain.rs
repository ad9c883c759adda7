//! Roots, groups and merges.

use super::*;

/// The chain over `log`, and each event's fork; or the first flaw.
fn follow(log: &[Verified]) -> Result<(Chain, Vec<u64>), (usize, &'static str)> {
    let mut chain = Chain::default();
    let placed = log.iter().enumerate().map(|(at, record)| {
        chain.push(record, &NothingEarlier).map(|it| it.fork).map_err(|flaw| (at, flaw.id()))
    });
    let forks = placed.collect::<Result<_, _>>()?;
    if chain.is_whole() { Ok((chain, forks)) } else { Err((log.len(), "incomplete")) }
}

fn flaw_of(log: &[Verified]) -> Option<(usize, &'static str)> {
    follow(log).err()
}

/// `log`, a merge that names `view` from `base` on, and those of its events that `log` lacks.
fn merged(log: &[Verified], number: u8, base: usize, view: &[Verified]) -> Vec<Verified> {
    let merge = Merge {
        base: base as u64,
        leaves: view[base..].iter().map(|record| record.leaf()).collect(),
    };
    let new = view[base..].iter().filter(|record| !log.contains(record)).cloned();
    log.iter().cloned().chain([sign(&envelope(log, number, merge))]).chain(new).collect()
}

#[test]
fn a_log_is_one_history_of_one_ledger() {
    let log = extended(&founded(), &[1, 2]);
    let then = |edit: fn(&mut Envelope)| {
        let mut next = envelope(&log, 3, receipt());
        edit(&mut next);
        flaw_of(&[log.clone(), vec![sign(&next)]].concat())
    };
    assert_eq!(then(|_| {}), None);
    assert_eq!(then(|next| next.ledger = Hash([1; 32])), Some((3, "ledger-id")));
    assert_eq!(then(|next| next.prior.size = 2), Some((3, "chain")));
    assert_eq!(then(|next| next.id = EventId([1; 16])), Some((3, "duplicate")));
    assert_eq!(then(|next| next.following = 1), Some((4, "incomplete")));
    assert_eq!(flaw_of(&log[1..]), Some((0, "genesis")));
    let newer = sign(&envelope(&[], 0, Genesis { format: 2, rules: 1, principal: "owner".into() }));
    assert_eq!(flaw_of(&[newer]), Some((0, "newer-release")));
}

#[test]
fn a_group_counts_down_without_a_break() {
    let grouped = |counts: &[u32]| {
        let mut log = founded();
        for (number, following) in (1..).zip(counts) {
            log.push(sign(&Envelope {
                following: *following,
                ..envelope(&log, number, receipt())
            }));
        }
        flaw_of(&log)
    };
    assert_eq!(grouped(&[2, 1, 0, 0]), None);
    assert_eq!(grouped(&[2, 0]), Some((2, "group")));
    assert_eq!(grouped(&[1, 1, 0]), Some((2, "group")));
}

#[test]
fn a_carried_event_has_seen_only_what_its_root_covers() {
    let shared = extended(&founded(), &[1]);
    let (published, local) = (extended(&shared, &[2]), extended(&shared, &[3]));
    // The carrier may choose a low base, and pad the view with events that the signer never saw.
    for (base, view) in [
        (2, local.clone()),
        (1, local.clone()),
        (2, [local.clone(), vec![published[2].clone()]].concat()),
    ] {
        let (chain, forks) = follow(&merged(&published, 4, base, &view)).unwrap();
        assert_eq!(forks, [0, 1, 2, 3, 2]);
        assert_eq!(
            [0, 1, 2, 3].map(|position| chain.newest_has_seen(position)),
            [true, true, false, false]
        );
    }
}

#[test]
fn merges_nest_and_drop_nothing() {
    let (first, local) = (extended(&founded(), &[1]), extended(&founded(), &[2, 3]));
    let once = merged(&first, 4, 1, &local);
    let published = extended(&first, &[5]);
    let twice = merged(&published, 6, 2, &once);
    assert_eq!(follow(&twice).unwrap().1, [0, 1, 2, 3, 2, 1, 1]);
    assert_eq!(flaw_of(&twice[..6]), Some((6, "incomplete")));
    let without = |dropped: usize| {
        merged(&published, 6, 2, &[&once[..dropped], &once[dropped + 1..]].concat())
    };
    assert_eq!(flaw_of(&without(3)), Some((5, "merge")));
    assert_eq!(flaw_of(&without(4)), Some((5, "merge")));
    assert_eq!(flaw_of(&[&once[..3], &once[4..]].concat()), Some((3, "merge")));
}

#[test]
fn a_genesis_is_by_an_owner_with_a_sound_key_and_names_no_ledger() {
    let edits: [fn(&mut Envelope); 3] = [
        |first| first.ledger = Hash([1; 32]),
        |first| first.role = Role::Agent,
        |first| first.signer = PublicKey::Ed25519([0; 32]),
    ];
    for edit in edits {
        let sound = &founded()[0];
        let mut first = sound.envelope().clone();
        edit(&mut first);
        let record = Record::new(first.to_bytes().unwrap(), sound.signature().clone(), Vec::new());
        assert_eq!(Chain::default().push(&record.unwrap(), &NothingEarlier), Err(Flaw::Genesis));
    }
}

#[test]
fn a_resumed_chain_goes_on_where_it_was() {
    let log = extended(&founded(), &[1, 2, 3]);
    let (start, _) = follow(&log[..2]).unwrap();
    let mut resumed = Chain::resume(start.ledger(), start.frontier().clone());
    log[2..].iter().for_each(|record| _ = resumed.push(record, &NothingEarlier).unwrap());
    assert_eq!(resumed.head_at(3, &NothingEarlier), Some(log[3].envelope().prior));
}
