//! The MCP front end: a stdio server whose tools call the same use cases as the command line.

mod params;

use crate::agent::{self, Caller, Vendor};
use crate::api::capture::{CaptureAnswer, CaptureView};
use crate::api::list::list;
use crate::api::status::{StatusView, TaskCount};
use crate::api::threads::Added;
use crate::capture;
use crate::capture::Capture;
use crate::capture::plan_file;
use crate::catalog::listing;
use crate::catalog::listing::Filter;
use crate::document::clean;
use crate::problem::{explain, usage};
use crate::review::briefing;
use crate::review::delivery;
use crate::review::progress;
use crate::review::session::{Anchor, Command, Session};
use crate::review::{Message, fits_one_answer};
use crate::text::one_line;
use crate::workspace::Workspace;
use anyhow::Result;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;

type Request = RequestContext<RoleServer>;

#[derive(Clone)]
struct Server {
    dir: PathBuf,
}

/// Whoever calls a tool is an agent. Some name their session in the request.
fn caller(request: &Request) -> Caller {
    let client = request.client_info().map_or("mcp".into(), |client| one_line(&client.name, 60));
    let vendor = Vendor::ALL.into_iter().map(Vendor::name).find(|name| client.to_lowercase().contains(name));
    let mut session_keys = Vendor::ALL.into_iter().filter_map(Vendor::mcp_session_key);
    let session = session_keys.find_map(|key| request.meta.0.0.get(key)?.as_str());
    agent::mcp_caller(vendor, session).unwrap_or(Caller { agent: client, ..Caller::default() })
}

/// What a tool gives: text for the model, and perhaps the same as JSON for programs.
struct Answer {
    text: String,
    structured: Option<Value>,
    /// What a command would print on standard error.
    notices: Vec<String>,
}

impl Answer {
    fn text(text: String) -> Answer {
        Answer { text, structured: None, notices: Vec::new() }
    }

    fn json(view: impl Serialize) -> Result<Answer> {
        let value = serde_json::to_value(view)?;
        Ok(Answer { text: value.to_string(), structured: Some(value), notices: Vec::new() })
    }

    /// JSON that grows with a plan. Some agents show the model only the structured form, so one too long has none.
    fn long_json(workspace: &Workspace, owner: &str, view: impl Serialize) -> Result<Answer> {
        let answer = Answer::json(&view)?;
        if fits_one_answer(&answer.text) {
            return Ok(answer);
        }
        delivery::deliver(workspace, owner, &Message::of_lines(&serde_json::to_string_pretty(&view)?)).map(Answer::text)
    }

    /// MCP requires an object here. Given none, Gemini CLI uses any text that reads as JSON, and then fails the call
    /// if that is not an object.
    fn structured_form(&self) -> Option<Value> {
        let value = self.structured.clone().or_else(|| serde_json::from_str(&self.text).ok())?;
        Some(if value.is_object() { value } else { json!({"result": value}) })
    }
}

impl Server {
    fn call(&self, request: &Request, work: impl FnOnce(&Workspace) -> Result<Answer>) -> CallToolResult {
        match Workspace::open(&self.dir).and_then(|workspace| work(&workspace.acting_as(Some(caller(request))))) {
            Ok(answer) => {
                let structured = answer.structured_form();
                let texts = [answer.text].into_iter().chain(answer.notices);
                let mut result = CallToolResult::success(texts.map(ContentBlock::text).collect());
                result.structured_content = structured;
                result
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(explain(&error))]),
        }
    }
}

