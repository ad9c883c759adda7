//! Threads that take jobs in turn, and give the results back in the order of the jobs.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

/// They last from job to job, because a new thread's memory must be faulted in. They are not shared,
/// so a caller that is itself in a thread pool cannot starve them.
pub(crate) struct Workers<Job, Done> {
    lanes: Vec<(Sender<Job>, Receiver<Done>)>,
    given: usize,
    taken: usize,
}

impl<Job: Send + 'static, Done: Send + 'static> Workers<Job, Done> {
    /// One for each core. They end when this is dropped.
    pub fn start(work: fn(Job) -> Done) -> Self {
        let lane = |_| {
            let ((jobs, queue), (results, done)) = (mpsc::channel(), mpsc::channel());
            let run = move || queue.into_iter().try_for_each(|job| results.send(work(job)).ok());
            // If it cannot start, `take` finds its lane closed.
            _ = thread::Builder::new().spawn(run);
            (jobs, done)
        };
        let cores = thread::available_parallelism().map_or(1, usize::from).min(16);
        Self { lanes: (0..cores).map(lane).collect(), given: 0, taken: 0 }
    }

    /// Whether one of them might soon have nothing to do.
    pub fn want_more(&self) -> bool {
        self.given - self.taken < 2 * self.lanes.len()
    }

    pub fn are_idle(&self) -> bool {
        self.given == self.taken
    }

    pub fn give(&mut self, job: Job) {
        _ = self.lanes[self.given % self.lanes.len()].0.send(job);
        self.given += 1;
    }

    /// Waits for the oldest job. None if its thread has died.
    pub fn take(&mut self) -> Option<Done> {
        self.taken += 1;
        self.lanes[(self.taken - 1) % self.lanes.len()].1.recv().ok()
    }
}
