//! Progress bars for long work. They show only in the command line, and only on a terminal.

use std::{
    fs::File,
    io::{self, BufReader, IsTerminal, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressBarIter, ProgressFinish, ProgressStyle};

/// Shorter files are read before a bar could be seen.
const WORTH_A_BAR_BYTES: u64 = 16 << 20;
const WORTH_A_BAR_EVENTS: u64 = 50_000;

static IS_ENABLED: AtomicBool = AtomicBool::new(false);

pub(crate) type Watched = BufReader<ProgressBarIter<File>>;

pub(crate) fn enable() {
    IS_ENABLED.store(true, Ordering::Relaxed);
}

/// For a server, whose terminal nobody is waiting at.
pub(crate) fn disable() {
    IS_ENABLED.store(false, Ordering::Relaxed);
}

pub(crate) fn bar(label: &'static str, length: u64) -> ProgressBar {
    if !IS_ENABLED.load(Ordering::Relaxed) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%")
        .unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(length)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}

/// For work of unknown length. It shows until it is dropped.
pub(crate) fn busy(label: &'static str) -> ProgressBar {
    let spinner = bar(label, 0);
    if !spinner.is_hidden() {
        spinner.set_style(ProgressStyle::default_spinner());
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

/// Tells the person at the terminal what the work is waiting for them to do.
pub(crate) fn prompt(request: &str) {
    if IS_ENABLED.load(Ordering::Relaxed) && io::stderr().is_terminal() {
        _ = writeln!(io::stderr(), "{request}");
    }
}

/// Counts `events`, of which there are `length`, as they pass.
pub(crate) fn count<I: Iterator>(events: I, length: u64) -> impl Iterator<Item = I::Item> {
    let bar = (length >= WORTH_A_BAR_EVENTS).then(|| bar("reading events", length));
    events.inspect(move |_| bar.iter().for_each(|bar| bar.inc(1)))
}

pub(crate) fn watch(label: &'static str, file: File) -> Watched {
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    let bar = if length < WORTH_A_BAR_BYTES { ProgressBar::hidden() } else { bar(label, length) };
    BufReader::with_capacity(256 << 10, bar.wrap_read(file))
}
