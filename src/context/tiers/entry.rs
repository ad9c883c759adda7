//! What an asset says of itself: the fields of its Tier 2 entry. Each is the author's own words,
//! from the front matter or from under a heading, or else is missing.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{outline::Outline, prose};
use crate::text::{front_matter::Markdown, settings};

/// With the label, a field fits in about 45 tokens.
pub(super) const FIELD_BYTES: usize = 160;
const MAX_PHRASES: usize = 6;
/// More could not fit in a field.
const MAX_PASSAGES: usize = 12;

/// Five of the six fields. The sixth is the id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
#[allow(missing_docs, reason = "their names say it")]
pub struct Entry {
    pub purpose: Option<String>,
    pub when_to_use: Option<String>,
    pub when_not_to_use: Option<String>,
    pub search_phrases: Vec<String>,
    pub verification: Option<String>,
}

/// An asset's text, taken apart.
pub(super) struct Document<'a> {
    pub text: &'a str,
    pub body: &'a str,
    pub outline: Outline,
    /// With keys as slugs, and those under `metadata` brought up.
    fields: Map<String, Value>,
}

/// Where authors put one field: front matter keys, the starts of headings, and words in a sentence
/// of the description. All are slugs.
struct Whereabouts {
    keys: &'static [&'static str],
    headings: &'static [&'static str],
    cues: &'static [&'static str],
}

const PURPOSE: Whereabouts = Whereabouts {
    keys: &["purpose", "summary"],
    headings: &["purpose", "overview", "goal", "summary", "description"],
    cues: &[],
};
#[rustfmt::skip]
const WHEN: Whereabouts = Whereabouts {
    keys: &["when-to-use", "use-when", "when"],
    headings: &["when-to-use", "when-to-apply", "when-to-run", "when-to-invoke", "use-when", "use-this"],
    cues: &[
        "use-when", "use-whenever", "use-for", "use-this", "use-it", "use-after", "use-before", "use-to",
        "use-at", "use-during", "use-if", "use-proactively", "used-when", "run-when", "run-after",
        "run-before", "run-this", "trigger-on", "triggers-on", "trigger-when", "triggers-when",
        "activates-when", "invoke-when", "apply-when", "applies-when",
    ],
};
#[rustfmt::skip]
const WHEN_NOT: Whereabouts = Whereabouts {
    keys: &["when-not-to-use", "when-not", "not-for", "avoid-when", "do-not-use"],
    headings: &[
        "when-not-to", "do-not-use", "don-t-use", "not-for", "out-of-scope", "non-goals",
        "what-this-skill-does-not", "what-this-agent-must-not",
    ],
    cues: &["do-not-use", "don-t-use", "never-use", "not-for", "do-not-trigger", "not-be-used", "skip-when", "skip-for"],
};
const PHRASES: Whereabouts = Whereabouts {
    keys: &["search-phrases", "phrases", "triggers", "keywords", "tags", "aliases"],
    headings: &["search-phrases", "triggers", "trigger-phrases", "keywords"],
    cues: &[],
};
#[rustfmt::skip]
const VERIFICATION: Whereabouts = Whereabouts {
    keys: &["verification", "verify", "acceptance", "acceptance-criteria", "done-when"],
    headings: &[
        "verification", "verify", "acceptance", "success-criteria", "definition-of-done", "done-when",
        "validation", "checklist", "quality-checklist",
    ],
    cues: &[],
};

impl<'a> Document<'a> {
    /// `path` tells agents and commands that are written as data from those in Markdown.
    pub fn new(path: &str, text: &'a str) -> Self {
        let markdown = Markdown::split(text);
        let data = text.trim_start_matches('\u{feff}');
        let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let as_data = match extension.as_str() {
            "toml" => Some(settings::from_toml(data)),
            "json" | "yaml" | "yml" => Some(settings::from_yaml(data)),
            _ => None,
        };
        let (body, outline) = match as_data {
            Some(_) => ("", Outline::default()),
            None => (markdown.body, Outline::of(text)),
        };
        let top = match as_data {
            Some(Ok(Value::Object(fields))) => fields,
            Some(_) => Map::new(),
            None => markdown.fields(),
        };
        let nested = top.get("metadata").and_then(Value::as_object).cloned().unwrap_or_default();
        let fields = nested.into_iter().chain(top).map(|(key, value)| (key_slug(&key), value));
        Self { text, body, outline, fields: fields.collect() }
    }

