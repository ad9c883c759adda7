//! Each way in which a program's key could beat a person's decision under rules 1, and cannot under rules 2.

use crate::node::*;

/// What `scene` gives under rules 1, and under rules 2.
fn under_both<T>(scene: impl Fn(&mut Node) -> T) -> [T; 2] {
    [1, 2].map(|version| scene(&mut Node::new(version)))
}

fn check(node: &mut Node, actor: Actor, note: Note) -> EventId {
    node.accept(actor, evidence(note.claim, Quality::ToolResult))
}

fn objection(note: Note) -> Evidence {
    Evidence { relation: Relation::Contradicts, ..evidence(note.claim, Quality::HumanAssertion) }
}

#[test]
fn a_probe_raises_only_what_policy_binds_to_it() {
    let fates = under_both(|node| {
        let (bound, other) = (node.note(), node.note());
        node.bind_probe(bound);
        [bound, other].map(|note| {
            let checked = check(node, PROBE, note);
            node.promote(PROBE, note, &[checked])
        })
    });
    assert_eq!(fates, [["accepted", "accepted"], ["accepted", "evidence-gate"]]);
}

#[test]
fn a_probe_neither_replaces_nor_outvotes_a_reviewers_objection() {
    let gates = under_both(|node| {
        let note = node.note();
        node.bind_probe(note);
        node.accept(REVIEWER, objection(note));
        let checks = [REVIEWER.name(), "second".to_owned()].map(|group| {
            let group = Some(group);
            node.accept(PROBE, Evidence { group, ..evidence(note.claim, Quality::ToolResult) })
        });
        node.promote(PROBE, note, &checks);
        (node.gate(note), node.state().claim(note.claim).unwrap().checks.len())
    });
    assert_eq!(gates, [("served", 2), ("unverified", 3)]);
}

#[test]
fn a_reviewers_support_does_not_stop_a_bound_probe() {
    let mut node = Node::new(2);
    let note = node.note();
    node.bind_probe(note);
    node.accept(REVIEWER, evidence(note.claim, Quality::HumanAssertion));
    let checked = check(&mut node, PROBE, note);
    assert_eq!(node.promote(PROBE, note, &[checked]), "accepted");
}

#[test]
fn a_signer_replaces_its_own_check_and_a_shared_group_counts_once() {
    let mut node = Node::new(2);
    let note = node.note();
    node.set(|terms, _| terms.auto_promotion.push(grant(Role::Observer, 2)));
    let in_group = |group: &str| Evidence {
        group: Some(group.to_owned()),
        ..evidence(note.claim, Quality::ToolResult)
    };
    node.accept(PROBE, Evidence { relation: Relation::Contradicts, ..in_group("ci") });
    let mut named = vec![node.accept(PROBE, in_group("ci")), node.accept(OBSERVER, in_group("ci"))];
    assert_eq!(node.attempt(OBSERVER, node.step(note, SUPPORTED, &named)), "evidence-gate");
    named.push(node.accept(OBSERVER, in_group("staging")));
    node.accept(OBSERVER, node.step(note, SUPPORTED, &named));
}

#[test]
fn one_program_does_not_replace_anothers_check() {
    let checks = under_both(|node| {
        let note = node.note();
        let group = Some("ci".to_owned());
        for actor in [PROBE, OBSERVER] {
            let check = evidence(note.claim, Quality::ToolResult);
            node.accept(actor, Evidence { group: group.clone(), ..check });
        }
        node.state().claim(note.claim).unwrap().checks.len()
    });
    assert_eq!(checks, [1, 2]);
}

#[test]
fn only_a_reviewer_reverses_a_reviewers_demotion() {
    for (down, up, raiser) in [
        (CONTRADICTED, SUPPORTED, PROBE),
        (RESTRICTED, NORMAL, PROBE),
        (HIDDEN, RESTRICTED, REFLECTION),
    ] {
        let fates = under_both(|node| {
            let note = node.promoted();
            node.bind_probe(note);
            node.shift(REVIEWER, note, down);
            let checked = check(node, PROBE, note);
            node.attempt(raiser, node.step(note, up, &[checked]))
        });
        assert_eq!(fates, ["accepted", "authority"], "{down}");
    }
}

#[test]
fn a_reviewers_promotion_hands_a_belief_back_to_its_probe() {
    let mut node = Node::new(2);
    let note = node.note();
    node.bind_probe(note);
    node.shift(REVIEWER, note, CONTRADICTED);
    node.promote(REVIEWER, note, &[note.cited]);
    assert_eq!(node.shift(PROBE, note, CONTRADICTED), "accepted");
    assert!(node.is_in_inbox(note));
    let checked = check(&mut node, PROBE, note);
    node.accept(PROBE, node.step(note, SUPPORTED, &[checked]));
    assert_eq!((node.gate(note), node.is_in_inbox(note)), ("served", false));
    assert_eq!(node.belief(note).basis, [note.cited]);
}

