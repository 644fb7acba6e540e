//! Markdown files as plans. A tracked file's history becomes its versions.

use super::Imported;
use crate::capture::derived_ids;
use crate::document::{Document, decode};
use crate::exchange::import;
use crate::git::file_history;
use crate::plan::{Origin, PlanId};
use crate::problem::{failure, usage};
use crate::review::journal;
use crate::review::work_file::read_input;
use crate::store::NewVersion;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::{fs::File, path::Path, sync::Arc};

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|kind| ["md", "markdown", "mdx"].iter().any(|known| kind.eq_ignore_ascii_case(known)))
}

/// The id that a plan with this first text has here, or would get.
pub(super) fn id_for(workspace: &Workspace, first: &Document) -> Result<PlanId> {
    for id in derived_ids(&first.title(), first.text()) {
        match workspace.store.follow_aliases(id.clone())? {
            None => return Ok(id),
            Some(id) if workspace.store.has_text(&workspace.store.load(&id)?.versions[0], first.text())? => {
                return Ok(id);
            }
            Some(_) => {}
        }
    }
    Err(failure("every id for this plan is taken", "capture it with --name"))
}

fn import_file(workspace: &Workspace, file: &Path, imported: &mut Imported) -> Result<()> {
    let version = |document, base, author| {
        NewVersion::revising(
            None,
            Arc::new(document),
            Origin { source: "import".into(), base, ..Origin::default() },
            author,
        )
    };
    let present = Document::checked(read_input(File::open(file)?)?)?;
    // A state in which the file was empty or not text is no version.
    let committed = file_history(file)?.into_iter().filter_map(|state| {
        let new = version(decode(&state.bytes).and_then(Document::checked).ok()?, Some(state.commit), state.author);
        Some(NewVersion { note: state.subject, time: Timestamp::from_second(state.seconds).ok()?, ..new })
    });
    let mut versions: Vec<_> = committed.collect();
    versions.dedup_by(|a, b| a.document.text() == b.document.text());
    let id = id_for(workspace, versions.first().map_or(&present, |first| &first.document))?;
    import::counting(workspace, &id, imported, || {
        for new in versions {
            import::import_version(workspace, &id, new, None)?;
        }
        let known = workspace.store.exists(&id)?.then(|| workspace.store.load(&id)).transpose()?;
        if journal::with_text(workspace, known.iter().flat_map(|plan| plan.versions.iter().rev()), present.text())?
            .is_none()
        {
            import::import_version(
                workspace,
                &id,
                version(present, workspace.store.repo.head(), workspace.store.repo.identity()),
                None,
            )?;
        }
        Ok(())
    })
}

pub(super) fn import_markdown(workspace: &Workspace, path: &Path, imported: &mut Imported) -> Result<()> {
    let walk = ignore::WalkBuilder::new(path).parents(false).sort_by_file_name(Ord::cmp).build().flatten();
    let files: Vec<_> = walk
        .map(ignore::DirEntry::into_path)
        .filter(|file| file.is_file() && (file == path || is_markdown(file)))
        .collect();
    if files.is_empty() {
        return Err(usage(
            format!("{} holds no Markdown file and is no PlanX store", path.display()),
            "name a file, a folder of them, or ~/.planx",
        ));
    }
    for file in files {
        if let Err(error) =
            import_file(workspace, &file, imported).with_context(|| format!("skipped {}", file.display()))
        {
            imported.synced.errors.push(error);
        }
    }
    Ok(())
}
