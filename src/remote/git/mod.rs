//! A git branch as a remote: each push adds segment files, and only ever fast-forwards.
//!
//! The work is done in a bare mirror inside the store, so the project's repository is never touched
//! and may be shallow.

mod mirror;
mod process;
mod settings;

use std::{
    io::{BufRead, BufReader, Read, Write},
    path::Path,
};

use ledger_format::Head;
use mirror::Mirror;
use process::Stopped;
pub(super) use settings::url_of_remote;

use super::backend::{Batch, Fetched, Line, Mark, Remote, runs};
use crate::Result;

const BRANCH: &str = "refs/heads/credence-ledger";
const FETCHED: &str = "refs/credence/fetched";
const OUTGOING: &str = "refs/credence/outgoing";
const EVENTS: &str = "events";
const TEXTS: &str = "texts";
/// On this machine neither deltas nor compression pay. No other remote can be told so.
const LOCAL_UPLOAD: &str = "--upload-pack=git -c pack.window=0 -c pack.compression=0 -c core.bigFileThreshold=256k upload-pack";

pub(super) struct Git {
    url: String,
    mirror: Mirror,
}

struct Segment {
    path: String,
    blob: String,
}

impl Git {
    pub fn new(url: String, project: &Path, mirror: &Path) -> Result<Self> {
        Ok(Self { mirror: Mirror::new(project, mirror, &url)?, url })
    }

    /// The commit that the branch is at; empty if there is no branch.
    fn fetch(&self) -> Result<String> {
        // As a pattern, it is no error for the branch to be missing.
        let refspec = format!("+{BRANCH}*:{FETCHED}*");
        let mut options = vec![
            "fetch",
            "--progress",
            "--prune",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
        ];
        if Path::new(&self.url).is_absolute() || self.url.starts_with("file://") {
            options.push(LOCAL_UPLOAD);
        }
        self.mirror.talk(&options, &refspec).map_err(Stopped::into_error)?;
        self.mirror.run(&["for-each-ref", "--format=%(objectname)", FETCHED])
    }

    /// The segments that `tip` adds to `since`. None if it does anything else to the log.
    fn added(&self, since: &Mark, tip: &str) -> Option<Vec<Segment>> {
        if since.version.is_empty() || !since.version.bytes().all(|it| it.is_ascii_hexdigit()) {
            return None;
        }
        let diff = ["diff-tree", "-r", "--no-renames", &since.version, tip, "--", EVENTS, TEXTS];
        let changes = self.mirror.run(&diff).ok()?;
        let segment = |change: &str| {
            let (about, path) = change.split_once('\t')?;
            let (_, blob) = about.strip_suffix(" A")?.rsplit_once(' ')?;
            let next = if is_text(path) {
                segment_path(TEXTS, since.texts)
            } else {
                segment_path(EVENTS, since.events)
            };
            (path >= next.as_str())
                .then(|| Segment { path: path.to_owned(), blob: blob.to_owned() })
        };
        changes.lines().map(segment).collect()
    }

    fn all(&self, tip: &str) -> Result<Vec<Segment>> {
        let entries = self.mirror.run(&["ls-tree", "-r", tip, "--", EVENTS, TEXTS])?;
        let segment = |entry: &str| {
            let (about, path) = entry.split_once('\t')?;
            Some(Segment { path: path.to_owned(), blob: about.split_once(" blob ")?.1.to_owned() })
        };
        Ok(entries.lines().filter_map(segment).collect())
    }

    /// Gives the number of events that `fetched` has after each segment.
    fn load(&self, segments: &[Segment], fetched: &mut Fetched) -> Result<Vec<u64>> {
        let list = |input: &mut dyn Write| {
            segments.iter().try_for_each(|it| writeln!(input, "{}", it.blob))
        };
        self.mirror.filter(&["cat-file", "--batch=%(objectsize)", "--buffer"], list, |output| {
            let mut output = BufReader::with_capacity(256 << 10, output);
            let mut counts = Vec::new();
            for segment in segments {
                // A line break follows each blob, and so comes before the next one's size.
                let size =
                    output.by_ref().lines().map_while(Result::ok).find(|line| !line.is_empty());
                let size = size.and_then(|size| size.parse().ok());
                let size = size.ok_or_else(|| self.mirror.broken("a segment is missing"))?;
                let spool =
                    if is_text(&segment.path) { &mut fetched.texts } else { &mut fetched.events };
                spool.extend(output.by_ref().take(size))?;
                counts.push(fetched.events.count());
            }
            _ = output.read_to_end(&mut Vec::new());
            Ok(counts)
        })
    }