#[test]
fn a_program_lowers_a_reviewed_belief_only_if_policy_lets_it_and_the_inbox_then_says_so() {
    let suspicious = Status::Security(Security::Suspicious);
    let superseded = Status::Truth(Truth::Superseded);
    for (actor, to) in
        [(PROBE, suspicious), (REFLECTION, superseded), (POLICY, BLOCKED), (SENTINEL, RESTRICTED)]
    {
        let mut node = Node::new(2);
        let (note, unreviewed) = (node.promoted(), node.note());
        node.set(|_, settings| settings.may_lower.clear());
        assert_eq!(node.shift(actor, note, to), "authority");
        let may_quarantine = matches!(actor.role, Role::Probe | Role::Sentinel);
        for (target, is_allowed) in [
            (Target::Belief(unreviewed.id), may_quarantine),
            (Target::Belief(note.id), false),
            (Target::File(version(1)), false),
            (Target::Source("example.invalid".to_owned()), false),
        ] {
            assert_eq!(node.attempt(actor, quarantine(target)) == "accepted", is_allowed);
        }
        assert_eq!((node.gate(note), node.is_in_inbox(note)), ("served", false));

        node.set(|_, settings| settings.may_lower.push(actor.role));
        assert_eq!(node.shift(actor, note, to), "accepted");
        assert_eq!(node.state().overruling(&node.belief(note)), Some(node.position(node.newest())));
        node.accept(REVIEWER, Dismiss { belief: note.id, reports: Vec::new(), reason: TEXT });
        assert!(!node.is_in_inbox(note));
    }
}

#[test]
fn a_program_taints_a_reviewed_belief_only_if_policy_lets_it() {
    let mut node = Node::new(2);
    let cited = node.note();
    let citing = node.note_of(AGENT, claim(), Source::Belief(cited.id));
    node.promote(REVIEWER, citing, &[citing.cited]);
    node.set(|_, settings| settings.may_lower = vec![Role::Probe]);
    node.accept(SENTINEL, quarantine(Target::Belief(cited.id)));
    assert_eq!(node.shift(SENTINEL, cited, Status::Security(Security::Malicious)), "authority");
    assert_eq!(node.gate(citing), "served");
    node.accept(PROBE, quarantine(Target::Belief(cited.id)));
    assert_eq!((node.gate(citing), node.is_in_inbox(citing)), ("tainted", true));
    node.accept(REVIEWER, quarantine(Target::Belief(cited.id)));
    assert_eq!((node.gate(citing), node.is_in_inbox(citing)), ("tainted", false));
}

#[test]
fn a_revoked_sentinel_has_no_grant_even_over_an_old_history() {
    let gates = under_both(|node| {
        let note = node.promoted();
        let mut old = node.fork();
        node.accept(OWNER, revocation(SENTINEL, None));
        old.accept(SENTINEL, quarantine(Target::Belief(note.id)));
        node.merge(AGENT, &old);
        node.gate(note)
    });
    assert_eq!(gates, ["quarantined", "served"]);
}

#[test]
fn a_system_key_expires_a_reviewed_belief_only_when_that_is_due() {
    let results = under_both(|node| {
        let note = node.note_of(REVIEWER, assertion(), Source::Label(TEXT));
        node.promote(REVIEWER, note, &[note.cited]);
        node.time = 1_000 * DAY;
        node.shift(SYSTEM, note, STALE);
        node.shift(SYSTEM, note, EXPIRED);
        (node.gate(note), node.is_in_inbox(note))
    });
    assert_eq!(results, [("expired", true), ("served", true)]);

    let mut node = Node::new(2);
    let note = node.note();
    node.shift(REVIEWER, note, NORMAL);
    node.shift(SYSTEM, note, STALE);
    let fates = [90 * DAY, 90 * DAY + 1].map(|time| {
        node.time = time;
        node.shift(SYSTEM, note, EXPIRED)
    });
    assert_eq!(fates, ["authority", "accepted"]);
}

