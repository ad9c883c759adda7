//! One run of a hook: read the call, decide, and answer in time.

use std::{
    io::{self, BufReader},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use serde_json::Value;

use super::{
    Call, Client, HookPoint, briefing, call, compaction, guard, record::Recorder, reply::Reply,
    steer, strictness, unapproved,
};
use crate::{
    Error, Pins, Result,
    clients::{HOOK_DEADLINE_SECONDS, has_hooks},
    project::Project,
    service::{Options, Service},
    tasks::Settings,
};

/// The part of the deadline in which the client must have sent its input.
const INPUT_SECONDS: u64 = 3;

/// Short enough that the reply can still name whoever holds the store.
const STORE_WAIT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone)]
pub(crate) struct Hook {
    pub client: Client,
    /// Block as a strict policy would, whatever the ledger says or if there is none.
    pub strict: bool,
    pub pins: Pins,
}

impl Hook {
    /// Reads a call from standard input, and gives what to print. The only error is input that
    /// cannot be read: a client lets the action through on most failures, so those become replies.
    pub fn answer(self) -> Result<Value> {
        let client = self.client;
        let call = within(INPUT_SECONDS, move || Call::read(client, BufReader::new(io::stdin())));
        let call = Arc::new(call.ok_or_else(|| call::unreadable("it did not arrive in time"))??);
        let Some(point) = call.point else { return Ok(Reply::default().render(&call)) };
        let (hook, shared) = (self.clone(), Arc::clone(&call));
        let reply =
            within(HOOK_DEADLINE_SECONDS - INPUT_SECONDS, move || hook.decide(&shared, point));
        let reply = reply.unwrap_or_else(|| Err(too_slow()));
        Ok(reply.unwrap_or_else(|error| self.undecided(&call, point, &error)).render(&call))
    }

    fn decide(&self, call: &Call, point: HookPoint) -> Result<Reply> {
        let project = Project::find(&call.project_folder());
        let settings = project.clone().and_then(|project| Settings::load(project.root()));
        let limits = settings.clone().unwrap_or_default();
        if point == HookPoint::BeforeTool {
            let objection = (call.script().and_then(|script| guard::objection(&script)))
                .or_else(|| guard::private::objection(call, project.as_ref().ok()?))
                .or_else(|| steer::before_read(call, &limits));
            if let Some(reason) = objection {
                return Ok(Reply::block(reason));
            }
        }
        let project = project?;
        let (mut reply, mut startup_files) = (Reply::default(), Vec::new());
        // Where the client also runs hooks of its own, those do the talking.
        let is_repeat = call.borrowed && has_hooks(project.root(), call.client);
        if is_repeat && !point.can_block() {
            return Ok(reply);
        }
        let (service, notices) = self.open(&project)?;
        let recorder = Recorder::new(call, &service, &project).filter(|_| !is_repeat);
        match point {
            HookPoint::AfterTool => reply.context = steer::after_output(call, &limits),
            HookPoint::BeforeCompaction => compaction::note(call, &project),
            HookPoint::End => service.pull_if_due(),
            _ => {
                let copy_age = super::sync::refresh(&service, point, self.strict);
                let policy = service.gated(None).hook_policy()?;
                strictness::note(&project, policy.ledger_id, policy.is_strict);
                // Only now, since a copy that is too old blocks only where strictness is noted.
                let copy_age = copy_age?;
                let blocks = (self.strict || policy.is_strict) && point.can_block();
                let checked = unapproved::check(call, point, &service, &policy.reviews, blocks)?;
                (reply, startup_files) = (checked.reply, checked.startup_files);
                recorder.iter().for_each(|it| it.apply_policy(&mut reply, &policy, blocks));
                copy_age.inspect(|age| super::sync::warn(&mut reply, age));
            }
        }
        recorder.iter().for_each(|it| it.observe(&mut reply));
        let may_serve = reply.block.is_none() && !is_repeat;
        let is_briefing = may_serve && briefing::is_due(call, point, &project);
        if is_briefing || may_serve && point == HookPoint::Prompt {
            // A warning must reach its readers even if no belief can.
            let briefed = service.project_agent().and_then(|agent| match is_briefing {
                true => briefing::add(&mut reply, &agent, call, startup_files),
                false => super::prompt::add(&mut reply, &agent, call),
            });
            if let Err(error) = briefed {
                reply
                    .tell(&format!("Credence served no beliefs: {error}. Next: {}.", error.hint()));
            }
        }
        notices.try_iter().for_each(|notice| reply.tell(&format!("Credence: {notice}")));
        if let (HookPoint::Start, Err(error)) = (point, settings) {
            reply.tell(&format!("Credence: {error}, so the default limits apply."));
        }
        Ok(reply)
    }

    /// The project's service, and its notices for the person. The store is opened only if it is used.
    /// A hook inherits the person's environment, so it never takes `--key` or CREDENCE_KEY.
    fn open(&self, project: &Project) -> Result<(Service, mpsc::Receiver<String>)> {
        let (sender, notices) = mpsc::channel();
        let options = Options {
            pins: self.pins.clone(),
            wait: Some(STORE_WAIT),
            on_notice: Some(Arc::new(move |notice| _ = sender.send(notice.to_owned()))),
            ..Options::default()
        };
        Ok((Service::open_with(project.root(), options)?, notices))
    }

    /// The reply when context could not be checked.
    fn undecided(&self, call: &Call, point: HookPoint, error: &Error) -> Reply {
        let message =
            format!("Credence could not check this project: {error}. Next: {}.", error.hint());
        let project = Project::find(&call.project_folder());
        let has_no_ledger = project.as_ref().is_ok_and(Project::lacks_ledger);
        let is_strict = self.strict || project.is_ok_and(|it| strictness::was_noted(&it));
        let mut reply = Reply::default();
        if is_strict && point.can_block() {
            reply.block = Some(message);
        } else if matches!(point, HookPoint::Start | HookPoint::Prompt) || !has_no_ledger {
            reply.tell(&message);
        }
        reply
    }
}

/// What `work` returns, unless it is late or dies. A late thread ends with the process, which the
/// store survives as it does a crash.
fn within<T: Send + 'static>(seconds: u64, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || _ = sender.send(work())).ok()?;
    receiver.recv_timeout(Duration::from_secs(seconds)).ok()
}

fn too_slow() -> Error {
    Error::unavailable(
        "hook-timeout",
        "the check did not finish in time",
        "run `credence status`, which waits for other commands and finishes any recovery",
    )
}
