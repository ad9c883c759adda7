//! Follows what settings, scripts and prompts name, and what those files name in turn.

use std::collections::{HashSet, VecDeque};

use serde_json::{Map, Value};

use super::{
    File, Kind, Loading, SettingsLimit, Unread, environment,
    gather::{Gathering, raise},
    names::{Lookup, Named, References, Usage},
    parent,
    paths::Paths,
    places, prompts,
    settings::{self, SettingsFile},
    sources, values,
    walk::Route,
};
use crate::{
    context::{
        finding::{Code, Finding},
        providers::Provider,
    },
    text::settings::Unparsed,
};

/// A file that is yet to be searched for names.
struct UnsearchedFile {
    position: usize,
    /// As its client opens it.
    path: String,
    kind: Kind,
    usage: Usage,
    readers: Vec<&'static Provider>,
    /// The folders that the commands which led here could run in.
    projects: Vec<String>,
    /// Whether a client opens it by its place, rather than because another file names it.
    is_placed: bool,
}

impl Gathering<'_> {
    pub(super) fn follow_names(&mut self, routes: &[(&Route, usize)], paths: &Paths) {
        let mut readings: VecDeque<_> =
            routes.iter().map(|&(route, at)| UnsearchedFile::of(route, at)).collect();
        let mut done = HashSet::new();
        while let Some(reading) = readings.pop_front() {
            let readers: Vec<_> = reading.readers.iter().map(|reader| reader.id).collect();
            let key = (
                reading.path.clone(),
                reading.kind,
                reading.usage,
                reading.projects.clone(),
                readers,
            );
            if !done.insert(key) {
                continue;
            }
            let References { named, not_covered, secrets, absent } = self.read(&reading, paths);
            let file = &mut self.inventory.files[reading.position];
            file.not_covered.extend(not_covered);
            file.absent_scripts.extend(absent);
            self.secrets.extend(secrets);
            for named in named {
                readings.extend(self.take_in(named, &reading));
            }
        }
    }

    fn read(&mut self, reading: &UnsearchedFile, paths: &Paths) -> References {
        let file = &self.inventory.files[reading.position];
        let folder = parent(&reading.path);
        let folders: Vec<&str> = reading
            .projects
            .iter()
            .map(String::as_str)
            .chain([folder, parent(&file.path)])
            .collect();
        let mut lookup = Lookup::new(self.root, paths, &folders);
        let is_prompt = matches!(reading.kind, Kind::Skill | Kind::Command | Kind::Agent)
            || reading.kind == Kind::Import && reading.usage != Usage::Read;
        if file.is_environment {
            values::follow(&mut lookup, folder, &variables(file), &[]);
        } else if is_prompt && places::is_prose(&reading.path) {
            let text = file.text().unwrap_or_default();
            prompts::follow_markdown(&mut lookup, folder, &text);
            if reading.readers.iter().any(|reader| reader.id == "qwen") {
                prompts::follow_injections(&mut lookup, &text);
            }
        } else if reading.usage == Usage::Settings {
            self.read_settings(reading, &mut lookup);
        } else if reading.kind == Kind::Hook && reading.usage != Usage::Read {
            sources::follow_script(&mut lookup, file, reading.usage);
        }
        lookup.found
    }

    fn read_settings(&mut self, reading: &UnsearchedFile, lookup: &mut Lookup) {
        let file = &self.inventory.files[reading.position];
        let source = SettingsFile {
            path: &reading.path,
            kind: reading.kind,
            readers: &reading.readers,
            is_placed: reading.is_placed,
        };
        let outcome = match settings::parse(file, &reading.path) {
            // Such as `.crushrc`, which is a shell script.
            None if reading.kind == Kind::Settings => {
                return sources::follow_script(lookup, file, Usage::Shell);
            }
            None => return,
            Some(Ok(parsed)) => settings::follow(lookup, &source, &parsed, &mut self.names_left),
            // Data that a setting merely names need not be settings at all.
            Some(Err(_)) if reading.kind == Kind::Supporting => {
                return lookup
                    .leave_out("any files that it names, since it could not be parsed".into());
            }
            Some(Err(Unparsed::TooLong)) => Err(SettingsLimit::Bytes),
            Some(Err(Unparsed::TooComplex)) => Err(SettingsLimit::Syntax),
            Some(Err(Unparsed::Broken)) => {
                // A more lenient parser may still read it, so its words are tried one by one.
                let text = file.text().unwrap_or_default();
                let words = text.split(['"', '\'', '\n']).map(Value::from).collect();
                values::follow(lookup, parent(&reading.path), &Value::Array(words), &[]);
                let message = "it does not parse, so files that it names may have been missed";
                return self.inventory.notes.push(Finding::about(
                    Code::BrokenSettings,
                    &file.path,
                    message,
                ));
            }
        };
        if let Err(past) = outcome {
            let file = &mut self.inventory.files[reading.position];
            file.content = Err(Unread::Settings { bytes: file.bytes(), past });
            lookup.found = References::default();
        }
    }

    /// Adds a named file to the inventory, and says how it is to be read in turn.
    fn take_in(&mut self, named: Named, by: &UnsearchedFile) -> Option<UnsearchedFile> {
        let Named { target, kind, at_startup, usage } = named;
        let path = target.0.clone();
        let is_environment = kind != Kind::Import && environment::is_environment_file(&path);
        let left_out = match () {
            () if is_environment => Some(format!("the variables of `{path}` that steer no client")),
            () if kind != Kind::Import && self.is_installed_program(&target) => {
                Some(format!("`{path}`, which is installed or built on each machine"))
            }
            () => None,
        };
        let is_left_out = left_out.is_some();
        self.inventory.files[by.position].not_covered.extend(left_out);
        let position = match is_environment {
            true => self.add_environment(target, false)?,
            false if is_left_out => {
                // Otherwise a mark beside an approved script would free it from its approval.
                self.inventory.files[by.position].absent_scripts.insert(path);
                return None;
            }
            false => self.add_import(target, kind, by.position, 1)?,
        };
        let file = &mut self.inventory.files[position];
        let loading = match kind {
            Kind::Hook | Kind::Supporting => Loading::Configuration,
            _ if at_startup => Loading::Startup,
            _ => Loading::OnDemand,
        };
        by.readers.iter().for_each(|reader| raise(file, reader.id, loading));
        if !is_environment {
            file.is_executed |= usage == Usage::Executed;
            file.is_shell_script |= kind == Kind::Hook
                && usage != Usage::Read
                && file.text().is_some_and(|text| sources::is_shell_script(&path, &text, usage));
        }
        let (readers, projects) = (by.readers.clone(), by.projects.clone());
        Some(UnsearchedFile { position, path, kind, usage, readers, projects, is_placed: false })
    }
}