#[test]
fn a_false_clock_does_not_bring_a_claims_expiry_forward() {
    let mut node = Node::new(2);
    let lapsing = Claim { expires: Some(Timestamp(DAY)), ..claim() };
    let note = node.note_of(AGENT, lapsing, Source::Label(TEXT));
    node.promote(REVIEWER, note, &[note.cited]);
    node.shift(SYSTEM, note, STALE);
    assert_eq!(node.shift(SYSTEM, note, EXPIRED), "authority");
    node.time = DAY;
    assert_eq!(node.shift(SYSTEM, note, EXPIRED), "accepted");
    assert_eq!([DAY - 1, DAY].map(|now| gate(node.state(), note, now)), ["served", "expired"]);
}

#[test]
fn backdated_evidence_ages_nothing() {
    let gates = under_both(|node| {
        let note = node.note();
        node.bind_probe(note);
        let checked = check(node, PROBE, note);
        node.promote(PROBE, note, &[checked]);
        node.time = -1_000 * DAY;
        check(node, OBSERVER, note);
        gate(node.state(), note, 0)
    });
    assert_eq!(gates, ["served"; 2]);
}

#[test]
fn no_carrier_voids_a_reviewers_decision() {
    let gates = under_both(|node| {
        let (served, pending) = (node.promoted(), node.note());
        let mut theirs = node.fork();
        theirs.shift(REVIEWER, served, BLOCKED);
        theirs.promote(REVIEWER, pending, &[pending.cited]);
        node.merge(Actor { role: Role::Owner, ..AGENT }, &theirs);
        [served, pending].map(|note| node.gate(note))
    });
    assert_eq!(gates, [["served", "unverified"], ["blocked", "served"]]);
}

#[test]
fn a_revoked_key_still_needs_a_live_carrier() {
    let gates = [STRANGER, AGENT].map(|carrier| {
        let mut node = Node::new(2);
        let note = node.promoted();
        let mut old = node.fork();
        node.accept(OWNER, revocation(REVIEWER, None));
        old.accept(REVIEWER, quarantine(Target::Belief(note.id)));
        node.merge(carrier, &old);
        node.gate(note)
    });
    assert_eq!(gates, ["served", "quarantined"]);
}

#[test]
fn a_reviewers_demotion_stands_whoever_reached_its_axis_first() {
    let gates = under_both(|node| {
        let note = node.note();
        node.bind_probe(note);
        let mut theirs = node.fork();
        theirs.shift(REVIEWER, note, CONTRADICTED);
        let checked = check(node, PROBE, note);
        node.promote(PROBE, note, &[checked]);
        node.merge(AGENT, &theirs);
        node.gate(note)
    });
    assert_eq!(gates, ["served", "contradicted"]);

    let mut node = Node::new(2);
    let note = node.note();
    let mut theirs = node.fork();
    theirs.shift(REVIEWER, note, HIDDEN);
    node.shift(SECOND_REVIEWER, note, BLOCKED);
    node.merge(AGENT, &theirs);
    assert_eq!(node.belief(note).retrieval, Retrieval::Blocked);
}

#[test]
fn a_supersession_stands_though_its_successor_is_void() {
    let gates = under_both(|node| {
        let (old, new) = (node.promoted(), node.accept(AGENT, claim()));
        let mut theirs = node.fork();
        let successor = Some(theirs.accept(AGENT, adoption(new, &[])));
        let step = theirs.step(old, Status::Truth(Truth::Superseded), &[]);
        theirs.accept(REVIEWER, Transition { successor, ..step });
        node.accept(AGENT, adoption(new, &[]));
        node.merge(AGENT, &theirs);
        (node.gate(old), node.belief(old).successor)
    });
    assert_eq!(gates, [("served", None), ("superseded", None)]);
}

#[test]
fn a_promotion_outlasts_only_an_ungranted_demotion_that_got_in_first() {
    for (lowerer, expected) in
        [(AGENT, "served"), (SENTINEL, "unverified"), (SECOND_REVIEWER, "unverified")]
    {
        let gates = under_both(|node| {
            let note = node.note();
            let mut theirs = node.fork();
            theirs.promote(REVIEWER, note, &[note.cited]);
            node.shift(lowerer, note, HIDDEN);
            node.merge(AGENT, &theirs);
            node.gate(note)
        });
        assert_eq!(gates, ["unverified", expected]);
    }
}

