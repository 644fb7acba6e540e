//! The one page: served live, exported with its data inside, or hosted empty to read links.

use super::rendered::Pictures;
use super::{apart, diagram, view};
use crate::config::Config;
use crate::document::Document;
use crate::exchange::export::{Carries, Export};
use crate::plan::Plan;
use crate::review::compare;
use crate::review::compare::Comparison;
use crate::workspace::Workspace;
use anyhow::Result;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::sync::LazyLock;

const STYLE: &str = concat!(
    include_str!("assets/frame.css"),
    include_str!("assets/text.css"),
    include_str!("assets/changes.css"),
    include_str!("assets/review.css"),
    include_str!("assets/media.css")
);
/// In an order in which each module's top level needs only those before it.
const MODULES: [&str; 8] = [
    include_str!("assets/dom.js"),
    include_str!("assets/selection.js"),
    include_str!("assets/backend.js"),
    include_str!("assets/composer.js"),
    include_str!("assets/threads.js"),
    include_str!("assets/frame.js"),
    include_str!("assets/commands.js"),
    include_str!("assets/main.js"),
];

/// The modules as one, so that the page needs no build step and no second request.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    MODULES
        .iter()
        .flat_map(|module| module.lines())
        .filter(|line| !line.starts_with("import "))
        .flat_map(|line| [line, "\n"])
        .collect()
});

/// Only the page's own script and style run, and nothing is loaded from another host.
pub fn policy(is_live: bool) -> String {
    let hash = |text: &str| format!("'sha256-{}'", STANDARD.encode(Sha256::digest(text.replace('\r', ""))));
    let own = if is_live { "connect-src 'self'; img-src 'self' data:" } else { "img-src data:" };
    format!(
        "default-src 'none'; script-src {}; style-src {}; {own}; base-uri 'none'; form-action 'none'",
        hash(&SCRIPT),
        hash(STYLE)
    )
}

pub fn data_url(kind: &str, bytes: &[u8]) -> String {
    format!("data:image/{kind};base64,{}", STANDARD.encode(bytes))
}

/// `fallback` is HTML for a reader whose mail program runs no script.
pub fn page(data: &Value, is_live: bool, fallback: &str) -> String {
    let (policy, script, data) = (policy(is_live), &*SCRIPT, data.to_string().replace('<', "\\u003c"));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"referrer\" content=\"no-referrer\">\n\
         <title>planx</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>{STYLE}</style>\n<body>\n<noscript><article>{fallback}</article></noscript>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">{script}</script>\n</body>\n</html>\n"
    )
}

pub fn labels() -> Result<Value> {
    Ok(Config::load()?
        .labels()
        .iter()
        .map(|label| json!({"name": label.name, "instruction": label.instruction}))
        .collect())
}

/// No file of this machine goes into it, not even a picture that the plan names.
fn portable_view(workspace: &Workspace, export: Export, compared: Comparison, diagrams: bool) -> Result<Value> {
    let plan = export.plan;
    let diagram =
        |_, code: &str| diagrams.then(|| diagram::draw_apart(code)).flatten().map(|svg| data_url("svg+xml", &svg));
    let pictures = Pictures { image: &|_| None, diagram: &diagram };
    let mut diff_view = compare::diff_view(workspace, plan, compared)?;
    let mut threads = std::mem::take(&mut diff_view.threads);
    export.trim_threads(&mut threads, diff_view.document());
    diff_view.set_threads(threads);
    let replies = diff_view.threads.iter().flat_map(|thread| &thread.replies).map(|reply| &reply.id);
    let mut view = view::view(plan, compared, &diff_view, &pictures);
    view["known"] = plan
        .events()
        .iter()
        .filter(|noted| noted.on == compared.target.commit)
        .map(|noted| &noted.event.id)
        .chain(replies)
        .cloned()
        .collect();
    view["isAllNew"] = true.into();
    Ok(view)
}

/// The plan for a reader without scripts. The library panics on some valid text, so only `planx mermaid --markdown`
/// calls this.
pub fn static_html(text: &str) -> String {
    // Its time grows with the square of a text's length, so it is given a long one a few sections at a time.
    let (document, mut cuts) = (Document::parse(text.into()), vec![0]);
    for heading in document.headings.iter().filter(|heading| document.line(heading.line).starts_with('#')) {
        let at = document.span(heading.line..heading.line).start;
        cuts.extend(cuts.last().filter(|&last| at - last > 32 << 10).map(|_| at));
    }
    cuts.push(text.len());
    // A link may be defined in any of them.
    let parser = pulldown_cmark::Parser::new_ext(text, pulldown_cmark::Options::ENABLE_FOOTNOTES);
    let links: String =
        parser.reference_definitions().iter().flat_map(|(_, link)| [&text[link.span.clone()], "\n\n"]).collect();
    let pieces = cuts.windows(2).map(|piece| format!("{links}{}", &text[piece[0]..piece[1]]));
    pieces.flat_map(|piece| markdown::to_html_with_options(&piece, &markdown::Options::gfm())).collect()
}

fn fallback(text: &str) -> String {
    let html = apart::run(&["mermaid", "--markdown"], text).and_then(|html| String::from_utf8(html).ok());
    html.unwrap_or_else(|| format!("<pre>{}</pre>", text.replace('&', "&amp;").replace('<', "&lt;")))
}

/// One self-contained file, open at the version named.
pub fn export(workspace: &Workspace, export: Export) -> Result<String> {
    let Export { plan, version, .. } = export;
    export.check(workspace, Carries { threads: true, earlier_texts: true, notes: true })?;
    let included = export.versions();
    let mut views = Vec::new();
    for (n, &target) in included.iter().enumerate() {
        // A diff shows its base's words, so the oldest version here has none.
        let mut view =
            portable_view(workspace, export, Comparison { base: included.get(n + 1).copied(), target }, true)?;
        view["newer"] = json!((n > 0).then(|| json!({"name": version.name(), "commit": version.commit})));
        views.push(view);
    }
    let about = view::plan(&Plan::new(plan.id.clone(), included.into_iter().cloned().collect(), Vec::new()));
    let fallback = fallback(&workspace.text(version)?);
    Ok(page(&json!({"plan": about, "views": views, "labels": labels()?}), false, &fallback))
}

/// The page with no plan in it. Hosted anywhere, it shows the one in its address's fragment.
pub fn viewer() -> String {
    page(&Value::Null, false, "<p>This page needs JavaScript to read the plan in its link.</p>")
}

/// What the viewer needs besides the text that a link already holds.
pub fn link_view(workspace: &Workspace, export: Export) -> Result<Value> {
    let mut view = portable_view(workspace, export, Comparison { base: None, target: export.version }, false)?;
    (view["text"], view["newer"]) = (Value::Null, Value::Null);
    Ok(json!({"view": view, "labels": labels()?}))
}

/// Whether a text is a page that planx wrote.
pub fn is_page(text: &str) -> bool {
    text.starts_with("<!doctype html>") && text.contains("<title>planx</title>")
}
