//! Hooks and `context find` in a project with 200,000 other files, against the same project without.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    Bench, Result,
    bench::{in_turns, succeed},
};

const RUNS: usize = 21;
const OTHER_FILES: usize = 200_000;
const FILES_PER_FOLDER: usize = 20;
const FOLDERS_PER_PACKAGE: usize = 50;
const SOURCE: &str = "packages/0/0/0.ts";

pub fn run(bench: &Bench) -> Result<()> {
    let (large, small) = (generate(bench, OTHER_FILES)?, generate(bench, 1)?);
    let work = |what: &str| format!("{what}, {OTHER_FILES} other files");
    let shell = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}});
    for (what, call, target) in [
        ("`hook`, prompt", json!({"hook_event_name": "UserPromptSubmit"}), "150 ms"),
        ("`hook`, read", read(SOURCE), "at most 2"),
        ("`hook`, shell command", shell, "at most 2"),
    ] {
        let allowed = |root| match hook(bench, root, &call)? {
            reply if reply.trim() == "{}" => Ok(()),
            reply => Err(format!("{what}: {reply}").into()),
        };
        let (measured, against) = in_turns(RUNS, || allowed(&large), || allowed(&small))?;
        bench.ratio(&work(what), measured, "one other file", against, target);
    }
    let find = |root| succeed(&mut bench.credence(root, &["context", "find", "checks"]));
    let (measured, against) = in_turns(RUNS, || find(&large), || find(&small))?;
    bench.ratio(&work("`context find`"), measured, "one other file", against, "");

    // The times would mean nothing if the hook had stopped looking.
    fs::write(large.join("packages/7/7/CLAUDE.md"), "Use spaces.")?;
    match hook(bench, &large, &read("packages/7/7/0.ts"))? {
        reply if reply.contains("packages/7/7/CLAUDE.md") => Ok(()),
        reply => Err(format!("a new nested instruction file was missed: {reply}").into()),
    }
}

fn read(path: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": path}})
}

fn hook(bench: &Bench, root: &Path, call: &Value) -> Result<String> {
    let (mut call, input) = (call.clone(), root.join(".git/call.json"));
    call["cwd"] = json!(root);
    fs::write(&input, call.to_string())?;
    let mut hook = bench.credence(root, &["hook", "claude", "--strict"]);
    hook.env_remove("CLAUDE_PROJECT_DIR").stdin(File::open(input)?);
    Ok(String::from_utf8(succeed(&mut hook)?.stdout)?)
}

/// An approved repository with a little context, untracked dependencies, and `others` tracked files.
fn generate(bench: &Bench, others: usize) -> Result<PathBuf> {
    let root = bench.folder()?;
    let write = |path: &str, content: &str| -> Result<()> {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&root))?;
        Ok(fs::write(path, content)?)
    };
    for index in 0..others {
        let folder = index / FILES_PER_FOLDER;
        let (package, part) = (folder / FOLDERS_PER_PACKAGE, folder % FOLDERS_PER_PACKAGE);
        write(&format!("packages/{package}/{part}/{}.ts", index % FILES_PER_FOLDER), "")?;
    }
    write("CLAUDE.md", "Run the checks before you commit.\n@docs/style.md\n")?;
    write("docs/style.md", "Use tabs.\n")?;
    write(
        ".claude/skills/checks/SKILL.md",
        "---\nname: checks\ndescription: Runs the checks\n---\n",
    )?;
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"command": "sh scripts/stop.sh"}]}]}});
    write(".claude/settings.json", &hooks.to_string())?;
    write("scripts/stop.sh", "echo done\n")?;
    for arguments in [&["init"][..], &["add", "."]] {
        succeed(Command::new("git").args(arguments).current_dir(&root))?;
    }
    write("node_modules/a/index.js", "")?;
    succeed(&mut bench.credence(&root, &["init", "--name", "reviewer"]))?;
    succeed(&mut bench.credence(&root, &["baseline", "approve", "--confirm-reviewed"]))?;
    Ok(root)
}