#[test]
fn an_agents_quarantine_ahead_of_a_promotion_is_served_through_or_in_the_inbox() {
    let results = under_both(|node| {
        let (cited, own) = (node.note(), node.note());
        let [citing, warned] =
            [(); 2].map(|()| node.note_of(AGENT, claim(), Source::Belief(cited.id)));
        let mut theirs = node.fork();
        theirs.promote(REVIEWER, citing, &[citing.cited]);
        theirs.promote(REVIEWER, own, &[own.cited]);
        node.accept(AGENT, quarantine(Target::Belief(cited.id)));
        node.accept(AGENT, quarantine(Target::Belief(own.id)));
        node.merge(AGENT, &theirs);
        node.promote(REVIEWER, warned, &[warned.cited]);
        ([citing, warned, own].map(|note| node.gate(note)), node.is_in_inbox(own))
    });
    let gates = ["served", "tainted", "quarantined"];
    assert_eq!(results, [(gates, false), (gates, true)]);
}

#[test]
fn a_signal_in_an_adoption_does_not_quarantine_anothers_claim() {
    for (author, adopter, expected) in [
        (REVIEWER, AGENT, "authority"),
        (OBSERVER, AGENT, "authority"),
        (REVIEWER, PROBE, "authority"),
        (REVIEWER, SENTINEL, "accepted"),
        (AGENT, PROBE, "accepted"),
        (AGENT, AGENT, "accepted"),
    ] {
        let fates = under_both(|node| {
            let claim = node.accept(author, if author == REVIEWER { assertion() } else { claim() });
            node.attempt(
                adopter,
                Adopt { signals: vec!["override".to_owned()], ..adoption(claim, &[]) },
            )
        });
        assert_eq!(fates, ["accepted", expected], "{author:?}, {adopter:?}");
    }
}

#[test]
fn a_decision_holds_on_the_claim_when_the_agent_voids_its_own_adoption() {
    let states = under_both(|node| {
        let claim = node.accept(AGENT, claim());
        let mut theirs = node.fork();
        let note = Note { id: theirs.accept(AGENT, adoption(claim, &[])), claim, cited: claim };
        theirs.accept(REVIEWER, quarantine(Target::Belief(note.id)));
        theirs.shift(REVIEWER, note, BLOCKED);
        node.accept(AGENT, adoption(claim, &[]));
        node.merge(AGENT, &theirs);
        (node.belief(note).security, node.belief(note).retrieval)
    });
    let held = (Security::Quarantined, Retrieval::Blocked);
    assert_eq!(states, [(Security::Clean, Retrieval::Restricted), held]);
}

#[test]
fn a_claim_cannot_be_adopted_afresh_after_its_quarantined_adoption_was_void() {
    let fates = under_both(|node| {
        let (claim, other) = (node.accept(AGENT, claim()), node.accept(AGENT, claim()));
        let mut theirs = node.fork();
        let first = theirs.signed(AGENT, Body::from(adoption(claim, &[])).to_bytes(), 1);
        let lost = theirs.push(first);
        theirs.accept(AGENT, adoption(other, &[]));
        theirs.accept(REVIEWER, quarantine(Target::Belief(lost)));
        node.accept(AGENT, adoption(other, &[]));
        node.merge(AGENT, &theirs);
        node.attempt(AGENT, adoption(claim, &[]))
    });
    assert_eq!(fates, ["accepted", "quarantine-one-way"]);
}

#[test]
fn revoking_a_program_that_supported_a_reviewed_belief_leaves_it_served() {
    let gates = under_both(|node| {
        let (reviewed, probed) = (node.promoted(), node.note());
        node.bind_probe(probed);
        check(node, PROBE, reviewed);
        let checked = check(node, PROBE, probed);
        node.promote(PROBE, probed, &[checked]);
        node.accept(OWNER, revocation(PROBE, Some(0)));
        [reviewed, probed].map(|note| node.gate(note))
    });
    assert_eq!(gates, [["unverified", "unverified"], ["served", "unverified"]]);
}

#[test]
fn a_belief_that_a_reviewer_only_half_promoted_falls_with_its_probe() {
    let mut node = Node::new(2);
    let note = node.note();
    node.bind_probe(note);
    node.shift(REVIEWER, note, SUPPORTED);
    let checked = check(&mut node, PROBE, note);
    node.accept(PROBE, node.step(note, NORMAL, &[checked]));
    assert_eq!(node.gate(note), "served");
    node.accept(OWNER, revocation(PROBE, Some(0)));
    assert_eq!(node.gate(note), "unverified");
}

#[test]
fn acting_in_the_role_of_an_enrolment_that_lost_a_race_is_no_violation() {
    let fates = under_both(|node| {
        let (note, watcher) = (node.note(), Actor { role: Role::Sentinel, ..STRANGER });
        let mut theirs = node.fork();
        theirs.accept(OWNER, watcher.enrolment());
        let honest = theirs.accept(watcher, quarantine(Target::Belief(note.id)));
        let false_role = theirs.write(Actor { role: Role::Reviewer, ..STRANGER }, approval(1));
        node.accept(OWNER, Actor { role: Role::Observer, ..STRANGER }.enrolment());
        node.merge(AGENT, &theirs);
        [honest, false_role].map(|id| node.fate(id))
    });
    assert_eq!(fates, [["authority", "authority"], ["void", "authority"]]);
}

