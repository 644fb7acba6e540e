//! The page with no server: exported with its data inside, or hosted empty to read links.

use super::page::{data_url, page};
use super::rendered::Pictures;
use super::view::{LabelView, PlanView, VersionName, View};
use super::{diagram, subprocess};
use crate::document::Document;
use crate::exchange::export::{Carries, Export};
use crate::review::compare::Comparison;
use crate::workspace::Workspace;
use anyhow::Result;
use serde::Serialize;

/// The Markdown library's time grows with the square of a text's length, so it is given about this much at a time.
const PIECE_BYTES: usize = 32 << 10;
/// How many earlier versions an export names.
const EARLIER_VERSIONS: usize = 20;

/// The data in an exported file.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Exported {
    plan: PlanView,
    /// Newest first.
    views: Vec<View>,
    labels: Vec<LabelView>,
}

/// What the viewer needs besides the text that a link already holds.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LinkPage {
    view: View,
    labels: Vec<LabelView>,
}

/// No file of this machine goes into it, not even a picture that the plan names.
fn portable_view(workspace: &Workspace, export: Export, compared: Comparison, has_diagrams: bool) -> Result<View> {
    let diagram = |_, code: &str| {
        let svg = if has_diagrams { diagram::draw_in_subprocess(code) } else { None };
        svg.map(|svg| data_url("svg+xml", &svg))
    };
    let pictures = Pictures { image: &|_| None, diagram: &diagram };
    let diff_view = export.diff_view(workspace, compared)?;
    let is_named = compared.target.commit == export.version.commit;
    let mut view = View::new(export.plan, compared, &diff_view, &pictures, &|_| false);
    view.newer = (!is_named).then(|| VersionName::of(export.version));
    if is_named {
        view.known = export.imported_ids();
        view.earlier =
            export.plan.lineage(export.version).skip(1).take(EARLIER_VERSIONS).map(VersionName::of).collect();
    }
    Ok(view)
}

/// The plan for a reader without scripts. The library panics on some valid text, so only `planx mermaid --markdown`
/// calls this.
pub fn static_html(text: &str) -> String {
    let document = Document::parse(text.into());
    let mut pieces = Vec::new();
    let mut start = 0;
    for heading in document.headings.iter().filter(|heading| document.line(heading.line).starts_with('#')) {
        let end = document.span(heading.line..heading.line).start;
        if end - start > PIECE_BYTES {
            pieces.push(&text[start..end]);
            start = end;
        }
    }
    pieces.push(&text[start..]);

    // A link may be defined in any of the pieces.
    let parser = pulldown_cmark::Parser::new_ext(text, pulldown_cmark::Options::ENABLE_FOOTNOTES);
    let links: String =
        parser.reference_definitions().iter().flat_map(|(_, link)| [&text[link.span.clone()], "\n\n"]).collect();
    let to_html = |piece| markdown::to_html_with_options(&format!("{links}{piece}"), &markdown::Options::gfm());
    pieces.into_iter().flat_map(to_html).collect()
}

fn fallback(text: &str) -> String {
    let html = subprocess::run(&["mermaid", "--markdown"], text).and_then(|html| String::from_utf8(html).ok());
    html.unwrap_or_else(|| format!("<pre>{}</pre>", text.replace('&', "&amp;").replace('<', "&lt;")))
}

/// One self-contained file, open at the version named.
pub fn export(workspace: &Workspace, export: Export) -> Result<String> {
    export.check(workspace, Carries { threads: true, earlier_texts: true, notes: true })?;
    let versions = export.versions();
    let mut views = Vec::new();
    for (index, &target) in versions.iter().enumerate() {
        // A diff shows its base's words, so the oldest version here has none.
        let base = versions.get(index + 1).copied();
        views.push(portable_view(workspace, export, Comparison { base, target }, true)?);
    }
    let fallback = fallback(&views[0].text);
    let plan = PlanView::new(&export.plan.id, versions.into_iter().rev());
    page(&Exported { plan, views, labels: LabelView::configured()? }, false, &fallback)
}

/// The page with no plan in it. Hosted anywhere, it shows the one in its address's fragment.
pub fn viewer() -> String {
    let fallback = "<p>This page needs JavaScript to read the plan in its link.</p>";
    page(&(), false, fallback).expect("null is always valid JSON")
}

/// A [`LinkPage`], as JSON that the link only carries.
pub fn link_view(workspace: &Workspace, export: Export) -> Result<serde_json::Value> {
    let mut view = portable_view(workspace, export, Comparison { base: None, target: export.version }, false)?;
    view.text.clear();
    Ok(serde_json::to_value(LinkPage { view, labels: LabelView::configured()? })?)
}
