//! Serving the review on loopback. The review itself stays on the caller's thread, which owns the repository.

use super::messages::{CommandRequest, Opened, ViewQuery};
use super::reviewer::Reviewer;
use super::{diagram, page};
use crate::plan::{ObjectId, PlanId};
use crate::problem::{explain, failure};
use crate::review::compare::Comparison;
use crate::review::session::{Saving, Seen, Session};
use crate::workspace::Workspace;
use anyhow::Result;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;
use tokio::sync::oneshot;

/// Long enough for the last answer to go out. A browser may hold an idle connection for much longer.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

pub struct Options<'a> {
    /// The versions named, as for `planx diff`.
    pub a: Option<&'a str>,
    pub b: Option<&'a str>,
    pub port: Option<u16>,
    pub open: bool,
    /// Return at the first decision.
    pub once: bool,
}

type Task = Box<dyn FnOnce(&mut Reviewer) + Send>;
type Refusal = (StatusCode, String);

/// Takes work from the server's thread to the review's.
#[derive(Clone)]
struct TaskQueue(Sender<Task>);

impl TaskQueue {
    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Reviewer) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        _ = self.0.send(Box::new(move |reviewer| _ = reply.send(work(reviewer))));
        match answer.await {
            Ok(result) => result.map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, explain(&error))),
            Err(_) => Err((StatusCode::GONE, "The review has ended.".into())),
        }
    }
}

/// A tunnel may give the page another port, but never another host: that would be a rebound name or another site.
fn is_own(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    crate::http::is_loopback(name)
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

async fn guard(State(token): State<String>, request: Request, next: middleware::Next) -> Response {
    // Comparing digests takes the same time however much of a guess is right.
    let given = request.uri().path().split('/').nth(1).unwrap_or("");
    let has_token = crate::text::digest(given.as_bytes()) == crate::text::digest(token.as_bytes());
    let mut response = if has_token && is_own(request.headers()) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "Open the address that planx printed.\n").into_response()
    };
    static POLICY: LazyLock<String> = LazyLock::new(|| page::policy(true) + "; frame-ancestors 'none'");
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY.as_str()),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[derive(Deserialize)]
struct DiagramQuery {
    commit: ObjectId,
    line: usize,
}

async fn draw(State(queue): State<TaskQueue>, Query(query): Query<DiagramQuery>) -> Result<Response, Refusal> {
    let code = queue.ask(move |reviewer| reviewer.diagram_code(query.commit, query.line)).await?;
    match tokio::task::spawn_blocking(move || diagram::draw_in_subprocess(&code)).await {
        Ok(Some(svg)) => Ok(([(header::CONTENT_TYPE, "image/svg+xml")], svg).into_response()),
        _ => Ok(StatusCode::UNPROCESSABLE_ENTITY.into_response()),
    }
}

async fn home(State(queue): State<TaskQueue>, Query(query): Query<ViewQuery>) -> impl IntoResponse {
    let fallback = "<p>This review needs JavaScript.</p>";
    queue.ask(|reviewer| page::page(&reviewer.state(query)?, true, fallback)).await.map(Html)
}

async fn state(State(queue): State<TaskQueue>, Query(query): Query<ViewQuery>) -> impl IntoResponse {
    queue.ask(|reviewer| reviewer.state(query)).await.map(Json)
}

async fn pulse(State(queue): State<TaskQueue>) -> impl IntoResponse {
    queue.ask(|reviewer| reviewer.pulse()).await.map(Json)
}

async fn opened(State(queue): State<TaskQueue>, Json(opened): Json<Opened>) -> impl IntoResponse {
    queue.ask(move |reviewer| reviewer.mark_opened(opened.version)).await.map(Json)
}

async fn summary(State(queue): State<TaskQueue>, Json(seen): Json<Seen>) -> impl IntoResponse {
    queue.ask(move |reviewer| reviewer.summary(&seen)).await.map(Json)
}

async fn command(State(queue): State<TaskQueue>, Json(request): Json<CommandRequest>) -> impl IntoResponse {
    queue.ask(|reviewer| reviewer.run_once(request)).await.map(Json)
}

fn routes(token: &str, queue: TaskQueue) -> Router {
    let path = |name: &str| format!("/{token}/{name}");
    Router::new()
        .route(&path(""), get(home))
        .route(&path("state"), get(state))
        .route(&path("pulse"), get(pulse))
        .route(&path("diagram"), get(draw))
        .route(&path("opened"), post(opened))
        .route(&path("summary"), post(summary))
        .route(&path("command"), post(command))
        .layer(DefaultBodyLimit::max(2 * crate::document::MAX_PLAN_BYTES))
        .layer(middleware::from_fn_with_state(token.to_owned(), guard))
        .with_state(queue)
}

/// With no display, the only browsers are text ones, which would take over the terminal.
fn open_browser(url: String) {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(target_os = "linux") || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].iter().any(is_set) {
        std::thread::spawn(move || webbrowser::open(&url));
    }
}

fn new_token() -> Result<String> {
    let mut token = [0; 16];
    getrandom::fill(&mut token).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
    Ok(hex::encode(token))
}

/// Answers requests on a thread of its own until `stopped`, and then sends how that went.
fn spawn_server(
    listener: TcpListener,
    router: Router,
    stopped: oneshot::Receiver<()>,
) -> Result<Receiver<std::io::Result<()>>> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (sender, result) = channel();
    std::thread::spawn(move || {
        let run = async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            axum::serve(listener, router).with_graceful_shutdown(async { _ = stopped.await }).await
        };
        _ = sender.send(runtime.block_on(run));
    });
    Ok(result)
}

/// Serves until the process ends or, with `once`, until a decision. `announce` is given the address first.
pub fn serve(
    workspace: &Workspace,
    id: &PlanId,
    options: Options,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let session = Session::open(workspace, id, Saving::EventsAtOnce)?;
    Comparison::select(&session.plan, options.a, options.b)?;
    let opening = ViewQuery {
        version: options.b.or(options.a).map(String::from),
        base: options.b.and(options.a).map(String::from),
        held: None,
    };
    let mut reviewer = Reviewer::new(session, opening, options.once);

    let port = options.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| failure(format!("cannot listen on port {port}: {error}"), "choose another with --port"))?;
    let token = new_token()?;
    let url = format!("http://{}/{token}/", listener.local_addr()?);
    let (sender, tasks) = channel();
    let (stop, stopped) = oneshot::channel();
    let server = spawn_server(listener, routes(&token, TaskQueue(sender)), stopped)?;
    announce(&url)?;
    if options.open {
        open_browser(url);
    }

    for task in tasks {
        task(&mut reviewer);
        if reviewer.is_over() {
            break;
        }
    }
    drop(stop);
    if let Ok(result) = server.recv_timeout(SHUTDOWN_GRACE) {
        result?;
    }
    reviewer.check_not_gone()
}
