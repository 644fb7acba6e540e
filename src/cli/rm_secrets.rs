use super::Context;
use crate::api::removal::RemovedSecrets;
use crate::problem::failure;
use crate::secrets::Cleaning;
use anyhow::Result;

/// Runs `planx rm --secrets`.
pub fn run(cx: &mut Context, typed: &str, yes: bool) -> Result<()> {
    let workspace = cx.workspace()?;
    let id = workspace.resolve(typed)?;
    let cleaning = Cleaning::find(&workspace, &id)?;
    let Cleaning { removable, shared, unreachable, .. } = &cleaning;
    if !removable.is_empty() {
        cx.warn(&format!("In history of {id} that has not been shared:\n{}", removable.list()));
        if !unreachable.is_empty() {
            let names = unreachable.join(", ");
            cx.warn(&format!("Warning: {names} could not be reached, and may have it from a plain `git push`."));
        }
        cx.confirm("Blank these out, with no way back?", yes)?;
    }
    cleaning.apply(&workspace)?;

    let mut said = if !removable.is_empty() {
        "Blanked them out, and kept the comments and approvals. The old objects stay in the git directory until \
         `git gc --prune=now`."
            .into()
    } else if shared.is_empty() {
        format!("Nothing in {id} looks like a credential.")
    } else {
        "Nothing was blanked out.".into()
    };
    if *cleaning.id_after() != id {
        said += &format!("\nThe plan's id is now {}.", cleaning.id_after());
    }
    let id = cleaning.id_after();
    cx.report(RemovedSecrets::new(&cleaning), &said)?;
    if shared.is_empty() {
        return Ok(());
    }
    Err(failure(
        format!("this has already been shared, so it stays in the history of `{id}`:\n{}", shared.list()),
        format!("revoke the credential; `planx rm {id} --remote` withdraws the plan, but not from clones that have it"),
    ))
}
