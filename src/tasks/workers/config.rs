//! The workers that the operator has set up, in a file that is no part of any project.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{External, Recipe, Worker};
use crate::{Error, Result, project::user_folder, tasks::Workspace, text::read_text};

const BUILTIN: &str = "builtin";
const FILE_LIMIT_BYTES: u64 = 1 << 20;

/// The workers that may be chosen by name.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Workers {
    #[serde(default)]
    workers: BTreeMap<String, Recipe>,
}

impl Workers {
    /// Reads `file`, or else `credence/workers.toml` in the user's configuration folder, if it is there.
    /// A worker runs a program, so an agent is given none from a file that it could have edited.
    pub(crate) fn load(project: &Workspace, file: Option<&Path>) -> Result<Self> {
        let Some(file) =
            file.map(PathBuf::from).or_else(|| usual_file().filter(|file| file.exists()))
        else {
            return Ok(Self::default());
        };
        let file = std::path::absolute(&file).map_err(|cause| Error::unreadable(&file, cause))?;
        if project.confined
            && (file.starts_with(&project.root)
                || project.place(&file).file.starts_with(&project.root))
        {
            return Err(Error::refused(
                "workers-in-project",
                format!("`{}` is inside the project, where an agent can change it", file.display()),
                "keep the workers file outside the project",
            ));
        }
        toml::from_str(&read_text(&file, FILE_LIMIT_BYTES)?)
            .map_err(|cause| invalid(&file.display().to_string(), cause))
    }

    /// `builtin`, and then the operator's.
    pub fn names(&self) -> Vec<&str> {
        [BUILTIN]
            .into_iter()
            .chain(self.workers.keys().map(String::as_str).filter(|&name| name != BUILTIN))
            .collect()
    }

    /// The worker of that name or, with none, the built-in one.
    pub fn get(&self, name: Option<&str>) -> Result<Worker> {
        let Some(name) = name.filter(|&name| name != BUILTIN) else { return Ok(Worker::Builtin) };
        let recipe = self.workers.get(name).ok_or_else(|| {
            let file = usual_file().unwrap_or_else(|| "workers.toml".into());
            Error::input(
                "unknown-worker",
                format!("no worker is named `{name}`"),
                format!(
                    "use one of: {}; the operator adds workers in `{}`",
                    self.names().join(", "),
                    file.display()
                ),
            )
        })?;
        Worker::external(name, recipe.clone(), true)
    }
}

impl Worker {
    /// A worker given on the command line. Its command runs in the current folder.
    pub(crate) fn unnamed(recipe: Recipe) -> Result<Self> {
        Self::external(
            if recipe.command.is_empty() { "endpoint" } else { "command" },
            recipe,
            false,
        )
    }

    fn external(name: &str, recipe: Recipe, isolated: bool) -> Result<Self> {
        let worker = External::new(name, recipe, isolated).map_err(|cause| invalid(name, cause))?;
        Ok(Self::External(Box::new(worker)))
    }
}

fn usual_file() -> Option<PathBuf> {
    Some(user_folder().ok()?.join("workers.toml"))
}

fn invalid(what: &str, cause: impl std::fmt::Display) -> Error {
    Error::input(
        "invalid-worker",
        format!("cannot set up a worker from `{what}`: {cause}"),
        "a worker is a `[workers.NAME]` table with `command = [\"program\", ...]`, or with `url` and `model`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_gets_no_worker_from_a_file_that_it_could_edit() {
        let folder = tempfile::tempdir().unwrap();
        let (root, outside) = (folder.path().join("project"), folder.path().join("workers.toml"));
        std::fs::create_dir(&root).unwrap();
        for file in [&outside, &root.join("workers.toml")] {
            std::fs::write(file, "[workers.mine]\ncommand = ['true']").unwrap();
        }
        let project = Workspace::confined(&root).unwrap();
        assert_eq!(Workers::load(&project, Some(&outside)).unwrap().names(), ["builtin", "mine"]);
        let refusal = Workers::load(&project, Some(&root.join("workers.toml"))).unwrap_err();
        assert_eq!(refusal.code(), "workers-in-project");
    }
}