#[test]
fn a_promotion_takes_the_belief_quorum_and_serves_what_all_of_it_named() {
    let mut node = Node::new(2);
    node.set(|_, settings| settings.belief_quorum = 2);
    let note = node.note();
    let since = node.log.len() as u64;
    node.promote(REVIEWER, note, &[note.cited]);
    assert_eq!(node.gate(note), "unverified");
    assert_eq!(node.promote(REVIEWER, note, &[note.cited]), "quorum");
    let late = node.accept(AGENT, evidence(note.claim, Quality::ToolResult));
    node.promote(SECOND_REVIEWER, note, &[note.cited, late]);
    assert_eq!((node.gate(note), node.belief(note).basis), ("served", vec![note.cited]));
    node.accept(OWNER, revocation(REVIEWER, Some(since)));
    assert_eq!(node.gate(note), "unverified");
    // The quorum is capped at the one reviewer who is left.
    node.promote(SECOND_REVIEWER, note, &[note.cited]);
    assert_eq!(node.gate(note), "served");
}

#[test]
fn a_vote_for_a_promotion_lapses_with_a_demotion_unless_that_is_ungranted() {
    let stale = |node: &mut Node, note: Note| _ = node.shift(SYSTEM, note, STALE);
    let cleared = |node: &mut Node, note: Note| {
        node.accept(SENTINEL, quarantine(Target::Belief(note.id)));
        node.accept(REVIEWER, clearance(node.state(), Target::Belief(note.id)));
    };
    let doubted = |node: &mut Node, note: Note| _ = node.shift(SENTINEL, note, CONTRADICTED);
    let gates = [stale, cleared, doubted].map(|interrupt: fn(&mut Node, Note)| {
        let mut node = Node::new(2);
        node.set(|_, settings| settings.belief_quorum = 2);
        let [note, other] = [node.note(), node.note()];
        for it in [note, other] {
            node.promote(REVIEWER, it, &[it.cited]);
        }
        interrupt(&mut node, note);
        [note, other].map(|it| {
            node.promote(SECOND_REVIEWER, it, &[it.cited]);
            node.gate(it) == "served"
        })
    });
    assert_eq!(gates, [[true, true], [false, true], [false, true]]);
}

#[test]
fn only_the_evidence_that_a_promotion_names_is_served_but_the_authors_still_taints() {
    let mut node = Node::new(2);
    let source = node.note();
    let own = node.note_of(AGENT, claim(), Source::Belief(source.id));
    let anothers = node.accept(REVIEWER, assertion());
    let planted =
        Evidence { source: Source::Belief(source.id), ..evidence(anothers, Quality::ToolResult) };
    let cited = node.accept(AGENT, planted);
    let anothers =
        Note { id: node.accept(AGENT, adoption(anothers, &[cited])), claim: anothers, cited };
    for note in [own, anothers] {
        let seen = node.accept(REVIEWER, evidence(note.claim, Quality::HumanAssertion));
        node.promote(REVIEWER, note, &[seen]);
        assert_eq!(node.belief(note).basis, [seen]);
    }
    node.accept(REVIEWER, quarantine(Target::Belief(source.id)));
    assert_eq!([own, anothers].map(|note| node.gate(note)), ["tainted", "served"]);
}

#[test]
fn a_programs_promotion_adds_no_agents_evidence_to_what_is_served() {
    let sizes = under_both(|node| {
        let note = node.note();
        node.bind_probe(note);
        let planted = node.accept(AGENT, evidence(note.claim, Quality::ToolResult));
        let checked = check(node, PROBE, note);
        check(node, OBSERVER, note);
        node.promote(PROBE, note, &[planted, checked]);
        node.belief(note).basis.len()
    });
    assert_eq!(sizes, [3, 2]);
}

#[test]
fn a_later_move_leaves_a_beliefs_successor() {
    let mut node = Node::new(2);
    let [old, new] = [node.note(), node.note()];
    let superseding = node.step(old, Status::Truth(Truth::Superseded), &[]);
    node.accept(REVIEWER, Transition { successor: Some(new.id), ..superseding });
    node.accept(REVIEWER, node.step(old, HIDDEN, &[]));
    assert_eq!([old, new].map(|note| node.belief(note).successor), [Some(new.id), None]);
}
