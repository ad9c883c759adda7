//! What a shell command fetches and writes, as far as its words say.

use std::path::PathBuf;

use super::tools::Effects;
use crate::{
    ActionKind,
    activity::{CallKey, is_host},
    hooks::Call,
    text::shell::Script,
};

/// For these a URL is only text.
const OFFLINE_PROGRAMS: [&str; 12] = [
    "echo", "printf", "grep", "egrep", "rg", "sed", "awk", "jq", "test", "[", "export", "credence",
];
/// These take an address without a scheme.
const WEB_CLIENTS: [&str; 7] = ["curl", "wget", "http", "https", "xh", "lynx", "w3m"];
/// These print what other people wrote on a code host.
const HOST_CLIENTS: [&str; 2] = ["gh", "glab"];

pub(super) fn add(effects: &mut Effects, call: &Call, script: &str) {
    let (mut folder, mut assigned) = (PathBuf::new(), Vec::new());
    for command in Script::parse(script).commands {
        assigned.extend(command.assignments.iter().map(|it| it.value.to_string()));
        let words = command.unwrapped();
        let program = words.first().map(|word| word.program_name()).unwrap_or_default();
        let arguments: Vec<_> = words.iter().skip(1).map(ToString::to_string).collect();
        let redirected = command.redirections.iter().filter(|it| it.writes);
        let outputs = outputs_of(&program, &arguments);
        for path in redirected.map(|it| it.file.to_string()).chain(outputs.iter().cloned()) {
            // By now the client may report the folder that the command moved to.
            let places = [call.locate(folder.join(&path)), call.locate(&path)];
            effects.written.extend(places.into_iter().find(|file| file.is_file()));
        }
        match program.as_str() {
            "cd" => folder.extend(arguments.first()),
            "credence" => effects.credence_calls.push(CallKey::of_command(&arguments)),
            "apply_patch" => {
                command.input.iter().for_each(|it| effects.patch(call, &it.to_string()))
            }
            program if HOST_CLIENTS.contains(&program) => {
                let subject = arguments.iter().take_while(|it| !it.starts_with('-')).take(3);
                let name = subject.fold(program.to_owned(), |name, word| name + " " + word);
                effects.intake.push((ActionKind::Tool, name));
            }
            _ => {}
        }
        let only_names_urls = OFFLINE_PROGRAMS.contains(&program.as_str())
            || program == "git" && arguments.first().is_some_and(|it| it == "commit");
        if !only_names_urls {
            // A variable may hold any URL that the script has assigned.
            let has_variable = words.iter().skip(1).any(|word| word.literal().is_none());
            let values = if has_variable { std::mem::take(&mut assigned) } else { Vec::new() };
            let urls = urls_of(&program, &arguments, &outputs).chain(urls_of("", &values, &[]));
            effects.intake.extend(urls.map(|url| (ActionKind::Fetch, url)));
        }
    }
}

fn urls_of(
    program: &str,
    arguments: &[String],
    outputs: &[String],
) -> impl Iterator<Item = String> {
    let is_url = |word: &str| {
        word.split_once("://").is_some_and(|(scheme, _)| {
            scheme.chars().all(|it| it.is_ascii_alphanumeric() || it == '+') && scheme != "file"
        })
    };
    let values = arguments.iter().map(|word| match word.split_once('=') {
        Some((option, value)) if option.starts_with('-') => value,
        _ => word,
    });
    let urls: Vec<_> = values.filter(|it| is_url(it)).map(str::to_owned).collect();
    let may_be_bare = urls.is_empty() && WEB_CLIENTS.contains(&program);
    let is_bare = |word: &&String| {
        let host = word.split(['/', '?']).next().unwrap_or_default();
        may_be_bare && !word.starts_with(['-', '.']) && is_host(host) && !outputs.contains(word)
    };
    let bare: Vec<_> = arguments.iter().filter(is_bare).map(|it| format!("http://{it}")).collect();
    urls.into_iter().chain(bare)
}

/// The files that a program is told to write.
fn outputs_of(program: &str, arguments: &[String]) -> Vec<String> {
    let operands = || arguments.iter().filter(|it| !it.starts_with('-')).cloned();
    let after = |letter: char, long: &str| {
        let is_option = |it: &str| {
            it == long || it.starts_with('-') && !it.starts_with("--") && it.ends_with(letter)
        };
        arguments
            .windows(2)
            .filter(|pair| is_option(&pair[0]))
            .map(|pair| pair[1].clone())
            .collect()
    };
    let edits_in_place = arguments
        .iter()
        .any(|it| ["-i", "-pi", "--in-place"].iter().any(|option| it.starts_with(option)));
    match program {
        "tee" => operands().collect(),
        "sed" | "perl" if edits_in_place => operands().collect(),
        "cp" | "mv" => {
            let operands: Vec<_> = operands().collect();
            let Some((last, sources)) = operands.split_last() else { return Vec::new() };
            let names = sources.iter().filter_map(|it| it.rsplit('/').next());
            names
                .map(|name| format!("{}/{name}", last.trim_end_matches('/')))
                .chain([last.clone()])
                .collect()
        }
        "curl" => after('o', "--output"),
        "wget" => after('O', "--output-document"),
        _ => Vec::new(),
    }
}
