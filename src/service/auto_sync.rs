//! `--auto-sync`: decisions are published when signed, and sessions pull by themselves.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{OnceLock, atomic::Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use ledger_format::Timestamp;

use super::{Open, Options, Service};
use crate::service::IDLE_GRACE;
use crate::{
    Error, Ledger, Result, Signer, SyncOptions, Synced, platform,
    remote::{CopyState, START_WAIT, StartedSync},
    text::count,
    time,
};

const POLL: Duration = Duration::from_millis(10);
/// Within one sitting, a copy that is younger than this is not pulled again before a decision.
const FRESH_ENOUGH: Duration = Duration::from_secs(10);

static SYNC_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Has background syncs run as `PROGRAM sync --automatic`, so that they outlast a hook. Otherwise
/// they run on a thread.
pub(crate) fn sync_in_background_with(program: PathBuf) {
    _ = SYNC_PROGRAM.set(program);
}

impl Service {
    /// With automatic syncs on, starts one and waits under 2 s for it to pull. Call it as a session starts.
    pub fn pull_at_start(&self) {
        let (began, started) = (time::now(), Instant::now());
        let is_awaited =
            |copy: CopyState| !copy.was_read_since(began) && !copy.has_failed_since(began);
        if self.start_sync_if(began, |_| true) {
            // An idle store that this process keeps open would only delay the sync.
            self.close();
            while started.elapsed() < START_WAIT && self.copy_state().is_some_and(is_awaited) {
                thread::sleep(POLL);
            }
        }
    }

    /// With automatic syncs on, starts one if there was none in the last minute. It does not wait.
    /// An [`Agent`](super::Agent) does this by itself whenever it reads.
    pub fn pull_if_due(&self) {
        self.start_sync_if(time::now(), CopyState::is_due);
    }

    /// One background sync. It signs with the agent key alone, and notes a failure for `status`.
    pub(crate) fn sync_unattended(&self) -> Result<Synced> {
        self.sync_and_note(None)
    }

    /// Before context is served: keeps the copy fresh, and says so if it may not be. Fails if a strict
    /// policy bounds its age, or `is_strict`, and it is older.
    pub(crate) fn check_copy_age(&self, is_strict: bool) -> Result<Option<String>> {
        if self.copy_state().is_none() {
            return Ok(None);
        }
        let (limit, is_strict) = self.with(|ledger| {
            ledger.read(|view| {
                let is_strict = is_strict || view.policy().terms.strict_hooks;
                Ok((view.settings().max_copy_age_seconds, is_strict))
            })
        })?;
        let is_too_old = |copy: &CopyState| {
            limit.is_some_and(|limit| copy.age().is_none_or(|age| age.as_secs() > limit))
        };
        // After a pause in the work the copy is old through nobody's fault, so a pull comes first.
        match self.copy_state().filter(|it| is_strict && is_too_old(it) && !it.is_unanswered()) {
            Some(_) => self.pull_at_start(),
            None => self.pull_if_due(),
        }
        let Some(copy) = self.copy_state() else { return Ok(None) };
        match limit.filter(|_| is_too_old(&copy)).map(time::format_duration) {
            Some(limit) if is_strict => Err(Error::refused(
                "copy-too-old",
                format!("{}, and the policy allows {limit}", copy.describe_age()),
                "run `credence sync`",
            )),
            Some(_) => Ok(Some(copy.describe_age())),
            None if copy.is_unanswered() => {
                Ok(Some(format!("the remote could not be read, and {}", copy.describe_age())))
            }
            None => Ok(None),
        }
    }

    /// With automatic syncs on, takes in the team's news, so that a revocation finds every key and
    /// an approval knows its repository. Without the remote, the decision is made on this copy.
    pub(super) fn pull_before_deciding(&self) {
        let Some(copy) = self.copy_state().filter(|copy| copy.syncs_automatically) else { return };
        let is_fresh = copy.age().is_some_and(|age| age < FRESH_ENOUGH);
        let is_down = copy.is_unanswered() && !copy.is_due();
        if self.0.has_pulled.swap(true, Relaxed) && (is_fresh || is_down) {
            return;
        }
        match self.sync_and_note(None) {
            Ok(synced) => self.tell_of_losses(&synced),
            Err(error) => {
                self.0.left_unpublished.store(true, Relaxed);
                self.tell(&format!("could not pull first ({error}), and {}", copy.describe_age()));
            }
        }
    }

