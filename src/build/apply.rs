//! Turning a build into one commit on the user's branch. It can be run again after a failure or a crash at any point.

use super::discard::clear_up;
use super::removal::named;
use super::{Changes, User, apply_warnings, begin_landing, changed_by_hand, check_not_building, existing_build};
use crate::build::changes;
use crate::git::{FileChange, Landing, Merged, Proposal, Repo};
use crate::plan::{Action, IMPLEMENTS, ObjectId, Plan, PlanId, Version};
use crate::problem::{failure, usage};
use crate::review::{journal, progress};
use crate::store::{Build, BuildCommit};
use crate::text::{count, one_line};
use crate::workspace::Workspace;
use anyhow::Result;
use std::cell::RefCell;
use std::sync::atomic::AtomicBool;

pub struct Applied {
    pub commit: BuildCommit,
    pub version: Version,
}

/// Makes one commit on the current branch from the build, less the files that were rejected. `no_verify` skips the
/// hooks that `git commit --no-verify` does.
pub fn apply(workspace: &Workspace, plan: &Plan, no_verify: bool, user: &User) -> Result<Applied> {
    let repo = &workspace.store.repo;
    check_not_in_worktree(workspace, &existing_build(workspace, &plan.id)?)?;
    let landing = begin_landing(workspace, user)?;
    // Another apply may have ended while this one waited for its turn.
    let mut build = existing_build(workspace, &plan.id)?;
    check_not_building(workspace, &plan.id)?;
    let version = plan.version(build.version).unwrap_or(plan.latest());

    let commit = match build.commit.clone() {
        Some(commit) if commit.result == build.result && repo.is_on_a_branch(commit.id) => commit,
        _ => commit_build(workspace, plan, &mut build, &landing, no_verify, user)?,
    };
    let finish = || {
        if !workspace.load(&plan.id)?.snapshot().applied.contains(&commit.id) {
            journal::record(workspace, plan, version, Action::Built { commit: Some(commit.id) })?;
        }
        clear_up(workspace, &plan.id, &build, build.result, user)
    };
    finish().map_err(|error| {
        let cause = format!("the build is committed as {}, but not yet cleared up: {error:#}", commit.id.short());
        failure(cause, format!("mend that, and run `planx apply {}` again", plan.id))
    })?;
    Ok(Applied { commit, version: version.clone() })
}

fn commit_build(
    workspace: &Workspace,
    plan: &Plan,
    build: &mut Build,
    landing: &Landing,
    no_verify: bool,
    user: &User,
) -> Result<BuildCommit> {
    let repo = &workspace.store.repo;
    let id = &plan.id;
    let version = plan.version(build.version).unwrap_or(plan.latest());
    check_all_was_shown(workspace, id, build, user)?;
    let changes = changes::changes_of_build(workspace, id, build)?;
    let rejected = changes.rejected()?;
    let kept = changes.without(&rejected);
    check_some_are_kept(id, &changes, &kept)?;
    check_submodule_commits(repo, id, build, &kept)?;

    let head = landing.head()?;
    let tree = merge(repo, id, build, head, &kept)?;
    let touched = repo.changed_files(head, tree)?;
    landing.check_nothing_in_the_way(head, &touched)?;

    let warnings = [
        apply_warnings::ended_approval(plan, version),
        apply_warnings::wrong_branch(repo, build),
        apply_warnings::submodule_edits(&changes, &rejected),
        apply_warnings::changed_hooks(repo, &touched)?,
        apply_warnings::unfinished_run(workspace, id, build),
        apply_warnings::failing_checks(workspace, id, build, head, tree, user, &AtomicBool::new(false))?,
    ];
    let warnings: Vec<String> = warnings.into_iter().flatten().collect();
    if !warnings.is_empty() {
        (user.confirm)(&warnings.join(" "), "Apply it anyway?")?;
    }
    warn_of_loose_ends(workspace, plan, version, &changes, user)?;

    // Checking what a hook made updates the build's record, which is then saved with the commit.
    let result = build.result;
    let build = RefCell::new(build);
    let accept_tree = |from_hooks, interrupted: &AtomicBool| {
        let mut warning = describe_hook_changes(repo, tree, from_hooks)?;
        let failing = apply_warnings::failing_checks(
            workspace,
            id,
            &mut build.borrow_mut(),
            head,
            from_hooks,
            user,
            interrupted,
        )?;
        if let Some(failing) = failing {
            warning += &format!(" {failing}");
        }
        (user.confirm)(&warning, "Commit that?")
    };
    let files: Vec<String> = kept.iter().map(|file| file.path.clone()).collect();
    let describe = |id| BuildCommit { id, result, files: files.clone(), rejected: rejected.clone() };
    let record = |commit| {
        let committed = Build { commit: Some(describe(commit)), ..build.borrow().clone() };
        workspace.store.save_build(id, &committed)
    };
    let message = commit_message(plan, version, kept.len());
    let proposal = Proposal { head, tree, message: &message, no_verify, accept_tree: &accept_tree, record: &record };
    let commit = landing.land(&proposal)?;

    warn_of_moved_submodules(&touched, user);
    Ok(describe(commit))
}

