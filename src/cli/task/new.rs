//! `credence task new`

use std::path::Path;

use clap::ArgGroup;

use crate::{
    Error, Result,
    cli::{Outcome, output::print_json},
    tasks::{
        Constraints, CoverKind, Critic, Input, MapReduce, MustCover, ResultVersion, Risk,
        SpecVersion, Strategy, TaskSpec, Trigger, Window, Workspace,
    },
};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("aim").args(["objective", "questions"]).multiple(true).required(true))]
#[command(group = ArgGroup::new("material").args(["inputs", "git_diff", "tool"]).multiple(true).required(true))]
pub(in crate::cli) struct Arguments {
    /// What the task is for [default: the first question]
    #[arg(long, value_name = "TEXT")]
    objective: Option<String>,
    /// A question to answer [default: the objective]
    #[arg(long = "question", short, value_name = "TEXT")]
    questions: Vec<String>,
    /// A file, folder or glob; PDFs and images are known by their names
    #[arg(long = "input", short, value_name = "PATH", num_args = 1..)]
    inputs: Vec<String>,
    /// What HEAD changed since it left BASE
    #[arg(long, value_name = "BASE[...HEAD]")]
    git_diff: Option<String>,
    /// The output that `task save` kept for this tool and --args
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The tool's arguments, as a JSON object
    #[arg(long, value_name = "JSON", requires = "tool", value_parser = super::save::object)]
    args: Option<serde_json::Map<String, serde_json::Value>>,
    /// What the reading must include; TYPE is keyword (the default), time_window, path_glob, module or note
    #[arg(long, value_name = "[TYPE:]VALUE", value_parser = must_cover)]
    must_cover: Vec<MustCover>,
    /// Sets the share of claims that `task verify` samples
    #[arg(long, default_value = "medium", ignore_case = true)]
    risk: Risk,
    /// The task's id [default: the date and six random digits]
    #[arg(long)]
    id: Option<String>,
    /// The most that the whole result may take, 200 to 8000 [default: 1200]
    #[arg(long, value_name = "N")]
    max_output_tokens: Option<usize>,
    /// 1 to 200 [default: 25]
    #[arg(long, value_name = "N")]
    max_claims: Option<usize>,
    /// 1 to 10 [default: 1]
    #[arg(long, value_name = "N")]
    evidence_per_claim_min: Option<usize>,
    /// 40 to 2000 [default: 240]
    #[arg(long, value_name = "N")]
    quote_max_chars: Option<usize>,
    /// What gets shards and a coverage entry of its own
    #[arg(long, default_value = "by_input")]
    strategy: Strategy,
    /// When the critic pass runs
    #[arg(long, value_name = "TRIGGER", default_value = "on_conflict")]
    critic: Trigger,
}

pub(super) fn run(arguments: Arguments, project: &Workspace) -> Result<Outcome> {
    let mut inputs =
        arguments.inputs.iter().map(|path| input(project, path)).collect::<Result<Vec<_>>>()?;
    inputs.extend(arguments.git_diff.map(|range| {
        let (base, head) =
            range.split_once("...").or(range.split_once("..")).unwrap_or((&range, ""));
        Input::GitDiff {
            base: base.into(),
            head: if head.is_empty() { "HEAD" } else { head }.into(),
            paths: Vec::new(),
        }
    }));
    inputs.extend(
        arguments.tool.map(|tool| Input::Mcp { tool, args: arguments.args.unwrap_or_default() }),
    );
    let objective =
        arguments.objective.or(arguments.questions.first().cloned()).unwrap_or_default();
    let usual = project.settings.constraints;
    let spec = TaskSpec {
        version: SpecVersion::V1,
        task_id: arguments.id.unwrap_or_else(|| {
            format!(
                "task-{}-{}",
                chrono::Utc::now().format("%Y%m%d"),
                hex::encode(rand::random::<[u8; 3]>())
            )
        }),
        questions: if arguments.questions.is_empty() {
            vec![objective.clone()]
        } else {
            arguments.questions
        },
        objective,
        inputs,
        must_cover: arguments.must_cover,
        constraints: Constraints {
            max_output_tokens: arguments.max_output_tokens.unwrap_or(usual.max_output_tokens),
            max_claims: arguments.max_claims.unwrap_or(usual.max_claims),
            evidence_per_claim_min: arguments
                .evidence_per_claim_min
                .unwrap_or(usual.evidence_per_claim_min),
            quote_max_chars: arguments.quote_max_chars.unwrap_or(usual.quote_max_chars),
        },
        output_schema: ResultVersion::V1,
        risk_level: arguments.risk,
        map_reduce: MapReduce { strategy: arguments.strategy, ..MapReduce::default() },
        critic: Critic { trigger: arguments.critic, ..Critic::default() },
    };
    spec.check()
        .map_err(|cause| Error::input("invalid-spec", cause, "see `credence task new --help`"))?;
    print_json(&spec).map(|()| Outcome::Done)
}

/// A spec's paths start at the project's root, wherever the command was typed.
fn input(project: &Workspace, typed: &str) -> Result<Input> {
    let typed = Path::new(typed);
    let path =
        project.name(&std::path::absolute(typed).map_err(|cause| Error::unreadable(typed, cause))?);
    Ok(match typed.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("pdf") => Input::Pdf { path },
        Some("png" | "jpg" | "jpeg" | "gif" | "webp") => Input::Image { path },
        _ => Input::File { path, hint: String::new() },
    })
}

fn must_cover(text: &str) -> Result<MustCover, String> {
    let typed = text.split_once([':', '=']).and_then(|(kind, value)| {
        Some((
            serde_json::from_value(kind.trim().to_lowercase().replace('-', "_").into()).ok()?,
            value,
        ))
    });
    let (kind, value) = typed.unwrap_or((CoverKind::Keyword, text));
    if kind == CoverKind::TimeWindow {
        Window::parse(value)?;
    }
    Ok(MustCover { kind, value: value.trim().into() })
}
