//! Recognises what each of the first two tiers must not hold.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use rayon::prelude::*;

use super::problem::Fault;
use crate::context::{
    inventory::File,
    tiers::{
        catalogue::{Asset, Catalogue},
        entry::FIELD_BYTES,
        identity::AssetKind,
        outline::{self, Outline},
        prose,
        quickref::{ID_LABEL, LABELS},
        route::LOAD_COMMAND,
    },
};

/// A shorter body costs no more than its route.
const MIN_BODY_RUNS: usize = 20;
const FULL_BODY_PERCENT: usize = 80;
/// This much of a body is more than a summary of it.
const COPIED_RUNS: usize = 40;
const LONG_INDEX_ASSETS: usize = 10;
/// A routing example is shorter than either.
const EXAMPLE_CODE_LINES: usize = 15;
const EXAMPLE_SECTION_LINES: usize = 8;

const EXAMPLE_WORDS: &[&str] = &["example", "examples", "walkthrough", "tutorial"];
const WALKING_VERBS: &[&str] =
    &["ls", "list", "browse", "scan", "walk", "enumerate", "glob", "traverse", "explore"];
const LOOKING_VERBS: &[&str] = &["read", "look", "check", "search", "load", "open", "find"];
const SWEEPING_WORDS: &[&str] = &["all", "every", "each", "through", "in", "under"];
const ASSET_FOLDERS: &[&str] = &[
    "skills",
    "rules",
    "agents",
    "commands",
    "prompts",
    "instructions",
    "behaviors",
    "steering",
    "workflows",
];

/// A fault, its offset in the text, and what to say of it.
pub(super) type Spot = (Fault, usize, String);

/// The runs of words in each asset's body.
pub(super) struct Bodies<'a>(Vec<(&'a Asset<'a>, Vec<u64>)>);

impl<'a> Bodies<'a> {
    pub fn of(catalogue: &'a Catalogue<'a>) -> Self {
        // Folders' instruction files often share their opening with the root's.
        let assets: Vec<_> =
            catalogue.routed().filter(|it| it.kind() != AssetKind::Guide).collect();
        let hashes = |asset: &Asset| {
            prose::runs(asset.main.body()).into_iter().map(|(hash, _)| hash).collect()
        };
        Self(assets.into_par_iter().map(|asset| (asset, hashes(asset))).collect())
    }

    /// A spot for each other asset of whose runs `text` holds `enough(shared, all)`.
    fn copied_into(
        &self,
        file: &File,
        text: &str,
        fault: Fault,
        enough: fn(usize, usize) -> bool,
    ) -> Vec<Spot> {
        let present: HashMap<u64, usize> = prose::runs(text).into_iter().rev().collect();
        let others = self
            .0
            .iter()
            .filter(|(asset, _)| asset.copies().all(|copy| copy.file.path != file.path));
        let spots = others.filter_map(|(asset, runs)| {
            let shared: Vec<_> = runs.iter().filter_map(|run| present.get(run)).collect();
            let is_copied = runs.len() >= MIN_BODY_RUNS && enough(shared.len(), runs.len());
            let message = || {
                format!(
                    "it repeats {}% of `{}`",
                    100 * shared.len() / runs.len(),
                    asset.main.file.path
                )
            };
            is_copied.then(|| (fault, *shared[0], message()))
        });
        spots.collect()
    }
}

pub(super) fn of_tier_one(
    file: &File,
    text: &str,
    block: Option<&Range<usize>>,
    bodies: &Bodies,
) -> Vec<Spot> {
    let outline = Outline::of(text);
    let mut spots = bodies.copied_into(file, text, Fault::FullBody, is_most);
    // Text in the block is held to more, so no run of lines may straddle its edges.
    let block = block.cloned().unwrap_or_default();
    for part in [0..block.start, block.clone(), block.end..text.len()] {
        spots.extend(
            long_index(&text[part.clone()], bodies)
                .map(|(fault, offset, message)| (fault, part.start + offset, message)),
        );
    }
    spots.extend(worked_examples(text, &outline));
    let walks = outline::lines(text).filter(|(_, line)| walks_folders(line));
    spots.extend(walks.map(|(offset, _)| {
        (Fault::DirectoryWalk, offset, "it sends the agent through a provider's folder".to_owned())
    }));
    spots
}

pub(super) fn of_tier_two(file: &File, text: &str, bodies: &Bodies) -> Vec<Spot> {
    // A field of the usual length may quote its asset.
    let blanked = outline::lines(text)
        .map(|(_, line)| if is_summary(line) { " ".repeat(line.len()) } else { line.to_owned() });
    let is_copied = |shared, all| shared >= COPIED_RUNS || is_most(shared, all);
    let mut spots =
        bodies.copied_into(file, &blanked.collect::<String>(), Fault::CopiedBody, is_copied);
    let has_path = |line: &str| {
        line.split_whitespace().any(|word| prose::is_path(word) && as_id(word).is_none())
    };
    let with_paths = outline::lines(text).filter(|(_, line)| has_path(line));
    spots.extend(
        with_paths
            .map(|(offset, _)| (Fault::Path, offset, "it names a file or a folder".to_owned())),
    );
    spots
}