fn check_not_in_worktree(workspace: &Workspace, build: &Build) -> Result<()> {
    for worktree in [&build.worktree].into_iter().chain(&build.check_worktree) {
        if workspace.store.repo.locate_worktree(worktree).is_some_and(|dir| workspace.cwd.starts_with(dir)) {
            return Err(usage("this directory is the build's own worktree", "run `planx apply` in your own checkout"));
        }
    }
    Ok(())
}

fn check_all_was_shown(workspace: &Workspace, id: &PlanId, build: &Build, user: &User) -> Result<()> {
    let repo = &workspace.store.repo;
    if repo.locate_worktree(&build.worktree).is_none() {
        (user.warn)(&format!(
            "Warning: this repository has no worktree in {}, so the build is applied as it was last recorded.",
            build.worktree.dir.display()
        ));
    }
    let Some(changed) = changed_by_hand(workspace, id, build)? else { return Ok(()) };
    let paths = named(repo.changed_files(build.result, changed.result)?.iter().map(|change| &change.file));
    let place = if paths.is_empty() { "its history".into() } else { one_line(&paths, 300) };
    Err(failure(
        format!("nothing was changed, because the build's worktree has new changes in {place}"),
        format!("`planx changes {id}` adds them to the build and shows them; then apply"),
    ))
}

fn check_some_are_kept(id: &PlanId, changes: &Changes, kept: &[FileChange]) -> Result<()> {
    if !kept.is_empty() {
        return Ok(());
    }
    if !changes.files.is_empty() {
        let hint = format!("take one back with `planx changes {id} --keep FILE`");
        return Err(failure("every file of the build is rejected", hint));
    }
    let cause =
        apply_warnings::submodule_edits(changes, &[]).unwrap_or_else(|| "the build has no changes to apply".into());
    Err(failure(cause, format!("build again, or remove it with `planx build {id} --discard`")))
}

/// A commit that names a submodule's commit which nobody has could never be checked out.
fn check_submodule_commits(repo: &Repo, id: &PlanId, build: &Build, kept: &[FileChange]) -> Result<()> {
    let Some(worktree) = repo.open_worktree(&build.worktree, build.result)? else { return Ok(()) };
    for change in kept {
        if let Some(commit) = change.new_submodule()
            && repo.is_only_in(&worktree, &change.file, commit)?
        {
            let path = shell_words::quote(&change.path);
            let source = worktree.dir.join(&change.file);
            return Err(failure(
                format!(
                    "nothing was changed, because only the build has commit {} of submodule {path}",
                    commit.short()
                ),
                format!(
                    "push it from there, take it with `git -C {path} fetch {} HEAD:refs/heads/{id}`, or leave it out \
                     with `planx changes {id} --reject {path}`",
                    shell_words::quote(&source.to_string_lossy())
                ),
            ));
        }
    }
    Ok(())
}

/// The tree of `head` with the kept changes.
fn merge(repo: &Repo, id: &PlanId, build: &Build, head: ObjectId, kept: &[FileChange]) -> Result<ObjectId> {
    let ours = repo.read_commit(head)?.tree;
    match repo.merge_trees(build.base, ours, repo.tree_with(build.base, kept)?)? {
        Merged::Tree(tree) if tree == ours => Err(failure(
            "this branch already has all of the build's changes",
            format!("remove the build with `planx build {id} --discard`"),
        )),
        Merged::Tree(tree) => Ok(tree),
        Merged::Conflicts(paths) => Err(failure(
            format!("nothing was changed, because the build conflicts with commits made since, in: {}", named(paths)),
            format!(
                "reject those files in `planx changes`, or resolve the conflict in {}: commit everything there, run \
                 `git merge {}`, commit the result, and read it with `planx changes`",
                repo.locate_worktree(&build.worktree).as_ref().unwrap_or(&build.worktree.dir).display(),
                head.short()
            ),
        )),
    }
}

fn warn_of_loose_ends(
    workspace: &Workspace,
    plan: &Plan,
    version: &Version,
    changes: &Changes,
    user: &User,
) -> Result<()> {
    let (done, total) = progress(&progress::tasks_of(workspace, plan, &workspace.store.document(version)?)?);
    if 0 < done && done < total {
        (user.warn)(&format!("Warning: Only {done} of the plan's {total} tasks are marked as done."));
    }
    let open = changes.scratch.brief()?.code_requests().filter(|thread| !thread.rejects_file()).count();
    if open > 0 {
        (user.warn)(&format!("Warning: The code still has {} open.", count(open, "comment")));
    }
    Ok(())
}

fn commit_message(plan: &Plan, version: &Version, files: usize) -> String {
    let approval = if plan.is_approved(version) { "approved " } else { "" };
    format!(
        "{}\n\nBuilt from the {approval}plan, changing {}.\n\n{IMPLEMENTS}: {} {}\n",
        one_line(&version.title, 72),
        count(files, "file"),
        plan.id,
        version.name()
    )
}

fn describe_hook_changes(repo: &Repo, before: ObjectId, after: ObjectId) -> Result<String> {
    let names = named(repo.changed_files(before, after)?.iter().map(|change| &change.file));
    Ok(format!("A commit hook has changed {names} (see `git diff {} {}`).", before.short(), after.short()))
}

fn warn_of_moved_submodules(touched: &[FileChange], user: &User) {
    let submodules = named(touched.iter().filter(|change| change.new_submodule().is_some()).map(|change| &change.file));
    if !submodules.is_empty() {
        (user.warn)(&format!("`git submodule update --init` checks out the new commit of {submodules}."));
    }
}
