//! Serving the review on loopback. The review itself stays on the caller's thread, which owns the repository.

use super::actions::{Request as Deed, Reviewer, Wanted};
use super::{diagram, page};
use crate::plan::{ObjectId, PlanId};
use crate::problem::{explain, failure};
use crate::review::session::Session;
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
use std::sync::mpsc::{Sender, channel};

pub struct Options<'a> {
    /// The versions named, as for `planx diff`.
    pub a: Option<&'a str>,
    pub b: Option<&'a str>,
    pub port: Option<u16>,
    pub open: bool,
    /// Return at the first decision.
    pub once: bool,
}

type ReviewerCall = Box<dyn FnOnce(&mut Reviewer) + Send>;

#[derive(Clone)]
struct Link(Sender<ReviewerCall>);

impl Link {
    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Reviewer) -> Result<T> + Send + 'static,
    ) -> Result<T, (StatusCode, String)> {
        let (reply, answer) = tokio::sync::oneshot::channel();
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
    let mut response = match has_token && is_own(request.headers()) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "Open the address that planx printed.\n").into_response(),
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
struct Block {
    commit: ObjectId,
    line: usize,
}

async fn draw(State(link): State<Link>, Query(block): Query<Block>) -> Result<Response, (StatusCode, String)> {
    let code = link.ask(move |reviewer| reviewer.diagram_code(block.commit, block.line)).await?;
    let svg = tokio::task::spawn_blocking(move || diagram::draw_apart(&code)).await.ok().flatten();
    Ok(svg.map_or(StatusCode::UNPROCESSABLE_ENTITY.into_response(), |svg| {
        ([(header::CONTENT_TYPE, "image/svg+xml")], svg).into_response()
    }))
}

fn routes(token: &str, link: Link) -> Router {
    let home = async |State(link): State<Link>, Query(wanted): Query<Wanted>| {
        link.ask(|reviewer| reviewer.state(wanted))
            .await
            .map(|state| Html(page::page(&state, true, "<p>This review needs JavaScript.</p>")))
    };
    let state = async |State(link): State<Link>, Query(wanted): Query<Wanted>| {
        link.ask(|reviewer| reviewer.state(wanted)).await.map(Json)
    };
    let pulse = async |State(link): State<Link>| link.ask(|reviewer| reviewer.pulse()).await.map(Json);
    let act = async |State(link): State<Link>, Json(deed): Json<Deed>| {
        link.ask(|reviewer| reviewer.act(deed)).await.map(Json)
    };
    let paths =
        [("", get(home)), ("state", get(state)), ("pulse", get(pulse)), ("diagram", get(draw)), ("act", post(act))];
    let router = paths
        .into_iter()
        .fold(Router::new(), |router, (name, handler)| router.route(&format!("/{token}/{name}"), handler));
    let limit = DefaultBodyLimit::max(2 * crate::document::MAX_PLAN_BYTES);
    router.layer(limit).layer(middleware::from_fn_with_state(token.to_owned(), guard)).with_state(link)
}

/// With no display, the only browsers are text ones, which would take over the terminal.
fn open_browser(url: String) {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(target_os = "linux") || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].iter().any(is_set) {
        std::thread::spawn(move || webbrowser::open(&url));
    }
}

/// Serves until the process ends or, with `once`, until a decision. `announce` is given the address first.
pub fn serve(
    workspace: &Workspace,
    id: &PlanId,
    options: Options,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let opening =
        Wanted { version: options.b.or(options.a).map(String::from), base: options.b.and(options.a).map(String::from) };
    let mut reviewer = Reviewer {
        session: Session::open(workspace, id, crate::review::session::Saving::EventsAtOnce)?,
        opening,
        is_once: options.once,
        is_over: false,
        stamp: 0,
    };
    crate::review::compare::Comparison::select(&reviewer.session.plan, options.a, options.b)?;
    let port = options.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| failure(format!("cannot listen on port {port}: {error}"), "choose another with --port"))?;
    let mut token = [0; 16];
    getrandom::fill(&mut token).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
    let (token, (sender, calls), (stop, stopped)) =
        (hex::encode(token), channel(), tokio::sync::oneshot::channel::<()>());
    let (url, router) = (format!("http://{}/{token}/", listener.local_addr()?), routes(&token, Link(sender)));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (finished, has_finished) = channel();
    std::thread::spawn(move || {
        let run = async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router)
                .with_graceful_shutdown(async { _ = stopped.await })
                .await
        };
        _ = finished.send(runtime.block_on(run));
    });
    announce(&url)?;
    if options.open {
        open_browser(url);
    }
    while let Some(call) = (!reviewer.is_over).then(|| calls.recv().ok()).flatten() {
        call(&mut reviewer);
    }
    drop((stop, calls));
    // Long enough for the last answer to go out. A browser may hold an idle connection for much longer.
    Ok(has_finished.recv_timeout(std::time::Duration::from_secs(1)).unwrap_or(Ok(()))?)
}
