//! From a line of code to the plan that asked for it, and from a plan to its commits.

use crate::document::Document;
use crate::git::CodeCommit;
use crate::plan::{Decision, IMPLEMENTS, Plan, PlanId, Version};
use crate::problem::failure;
use crate::review::context::gather;
use crate::review::{Moment, Thread, compare, timeline};
use crate::workspace::Workspace;
use anyhow::Result;
use std::ops::Range;
use std::path::Path;

pub struct Blame {
    pub commit: CodeCommit,
    /// The commits with no plan that changed the line afterwards, newest first.
    pub later: Vec<CodeCommit>,
    pub plan: Plan,
    pub version: Version,
    /// The name and the text of each section that names the file.
    pub sections: Vec<(String, String)>,
    pub threads: Vec<Thread>,
    pub approvals: Vec<Decision>,
}

fn implemented(commit: &CodeCommit) -> impl Iterator<Item = (PlanId, &str)> {
    commit.trailers.iter().filter_map(|value| {
        value.split_once(' ').and_then(|(id, version)| Some((PlanId::parse(id).ok()?, version.trim())))
    })
}

/// A number that has since come to have a twin means the one that was built.
fn built_version<'p>(plan: &'p Plan, name: &str) -> Result<&'p Version> {
    let built = || {
        plan.snapshot()
            .builds
            .iter()
            .rev()
            .filter_map(|build| plan.version(build.on))
            .find(|version| format!("v{}", version.number) == name)
    };
    plan.select(name).or_else(|error| built().ok_or(error))
}

pub fn blame(workspace: &Workspace, file: &str, line: u32) -> Result<Blame> {
    let path = gather::path_from_top(workspace, file)?;
    let (mut later, old_path) = workspace.store.repo.line_history(&path, line, IMPLEMENTS)?;
    let Some(at) = later.iter().position(|commit| implemented(commit).next().is_some()) else {
        let cause = later.first().map_or("is not committed".into(), |commit| {
            format!("comes from {} \"{}\", which names no plan", commit.id.short(), commit.subject)
        });
        return Err(failure(
            format!("{path}:{line} {cause}"),
            format!("only commits with a {IMPLEMENTS} trailer lead to a plan"),
        ));
    };
    let commit = later.drain(at..).next().expect("the position is in the list");
    let (id, name) = implemented(&commit).next().expect("the commit was found by its trailer");
    let missing = || {
        failure(
            format!("{} implements {id} {name}, which this clone does not have", commit.id.short()),
            format!("try `planx pull {id}`"),
        )
    };
    let plan = workspace.load(&workspace.store.follow_aliases(id.clone())?.ok_or_else(missing)?)?;
    let version = built_version(&plan, name).map_err(|_| missing())?.clone();
    let document = workspace.store.document(&version)?;
    let sections = sections_naming(&document, &workspace.top_prefix(), [&path, &old_path]);
    let mut threads = compare::threads(workspace, &plan, &version, &document)?;
    threads.retain(|thread| {
        let Some(place) = &thread.place else { return false };
        sections.iter().any(|section| section.contains(&place.lines.start))
    });
    let name_and_text = |lines: Range<usize>| {
        (document.section_name(lines.start).unwrap_or_default(), document.lines(lines).trim_end().into())
    };
    let sections = sections.into_iter().map(name_and_text).collect();
    let approvals = plan.approvals_behind(&version).cloned().collect();
    Ok(Blame { commit, later, sections, threads, approvals, version, plan })
}

/// The plan's timeline, with each commit that implements a version after that version's events.
pub fn log(workspace: &Workspace, plan: &Plan) -> Vec<Moment> {
    let mut moments = timeline(plan);
    let ids: Vec<&PlanId> = plan.aliases().chain([&plan.id]).collect();
    for commit in workspace.store.repo.commits_with(IMPLEMENTS, plan.versions[0].origin.base).iter().rev() {
        let version = implemented(commit)
            .filter(|(id, _)| ids.contains(&id))
            .find_map(|(_, name)| built_version(plan, name).ok());
        if let Some(last) =
            version.and_then(|version| moments.iter().rposition(|moment| moment.commit == version.commit))
        {
            let time = jiff::Timestamp::from_second(commit.seconds).unwrap_or_default();
            let author = commit.author.clone();
            moments.insert(
                last + 1,
                Moment {
                    kind: "commit",
                    time,
                    author,
                    agent: None,
                    text: commit.subject.clone(),
                    detail: commit.id.to_string(),
                    ..moments[last].clone()
                },
            );
        }
    }
    moments
}

/// The lines of each section that mentions one of `paths`. `top` is what an absolute path in the work tree starts with.
fn sections_naming(document: &Document, top: &str, paths: [&str; 2]) -> Vec<Range<usize>> {
    let mut headings: Vec<usize> = document
        .path_words(top)
        .filter(|(_, word)| paths.iter().any(|path| Path::new(path).ends_with(word)))
        .filter_map(|(at, _)| document.heading_over(document.line_at(at)))
        .collect();
    headings.sort_unstable();
    headings.dedup();
    let end_of = |n: usize| document.headings.get(n + 1).map_or(document.line_count(), |next| next.line);
    headings.into_iter().map(|n| document.headings[n].line..end_of(n)).collect()
}
