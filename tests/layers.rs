//! Front ends parse, call a handle and print. They decide nothing about who reads what.
#![allow(clippy::unwrap_used, reason = "tests")]

use std::{fs, path::Path};

use regex::Regex;

const FRONT_ENDS: [&str; 4] = ["cli", "hooks", "http", "mcp"];

/// The view, groups, rules and lens; the ways to get at them; and the modules that hold them.
const BELOW_THE_SERVICE: &str = r"\b(View|Group|Gate|Lens|ledger_core)\b|\brules::|crate::.*\brules\b|^    rules,|crate::ledger\b|^    ledger::|\.(read|read_at|inspect)\(.*\|(view|lens)\b|\b(ledger|it)\.(read|read_at|write|write_all|inspect)\(";

/// Each line of code under `path` that `pattern` matches.
fn matching_lines(path: &Path, pattern: &Regex) -> Vec<String> {
    if let Ok(entries) = path.read_dir() {
        return entries.flat_map(|entry| matching_lines(&entry.unwrap().path(), pattern)).collect();
    }
    let source =
        fs::read_to_string(path).ok().filter(|_| path.extension().is_some_and(|it| it == "rs"));
    let strings_and_comments = Regex::new(r#"(?s)'"'|"([^"\\]|\\.)*"|//[^\n]*"#).unwrap();
    let code = strings_and_comments.replace_all(source.as_deref().unwrap_or_default(), "");
    let lines = code.lines().filter(|line| pattern.is_match(line));
    lines.map(|line| format!("{}: {}", path.display(), line.trim())).collect()
}

fn source() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn no_front_end_reaches_below_the_service() {
    let pattern = Regex::new(BELOW_THE_SERVICE).unwrap();
    assert!(!matching_lines(&source().join("service"), &pattern).is_empty());
    let found = FRONT_ENDS.map(|name| matching_lines(&source().join(name), &pattern)).concat();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn only_the_platform_module_calls_what_differs_by_system() {
    let pattern =
        Regex::new(r"\bos::(unix|windows)\b|\brustix\b|\bcanonicalize\b|MAIN_SEPARATOR").unwrap();
    assert!(!matching_lines(&source().join("platform"), &pattern).is_empty());
    let modules = source().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let others = modules.filter(|path| !path.ends_with("platform"));
    let found: Vec<_> = others.flat_map(|path| matching_lines(&path, &pattern)).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn nothing_below_a_front_end_uses_one() {
    let pattern = Regex::new(&format!(r"(crate::|^    )({})::", FRONT_ENDS.join("|"))).unwrap();
    assert!(!matching_lines(&source().join("cli"), &pattern).is_empty());
    let modules = source().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let lower = modules.filter(|path| {
        !FRONT_ENDS.iter().any(|name| path.ends_with(name)) && !path.ends_with("fuzz.rs")
    });
    let found: Vec<_> = lower.flat_map(|path| matching_lines(&path, &pattern)).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}