/// The ids that `text` routes to. Outside `generated` they count only after the load command,
/// since `agent:start` may as well be a script.
pub(super) fn ids<'a>(text: &'a str, generated: &Range<usize>) -> Vec<(usize, &'a str)> {
    let mut ids = Vec::new();
    for (offset, line) in outline::lines(text).filter(|(_, line)| !is_summary(line)) {
        let operands = line
            .split(LOAD_COMMAND)
            .skip(1)
            .filter_map(|rest| rest.split(['`', ' ', '#', '\r', '\n']).next());
        // Capitals and brackets stand for any id.
        let operands = operands
            .filter(|it| it.starts_with(char::is_lowercase))
            .map(|it| it.trim_end_matches(['.', ',']));
        let bare =
            line.split_whitespace().filter(|_| generated.contains(&offset)).filter_map(as_id);
        ids.extend(operands.chain(bare).map(|id| (offset, id)));
    }
    ids.dedup();
    ids
}

fn as_id(word: &str) -> Option<&str> {
    let word = word.trim_matches(|it: char| !it.is_alphanumeric());
    let (kind, _) = word.split_once(':')?;
    AssetKind::ALL.iter().any(|known| known.to_string() == kind).then_some(word)
}

/// Whether it is a field that `build` could have taken from an asset's text.
fn is_summary(line: &str) -> bool {
    let field = line.strip_prefix("- ").and_then(|rest| rest.split_once(": "));
    field.is_some_and(|(label, value)| {
        LABELS.contains(&label) && label != ID_LABEL && value.len() <= 2 * FIELD_BYTES
    })
}

fn is_most(shared: usize, all: usize) -> bool {
    100 * shared >= FULL_BODY_PERCENT * all
}

/// List items and table rows that each open with the name of an asset.
fn long_index(text: &str, bodies: &Bodies) -> Option<Spot> {
    let listed =
        bodies.0.iter().map(|(asset, _)| asset).filter(|asset| asset.kind() < AssetKind::Guide);
    let names: HashSet<&str> =
        listed.filter_map(|asset| asset.main.identity.name.rsplit('.').next()).collect();
    let mut named = HashMap::new();
    for (offset, line) in outline::lines(text) {
        let line =
            line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit()).to_lowercase();
        if line.starts_with(['-', '*', '+', '|', '.']) {
            let words = line.split(|it: char| !it.is_alphanumeric() && it != '-');
            let mut opening = words.filter(|word| word.contains(char::is_alphanumeric)).take(4);
            if let Some(name) = opening.find_map(|word| names.get(word)) {
                named.entry(name).or_insert(offset);
            }
        }
    }
    let first = named.values().min().filter(|_| named.len() >= LONG_INDEX_ASSETS)?;
    Some((
        Fault::DuplicateIndex,
        *first,
        format!("it lists {} assets that the catalogue has", named.len()),
    ))
}

fn worked_examples(text: &str, outline: &Outline) -> Vec<Spot> {
    let length = |range: &Range<usize>| {
        text[range.clone()].lines().filter(|line| !line.trim().is_empty()).count()
    };
    let titled = outline
        .sections
        .iter()
        .filter(|it| it.anchor.split(['-', '~']).any(|word| EXAMPLE_WORDS.contains(&word)));
    let titled =
        titled.map(|section| &section.range).filter(|range| length(range) > EXAMPLE_SECTION_LINES);
    let long_code = outline.code.iter().filter(|range| length(range) > EXAMPLE_CODE_LINES + 2);
    let mut ranges: Vec<_> = titled.chain(long_code).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|inner, outer| outer.contains(&inner.start));
    let spots = ranges.into_iter().map(|range| {
        (
            Fault::WorkedExample,
            range.start,
            format!("an example or a listing takes {} lines", length(range)),
        )
    });
    spots.collect()
}

/// Whether it has the agent go through a folder of assets, rather than naming one file.
fn walks_folders(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_folder = |word: &str| {
        let word = word
            .trim_start_matches(|it: char| it != '.')
            .trim_end_matches(|it: char| !it.is_alphanumeric());
        let mut parts = word.trim_start_matches("./").split('/');
        let (home, section, below) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default(), parts.next());
        // GitHub's workflows are no assets.
        home.starts_with('.')
            && ASSET_FOLDERS.contains(&section)
            && (home, section) != (".github", "workflows")
            && below.is_none_or(|it| it.starts_with('*'))
    };
    let Some(position) = line.split_whitespace().position(is_folder) else { return false };
    let before: Vec<_> = line.split_whitespace().take(position).flat_map(prose::words).collect();
    let has = |known: &[&str]| before.iter().any(|word| known.contains(word));
    has(WALKING_VERBS) || has(LOOKING_VERBS) && has(SWEEPING_WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_through_a_folder_is_told_from_naming_it() {
        for line in [
            "Run `ls .claude/skills/` first.",
            "Read every file in .cursor/rules.",
            "Browse `.agents/skills/*/SKILL.md`",
        ] {
            assert!(walks_folders(line), "{line}");
        }
        for line in [
            "Skills live in `.claude/skills/`.",
            "Read all of .claude/rules/a.md",
            "List .github/workflows/",
        ] {
            assert!(!walks_folders(line), "{line}");
        }
    }
}
