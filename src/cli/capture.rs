use super::context::{Context, keep_text_on_failure};
use crate::agent;
use crate::api::capture::CaptureView;
use crate::capture::{self, Capture, plan_file};
use crate::problem::usage;
use crate::review::work_file::read_input;
use crate::text::visible;
use anyhow::Result;
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

/// Store a plan, or a new version of one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  planx capture plan.md
  planx capture plan.md --plan-id rate-limit --parent v2
  planx capture other.md --plan-id rate-limit --branch with-redis")]
pub struct Args {
    /// The Markdown file; `-` or none for standard input
    #[arg(value_name = "FILE", group = "input")]
    path: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, value_name = "FILE", group = "input")]
    file: Option<PathBuf>,
    /// Read the plan from standard input
    #[arg(long, group = "input")]
    stdin: bool,
    /// Add a version to this plan
    #[arg(long, value_name = "ID")]
    plan_id: Option<String>,
    /// The version that this one revises [default: the latest]
    #[arg(long, value_name = "VER")]
    parent: Option<String>,
    /// Store it as a named alternative, leaving the latest as it is
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The title [default: the plan's own]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The id for a new plan; with --plan-id it has no effect
    #[arg(long)]
    name: Option<String>,
    /// What changed, for the log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// What wrote the plan [default: the agent]
    #[arg(long, value_name = "AGENT")]
    source: Option<String>,
    /// The agent to hand the plan back to [default: the one running this command]
    #[arg(long)]
    agent: Option<String>,
    /// The agent's session [default: from its environment]
    #[arg(long, value_name = "SESSION")]
    session_id: Option<String>,
}

impl Args {
    pub fn run(self, cx: &mut Context) -> Result<()> {
        let Args {
            path,
            file,
            stdin: from_stdin,
            plan_id,
            parent,
            branch,
            title,
            name,
            note,
            source,
            agent,
            session_id,
        } = self;
        // A source such as a model's name only labels the version, and must not hide the agent that is running.
        let named = source.as_deref().filter(|source| !agent::in_agent() || agent::Vendor::parse(source).is_some());
        let workspace =
            cx.confined_workspace()?.acting_as(agent::caller(agent.as_deref().or(named), session_id.as_deref()));
        let path = path.or(file);
        if path.is_none() && !from_stdin && stdin().is_terminal() {
            return Err(usage(
                "there is no plan to capture",
                "name a file, as in `planx capture plan.md`, or pipe the text in",
            ));
        }
        let path = path.filter(|path| path.as_os_str() != "-");
        let (text, owner) = match &path {
            Some(path) => plan_file::read_plan_file(&workspace, path, agent::in_any_agent())?,
            None => (read_input(stdin())?, None),
        };
        let piped = if path.is_none() { text.clone() } else { String::new() };
        let capture = Capture { text, plan_id, owner, parent, title, name, note, branch, source };
        let captured = keep_text_on_failure(&piped, capture::store_version(&workspace, capture))?;
        if let Some(notice) = captured.name_taken() {
            cx.warn(&notice);
        }
        if cx.json {
            return cx.print_json(&CaptureView::new(&captured));
        }
        cx.tell(&workspace, captured.id.as_str(), &format!("{}\n", visible(&captured.describe())))
    }
}
