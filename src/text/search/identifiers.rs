//! Finds names, versions, paths and flags, which mean something only when they are whole.

/// What lies between these is a name of its own: `4.2.10` in `gateway:4.2.10`, but not in `1.4.2.10`.
const BOUNDARIES: [char; 4] = ['/', ':', '@', '-'];
const JOINERS: [char; 3] = ['.', '_', '\\'];

/// Bounds the parts of one identifier, which grow with the square of its boundaries.
const MAX_SEGMENTS: usize = 8;
const MAX_BYTES: usize = 256;

/// Splits `text` wherever no identifier can go on.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_inside = |it: char| it.is_ascii_alphanumeric() || is_punctuation(it);
    text.split(move |it| !is_inside(it)).filter(|token| !token.is_empty())
}

/// The spelling under which `token` is indexed, unless it is a plain word or number.
pub(super) fn identifier(token: &str) -> Option<String> {
    let name = token.trim_matches(is_punctuation);
    if name.is_empty() || name.len() > MAX_BYTES {
        return None;
    }
    if token.starts_with("--") {
        return Some(format!("--{}", name.to_ascii_lowercase()));
    }
    // `-d` and `-D` are different flags.
    if token.starts_with('-') {
        return Some(format!("-{name}"));
    }
    let is_camel_case = name
        .as_bytes()
        .windows(2)
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let is_abbreviation = name.split('.').all(|it| it.len() == 1 && it > "9");
    (is_camel_case || name.contains(is_punctuation) && !is_abbreviation)
        .then(|| without_version_mark(&name.to_ascii_lowercase().replace('\\', "/")).to_owned())
}

/// Every run of whole segments of `identifier`, such as `auth/rotate.py` of `src/auth/rotate.py`.
pub(super) fn parts(identifier: &str) -> Vec<&str> {
    let boundaries: Vec<_> = identifier.match_indices(BOUNDARIES).map(|(at, _)| at).collect();
    let starts = [0].into_iter().chain(boundaries.iter().map(|at| at + 1));
    let ends: Vec<_> = boundaries.iter().copied().chain([identifier.len()]).collect();
    let runs = starts.enumerate().flat_map(|(first, start)| {
        ends[first..].iter().take(MAX_SEGMENTS).map(move |end| &identifier[start..*end])
    });
    // A member is named without what it belongs to: `max_retries` of `config.max_retries`.
    let members = identifier.split(|it| it != '_' && is_punctuation(it));
    let members = members.filter(|member| member.contains('_'));
    let parts = runs.chain(members).filter(|part| part.contains(is_punctuation));
    parts.map(without_version_mark).collect()
}

fn without_version_mark(name: &str) -> &str {
    let is_version = |rest: &&str| {
        let after_number = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        after_number.len() < rest.len() && after_number.starts_with('.')
    };
    name.strip_prefix('v').filter(is_version).unwrap_or(name)
}

fn is_punctuation(character: char) -> bool {
    BOUNDARIES.contains(&character) || JOINERS.contains(&character)
}
