//! Covered events, which hold only together with their cover.

use ledger_format::signature::Signature;

use super::*;

type Edit = fn(&mut Envelope);

/// A genesis, two covered events and their cover. The edits alter the second event and the cover.
fn sitting(touched: bool, edit_event: Edit, edit_cover: Edit) -> Vec<Record> {
    let founded = founded();
    let (mut log, mut tree) = (vec![Record::from(founded[0].clone())], Frontier::default());
    tree.push(log[0].leaf());
    for (number, edit) in [(1, (|_| {}) as Edit), (2, edit_event)] {
        let mut event = Envelope { prior: tree.head(), ..envelope(&founded, number, receipt()) };
        edit(&mut event);
        let covered = Signature::Covered { touched };
        log.push(Record::new(event.to_bytes().unwrap(), covered, Vec::new()).unwrap());
        tree.push(log[usize::from(number)].leaf());
    }
    let leaves = log[1..].iter().map(Record::leaf).collect();
    let mut cover = Envelope { prior: tree.head(), ..envelope(&founded, 3, Cover { leaves }) };
    edit_cover(&mut cover);
    log.push(sign(&cover).into());
    log
}

fn sound() -> Vec<Record> {
    sitting(false, |_| {}, |_| {})
}

/// How many events the reader gives, and the flaw that ends them. A batch check must agree.
fn read(log: &[Record]) -> (usize, Option<Flaw>) {
    let summary = |results: Vec<Result<Verified, Flaw>>| {
        let sound = results.iter().take_while(|result| result.is_ok()).count();
        (sound, results.into_iter().find_map(Result::err))
    };
    let lines: Vec<u8> = log.iter().flat_map(Record::to_line).collect();
    let read = summary(Reader::new(&lines[..]).collect());
    let checked = Verified::check_all(log.to_vec());
    assert_eq!(checked.len(), log.len());
    assert_eq!(summary(checked), read);
    read
}

#[test]
fn a_run_is_whole_only_with_its_cover() {
    let (log, mut chain) = (sound(), Chain::default());
    assert_eq!(read(&log), (4, None));
    assert_eq!(read(&log[..3]), (1, Some(Flaw::Incomplete)));
    let is_whole = |record| chain.push(record, &NothingEarlier).map(|_| chain.is_whole()).unwrap();
    assert_eq!(log.iter().map(is_whole).collect::<Vec<_>>(), [true, false, false, true]);
}

#[test]
fn a_cover_signs_for_exactly_its_own_run() {
    let (sound, other) = (sound(), sitting(false, |event| event.time.0 += 1, |_| {}));
    let pick = |picked: &[&Record]| picked.iter().map(|&it| it.clone()).collect::<Vec<_>>();
    let refused = [
        pick(&[&sound[0], &sound[1], &other[2], &sound[3]]),
        pick(&[&sound[0], &sound[2], &sound[1], &sound[3]]),
        pick(&[&sound[0], &sound[1], &sound[3]]),
        pick(&[&sound[0], &sound[1], &sound[2], &other[2], &sound[3]]),
        sitting(true, |_| {}, |_| {}),
        sitting(false, |event| event.signer = PublicKey::Ed25519([3; 32]), |_| {}),
        sitting(false, |event| event.following = 1, |_| {}),
        sitting(false, |_| {}, |cover| cover.following = 1),
        sitting(false, |_| {}, |cover| cover.body = Body::from(receipt()).to_bytes()),
        sitting(
            false,
            |it| it.body = Body::from(Merge { base: 1, leaves: vec![Hash([1; 32])] }).to_bytes(),
            |_| {},
        ),
    ];
    for (number, log) in refused.iter().enumerate() {
        assert_eq!(read(log), (1, Some(Flaw::Signature)), "case {number}");
    }
}

#[test]
fn one_covered_event_is_checked_against_its_cover_and_never_alone() {
    let (log, other) = (sound(), sitting(false, |event| event.time.0 += 1, |_| {}));
    let cover = Verified::check(log[3].clone()).unwrap();
    assert!(Verified::check_covered(log[2].clone(), &cover).is_ok());
    assert_eq!(Verified::check_covered(other[2].clone(), &cover), Err(Flaw::Signature));
    assert_eq!(Verified::check(log[2].clone()), Err(Flaw::Signature));
}
