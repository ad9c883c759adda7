//! The scan as a whole process, with exact token counts: on real projects, and as files multiply.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use crate::{
    Bench, Result,
    bench::{in_turns, median, succeed},
};

const RUNS: usize = 7;
/// The variable that gives the path of an earlier release's program, to compare with.
const EARLIER_RELEASE: &str = "CREDENCE_EARLIER_RELEASE";
const SMALL_FILES: usize = 500;
/// The budget would fail a strict scan of the generated projects.
const NO_BUDGET: &str = "--budget-tokens=1000000000";

pub fn run(bench: &Bench) -> Result<()> {
    let one_word = bench.folder()?;
    fs::write(one_word.join("AGENTS.md"), "Hello")?;
    let floor = time(bench, &one_word, &["scan", "--json"])?;
    real_projects(bench, floor)?;

    let (small, large) = (generate(bench, SMALL_FILES)?, generate(bench, 10 * SMALL_FILES)?);
    let strict = ["scan", "--strict", "--json", NO_BUDGET];
    bench.ratio(
        &format!("strict scan of {} approved files", 10 * SMALL_FILES),
        time(bench, &large, &strict)?,
        &format!("{SMALL_FILES} files"),
        time(bench, &small, &strict)?,
        "at most 12",
    );
    Ok(())
}

/// `floor` is the cost of starting and loading the vocabulary.
fn real_projects(bench: &Bench, floor: Duration) -> Result<()> {
    let archive = bench.shared.join("cases/projects/projects.tar.gz");
    if !archive.exists() {
        eprintln!("no {}, so real projects are left out", archive.display());
        return Ok(());
    }
    let folder = bench.folder()?;
    succeed(Command::new("tar").arg("xzf").arg(archive).current_dir(&folder))?;
    let projects =
        fs::read_dir(&folder)?.map(|project| time(bench, &project?.path(), &["scan", "--json"]));
    let mut times = projects.collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    let count = times.len();
    for (which, measured, target) in
        [("median", times.get(count / 2), "130 ms"), ("slowest", times.last(), "300 ms")]
    {
        let measured = *measured.ok_or("the archive holds no project")?;
        bench.ratio(
            &format!("scan, {which} of {count} real projects"),
            measured,
            "one word",
            floor,
            target,
        );
    }
    std::env::var_os(EARLIER_RELEASE)
        .map_or(Ok(()), |it| against_earlier(bench, &folder, it.as_ref()))
}

/// The median scan of the projects in `folder`, in turns with another build's.
fn against_earlier(bench: &Bench, folder: &Path, earlier: &Path) -> Result<()> {
    let mut pairs = Vec::new();
    for project in fs::read_dir(folder)? {
        let mut own = bench.credence(&project?.path(), &["scan", "--json"]);
        let mut other = Command::new(std::path::absolute(earlier)?);
        other.args(own.get_args()).current_dir(own.get_current_dir().unwrap_or(folder));
        pairs.push(in_turns(RUNS, || succeed(&mut own), || succeed(&mut other))?);
    }
    let (mut own, mut other): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let middle = own.len() / 2;
    let (own, other) = (*own.select_nth_unstable(middle).1, *other.select_nth_unstable(middle).1);
    bench.ratio("scan, median real project", own, "the earlier release", other, "at most 1");
    Ok(())
}

/// A project of `files` distinct rules, skills, references and nested instructions, all approved.
fn generate(bench: &Bench, files: usize) -> Result<PathBuf> {
    let root = bench.folder()?;
    for index in 0..files {
        let path = root.join(match index % 4 {
            0 => format!(".claude/rules/{index}.md"),
            1 => format!(".claude/skills/{index}/SKILL.md"),
            2 => format!(".claude/skills/{}/references/{index}.md", index - 1),
            _ => format!("packages/{index}/AGENTS.md"),
        });
        let step = |step| {
            format!(
                "{step}. Run `make check-{index}`, read its report, and tell the user what failed.\n"
            )
        };
        let steps: String = (1..=50).map(step).collect();
        fs::create_dir_all(path.parent().unwrap_or(&root))?;
        fs::write(
            path,
            format!("---\nname: part-{index}\ndescription: Checks part {index}\n---\n{steps}"),
        )?;
    }
    succeed(&mut bench.credence(&root, &["init", "--name", "reviewer"]))?;
    succeed(&mut bench.credence(&root, &["baseline", "approve", "--confirm-reviewed"]))?;
    Ok(root)
}

fn time(bench: &Bench, root: &Path, arguments: &[&str]) -> Result<Duration> {
    median(RUNS, || succeed(&mut bench.credence(root, arguments)))
}