    /// The fields at full length.
    pub fn entry(&self) -> Entry {
        let description = self.field(&["description"]).join(" ");
        // Agents' descriptions often end in sample dialogues.
        let description =
            description.split("<example").next().unwrap_or_default().replace("\\n", " ");
        let description = description.trim_end().trim_end_matches("Examples:");
        let sentences = prose::sentences(description);
        let (against, rest): (Vec<&str>, Vec<_>) =
            sentences.iter().partition(|it| has_cue(it, &WHEN_NOT));
        let (towards, plain): (Vec<&str>, Vec<_>) = rest.iter().partition(|it| has_cue(it, &WHEN));
        let stated = |source: &Whereabouts, sentences: &[&str]| {
            joined(&self.field(source.keys), "; ")
                .or_else(|| joined(sentences, " "))
                .or_else(|| joined(&self.under(source), "; "))
        };
        let opening = if plain.is_empty() { &rest[..rest.len().min(1)] } else { &plain };
        Entry {
            purpose: stated(&PURPOSE, opening).or_else(|| self.introduction()),
            when_to_use: stated(&WHEN, &towards).or_else(|| self.scope_note()),
            when_not_to_use: stated(&WHEN_NOT, &against),
            search_phrases: self.phrases(description),
            verification: stated(&VERIFICATION, &[]),
        }
    }

    /// The texts under the first of `keys` that has any.
    pub fn field(&self, keys: &[&str]) -> Vec<String> {
        let texts = |value: &Value| -> Vec<String> {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts = items.iter().filter_map(Value::as_str).map(str::trim);
            texts.filter(|text| !text.is_empty()).map(str::to_owned).collect()
        };
        let mut found = keys.iter().filter_map(|key| self.fields.get(*key)).map(texts);
        found.find(|texts| !texts.is_empty()).unwrap_or_default()
    }

    /// The patterns of the files that it applies to.
    pub fn scope(&self) -> Vec<String> {
        self.field(&["paths", "globs", "apply-to", "file-match-pattern"])
    }

    fn scope_note(&self) -> Option<String> {
        let is_scoped = self.scope().iter().any(|pattern| pattern.contains(char::is_alphanumeric));
        is_scoped.then(|| "On the files that its front matter names.".to_owned())
    }

    /// The passages of the first section that `source` names, less those that only lead into a list.
    fn under(&self, source: &Whereabouts) -> Vec<String> {
        let section = self.outline.sections.iter().find(|section| {
            let title =
                section.anchor.trim_start_matches(|it: char| it.is_ascii_digit() || it == '-');
            source.headings.iter().any(|it| format!("{title}-").starts_with(&format!("{it}-")))
        });
        let text = section.map_or("", |section| &self.text[section.below..section.range.end]);
        prose::passages(text).filter(|it| !it.ends_with(':')).take(MAX_PASSAGES).collect()
    }

    /// The title and what is said before the next heading, or the overview of an XML rule.
    fn introduction(&self) -> Option<String> {
        if self.body.trim_start().starts_with('<')
            && let Some((_, rest)) = self.body.split_once("overview>")
        {
            return joined(&[rest.split('<').next().unwrap_or_default().trim()], "");
        }
        let first = self.outline.sections.first();
        let end = self.outline.sections.get(1).map_or(self.text.len(), |next| next.range.start);
        let opening = prose::passages(&self.text[self.text.len() - self.body.len()..end]).next();
        let parts: Vec<_> =
            first.map(|section| section.title.clone()).into_iter().chain(opening).collect();
        joined(&parts, ": ")
    }