// Codex runs a tool without asking only if it is marked neither destructive nor open-world. A brief has no
// structured form here, because some agents show the model that form in place of the text.
#[tool_router]
impl Server {
    /// Store a plan for the user to review, or a new version of one. Give the Markdown as `text`, or name a `file`.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    fn capture(&self, Parameters(params): Parameters<params::Capture>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let params::Capture { text, file, plan_id, parent, title, name, note, branch } = params;
            let (text, owner) = match (text, file) {
                (Some(text), None) => (clean(&text)?, None),
                (None, Some(file)) => plan_file::read_plan_file(workspace, &workspace.cwd.join(file), true)?,
                _ => return Err(usage("a capture needs the plan", "give either `text` or `file`")),
            };
            let captured = capture::store_version(
                workspace,
                Capture {
                    text,
                    plan_id,
                    owner,
                    parent: parent.map(String::from),
                    title,
                    name,
                    note,
                    branch,
                    source: None,
                },
            )?;
            let answer = CaptureAnswer { capture: CaptureView::new(&captured), message: captured.describe() };
            Answer::long_json(workspace, captured.id.as_str(), answer)
        })
    }

    /// List this repository's plans, newest first.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn list(&self, Parameters(params): Parameters<params::List>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let (plans, _) = listing::list(workspace, Filter { archived: params.archived, ..Filter::default() })?;
            Answer::long_json(workspace, "list", list(&plans))
        })
    }

    /// The text of a version, or with `part`, of a file that a long answer told you to read.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn show(&self, Parameters(params): Parameters<params::Show>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            if let Some(part) = &params.part {
                return delivery::read_part(workspace, part.as_ref()).map(Answer::text);
            }
            let (plan, version) = params.find(workspace)?;
            delivery::deliver_text(workspace, &plan.id, &workspace.text(&version)?).map(Answer::text)
        })
    }

    /// The brief for revising a version: the next step, the reviewer's edits and comments, and where its text is.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    fn revise(&self, Parameters(params): Parameters<params::Revise>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let (plan, version) = params.named.find(workspace)?;
            briefing::revise_for_agent(workspace, &plan, &version, params.to_file).map(Answer::text)
        })
    }

    /// The brief for building a version. Call it before your first edit; it records that you are building.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    fn execute(&self, Parameters(named): Parameters<params::Named>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let (plan, version) = named.find(workspace)?;
            let brief = briefing::execute(workspace, &plan, &version, true)?;
            Ok(Answer { notices: brief.notices(), ..Answer::text(delivery::deliver_brief(workspace, &brief)?) })
        })
    }

    /// Comment on lines of a version, or on the whole plan. The comment is marked as yours.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    fn comment(&self, Parameters(params): Parameters<params::Comment>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let lines = params.lines.map(|lines| String::from(lines).parse()).transpose()?;
            let command = Command::Comment { text: params.text, label: params.label, anchor: lines.map(Anchor::lines) };
            Answer::json(Added { id: params.named.run(workspace, command)?.id })
        })
    }

    /// A plan's state, its numbered tasks, and which of the files that it names have changed since it was written.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn status(&self, Parameters(named): Parameters<params::Latest>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let (plan, version) = named.find(workspace)?;
            let standing = progress::status(workspace, plan, version)?;
            Answer::long_json(workspace, standing.plan.id.as_str(), StatusView::new(&standing))
        })
    }

    /// Record that you have finished a task, by its number in the brief.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    fn done(&self, Parameters(params): Parameters<params::Done>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let (plan, version) = params.named.find(workspace)?;
            let tasks = progress::done(workspace, &plan, &version, params.task, false)?;
            Answer::json(TaskCount::new(&tasks))
        })
    }

    /// Answer a comment. Answers to questions go here, never into the plan.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    fn reply(&self, Parameters(params): Parameters<params::Reply>, request: Request) -> CallToolResult {
        self.call(&request, |workspace| {
            let command = Command::Reply { to: params.comment_id, text: params.text, resolve: params.resolve };
            let outcome = Session::briefly(workspace, &params.plan_id)?.run_on("latest", command)?;
            Answer::json(Added { id: outcome.id })
        })
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("planx", env!("CARGO_PKG_VERSION")))
            .with_instructions("planx keeps plans in this git repository. Capture a plan, then stop: the user reviews it. Only they can approve. A long answer names files to read; `show` with `part` reads one.")
    }
}

pub fn serve(dir: PathBuf) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { Ok(Server { dir }.serve(rmcp::transport::stdio()).await?.waiting().await.map(drop)?) })
}