    /// Commits the batch at `at`, less the `removed` files, and pushes it. None if the branch has moved.
    fn publish(
        &self,
        at: &Mark,
        batch: &Batch,
        removed: &[Segment],
        message: &str,
    ) -> Result<Option<String>> {
        let commit = self.mirror.signed_if_required(
            self.commit(at, batch, removed, message)?,
            &at.version,
            message,
        )?;
        let options =
            ["push", "--progress", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
        match self.mirror.talk(&options, &format!("{commit}:{BRANCH}")) {
            Ok(_) => self.mirror.tidy(),
            Err(Stopped::Silent(error)) => return Err(error),
            // Hosts word a lost race in many ways, so the branch itself is asked.
            Err(Stopped::Failed(error)) => match self.fetch() {
                Ok(tip) if tip == commit => {}
                Ok(tip) if tip != at.version => return Ok(None),
                _ => return Err(error),
            },
        }
        Ok(Some(commit))
    }

    /// An erasure may have deleted the mirror since it was read.
    fn require_commit(&self, at: &Mark) -> Result<()> {
        if !at.version.is_empty() && self.mirror.run(&["cat-file", "-e", &at.version]).is_err() {
            self.fetch()?;
        }
        Ok(())
    }

    fn commit(
        &self,
        at: &Mark,
        batch: &Batch,
        removed: &[Segment],
        message: &str,
    ) -> Result<String> {
        let committer = self.mirror.committer();
        let script = |input: &mut dyn Write| {
            write!(input, "reset {OUTGOING}\ncommit {OUTGOING}\nmark :1\ncommitter {committer}\n")?;
            writeln!(input, "data {}\n{message}", message.len())?;
            if !at.version.is_empty() {
                writeln!(input, "from {}", at.version)?;
            }
            removed.iter().try_for_each(|segment| writeln!(input, "D {}", segment.path))?;
            write_segments(input, EVENTS, at.events, &batch.events)?;
            write_segments(input, TEXTS, at.texts, &batch.texts)?;
            writeln!(input, "\nget-mark :1\ndone")
        };
        self.mirror.filter(
            &["fast-import", "--quiet", "--force", "--done", "--depth=0"],
            script,
            |output| {
                let commit =
                    std::io::read_to_string(output).map_err(|cause| self.mirror.broken(cause))?;
                Ok(commit.trim().to_owned())
            },
        )
    }
}

impl Remote for Git {
    fn read(&mut self, since: &Mark) -> Result<Fetched> {
        let _turn = self.mirror.take_turn()?;
        let tip = self.fetch()?;
        if tip == since.version {
            return Ok(Fetched::nothing_after(since));
        } else if tip.is_empty() {
            return Ok(Fetched::nothing_after(&Mark::default()));
        }
        let (mut fetched, segments) = match self.added(since, &tip) {
            Some(segments) => (Fetched::nothing_after(since), segments),
            None => (Fetched::nothing_after(&Mark::default()), self.all(&tip)?),
        };
        self.load(&segments, &mut fetched)?;
        self.mirror.tidy();
        Ok(fetched.ending_in(tip))
    }

    fn append(&mut self, at: &Mark, batch: &Batch) -> Result<Option<Mark>> {
        let _turn = self.mirror.take_turn()?;
        self.require_commit(at)?;
        let message = match batch.events.len() as u64 {
            0 => format!("Add text to {} events\n", batch.texts.len()),
            added => {
                let (first, root) = (at.events, batch.root);
                format!("Add events {first} to {}\n\nRoot: {root}\n", first + added - 1)
            }
        };
        Ok(self.publish(at, batch, &[], &message)?.map(|commit| at.after(batch, commit)))
    }

    /// One more commit, so it works where force-pushes are forbidden.
    fn cut(&mut self, at: &Mark, sound: Head) -> Result<bool> {
        let _turn = self.mirror.take_turn()?;
        self.require_commit(at)?;
        let (mut segments, mut fetched) =
            (self.all(&at.version)?, Fetched::nothing_after(&Mark::default()));
        segments.retain(|segment| !is_text(&segment.path));
        // The files that are sound and rightly named stay. The sound lines of the rest go in again.
        let (mut kept, mut first) = (0, 0);
        for (segment, end) in segments.iter().zip(self.load(&segments, &mut fetched)?) {
            if end > sound.size || segment.path != segment_path(EVENTS, first) {
                break;
            }
            (kept, first) = (kept + 1, end);
        }
        let lines = fetched.events.read()?.lines().take(sound.size as usize).skip(first as usize);
        let events =
            (first..).zip(lines).map(|(position, text)| Ok(Line { position, text: text? }));
        let events = events.collect::<std::io::Result<_>>().map_err(|it| self.mirror.broken(it))?;
        let batch = Batch { events, texts: Vec::new(), root: sound.root };
        let message =
            format!("Cut bad lines from position {} on\n\nRoot: {}\n", sound.size, sound.root);
        let from = Mark { events: first, ..at.clone() };
        Ok(self.publish(&from, &batch, &segments[kept..], &message)?.is_some())
    }
}

/// Names sort in the order of the log. Folders stay small, so a push rewrites only short trees.
fn segment_path(list: &str, first: u64) -> String {
    let folders = (first / 1_000_000, first / 10_000 % 100, first / 100 % 100);
    format!("{list}/{:06}/{:02}/{:02}/{first:012}.jsonl", folders.0, folders.1, folders.2)
}

fn is_text(path: &str) -> bool {
    // git quotes a name with odd characters.
    path.trim_start_matches('"').starts_with(TEXTS)
}

fn write_segments(
    input: &mut dyn Write,
    list: &str,
    mut first: u64,
    lines: &[Line],
) -> std::io::Result<()> {
    for run in runs(lines) {
        let bytes: usize = run.iter().map(|line| line.text.len() + 1).sum();
        writeln!(input, "M 100644 inline {}\ndata {bytes}", segment_path(list, first))?;
        run.iter().try_for_each(|line| writeln!(input, "{}", line.text))?;
        first += run.len() as u64;
    }
    Ok(())
}
