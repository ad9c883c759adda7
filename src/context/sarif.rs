//! A report as SARIF 2.1.0, in the form that GitHub code scanning takes.

use serde_json::{Value, json};

use super::{Finding, Report, finding::Code};

/// Code scanning refuses a run with more.
const MAX_RESULTS: usize = 25_000;
/// Code scanning drops a result with no file, so one about the project needs somewhere to point.
const FALLBACK_LOCATION: &str = ".credence/config.toml";

impl Report {
    /// Violations are errors, and come first.
    pub(crate) fn to_sarif(&self) -> Value {
        let heaviest = self
            .records
            .iter()
            .filter(|record| record.digest.is_some() && is_in_project(&record.path));
        let anchor = heaviest
            .max_by_key(|record| record.startup_tokens)
            .map_or(FALLBACK_LOCATION, |record| &record.path);
        let errors = self.violations.iter().map(|finding| result(finding, "error", anchor));
        let warnings = self.warnings.iter().map(|finding| result(finding, "warning", anchor));
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "credence",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Code::ALL.iter().map(|&code| rule(code)).collect::<Value>(),
                }},
                "results": errors.chain(warnings).take(MAX_RESULTS).collect::<Value>(),
            }],
        })
    }
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.id(),
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": format!("{}.", code.summary())},
        "help": {"text": format!("To fix it, {}.", code.fix())},
    })
}

fn result(finding: &Finding, level: &str, anchor: &str) -> Value {
    let path = finding.path.as_deref().filter(|path| is_in_project(path)).unwrap_or(anchor);
    let subject = finding.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
    let line = finding.line.filter(|_| finding.path.as_deref() == Some(path)).unwrap_or(1);
    // Brackets would make links, and braces placeholders, out of a file's name.
    let text = crate::text::printable(&format!(
        "{subject}{}. To fix it, {}.",
        finding.message, finding.fix
    ));
    let text = text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    json!({
        "ruleId": finding.code,
        "level": level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(path)},
            "region": {"startLine": line},
        }}],
    })
}

fn is_in_project(path: &str) -> bool {
    ledger_format::is_path(path) && !path.starts_with("~/")
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
