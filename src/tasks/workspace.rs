//! The project in which a task runs, and which paths count as inside it.

use std::path::{Component, Path, PathBuf};

use super::Settings;
use crate::{Error, Result, platform, project};

/// Folders that hold the ledger's store and keys. Reading them would be reading past the gate.
const PRIVATE_FOLDERS: [&str; 2] = [".git", ".credence"];

/// The project in which a task runs.
#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    pub(super) root: PathBuf,
    pub settings: Settings,
    /// Whether even a spec is barred from naming an input outside the root.
    pub(super) confined: bool,
    /// Credence's own folder for this user, which no change to the project can write to.
    pub(super) user_folder: Option<PathBuf>,
    /// The store and the user's keys. No spec opens them, since an agent may run a task but not read them.
    barred: Vec<PathBuf>,
}

/// A path as a spec or a locator gave it, resolved without reading the file.
#[derive(Debug, Clone)]
pub(super) struct Place {
    /// From the root if it lies below it, and absolute otherwise.
    pub name: String,
    /// With links resolved, as far as the path exists.
    pub file: PathBuf,
    pub inside: bool,
}

impl Workspace {
    /// For a person at the command line, whose spec may name inputs anywhere.
    pub fn open(root: &Path) -> Result<Self> {
        let root = platform::real_path(root).map_err(|cause| Error::unreadable(root, cause))?;
        let (owner, user_folder) = (project::Project::find(&root)?, project::user_folder().ok());
        let ledger = owner.ledger_id().ok().flatten();
        let barred = [
            ledger.map(|id| owner.store_of(id).0),
            ledger.and_then(project::recorded_reviewer_key),
            user_folder.clone(),
        ];
        let barred =
            barred.iter().flatten().filter_map(|path| platform::real_path(path).ok()).collect();
        Ok(Self { settings: Settings::load(&root)?, root, confined: false, user_folder, barred })
    }

    /// For an agent: nothing outside the root is read, whatever a spec names.
    pub fn confined(root: &Path) -> Result<Self> {
        Ok(Self { confined: true, ..Self::open(root)? })
    }

    /// How a spec names `path`, which is absolute or starts at the root.
    pub fn name(&self, path: &Path) -> String {
        self.place(path).name
    }

    pub(super) fn place(&self, path: impl AsRef<Path>) -> Place {
        let written = without_dots(&self.root.join(path));
        let file = written
            .ancestors()
            .find_map(|known| {
                let rest = written.strip_prefix(known).ok()?;
                Some(
                    platform::real_path(known)
                        .ok()?
                        .components()
                        .chain(rest.components())
                        .collect(),
                )
            })
            .unwrap_or_else(|| written.clone());
        let below = file.strip_prefix(&self.root).ok();
        let inside = below.is_some_and(|below| !below.iter().any(is_private)) && !self.bars(&file);
        let name = written.strip_prefix(&self.root).ok().or(below).unwrap_or(&written);
        let name = platform::with_slashes(name);
        Place { name: if name.is_empty() { ".".into() } else { name }, inside, file }
    }

    /// Whether `file`, with links resolved, is one that no task reads.
    pub(super) fn bars(&self, file: &Path) -> bool {
        self.barred.iter().any(|barred| file.starts_with(barred))
    }
}

pub(super) fn is_private(folder: &std::ffi::OsStr) -> bool {
    PRIVATE_FOLDERS.iter().any(|private| folder.eq_ignore_ascii_case(private))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            component => plain.push(component),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tasks::{RunOptions, TaskSpec, Verdict, VerifyOptions, run, verify};

    fn spec(input: serde_json::Value) -> TaskSpec {
        let spec = json!({
            "version": "TaskSpec.v1", "task_id": "t", "objective": "o", "questions": ["timeout"],
            "constraints": {}, "inputs": [input], "output_schema": "SubResult.v1", "risk_level": "low",
        });
        TaskSpec::parse(&spec.to_string()).unwrap()
    }

    #[test]
    fn an_agent_gets_no_diff_of_an_unrelated_branch() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("events"), "timeout\n").unwrap();
        let commit = "commit --allow-empty --no-gpg-sign --no-verify -m m";
        let steps = [
            "init -b ledger",
            commit,
            "add events",
            commit,
            "switch --orphan work",
            &format!("{commit} -m other"),
        ];
        for step in steps {
            let mut git = std::process::Command::new("git");
            git.current_dir(&folder).args([
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.invalid",
            ]);
            assert!(git.args(step.split(' ')).output().unwrap().status.success(), "{step}");
        }
        let spec = spec(json!({"type": "git_diff", "base": "ledger~", "head": "ledger"}));
        let claims = [Workspace::open, Workspace::confined].map(|open| {
            run(&open(folder.path()).unwrap(), &spec, &RunOptions::default())
                .unwrap()
                .claims()
                .count()
        });
        assert_eq!(claims, [1, 0]);
    }

    #[test]
    fn an_agent_reads_nothing_outside_the_root_even_if_a_spec_named_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("project");
        std::fs::create_dir(&root).unwrap();
        std::fs::write(folder.path().join("outside.log"), "timeout\n").unwrap();
        let spec = |path: &str| spec(json!({"type": "file", "path": path}));
        let [person, agent] = [Workspace::open, Workspace::confined].map(|open| Workspace {
            user_folder: Some(folder.path().join("user")),
            ..open(&root).unwrap()
        });
        for path in ["../outside.log", "../*.log", "..", ".git/config", "a/../.credence"] {
            let refusal = run(&agent, &spec(path), &RunOptions::default()).unwrap_err();
            assert_eq!(refusal.code(), "outside-root", "{path}");
        }
        let result = run(&person, &spec("../outside.log"), &RunOptions::default()).unwrap();
        let verdicts = [person, agent]
            .map(|project| verify(&project, &result, &VerifyOptions::default()).unwrap().status);
        assert_eq!(verdicts, [Verdict::Ok, Verdict::Failed]);
    }
}