    /// Publishes what was just signed, if syncs are automatic. The decision holds here
    /// whatever comes of it, so a failure is only a notice. `signer` is used only if the agent key will not do.
    pub(super) fn publish(&self, signer: Option<&Signer>) {
        let Some(copy) = self.copy_state() else { return };
        let was_left = &self.0.left_unpublished;
        if !copy.syncs_automatically {
            if !was_left.swap(true, Relaxed) {
                self.tell("the team and CI will see this once you run `credence sync`");
            }
            return;
        }
        // In a long review, a remote that is down should cost one wait and not one for each decision.
        let outcome = match was_left.load(Relaxed) && copy.is_unanswered() && !copy.is_due() {
            true => Err("it was down a moment ago".to_owned()),
            false => self.sync_and_note(signer).map_err(|error| error.to_string()),
        };
        was_left.store(outcome.is_err(), Relaxed);
        match outcome {
            Ok(synced) => self.tell_of_losses(&synced),
            Err(cause) => self.tell(&format!(
                "this holds here, but has not reached the remote ({cause}); the next sync publishes it"
            )),
        }
    }

    fn tell_of_losses(&self, synced: &Synced) {
        for event in &synced.void {
            let (position, signer, reason) = (event.position, &event.signer, &event.reason);
            self.tell(&format!(
                "event {position}, by {signer}, lost a race and has no effect: {reason}"
            ));
        }
        synced.tainted.iter().for_each(|id| {
            self.tell(&format!("belief {} rests on something quarantined meanwhile", id.short()));
        });
        synced.dropped.iter().for_each(|event| self.tell(&format!("no longer in effect: {event}")));
        if let Some(file) = &synced.set_aside {
            let (file, again) = (file.display(), count(synced.signed_again.len(), "event"));
            self.tell(&format!(
                "no merge could carry this copy's events, so they were moved to `{file}`, and {again} that took trust away signed again"
            ));
        }
    }

    fn sync_and_note(&self, person: Option<&Signer>) -> Result<Synced> {
        let (began, copy) = (time::now(), self.copy_state());
        let agent = Signer::open(self.agent_key_path()?).ok();
        copy.iter().try_for_each(|copy| copy.note_attempt(began))?;
        self.close();
        let synced =
            StartedSync::new(self.project(), &SyncOptions::default()).and_then(|mut sync| {
                let mut finish = |ledger: &mut Ledger| match sync.finish(
                    ledger,
                    agent.as_ref(),
                    person.is_some(),
                )? {
                    Some(synced) => Ok(synced),
                    None => sync.finish(ledger, person, false).map(Option::unwrap_or_default),
                };
                // The turn may be borrowed, so that a suspended server holds back no decision.
                self.telling(&mut Open::new(self.open_local(IDLE_GRACE)?), |open| {
                    finish(&mut open.ledger)
                })
            });
        if let (Err(error), Some(copy)) = (&synced, copy) {
            copy.note_failure(began, error)?;
        }
        synced
    }

    /// False if none was started. A store that cannot be written cannot be synced either.
    fn start_sync_if(&self, now: Timestamp, is_wanted: impl Fn(&CopyState) -> bool) -> bool {
        let copy = self.copy_state().filter(|copy| copy.syncs_automatically && is_wanted(copy));
        let Some(copy) = copy.filter(|copy| copy.note_attempt(now).is_ok()) else { return false };
        let started = match SYNC_PROGRAM.get() {
            Some(program) => self.spawn_sync(program),
            None => {
                let options = Options { on_notice: None, ..self.0.options.clone() };
                let service = Self::open_with(self.root(), options);
                thread::Builder::new().spawn(move || service?.sync_unattended()).map(drop)
            }
        };
        let failed =
            |cause| copy.note_failure(now, &Error::io("start a sync in", self.root(), cause));
        started.map_err(failed).is_ok()
    }

    fn spawn_sync(&self, program: &Path) -> std::io::Result<()> {
        let mut command = Command::new(program);
        command.args(["sync", "--automatic"]).current_dir(self.root());
        // A client waits for a hook's pipes to close, and nobody is there to answer a dialog.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.env("SSH_ASKPASS_REQUIRE", "never").env("GCM_INTERACTIVE", "never");
        platform::start_without_terminal(&mut command);
        let mut child = command.spawn()?;
        thread::Builder::new().spawn(move || child.wait()).map(drop)
    }

    /// A link that cannot be read fails the call that opens the store.
    fn copy_state(&self) -> Option<CopyState> {
        CopyState::of(&self.project().store_of(self.ledger_id().ok()?)).ok()?
    }
}
