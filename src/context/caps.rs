//! Where a provider silently cuts what it loads.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    finding::{Code, Finding},
    inventory::{File, Inventory, Kind, Listing, Loading, file_name, parent, parse_settings},
};

/// Codex's default `project_doc_max_bytes`, for all files from the root to the launch folder.
const CODEX_CHAIN_BYTES: u64 = 32 << 10;
const CLAUDE_DESCRIPTION_CHARACTERS: usize = 1_536;
const CLAUDE_MEMORY_LINES: usize = 200;

/// A limit on single files: the provider, the characters that it keeps, and the files it applies to.
type Cap = (&'static str, usize, fn(&File, Loading) -> bool);

const CAPS: &[Cap] = &[
    ("windsurf", 12_000, |file, _| file.kind == Kind::Rule),
    ("windsurf", 6_000, |file, _| file.user_level),
    // With its smallest models; larger ones get more.
    ("hermes", 20_000, |file, loading| {
        file.kind == Kind::Instructions && loading == Loading::Startup
    }),
    ("hermes", 32_000, |file, loading| {
        file.kind == Kind::Instructions && loading != Loading::Startup
    }),
    ("claude", 25_000, |file, _| is_memory_index(file)),
];

/// The share of its window, in percent, that a provider gives to the list of skills.
const LISTING_PERCENT: &[(&str, u64)] = &[("claude", 1), ("codex", 2)];
/// Providers size the listing in characters, at this many to a token.
const CHARACTERS_PER_TOKEN: u64 = 4;

/// The cuts that `providers` would make, given a window of `window_tokens`.
pub(super) fn check(
    inventory: &Inventory,
    providers: &BTreeSet<&str>,
    window_tokens: u64,
) -> Vec<Finding> {
    let mut found = Vec::new();
    for &provider in providers {
        let mut listing_characters = 0;
        for file in &inventory.files {
            let Some(&loading) = file.loads.get(provider) else { continue };
            found.extend(cut_of(file, provider, loading));
            if loading == Loading::Listed {
                let listing = Listing::of(file);
                let mut description = listing.description.chars().count();
                if provider == "claude" && description > CLAUDE_DESCRIPTION_CHARACTERS {
                    description = CLAUDE_DESCRIPTION_CHARACTERS;
                    let message =
                        format!("claude cuts its description after {description} characters");
                    found.push(
                        Finding::about(Code::Truncated, &file.path, message)
                            .fixed_by("shorten the description"),
                    );
                }
                listing_characters += (listing.name.chars().count() + description) as u64;
            }
        }
        found.extend(cut_listing(provider, listing_characters, window_tokens));
    }
    if providers.contains("codex") {
        found.extend(codex_chains(inventory));
    }
    found
}

fn is_memory_index(file: &File) -> bool {
    file_name(&file.path) == "MEMORY.md" && (file.kind == Kind::Memory || file.user_level)
}

fn cut_of(file: &File, provider: &str, loading: Loading) -> Option<Finding> {
    let (_, kept, _) =
        CAPS.iter().find(|(id, _, applies)| *id == provider && applies(file, loading))?;
    let text = file.text()?.replace("\r\n", "\n");
    let by_size = text.char_indices().nth(*kept).map(|(offset, _)| {
        (text[..offset].matches('\n').count() + 1, format!("{kept} characters"))
    });
    let is_long = is_memory_index(file) && text.lines().count() > CLAUDE_MEMORY_LINES;
    let by_lines =
        is_long.then(|| (CLAUDE_MEMORY_LINES + 1, format!("{CLAUDE_MEMORY_LINES} lines")));
    let (line, limit) = by_size.into_iter().chain(by_lines).min()?;
    Some(
        Finding::about(Code::Truncated, &file.path, format!("{provider} cuts it after {limit}"))
            .at(line),
    )
}

fn cut_listing(provider: &str, characters: u64, window_tokens: u64) -> Option<Finding> {
    let (_, percent) = LISTING_PERCENT.iter().find(|(id, _)| *id == provider)?;
    let room = window_tokens.saturating_mul(CHARACTERS_PER_TOKEN * percent) / 100;
    let message = format!(
        "the list of skills has {characters} characters, and {provider} drops descriptions beyond {room}"
    );
    let fix = "remove unused skills, shorten descriptions, or unlist some with `disable-model-invocation: true`";
    (characters > room).then(|| Finding::new(Code::Truncated, message).fixed_by(fix))
}

/// Codex joins one file a folder from the root down, and stops when the bytes run out.
fn codex_chains(inventory: &Inventory) -> Vec<Finding> {
    let own = || {
        inventory.files.iter().filter(|file| !file.user_level && file.loads.contains_key("codex"))
    };
    let path = ".codex/config.toml";
    let configured = inventory.find(path).and_then(|file| parse_settings(file, path)?.ok());
    let limit = configured
        .and_then(|it| it.get("project_doc_max_bytes")?.as_u64())
        .unwrap_or(CODEX_CHAIN_BYTES);
    let mut by_folder = BTreeMap::new();
    for name in ["AGENTS.md", "AGENTS.override.md"] {
        for file in own() {
            let paths = file.paths().filter(|path| file_name(path).eq_ignore_ascii_case(name));
            by_folder.extend(paths.map(|path| (parent(path), file)));
        }
    }
    let cut = |(folder, file): (&&str, &&File)| {
        let above = std::iter::successors(Some(*folder), |folder| {
            (!folder.is_empty()).then(|| parent(folder))
        });
        let spent: u64 =
            above.skip(1).filter_map(|folder| by_folder.get(folder)).map(|file| file.bytes()).sum();
        let offset = limit.saturating_sub(spent);
        let bytes = &file.content.as_ref().ok()?.bytes;
        let kept =
            bytes.get(..usize::try_from(offset).ok()?).filter(|kept| kept.len() < bytes.len())?;
        let start = if folder.is_empty() { "the root".to_owned() } else { format!("`{folder}`") };
        let message = format!(
            "codex, started in {start}, cuts it at byte {offset} of {}: the files from the root down share {limit} bytes",
            bytes.len()
        );
        let line = memchr::memchr_iter(b'\n', kept).count() + 1;
        let fix = "shorten it or the files above it, or raise `project_doc_max_bytes` in `.codex/config.toml`";
        Some(Finding::about(Code::Truncated, &file.path, message).at(line).fixed_by(fix))
    };
    by_folder.iter().filter_map(cut).collect()
}
