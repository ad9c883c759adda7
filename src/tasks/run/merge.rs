//! Merges the shards' findings: duplicates become one, and conflicts stay, side by side.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use crate::tasks::{documents::TaskSpec, workers::FoundClaim};

const NEGATIONS: [&str; 6] = ["not", "no", "never", "cannot", "without", "none"];
const FILLERS: [&str; 15] = [
    "a", "an", "the", "is", "are", "was", "were", "do", "does", "did", "can", "will", "any",
    "always", "with",
];
/// Each word on the right is read as the negation of the word on its left.
const OPPOSITES: [(&str, &str); 8] = [
    ("enabled", "disabled"),
    ("true", "false"),
    ("on", "off"),
    ("allowed", "denied"),
    ("present", "absent"),
    ("required", "optional"),
    ("succeeded", "failed"),
    ("increased", "decreased"),
];

#[derive(Default)]
pub(super) struct Merged {
    /// The most telling first.
    pub kept: Vec<Kept>,
    pub over_max_claims: usize,
    pub short_of_evidence: usize,
}

pub(super) struct Kept {
    pub finding: FoundClaim,
    /// Shared by the claims that conflict with each other: a number, and how many they are.
    pub dispute: Option<(usize, usize)>,
}

/// A claim's words, split into what it is about and what it says of that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
struct Gist {
    topic: Vec<String>,
    /// The places in `topic` that are negated. Two negations cancel only at one place.
    negated: BTreeSet<usize>,
    numbers: Vec<String>,
}

pub(super) fn merge(spec: &TaskSpec, findings: Vec<FoundClaim>, passed_over: usize) -> Merged {
    let least = spec.constraints.evidence_per_claim_min;
    let (mut distinct, mut places) = (Vec::<(Gist, FoundClaim)>::new(), HashMap::new());
    for (index, mut finding) in findings.into_iter().enumerate() {
        let gist =
            if finding.counted { Gist::unique(index) } else { Gist::of(&finding.claim.claim) };
        let cited = std::mem::take(&mut finding.claim.evidence);
        let counted = finding.counted;
        let place = match places.entry(gist.clone()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                distinct.push((gist, finding));
                *new.insert(distinct.len() - 1)
            }
        };
        let evidence = &mut distinct[place].1.claim.evidence;
        for item in cited {
            // Two repeats of a line in one function or one tool's output are cited alike.
            if counted || evidence.len() < least + 2 && !evidence.contains(&item) {
                evidence.push(item);
            }
        }
    }
    let found = distinct.len();
    distinct.retain(|(_, finding)| finding.claim.evidence.len() >= least);
    let short_of_evidence = found - distinct.len();

    let (mut topics, mut places) = (Vec::<Vec<FoundClaim>>::new(), HashMap::new());
    for (gist, finding) in distinct {
        let place = *places.entry(gist.topic).or_insert(topics.len());
        topics.resize_with(topics.len().max(place + 1), Vec::new);
        topics[place].push(finding);
    }
    // So that a cut leaves every question something, the questions take turns. Counted findings
    // are in their order already.
    let mut served = vec![0; spec.questions.len()];
    let mut topics: Vec<_> = topics
        .into_iter()
        .map(|sides| {
            served[sides[0].question] += usize::from(!sides[0].counted);
            (served[sides[0].question], sides)
        })
        .collect();
    topics.sort_by_key(|&(turn, _)| turn);
    let mut kept = Vec::new();
    for (number, (_, sides)) in topics.into_iter().enumerate() {
        let dispute = (sides.len() > 1).then_some((number, sides.len()));
        kept.extend(sides.into_iter().map(|finding| Kept { finding, dispute }));
    }
    let over_max_claims = passed_over + kept.len().saturating_sub(spec.constraints.max_claims);
    kept.truncate(spec.constraints.max_claims);
    Merged { kept, over_max_claims, short_of_evidence }
}

/// The numbers in `text` that are not part of a name, as written.
pub(super) fn numbers(text: &str) -> Vec<String> {
    Gist::of(text).numbers
}

impl Gist {
    fn unique(index: usize) -> Self {
        Self { topic: vec![String::new(), index.to_string()], ..Self::default() }
    }

    fn of(claim: &str) -> Self {
        let mut gist = Self::default();
        let claim = claim
            .to_lowercase()
            .replace('’', "'")
            .replace("can't", "cannot")
            .replace("won't", "not")
            .replace("n't", " not")
            .replace("!=", " not ")
            .replace(">=", " ≥ ")
            .replace("<=", " ≤ ");
        for word in claim.split(|character: char| character.is_whitespace() || character == '=') {
            let is_noise =
                |character: char| !character.is_alphanumeric() && !"<>≤≥".contains(character);
            let lead = &word[..word.len() - word.trim_start_matches(is_noise).len()];
            let sign = if lead.ends_with(['-', '−']) { "-" } else { "" };
            let word = word.trim_matches(is_noise);
            let unit = word.trim_start_matches(|character: char| {
                character.is_ascii_digit() || ".,:".contains(character)
            });
            if unit.len() < word.len() {
                gist.numbers.push(format!("{sign}{}", &word[..word.len() - unit.len()]));
                gist.topic.push("#".into());
            }
            let opposite = OPPOSITES.iter().find(|(_, opposite)| *opposite == unit);
            let negates = opposite.is_some() || NEGATIONS.contains(&unit);
            if negates && !gist.negated.remove(&gist.topic.len()) {
                gist.negated.insert(gist.topic.len());
            }
            if !unit.is_empty() && !NEGATIONS.contains(&unit) && !FILLERS.contains(&unit) {
                let word = opposite.map_or(unit, |(plain, _)| plain);
                // `uses` and `does not use` are about one thing.
                gist.topic.push(
                    word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).into(),
                );
            }
        }
        gist
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_agree_conflict_or_are_about_different_things() {
        let (same, conflict, unrelated) = ((true, true), (true, false), (false, false));
        for (one, other, expected) in [
            ("The timeout is 30s.", "timeout is 30 s", same),
            ("Retries are not enabled", "Retries are disabled", same),
            ("The timeout is 30 s", "The timeout is 60 s", conflict),
            ("pool_size=5", "pool_size = 10", conflict),
            ("The proxy uses TLS", "The proxy doesn’t use TLS", conflict),
            ("Retries are enabled", "Retries are disabled", conflict),
            ("TLS is on and auth is off", "TLS is off and auth is on", conflict),
            ("TLS is on and auth is on", "TLS is off and auth is off", conflict),
            ("Retries are not disabled", "Retries are enabled", same),
            ("The offset is -5", "The offset is 5", conflict),
            ("It needs x != 0", "It needs x == 0", conflict),
            ("load >= 5", "load > 5", unrelated),
            ("db1 timed out", "db2 timed out", unrelated),
            ("A calls B", "B calls A2", unrelated),
            ("load > 5", "load < 5", unrelated),
        ] {
            let (left, right) = (Gist::of(one), Gist::of(other));
            assert_eq!((left.topic == right.topic, left == right), expected, "{one} / {other}");
        }
    }
}