impl UnsearchedFile {
    fn of(route: &Route, position: usize) -> Self {
        let (path, kind) = (route.path.clone(), route.place.kind);
        let usage = match kind {
            Kind::Settings => Usage::Settings,
            // A plugin's `hooks.json` lies among its hooks.
            Kind::Hook | Kind::Agent | Kind::Command if places::is_data(&path) => Usage::Settings,
            Kind::Hook => Usage::Interpreted,
            _ => Usage::Read,
        };
        let mut projects = vec![String::new(), places::project_above(&path).to_owned()];
        projects.extend(route.plugin.clone());
        projects.dedup();
        let readers = route.place.readers.clone();
        Self { position, path, kind, usage, readers, projects, is_placed: true }
    }
}

/// The steering variables of an environment file, as settings.
fn variables(file: &File) -> Value {
    let text = file.text().unwrap_or_default();
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let variable = |(name, value): (&str, &str)| {
        let value = value.trim_matches(['"', '\'', '`']);
        // Some parsers start a comment at any `#`.
        let values = [value, value.split('#').next().unwrap_or(value)];
        let values =
            if values[0] == values[1] { value.into() } else { Value::from(values.to_vec()) };
        Value::Object(Map::from_iter([(name.to_owned(), values)]))
    };
    pairs.map(variable).collect()
}