    fn phrases(&self, description: &str) -> Vec<String> {
        let quoted =
            description.split(['"', '“', '”']).skip(1).step_by(2).map(str::to_owned).collect();
        let stated = [self.field(PHRASES.keys), self.under(&PHRASES), quoted];
        let stated = stated.into_iter().find(|phrases| !phrases.is_empty()).unwrap_or_default();
        let phrases = stated.iter().flat_map(|line| line.split([',', '，', '、']));
        let phrases = phrases.map(|phrase| phrase.trim().trim_matches('"').to_owned());
        phrases.filter(|phrase| !phrase.is_empty()).collect()
    }
}

impl Entry {
    /// As Tier 2 shows it: short, and without paths.
    pub(super) fn summarised(&self) -> Self {
        let summary = |text: &str, limit| {
            Some(prose::summary(text, limit)).filter(|it| it.contains(char::is_alphanumeric))
        };
        let field = |text: &Option<String>| summary(text.as_deref()?, FIELD_BYTES);
        let phrases = self.search_phrases.iter().filter_map(|it| summary(it, FIELD_BYTES / 3));
        let mut room = FIELD_BYTES;
        let fitting = phrases.take(MAX_PHRASES).take_while(|phrase| {
            room = room.saturating_sub(phrase.len());
            room > 0
        });
        Self {
            purpose: field(&self.purpose),
            when_to_use: field(&self.when_to_use),
            when_not_to_use: field(&self.when_not_to_use),
            search_phrases: fitting.collect(),
            verification: field(&self.verification),
        }
    }

    /// The front matter keys that would fill its gaps.
    pub(super) fn missing(&self) -> Vec<&'static str> {
        let gaps = [
            ("purpose", self.purpose.is_none()),
            ("when_to_use", self.when_to_use.is_none()),
            ("when_not_to_use", self.when_not_to_use.is_none()),
            ("search_phrases", self.search_phrases.is_empty()),
            ("verification", self.verification.is_none()),
        ];
        gaps.into_iter().filter_map(|(key, is_missing)| is_missing.then_some(key)).collect()
    }
}

/// `whenToUse`, `when_to_use` and `When-To-Use` are one key.
fn key_slug(key: &str) -> String {
    let characters: Vec<char> = key.chars().collect();
    let parts = characters.chunk_by(|left, right| !(left.is_lowercase() && right.is_uppercase()));
    prose::slug(&parts.map(String::from_iter).collect::<Vec<_>>().join(" "))
}

fn has_cue(sentence: &str, source: &Whereabouts) -> bool {
    let slug = format!("-{}-", prose::slug(sentence));
    source.cues.iter().any(|cue| slug.contains(&format!("-{cue}-")))
}

fn joined(parts: &[impl AsRef<str>], separator: &str) -> Option<String> {
    let parts: Vec<&str> = parts.iter().map(AsRef::as_ref).collect();
    Some(parts.join(separator)).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_come_from_the_description_and_from_headings() {
        let text = "---\ndescription: Ships builds. Use when asked to \"go live\". Not for previews.\n---\n\
                    # Ship\n## 3. Verify\nCheck these:\n- [ ] The page *loads*\n- Logs are quiet\n";
        let expected = Entry {
            purpose: Some("Ships builds.".into()),
            when_to_use: Some("Use when asked to \"go live\".".into()),
            when_not_to_use: Some("Not for previews.".into()),
            search_phrases: vec!["go live".into()],
            verification: Some("The page loads; Logs are quiet".into()),
        };
        assert_eq!(Document::new("SKILL.md", text).entry(), expected);
    }

    #[test]
    fn keys_are_read_in_any_spelling_and_format() {
        for (path, text) in [
            ("a.md", "---\ndescription: A\nmetadata:\n  whenToUse: B\ntags: [c, d]\n---\n"),
            ("a.toml", "description = 'A'\nwhen_to_use = 'B'\nkeywords = 'c, d'\n"),
            ("a.json", r#"{"description": "A", "When-To-Use": "B", "triggers": ["c", "d"]}"#),
        ] {
            let entry = Document::new(path, text).entry();
            assert_eq!(entry.missing(), ["when_not_to_use", "verification"], "{path}");
            assert_eq!(entry.when_to_use.as_deref(), Some("B"));
            assert_eq!(entry.search_phrases, ["c", "d"]);
        }
    }
}
